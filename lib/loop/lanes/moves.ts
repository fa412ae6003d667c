// The ways in which files and commits move between a lane and the branch's worktree.
import { listed } from "../../text/phrases.ts";
import { rollBack } from "../git/roll_back.ts";
import { ignoredOutputIn, type Uncommitted } from "../git/uncommitted.ts";
import type { Work } from "../git/work.ts";
import { type Run, shownIn } from "../run.ts";

/** Why a finished task cannot land. `reason` completes "It is done again, as …". */
export interface Obstacle {
  reason: string;
  detail?: string;
}

/** The obstacle of files that another task has changed too. */
export function conflictIn(paths: string[]): Obstacle {
  return { reason: `it conflicts with another task${paths[0] ? ` in ${listed(paths)}` : ""}` };
}

/** The files that a lane has changed, and that only copying can move: carried ones, and output/. */
export async function editedCopies(work: Work): Promise<string[]> {
  const output = await ignoredOutputIn(work.git);
  const carried = work.carried!;
  return [...new Set([...carried.paths, ...output])].filter((path) => !carried.isAsCopied(path));
}

/** Gives a lane the branch's versions of those, unless it has `edited` them. Returns any clashes. */
export async function pullCarried(
  work: Work,
  { from, edited }: { from: Work; edited: string[] },
): Promise<string[]> {
  const output = await ignoredOutputIn(from.git);
  return work.carried!.pull([...from.carried!.paths, ...output], edited).clashes;
}

/**
 * Undoes what is uncommitted in these files, or in all, and warns of any work that is
 * then only among the logs. Returns how things stood before.
 */
export async function clearAway(run: Run, only?: string[]): Promise<Uncommitted> {
  const { work, folder, warn } = run;
  const now = await work!.refresh();
  const unsaved = await work!.unsaved(now);
  const edited = [...unsaved.files, ...unsaved.ignored.filter((path) => now.output.includes(path))];
  const paths = only?.filter((path) => now.files.has(path)) ?? edited;
  const kept = await rollBack(work!, { paths, folder });
  const lost = paths.filter((path) => edited.includes(path));
  if (lost.length === 0 || kept.length === 0) return now;
  const places = kept.map((path) => shownIn(run, path)).join(", ");
  const message = `Uncommitted changes to ${listed(lost)} were in a task's way. ` +
    `They are in ${places}`;
  warn({ kind: "changes in the way", message }, { atOnce: true });
  return now;
}

/** Puts a lane's commit on top of `tip`. `git rebase` would refuse the carried files. */
export async function rebase(
  run: Run,
  { base, commit, tip }: { base: string; commit: string; tip: string },
): Promise<Obstacle | undefined> {
  const { git } = run.work!;
  const pick = [...await git.identity(), "cherry-pick", "--keep-redundant-commits", commit];
  const isRebased = async (): Promise<boolean> =>
    await git.succeeds(["checkout", "-q", "--detach", tip]) &&
    (commit === base || await git.succeeds(pick));
  if (await isRebased()) return;
  // It may be no conflict, but only an uncommitted file that is in the way.
  await git.run(["reset", "-q"]);
  const moving = await Promise.all([git.filesBetween("HEAD", tip), git.filesBetween(base, commit)]);
  await clearAway(run, [...new Set(moving.flat())]);
  if (!await isRebased()) return conflictIn(await git.conflicts());
}

/** Moves the branch, and its worktree, forward to a lane's commit. */
export async function fastForward(
  main: Run,
  { from, to }: { from: string; to: string },
): Promise<void> {
  const { git } = main.work!;
  const merge = ["merge", "-q", "--ff-only", "--no-autostash", "--no-verify-signatures", to];
  if (await git.succeeds(merge)) return;
  // A planner or a gate has changed a file that the task changes too.
  await clearAway(main, await git.filesBetween(from, to));
  await git.run(merge);
}
