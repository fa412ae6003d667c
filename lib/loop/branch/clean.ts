import { rmSync } from "node:fs";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { repositoryOf } from "../../files/git.ts";
import { NOTES, PROGRESS } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { listed } from "../../text/phrases.ts";
import { shelfListIn } from "../baseline/shelf.ts";
import { CarriedFiles } from "../git/carried_files.ts";
import { Git } from "../git/git.ts";
import { Work } from "../git/work.ts";
import { PlanFile } from "../plan/plan_file.ts";
import { appendNotes } from "../run/inbox.ts";
import { claimWorkspace } from "../workspace/claim_workspace.ts";
import { findRun, runOn } from "../workspace/find_run.ts";
import { type BranchEntry, entriesIn, folderOf, lanesOf, worktreeOf } from "./branch_list.ts";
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
  const only = branch === undefined ? undefined : await findRun(dir, { branch });
  const entries = entriesIn(repository).filter(({ name }) => !only || name === only.entry?.name);
  const git = new Git({ ...repository, top: repository.commonDir });
  const cleaned: Cleaned = { removed: [], kept: [] };
  using _lock = await lockWorktrees(git);
  for (const entry of entries) {
    for (const lane of [...lanesOf(entry), undefined]) {
      const [place, worktree] = [{ entry, lane }, worktreeOf(entry, lane)];
      if (!exists(worktree)) continue;
      const reason = runningLoop(folderOf(entry))
        ? "its loop is running"
        : await removeUnlessNeeded(git, place);
      if (reason) cleaned.kept.push({ branch: entry.name, worktree, reason });
      else cleaned.removed.push({ branch: entry.name, worktree });
    }
    if (isEmpty(entry)) rmSync(entry.home, { recursive: true, force: true });
  }
  return cleaned;
}

/** Removes a worktree, or else says why it stays. The caller holds `lockWorktrees`. */
export async function removeUnlessNeeded(git: Git, place: Place): Promise<string | undefined> {
  if (hasWorktree(place)) {
    const own = await gitIn(place, git.shell);
    const reason = await reasonToKeep(own, place);
    if (reason) return reason;
    if (!place.lane) await readBack(place.entry);
  }
  await removeWorktree(git, place);
}

async function reasonToKeep(git: Git, { entry, lane }: Place): Promise<string | false> {
  if (!lane && lanesOf(entry).length > 0) return "one of its lanes is kept";
  const carried = new CarriedFiles(git.repository, git.repository.top);
  const unsaved = Object.values(await new Work(git, carried).unsaved()).flat();
  if (unsaved.length > 0) return `it holds unsaved work: ${listed(unsaved)}`;
  const run = lane ? undefined : (await runOn(entry)).run;
  if (run && exists(shelfListIn(run))) {
    return "an audit was killed there, and the next start puts its files back";
  }
  return !await git.isAncestor("HEAD", `refs/heads/${entry.name}`) &&
    "it holds a commit that is not on the branch";
}

/** Takes into the run's folder what a person has written in the worktree's output/. */
async function readBack(entry: BranchEntry): Promise<void> {
  using claim = await claimWorkspace(await runOn(entry));
  const { handOff, isResumable } = claim;
  if (isResumable) new PlanFile(handOff, { say: () => {} }).usable();
  // Otherwise the next worktree would get the output/ that they deleted to start over.
  else handOff.folder.remove(PROGRESS);
  const notes = handOff.read(NOTES);
  if (notes) appendNotes(handOff.folder.path(NOTES), notes);
}

function isEmpty(entry: BranchEntry): boolean {
  return lanesOf(entry).length === 0 && !exists(worktreeOf(entry));
}
