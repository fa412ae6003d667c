import type { Task } from "../plan/parse_plan.ts";
import { isWorktree } from "../workspace/workspace.ts";
import { Attempts } from "./attempts.ts";
import type { BuildContext } from "./build_context.ts";
import { finishTask } from "./finish.ts";

/** Works through the plan, one task at a time or in lanes. */
export async function build(run: BuildContext): Promise<void> {
  const { workspace, settings, state } = run;
  const attempts = new Attempts();
  await finishTask(run);
  // A lane may hold work from a start that had more jobs.
  const needsLanes = settings.LOOP_JOBS > 1 || Object.keys(state.now.lanes).length > 0;
  if (needsLanes && isWorktree(workspace)) {
    await (await import("./lanes/build_in_lanes.ts")).buildInLanes({ ...run, workspace }, attempts);
  } else {
    for (let task; (task = await nextTask(run, attempts));) {
      if (attempts.endsBuilding(run, await attempts.make(run, task))) break;
    }
  }
  run.allowance.yieldToRequests();
  attempts.stopIfAnyLeft(run);
}

/** A task is chosen after any wait, because a person may edit the plan meanwhile. */
async function nextTask(
  { plan, allowance }: BuildContext,
  attempts: Attempts,
): Promise<Task | undefined> {
  if (attempts.next(plan.tasks).length === 0) return;
  await allowance.ready("build");
  const [task] = attempts.next(plan.usable().tasks);
  if (task) plan.putFirst(task);
  return task;
}
