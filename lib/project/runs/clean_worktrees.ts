import { rmSync } from "node:fs";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { Git } from "../../git/git.ts";
import { repositoryOf } from "../../git/repository.ts";
import { PlanFile } from "../../loop/plan/plan_file.ts";
import { putNotesAway } from "../../loop/run/inbox.ts";
import type { Branch } from "../../loop/run/run_folder.ts";
import {
  branchesIn,
  CLEAN,
  folderOf,
  lanesOf,
  topOf,
} from "../../loop/workspace/branch/branches.ts";
import {
  hasWorktree,
  lockWorktrees,
  removeWorktree,
} from "../../loop/workspace/branch/linked_worktrees.ts";
import { Worktree } from "../../loop/workspace/branch/worktree.ts";
import { type Claim, claimWorkspace } from "../../loop/workspace/claim_workspace.ts";
import { hasShelved } from "../../loop/workspace/files/shelf.ts";
import { findRun, type RunChoice, runOn } from "../../loop/workspace/find_run.ts";
import { PROGRESS } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";

/** What `loop clean` did with each worktree. */
interface Cleaned {
  removed: { branch: string; worktree: string }[];
  kept: { branch: string; worktree: string; reason: string }[];
}

/** By lane, why its worktree stays, or undefined if it was removed. The branch's own worktree is 0. */
type Outcomes = Map<number, string | undefined>;

/** Removes the worktrees of a repository's ended runs, or of the one that is chosen. Branches stay. */
export async function cleanWorktrees(dir: string, choice: RunChoice): Promise<Cleaned> {
  const repository = await repositoryOf(dir);
  if (!repository) throw new InputError("Cannot clean: this is not a git repository.");
  const only = (choice.run ?? choice.branch) && await findRun(dir, choice);
  const branches = branchesIn(repository).filter(({ home }) => !only || home === only.branch?.home);
  const checkout = new Git({ ...repository, top: repository.commonDir });
  const cleaned: Cleaned = { removed: [], kept: [] };
  using _lock = await lockWorktrees(checkout);
  for (const branch of branches) {
    for (const [lane, reason] of await cleanBranch(branch, checkout)) {
      const entry = { branch: branch.name, worktree: topOf(branch, lane) };
      if (reason) cleaned.kept.push({ ...entry, reason });
      else cleaned.removed.push(entry);
    }
    if (lanesOf(branch).length === 0 && !exists(topOf(branch))) {
      rmSync(branch.home, { recursive: true, force: true });
    }
  }
  return cleaned;
}

async function cleanBranch(branch: Branch, checkout: Git): Promise<Outcomes> {
  const onDisk = [...lanesOf(branch), 0].filter((lane) => exists(topOf(branch, lane)));
  const all = (reason?: string): Outcomes => new Map(onDisk.map((lane) => [lane, reason]));
  if (runningLoop(folderOf(branch))) return all("its loop is running");
  if (!hasWorktree({ branch })) {
    // A lane is opened through the branch's own worktree, which the next start makes again.
    if (lanesOf(branch).length > 0) return all("the next start has to look at it");
    await removeWorktree(checkout, { branch });
    return all();
  }

  using claim = await claimWorkspace(await runOn(branch));
  const { folder } = claim.handOff;
  if (hasShelved(folder)) {
    return all("an audit was killed there, and the next start puts its files back");
  }
  using worktree = await Worktree.open({ branch }, { checkout, folder });
  await removeWorktree(checkout, { branch, lane: CLEAN });
  const outcomes = await worktree.removeLanes();
  const reason = lanesOf(branch).length > 0
    ? "one of its lanes is kept"
    : await worktree.reasonToKeep();
  if (!reason) {
    await putOutputAway(claim);
    worktree.carried.putAway();
    await removeWorktree(checkout, { branch });
  }
  return outcomes.set(0, reason);
}

/** Takes into the run's folder what a person has written in the worktree's output/. */
export async function putOutputAway({ handOff, isResumable }: Claim): Promise<void> {
  if (isResumable) new PlanFile(handOff).usable();
  // Otherwise the next worktree would get the output/ that they deleted to start over.
  else handOff.folder.remove(PROGRESS);
  await putNotesAway(handOff);
}
