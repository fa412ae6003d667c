// What stands in the way of committing a file, in words for the agent that has to put it right.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { marksProject } from "../../../ecosystems/ecosystems.ts";
import { isWithin } from "../../../files/exists.ts";
import { attempt, linkStatOf } from "../../../files/stat.ts";
import type { Git } from "../../../git/git.ts";
import { textsInCommit } from "../../../git/repository.ts";
import { LARGEST_KEPT } from "../../../git/snapshots.ts";
import type { Secret } from "../../../secrets/recognise.ts";
import type { Secrets } from "../../../secrets/secrets.ts";
import type { Worktree } from "../branch/worktree.ts";
import { FileTree } from "../files/file_tree.ts";
import { isRepository, ownWorkIn } from "../set_up/submodules.ts";
import { type InWorkspace, isWorktree, shownIn } from "../workspace.ts";

const WAY_OUT =
  "Take that out. If it is no secret, say so and end with BLOCKED: the person can commit it.";

/** The obstacle to a path, from the top of the repository, if there is one. */
export async function obstacleTo(path: string, run: InWorkspace): Promise<string | undefined> {
  if (path.endsWith("/")) {
    return `No commit can hold ${path}, as it has a .git of its own. Remove that.`;
  }
  // Such a name has lost bytes in decoding, so it cannot be given back to git.
  if (path.includes("\uFFFD")) return `The name of ${path} is not UTF-8. Rename it.`;
  const { workspace } = run;
  if (!isWorktree(workspace)) return;
  return isRepository(join(workspace.git.repository.top, path))
    ? await inSubmodule(path, { ...run, workspace })
    : await inContent(path, workspace);
}

async function inSubmodule(
  path: string,
  { workspace, folder, warn }: InWorkspace<Worktree>,
): Promise<string | undefined> {
  const work = await ownWorkIn(workspace.git, { path, folder });
  if (!work) return;
  const cause = `${path} is a submodule, and the branch cannot deliver a change inside it.`;
  const kept = work.bundle &&
    ` The agent's commits there are in ${shownIn(workspace, work.bundle)}`;
  warn({ kind: "submodule changed", message: cause + (kept ?? "") }, { atOnce: true });
  return `${cause} Undo that change. If the objective needs it, say so and end with BLOCKED.`;
}

async function inContent(path: string, workspace: Worktree): Promise<string | undefined> {
  const { git, branch: { home } } = workspace;
  const { top } = git.repository;
  const text = attempt(() => Deno.readLinkSync(join(top, path))) ??
    new FileTree(top).textOf(path, LARGEST_KEPT) ?? "";
  // The gate would pass while the worktree is there, and fail once it is merged.
  if (text.includes(`/${basename(home)}/`)) {
    return `${path} has the full path of your folder in it, and that folder will be removed. ` +
      "Use a relative path, or delete the file if it is only a program's output.";
  }
  const ways = marksProject(path) ? text.match(/(\.\.\/)+[\w.@/-]*/g) ?? [] : [];
  for (const way of ways.filter((it) => isWithin(join(dirname(path), it), ".."))) {
    if ((await textsInCommit(top, { commit: await git.head(), texts: [way] })).length > 0) continue;
    return `${path} leads out of the repository, to ${way}, which no other checkout has there.`;
  }
}

interface LeakSearch {
  git: Git;
  secrets: Secrets;
}

/** Names each secret in the names or the content of some files, however large those are. Empty if there is none. */
export function leaksInFiles(paths: string[], { git, secrets }: LeakSearch): string {
  if (secrets.all.length === 0) return "";
  return paths.flatMap((path) => {
    const file = join(git.repository.top, path);
    const secret = secrets.foundIn(path) ??
      (linkStatOf(file)?.isFile && secrets.foundIn(readFileSync(file)));
    return secret ? complaint(secrets.mask(path), secret) : [];
  }).join("\n");
}

/** Names any secret that the project's hooks have put in a commit. Empty if there is none. */
export async function leaksInCommit(commit: string, { git, secrets }: LeakSearch): Promise<string> {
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
