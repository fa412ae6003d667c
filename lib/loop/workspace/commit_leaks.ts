// No commit of a run may add a secret. Each function gives what the agent must put right, or "".
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { linkStatOf } from "../../files/stat.ts";
import type { Git } from "../../git/git.ts";
import type { Secret } from "../../secrets/recognise.ts";
import type { Secrets } from "../../secrets/secrets.ts";

const WAY_OUT =
  "Take that out. If it is no secret, say so and end with BLOCKED: the person can commit it.";

interface Options {
  git: Git;
  secrets: Secrets;
}

/** The secrets in the names or the content of some files, however large those are. */
export function leaksInFiles(paths: string[], { git, secrets }: Options): string {
  if (secrets.all.length === 0) return "";
  return paths.flatMap((path) => {
    const file = join(git.repository.top, path);
    const secret = secrets.foundIn(path) ??
      (linkStatOf(file)?.isFile && secrets.foundIn(readFileSync(file)));
    return secret ? complaint(secrets.mask(path), secret) : [];
  }).join("\n");
}

/** Those that the project's hooks have put in a commit. */
export async function leaksInCommit(commit: string, { git, secrets }: Options): Promise<string> {
  if (secrets.all.length === 0) return "";
  const flags = [
    "--root",
    "--always",
    "--pretty=%B",
    "--patch",
    "--unified=0",
    "--text",
    "--no-textconv",
  ];
  const secret = secrets.foundIn(
    (await git.run(["diff-tree", ...flags, commit])).replace(/^-.*/gm, ""),
  );
  return secret ? complaint("After the project's git hooks, the commit", secret) : "";
}

function complaint(place: string, { name, source }: Secret): string {
  return `${place} holds the secret ${name} from ${source}. ${WAY_OUT}`;
}
