import { listed } from "../../text/phrases.ts";
import { Copies } from "../baseline/copies.ts";
import { folderOf } from "../branch/branch_list.ts";
import {
  addWorktree,
  clearStaleLocks,
  gitIn,
  hasWorktree,
  lockWorktrees,
  removeWorktree,
} from "../branch/worktree.ts";
import { CarriedFiles } from "../git/carried_files.ts";
import { rollBack } from "../git/roll_back.ts";
import { Work } from "../git/work.ts";
import { PlanFile } from "../plan/plan_file.ts";
import type { Run } from "../run.ts";
import type { LoopEvent } from "../run/events.ts";
import { HandOff } from "../run/hand_off.ts";
import { scriptIn } from "../script/open_script.ts";
import { ProtectedPaths } from "../watch/patterns.ts";
import { Progress } from "../watch/progress.ts";
import { Protection } from "../watch/protection.ts";
import { Tree } from "../watch/tree.ts";
import { Lane } from "./lane.ts";
import { editedCopies, pullCarried } from "./moves.ts";

/** Opens a lane of the run `main`, and makes its worktree if need be. `held` closes it. */
export async function openLane(
  main: Run,
  { number, held }: { number: number; held: DisposableStack },
): Promise<Lane> {
  const { state, folder, signal } = main;
  const branch = main.branch!;
  const place = { entry: branch.entry, lane: number };
  const own = folder.lane(number);
  if (!hasWorktree(place)) {
    own.remove(".");
    state.setEntry("lanes", number, undefined);
    using _lock = await lockWorktrees(branch.git);
    await addWorktree(branch.git, place, signal);
  }
  const git = await gitIn(place, branch.git.shell);
  const { repository } = git;
  const dir = folderOf(branch.entry, number);
  const emit = (event: LoopEvent): void =>
    main.emit("log" in event ? { ...event, lane: number } as LoopEvent : event);
  const say = (message: string): void => emit({ type: "notice", message });

  clearStaleLocks(git);
  const work = new Work(git, new CarriedFiles(repository, branch.git.repository.top));
  await work.begin();
  const tree = new Tree(dir);
  const protection = new Protection(own, tree);
  if (protection.changed().length > 0) {
    const kept = await rollBack(work, { paths: (await work.unsaved()).files, folder });
    say(
      `Lane ${number} changed protected files, so it starts afresh. Its work is in ${listed(kept)}`,
    );
    await removeWorktree(branch.git, place);
    return await openLane(main, { number, held });
  }
  protection.release();

  await pullCarried(work, { from: main.work!, edited: await editedCopies(work) });
  const opening = await scriptIn(dir, main, { signal });
  const handOff = new HandOff(dir, own);
  handOff.sync();
  const plan = new PlanFile(handOff, { say, isPart: true });
  plan.repair();
  const run: Run = {
    ...main,
    ...opening,
    lane: number,
    handOff,
    plan,
    work,
    emit,
    protection,
    protectedPaths: await ProtectedPaths.ofScript(tree, opening.script),
    copies: new Copies(dir, folder),
    progress: new Progress(tree, repository),
  };
  held.defer(() => protection.keepOnlyChanged());
  return new Lane(run, main);
}
