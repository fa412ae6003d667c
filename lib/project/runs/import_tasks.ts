// An import leaves its plan in the checkout's output/, marked with its origin. The next run takes it up.
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import { writeText } from "../../files/write_text.ts";
import { PlanFile, refuseForeignPlan } from "../../loop/plan/plan_file.ts";
import type { TaskList } from "../../loop/plan/lists/read_list.ts";
import { isHandedOut } from "../../loop/run/hand_off.ts";
import { linkRecords } from "../../loop/run/links.ts";
import { infoOf } from "../../loop/run/run_folder.ts";
import { readState, RunState } from "../../loop/run/state.ts";
import { claimWorkspace } from "../../loop/workspace/claim_workspace.ts";
import { findRun, type FoundRun } from "../../loop/workspace/find_run.ts";
import { PLAN } from "../../loop_script/paths.ts";
import { refuseIfRunning } from "../../loop_script/running_loop.ts";

/** Makes `list` the plan of the next run in `dir`. Returns where any plan that it replaces is kept. */
export async function importTasks(dir: string, list: TaskList): Promise<string | undefined> {
  const action = `import ${list.file}`;
  refuseIfRunning(dir, action);
  await refuseForeignPlan(dir, action);
  const kept = exists(join(dir, PLAN)) ? await setPlanAside(dir) : undefined;
  const imported = { from: list.file, id: list.id };
  writeText(join(dir, PLAN), formatJson({ ...list.rest, imported, tasks: list.tasks }));
  return kept;
}

/** Whether a run has taken up this list, for this objective. Another import would undo its progress. */
export function isTakenUp(
  { run, dir: workspace }: FoundRun,
  { list, objective }: { list: TaskList; objective: string },
): boolean {
  if (!run || (exists(workspace) && !isHandedOut(run, workspace))) return false;
  // A stored id may lack the part that says which file it is from.
  const { imported } = readState(run);
  return imported !== "" && list.id.startsWith(imported) &&
    infoOf(run).goal?.objective === objective;
}

async function setPlanAside(dir: string): Promise<string> {
  using claim = await claimWorkspace(await findRun(dir, { branch: "HEAD" }));
  const { handOff, handOff: { folder }, isResumable } = claim;
  const plan = new PlanFile(handOff);
  if (isResumable && plan.isTakenUp) return new RunState(folder).endCycle(plan, "_replaced");
  const kept = folder.rescue(join(dir, PLAN), "replaced-plan.json");
  linkRecords(folder, dir);
  return kept;
}
