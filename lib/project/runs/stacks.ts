// A run that was started from another's branch has all of that one's commits.
import type { KnownRun } from "../../loop/workspace/find_run.ts";

/** The runs whose work is under a run's own, nearest first. `all` are in the order of `runsAround`. */
function runsBeneath(run: KnownRun, all: KnownRun[]): KnownRun[] {
  const chain = new Set([all.find(({ name }) => name === run.name) ?? run]);
  for (const { branch } of chain) {
    const below = all.find((it) => it.branch?.is_own && it.branch.name === branch?.base);
    if (below) chain.add(below);
  }
  return [...chain].slice(1);
}

/** Says so if to merge a run would bring in work that the person has discarded. */
export function discardedBeneath(run: KnownRun, all: KnownRun[]): string | undefined {
  const discarded = runsBeneath(run, all).find(({ closed }) => closed === "discarded");
  return discarded && `${run.name} has the commits of ${discarded.name}, which you have discarded.`;
}
