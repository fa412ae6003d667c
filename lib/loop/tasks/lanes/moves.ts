// The ways in which files and commits move between a lane and the branch's worktree.
import { listed } from "../../../text/phrases.ts";
import type { Worktree } from "../../workspace/branch/worktree.ts";
import { type InWorkspace, shownIn } from "../../workspace/workspace.ts";

type MoveContext = Pick<InWorkspace<Worktree>, "workspace" | "warn">;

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
export async function editedCopies({ files, carried }: Worktree): Promise<string[]> {
  const copies = new Set([...carried.paths, ...await files.ignoredOutput()]);
  return [...copies].filter((path) => !carried.isAsCopied(path));
}

/** Gives a lane the branch's versions of those, unless it has `edited` them. Returns any clashes. */
export async function pullCarried(
  lane: Worktree,
  { from, edited }: { from: Worktree; edited: string[] },
): Promise<string[]> {
  const copies = [...from.carried.paths, ...await from.files.ignoredOutput()];
  return lane.carried.pull(copies, edited).clashes;
}

/** Undoes what is uncommitted in these files, or in all, and warns of any work that is then only in a log. */
export async function clearAway({ workspace, warn }: MoveContext, only?: string[]): Promise<void> {
  const now = only ? await workspace.uncommitted.refresh() : workspace.status;
  const { files, ignored } = workspace.unsaved;
  const edited = [...files, ...ignored.filter((path) => now.output.includes(path))];
  const paths = only?.filter((path) => now.files.has(path)) ?? edited;
  const kept = await workspace.rollBack(paths);
  const lost = listed(paths.filter((path) => edited.includes(path)));
  const places = kept.map((path) => shownIn(workspace, path)).join(", ");
  const message = `Uncommitted changes to ${lost} were in a task's way. They are in ${places}`;
  if (lost && places) warn({ kind: "changes in the way", message }, { atOnce: true });
}

/** Puts a lane's commit on top of `tip`. `git rebase` would refuse the carried files. */
export async function rebase(
  lane: MoveContext,
  { base, commit, tip }: { base: string; commit: string; tip: string },
): Promise<Obstacle | undefined> {
  const { git } = lane.workspace;
  const pick = [...await git.identity(), "cherry-pick", "--keep-redundant-commits", commit];
  const isRebased = async (): Promise<boolean> =>
    await git.succeeds(["checkout", "-q", "--detach", tip]) &&
    (commit === base || await git.succeeds(pick));
  if (await isRebased()) return;
  // It may be no conflict, but only an uncommitted file that is in the way.
  await git.run(["reset", "-q"]);
  const moving = await Promise.all([git.filesBetween("HEAD", tip), git.filesBetween(base, commit)]);
  await clearAway(lane, [...new Set(moving.flat())]);
  if (!await isRebased()) return conflictIn(await git.conflicts());
}

/** Moves the branch, and its worktree, forward to a lane's commit. */
export async function fastForward(
  main: MoveContext,
  { from, to }: { from: string; to: string },
): Promise<void> {
  const { git } = main.workspace;
  const merge = ["merge", "-q", "--ff-only", "--no-autostash", "--no-verify-signatures", to];
  if (await git.succeeds(merge)) return;
  // A planner or a gate has changed a file that the task changes too.
  await clearAway(main, await git.filesBetween(from, to));
  await git.run(merge);
}
