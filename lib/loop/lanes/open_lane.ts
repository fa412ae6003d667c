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
import type { LoopEvent } from "../run/events.ts";
import { CarriedFiles } from "../git/carried_files.ts";
import { rollBack } from "../git/roll_back.ts";
import { Work } from "../git/work.ts";
import type { Run } from "../run.ts";
import { scriptIn } from "../script/open_script.ts";
import { claimFolder } from "../workspace/claim_workspace.ts";
import { PlanFile } from "../plan/plan_file.ts";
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
  const { state, files, signal } = main;
  const branch = main.branch!;
  const place = { entry: branch.entry, lane: number };
  if (!hasWorktree(place)) {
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

  using opened = new DisposableStack();
  const claim = opened.use(await claimFolder(dir, { pid: Deno.pid, repository, say, logs: files }));
  clearStaleLocks(git);
  const work = new Work(git, new CarriedFiles(repository, branch.git.repository.top));
  await work.begin();
  const tree = new Tree(dir);
  const protection = new Protection(claim.files, tree);
  if (protection.changed().length > 0) {
    const kept = await rollBack(work, { paths: (await work.unsaved()).files, files });
    say(
      `Lane ${number} changed protected files, so it starts afresh. Its work is in ${listed(kept)}`,
    );
    opened.dispose();
    await removeWorktree(branch.git, place);
    return await openLane(main, { number, held });
  }
  protection.release();

  await pullCarried(work, { from: main.work!, edited: await editedCopies(work) });
  const opening = await scriptIn(dir, main, { signal });
  const plan = new PlanFile(claim.files, say);
  plan.repair(claim.planAtKill);
  const run: Run = {
    ...main,
    ...opening,
    lane: number,
    localFiles: claim.files,
    plan,
    work,
    emit,
    protection,
    protectedPaths: await ProtectedPaths.ofScript(tree, opening.script),
    copies: new Copies(dir, repository),
    progress: new Progress(tree, repository),
  };
  opened.defer(() => protection.keepOnlyChanged());
  held.use(opened.move());
  return new Lane(run, main);
}
