// What a run remembers of the marks that a call puts on tasks.
import { TASK_CHECK } from "../../loop_script/hook_names.ts";
import { listed } from "../../text/phrases.ts";
import type { Task } from "../plan/parse_plan.ts";
import type { PlanFile } from "../plan/plan_file.ts";
import type { Settled } from "../plan/settle.ts";
import { checkOf } from "../plan/task_checks.ts";
import { attemptKey } from "../run/state.ts";
import { commits, type InWorkspace } from "../workspace/workspace.ts";
import { withoutSignals } from "./signals.ts";

const MAY_BE_DONE =
  "A call for another task marked this one too, which does not count. It may be " +
  "done already: check that, do whatever is left, and mark it.";

/** Saves that a mark on this task is still to be checked, in case the run ends before it is. */
export function noteMark(
  { workspace, script, state, plan }: InWorkspace & { plan: PlanFile },
  { id }: Task,
  words = "",
): void {
  const hasCheck = script.functions.has(TASK_CHECK) || checkOf(plan.task(id));
  if (commits(workspace) || hasCheck) state.setEntry("marks", id, withoutSignals(words));
}

/** Saves which other marks are to be checked. Where one was taken back, that task's call is told. */
export function noteOtherMarks(
  { state, emit }: Pick<InWorkspace, "state" | "emit">,
  { alsoMarked, takenBack: tasks }: Settled,
): void {
  for (const { id } of alsoMarked) state.setEntry("marks", id, "");
  if (tasks.length === 0) return;
  for (const task of tasks) state.noteAttempt(attemptKey({ phase: "build", task }), MAY_BE_DONE);
  const ids = listed(tasks.map(({ id }) => id));
  const message =
    `A call may mark another task only if that has a check, so these are still open: ${ids}`;
  emit({ type: "notice", message });
}
