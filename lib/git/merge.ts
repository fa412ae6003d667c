import { join } from "node:path";
import { RiffloopError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { listed } from "../text/phrases.ts";
import type { Git } from "./git.ts";
import { ignoredAmong } from "./repository.ts";

/** A person's settings must not stash their work, remember a conflict or leave the merge uncommitted. */
const MERGE = [
  ...["-c", "rerere.enabled=false", "merge"],
  ...["--no-edit", "--no-autostash", "--no-squash", "--commit"],
];

/** Merges a branch into HEAD, with the person's hooks and signing. If that fails, nothing is changed. */
export async function mergeBranch(git: Git, branch: string): Promise<void> {
  const { top } = git.repository;
  const refusal = (cause: string): Error =>
    new RiffloopError(`Cannot merge ${branch}, so nothing was changed: ${cause}`);
  const busy = await git.underWay();
  if (busy) throw refusal(`it would interfere with your ${busy}. Finish that first.`);
  // Git would overwrite these without a word.
  const ref = `refs/heads/${branch}`;
  const added = await git.list([
    "diff",
    "--name-only",
    "--no-renames",
    "--diff-filter=A",
    "-z",
    `HEAD...${ref}`,
  ]);
  const inTheWay = await ignoredAmong(top, added.filter((path) => exists(join(top, path))));
  if (inTheWay.size > 0) {
    throw refusal(
      `it would overwrite your ignored ${listed([...inTheWay])}. Move that away first.`,
    );
  }

  const args = [...await git.identity(), ...MERGE, "-m", `Merge branch '${branch}'`, ref];
  const { code, stdout, stderr } = await git.try(args, { runsHooks: true });
  if (code === 0) return;
  const hasBegun = await git.underWay();
  const conflicts = hasBegun ? await git.conflicts() : [];
  if (hasBegun) await git.run(["merge", "--abort"], { runsHooks: true });
  if (conflicts.length === 0) throw refusal(`git says:\n${(stderr || stdout).trim()}`);
  throw refusal(
    `it conflicts with your HEAD in ${listed(conflicts, 50)}\n` +
      `To settle that by hand, run "git merge ${branch}", commit, and then give this command again.`,
  );
}
