// An import leaves its plan in the checkout's output/, marked with its origin. The next run takes it up.
import { join } from "node:path";
import { repositoryOf } from "../../files/git.ts";
import { PLAN, STATE } from "../../loop_script/paths.ts";
import { refuseIfRunning } from "../../loop_script/running_loop.ts";
import { findRun } from "../branch/branch_list.ts";
import { claimFolder } from "../workspace/claim_workspace.ts";
import { LoopState } from "../run/state.ts";
import { PlanFile, refuseForeignPlan } from "./plan_file.ts";
import type { TaskList } from "./task_list.ts";

/** Makes `list` the plan of the next run in `dir`. Returns where any plan that it replaces is kept. */
export async function importTasks(dir: string, list: TaskList): Promise<string | undefined> {
  const action = `import ${list.file}`;
  refuseIfRunning(dir, action);
  await refuseForeignPlan(dir, action);
  const say = (): void => {};
  using claim = await claimFolder(dir, { pid: Deno.pid, repository: await repositoryOf(dir), say });
  const { files } = claim;
  const plan = new PlanFile(files, say);
  let kept: string | undefined;
  if (plan.exists && files.read(STATE)) kept = LoopState.saved(files).archiveCycle("_replaced");
  if (plan.exists) kept = files.rescue(join(dir, PLAN), "replaced-plan.json");
  const imported = { from: list.file, id: list.id };
  plan.replace({ tasks: list.tasks, rest: { ...list.rest, imported } });
  return kept;
}

/** Whether the latest run of `dir` has taken up this list, for this objective. Another import would undo its progress. */
export async function isTakenUp(
  dir: string,
  { list, objective }: { list: TaskList; objective: string },
): Promise<boolean> {
  const state = LoopState.peek((await findRun(dir)).dir);
  return state?.imported === list.id && state.objective === objective;
}
