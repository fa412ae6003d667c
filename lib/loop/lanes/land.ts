// Landing puts a lane's finished task on the branch. Only one lane lands at a time.
import { listed } from "../../text/phrases.ts";
import type { Task } from "../plan/parse_plan.ts";
import { checkTask } from "../tasks/finish.ts";
import type { Lane } from "./lane.ts";
import {
  conflictIn,
  editedCopies,
  fastForward,
  type Obstacle,
  pullCarried,
  rebase,
} from "./moves.ts";

/** The files that a landing holds, and those that git's ignoring them leaves behind. */
interface Contents {
  files: string[];
  ignored: string[];
}

/** Rebases a task, checks the result, and fast-forwards the branch. Or else says why it cannot. */
export async function land(lane: Lane, task: Task): Promise<Obstacle | undefined> {
  const { run, main } = lane;
  const work = run.work!;
  const { base, commit, landing } = lane.held!;
  const [tip, edited] = await Promise.all([main.work!.git.head(), editedCopies(work)]);
  // A kill may have come between moving the branch and noting that in the plan.
  if (landing && await work.git.isAncestor(landing.to, tip)) {
    return void record(lane, task, await contentsOf(lane));
  }

  const clashes = await pullCarried(work, { from: main.work!, edited });
  if (clashes.length > 0) return conflictIn(clashes);
  if (tip !== base) {
    const conflict = await rebase(run, { base, commit: commit!, tip });
    if (conflict) return conflict;
    const detail = await checkTask(run, task);
    if (detail) return { reason: "it fails its check together with other tasks", detail };
  }
  work.carried!.push(edited);
  lane.note({ landing: { from: tip, to: await work.git.head() } });
  const [contents] = await Promise.all([contentsOf(lane), fastForward(main, lane.held!.landing!)]);
  record(lane, task, contents);
}

async function contentsOf({ run, held }: Lane): Promise<Contents> {
  const { from, to } = held!.landing!;
  const work = run.work!;
  const [files, { ignored }] = await Promise.all([work.git.filesBetween(from, to), work.unsaved()]);
  return { files, ignored };
}

/** Marks the task in the run's plan, with its notes and any tasks that the agent added in the lane. */
function record({ run, main, held }: Lane, task: Task, { files, ignored }: Contents): void {
  const { plan, state, progress, emit } = main;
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
  run.work!.forgetIgnored();

  const { notes } = run.plan.tasks.find((own) => own.id === id) ?? task;
  plan.update(id, { passes: true, ...notes !== task.notes && { notes } });
  for (const added of run.plan.open.filter((own) => own.id !== id)) {
    plan.add({ ...added, after: [id] });
  }
  progress.changedInCycle ||= run.progress.changedInCycle || from !== to;
  state.setEntry("lanes", run.lane!, undefined);
}
