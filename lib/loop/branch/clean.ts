import { rmSync } from "node:fs";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { repositoryOf } from "../../files/git.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { listed } from "../../text/phrases.ts";
import { copiesFolderOf } from "../baseline/copies.ts";
import { shelfListIn } from "../baseline/shelf.ts";
import { Git } from "../git/git.ts";
import { Work } from "../git/work.ts";
import {
  type BranchEntry,
  entriesIn,
  findRun,
  folderOf,
  lanesOf,
  worktreeOf,
} from "./branch_list.ts";
import { keepFiles } from "./kept_files.ts";
import { unsavedIn } from "./unsaved.ts";
import { gitIn, hasWorktree, lockWorktrees, type Place, removeWorktree } from "./worktree.ts";

/** What `loop clean` did with each worktree. */
export interface Cleaned {
  removed: { branch: string; worktree: string }[];
  kept: { branch: string; worktree: string; reason: string }[];
}

/** Removes the worktrees of a repository's ended runs, or of the one on `branch`. Branches stay. */
export async function cleanWorktrees(dir: string, branch?: string): Promise<Cleaned> {
  const repository = await repositoryOf(dir);
  if (!repository) throw new InputError("Cannot clean: this is not a git repository.");
  const only = branch === undefined ? undefined : await findRun(dir, branch);
  const entries = entriesIn(repository).filter(({ name }) => !only || name === only.entry?.name);
  const git = new Git({ ...repository, top: repository.commonDir });
  const cleaned: Cleaned = { removed: [], kept: [] };
  using _lock = await lockWorktrees(git);
  for (const entry of entries) {
    for (const lane of [...lanesOf(entry), undefined]) {
      const [place, worktree] = [{ entry, lane }, worktreeOf(entry, lane)];
      if (!exists(worktree)) continue;
      const reason = hasWorktree(place) && await reasonToKeep(place);
      if (reason) {
        cleaned.kept.push({ branch: entry.name, worktree, reason });
        continue;
      }
      if (!lane && hasWorktree(place)) keepFiles(entry, (await gitIn(place)).repository);
      await removeWorktree(git, place);
      cleaned.removed.push({ branch: entry.name, worktree });
    }
    if (isEmpty(entry)) rmSync(entry.home, { recursive: true, force: true });
  }
  return cleaned;
}

async function reasonToKeep(place: Place): Promise<string | false> {
  const { entry, lane } = place;
  if (runningLoop(folderOf(entry))) return "its loop is running";
  if (!lane && lanesOf(entry).length > 0) return "one of its lanes is kept";
  const git = await gitIn(place);
  // A lane has copies of the branch's carried and ignored files, so only its changes count.
  const unsaved = lane ? await new Work(git).unfinished() : await unsavedIn(git, entry);
  if (unsaved.length > 0) return `it holds unsaved work: ${listed(unsaved)}`;
  if (exists(shelfListIn(copiesFolderOf(folderOf(entry, lane), git.repository)))) {
    return "an audit was killed there, and the next start puts its files back";
  }
  return !await git.isAncestor("HEAD", `refs/heads/${entry.name}`) &&
    "it holds a commit that is not on the branch";
}

function isEmpty(entry: BranchEntry): boolean {
  return lanesOf(entry).length === 0 && !exists(worktreeOf(entry));
}
