// A baseline is a snapshot of the script's folder. But an agent may change files anywhere in the
// repository, and those have to be judged too. Git still has them as they were.
import { decidesTests, isCode } from "../../../ecosystems/ecosystems.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder } from "../../../git/repository.ts";
import { type Change, changesIn, type Versions } from "../../../git/snapshot_store.ts";
import { withoutIncidental } from "../../workspace/files/project_files.ts";
import { CYCLE_TRAILER, isWorktree, type Workspace } from "../../workspace/workspace.ts";

const LISTING = ["--no-renames", "-r", "-z"];

/**
 * The files outside the script's folder that the work has changed after the commit `since`, each as it
 * was before. Paths are from the script's folder. If git no longer has that commit, there are none.
 */
export async function changedOutside(workspace: Workspace, since: string): Promise<Versions> {
  const { git, prefix, snapshots } = workspace.files;
  if (!git || !prefix || !since) return new Map();
  const changes = await (isWorktree(workspace) ? committedByRun : changedOnDisk)(git, since);
  const versions: Versions = new Map();
  // The oldest change to a file comes last, and so is the one that stays.
  for (const { path, was } of changes.filter(({ path }) => !path.startsWith(prefix))) {
    // Of a symlink or a submodule, git has no content to put back.
    const isFile = !was || was.startsWith("100");
    versions.set(fromFolder({ prefix }, path), isFile ? was : snapshots.versionOfStamp(was));
  }
  return versions;
}

/** A person's own commits on the branch are no part of the work. */
async function committedByRun(git: Git, since: string): Promise<Change[]> {
  const byRun = ["--first-parent", "--basic-regexp", `--grep=^${CYCLE_TRAILER}: `];
  const { stdout: input } = await git.try(["rev-list", ...byRun, `${since}..HEAD`, "--"]);
  return changesIn(
    await git.run(["diff-tree", "--stdin", "--no-commit-id", ...LISTING], { input }),
  );
}

/** An untracked file in a person's checkout may be anything of theirs, so only code and tests count. */
async function changedOnDisk(git: Git, since: string): Promise<Change[]> {
  const { stdout } = await git.try(["diff-index", "--ignore-submodules", ...LISTING, since, "--"]);
  const { files } = await withoutIncidental(await git.status(), { git });
  const untracked = [...files.keys()]
    .filter((path) => files.get(path) && (isCode(path) || decidesTests(path)));
  return [...untracked.map((path) => ({ path, was: null, now: null })), ...changesIn(stdout)];
}
