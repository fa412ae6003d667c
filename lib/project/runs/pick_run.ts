import { InputError } from "../../errors.ts";
import type { Repository } from "../../git/repository.ts";
import { findPlace, findRun, type KnownRun, loopFolder } from "../../loop/workspace/find_run.ts";

/** A run, and the repository as it is seen from the person's checkout. */
export interface PickedRun extends KnownRun {
  checkout?: Repository;
}

/** The run that `action` is for: the one named, or else the latest that has not been merged or discarded. */
export async function pickRun(
  dir: string,
  { run, action }: { run?: string; action: string },
): Promise<PickedRun> {
  const refusal = (cause: string): Error => new InputError(`Cannot ${action}: ${cause}`);
  const here = await findPlace(loopFolder(dir));
  if (here.branch) throw refusal("this is a run's worktree. Go to your own checkout first.");
  if (run === "") throw refusal("the run's name is empty.");
  const found = await findRun(here, { run, prefer: [({ closed }) => !closed] });
  if (!found.run) throw refusal('no loop has run here. Start one: riffloop loop start "…"');
  if (found.closed) {
    throw refusal(
      `the run ${found.name} has been ${found.closed}. If you have brought its branch back, use ` +
        `git merge, or start a new run on it with --name ${found.name}`,
    );
  }
  return { ...found as KnownRun, checkout: here.repository };
}
