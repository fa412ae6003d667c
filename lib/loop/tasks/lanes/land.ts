// Landing puts a lane's finished task on the branch. Only one lane lands at a time.
import { listed } from "../../../text/phrases.ts";
import type { Task } from "../../plan/parse_plan.ts";
import { checkTask } from "../finish.ts";
import type { Lane } from "./lane.ts";
import {
  conflictIn,
  editedCopies,
  fastForward,
  type Obstacle,
  pullCarried,
  rebase,
} from "./moves.ts";

/** Rebases a task, checks the result, and fast-forwards the branch. Or else says why it cannot. */
export async function land(lane: Lane, task: Task): Promise<Obstacle | undefined> {
  const { run, main } = lane;
  const { git, carried, standIn } = run.workspace;
  const { base, commit, landing } = lane.held!;
  const [tip, edited] = await Promise.all([main.workspace.git.head(), editedCopies(run.workspace)]);
  // A kill may have come between moving the branch and noting that in the plan.
  if (landing && await git.isAncestor(landing.to, tip)) {
    return void record(lane, task, await git.filesBetween(landing.from, landing.to));
  }

  const clashes = await pullCarried(run.workspace, { from: main.workspace, edited });
  if (clashes.length > 0) return conflictIn(clashes);
  const conflict = tip !== base && await rebase(run, { base, commit: commit!, tip });
  if (conflict) return conflict;
  const move = { from: tip, to: await git.head() };
  standIn.showAt({ commit: move.to, branch: "" });
  const detail = tip !== base && await checkTask(run, task.id);
  if (detail) return { reason: "it fails its check together with other tasks", detail };
  carried.push(edited);
  lane.note({ landing: move });
  const [files] = await Promise.all([git.filesBetween(tip, move.to), fastForward(main, move)]);
  record(lane, task, files);
}

/** Marks the task in the run's plan, with its notes, its check, and any tasks that the agent added in the lane. */
function record({ number, run, main, held }: Lane, task: Task, files: string[]): void {
  const { plan, state, emit } = main;
  const { uncommitted, unsaved: { ignored } } = run.workspace;
  const { from, to } = held!.landing!;
  const { id, title } = task;
  if (from !== to) {
    const { cycle } = state.now;
    emit({ type: "task", cycle, task: id, title, outcome: "committed", commit: to, files });
  }
  if (ignored.length > 0) {
    main.warn({
      kind: "ignored in lane",
      message: `Git ignores these, so they did not leave their lane: ${listed(ignored)}`,
    });
  }
  uncommitted.forgetIgnored();

  const { notes, check_command } = run.plan.task(id) ?? task;
  plan.update(id, { passes: true, check_command, ...notes !== task.notes && { notes } });
  for (const added of run.plan.open.filter((own) => own.id !== id)) {
    plan.add({ ...added, after: [id] });
  }
  main.cycle.hasProgressed ||= from !== to;
  state.setEntry("lanes", number, undefined);
}
