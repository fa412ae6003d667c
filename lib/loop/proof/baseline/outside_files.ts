// A baseline is a snapshot of the script's folder. But an agent may change files anywhere in the
// repository, and those have to be judged too. Git still has them as they were.
import { decidesTests } from "../../../ecosystems/ecosystems.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder } from "../../../git/repository.ts";
import { type Change, changesIn, type Versions } from "../../../git/snapshot_store.ts";
import { commits, CYCLE_TRAILER, isWorktree, type Workspace } from "../../workspace/workspace.ts";

const LISTING = ["--no-renames", "-r", "-z"];

/**
 * The files outside the script's folder that the work has changed after the commit `since`, each as it
 * was before. Paths are from the script's folder. If git no longer has that commit, there are none.
 */
export async function changedOutside(workspace: Workspace, since: string): Promise<Versions> {
  const { git, prefix } = workspace.files;
  if (!git || !prefix || !since) return new Map();
  const changes = [
    ...commits(workspace) ? await committedByRun(git, since) : [],
    ...isWorktree(workspace) ? [] : await changedTests(git, since),
  ];
  const outside = changes.filter(({ path, was, now }) =>
    !path.startsWith(prefix) && isPlainFile(was) && isPlainFile(now)
  );
  // The oldest change to a file comes last, and so is the one that stays in the map.
  return new Map(outside.map(({ path, was }) => [fromFolder({ prefix }, path), was]));
}

async function committedByRun(git: Git, since: string): Promise<Change[]> {
  const byRun = ["--first-parent", "--basic-regexp", `--grep=^${CYCLE_TRAILER}: `];
  const { stdout: input } = await git.try(["rev-list", ...byRun, `${since}..HEAD`, "--"]);
  return changesIn(
    await git.run(["diff-tree", "--stdin", "--no-commit-id", ...LISTING], { input }),
  );
}

/** In a checkout, a change that the run did not commit may be anyone's. So only the tests are followed. */
async function changedTests(git: Git, since: string): Promise<Change[]> {
  const { stdout } = await git.try(["diff-index", ...LISTING, since, "--"]);
  return changesIn(stdout).filter(({ path }) => decidesTests(path));
}

/** Whether a version, if there is one, is neither a symlink nor a submodule. */
function isPlainFile(version: string | null): boolean {
  return version?.startsWith("100") ?? true;
}
