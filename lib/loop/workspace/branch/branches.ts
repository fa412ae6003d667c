// Which branches of a repository have had a run, and where their worktrees are.
import { join } from "node:path";
import { exists, namesIn } from "../../../files/exists.ts";
import { hasStandIn, type Repository } from "../../../git/repository.ts";
import { olderBranchesIn } from "../../../migrate/older_run.ts";
import { shellWord } from "../../../text/phrases.ts";
import type { BranchCommands, LoopResult } from "../../run/events.ts";
import type { Branch } from "../../run/run_folder.ts";
import { allRunsIn, runsFolderIn } from "../../run/runs.ts";

/** Stands in place of a lane's number for the clean checkout, in which the objective gate runs. */
export const CLEAN = "clean";

/** The top of the branch's worktree, of one of its lanes, or of its clean checkout. */
export function topOf({ home }: Branch, lane?: number | typeof CLEAN): string {
  return join(home, lane === CLEAN ? lane : lane ? `lane-${lane}` : "main");
}

/** The script's folder there. */
export function folderOf(branch: Branch, lane?: number | typeof CLEAN): string {
  return join(topOf(branch, lane), branch.prefix, ".");
}

/** The file that has the person's ignore rules, if the branch lacks some of them. */
export function ignoreRulesOf({ home }: Branch): string {
  return join(home, "ignore-rules");
}

/** The numbers of the lanes that are on disk. */
export function lanesOf({ home }: Branch): number[] {
  return namesIn(home).map((name) => Number(/^lane-(\d+)$/.exec(name)?.[1])).filter(Boolean);
}

/** A repository's branches whose run has not been merged or discarded, from the one that started last. */
export function branchesIn({ commonDir }: Repository): (Branch & { started: number })[] {
  const current = allRunsIn(runsFolderIn(commonDir))
    .flatMap(({ branch, started, closed }) => branch ? { ...branch, started, closed } : []);
  const all = [...current, ...olderBranchesIn(commonDir)]
    .filter(({ repository }) => repository === commonDir).sort((a, b) => b.started - a.started);
  // A name may have been used again, after its branch was deleted.
  return [...Map.groupBy(all, ({ name }) => name).values()].map(([latest]) => latest!)
    .filter((latest) => !("closed" in latest && latest.closed));
}

/** What a person can do with a branch, from their checkout, with git alone. */
export function commandsFor(branch: Branch): BranchCommands {
  const name = shellWord(branch.name);
  const tops = [
    ...lanesOf(branch).map((lane) => topOf(branch, lane)),
    topOf(branch, CLEAN),
    topOf(branch),
  ]
    .filter(exists);
  const removals = tops.flatMap((top) => [
    // Git refuses to remove a worktree that has a stand-in, unless its folder is gone.
    ...hasStandIn(top) ? [`rm -rf ${shellWord(top)}`] : [],
    `git worktree remove --force ${shellWord(top)}`,
  ]);
  return {
    review: `git log --patch --reverse HEAD..${name}`,
    merge: `git merge ${name}`,
    discard: [...removals, ...branch.is_own ? [`git branch -D ${name}`] : []].join(" &&\n"),
  };
}

/** Where a run works, as its start and its end record that. */
export function placeOf(branch?: Branch): Pick<LoopResult, "branch" | "worktree"> {
  return { branch: branch?.name ?? null, worktree: branch ? folderOf(branch) : null };
}
