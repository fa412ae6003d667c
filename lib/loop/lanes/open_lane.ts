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
import type { LoopEvent } from "../events.ts";
import { Work } from "../git/work.ts";
import type { Run } from "../run.ts";
import { scriptIn } from "../script/open_script.ts";
import { claimFolder } from "../state/claim_folder.ts";
import { PlanFile } from "../state/plan_file.ts";
import { ProtectedPaths } from "../watch/patterns.ts";
import { Progress } from "../watch/progress.ts";
import { Protection } from "../watch/protection.ts";
import { Tree } from "../watch/tree.ts";
import { Lane } from "./lane.ts";
import { LooseFiles } from "./loose_files.ts";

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
  const work = new Work(git, branch.carried);
  await work.begin({ isSameWork: true });
  const tree = new Tree(dir);
  const protection = new Protection(claim.files, tree);
  if (protection.changed().length > 0) {
    const patch = await work.rollBack(files);
    say(
      `Lane ${number} changed protected files, so it starts afresh.${patch ? ` See ${patch}` : ""}`,
    );
    opened.dispose();
    await removeWorktree(branch.git, place);
    return await openLane(main, { number, held });
  }
  protection.release();

  const loose = new LooseFiles(branch, git);
  const job = state.now.lanes[number];
  if (!job) await loose.reset();
  else state.setEntry("lanes", number, { ...job, copied: (await loose.pull(job.copied)).copied });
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
  return new Lane({ run, main, loose });
}
