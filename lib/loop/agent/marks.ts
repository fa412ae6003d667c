// What a run remembers of the marks that a call puts on tasks.
import { TASK_CHECK } from "../../loop_script/hook_names.ts";
import { listed } from "../../text/phrases.ts";
import type { Task } from "../plan/parse_plan.ts";
import { attemptKey } from "../run/state.ts";
import { commits, type InWorkspace } from "../workspace/workspace.ts";
import { withoutSignals } from "./signals.ts";

const MAY_BE_DONE =
  "A call for another task marked this one too, which does not count. It may be " +
  "done already: check that, do whatever is left, and mark it.";

/** Saves that a mark on this task is still to be checked, in case the run ends before it is. */
export function noteMark(
  { workspace, script, state }: InWorkspace,
  { id }: Task,
  words = "",
): void {
  if (!commits(workspace) && !script.functions.has(TASK_CHECK)) return;
  state.setEntry("marks", id, withoutSignals(words));
}

/** Tells the call of each task whose mark was taken back that its work may be done. */
export function noteTakenBack(
  { state, emit }: Pick<InWorkspace, "state" | "emit">,
  tasks: Task[],
): void {
  if (tasks.length === 0) return;
  for (const task of tasks) state.noteAttempt(attemptKey({ phase: "build", task }), MAY_BE_DONE);
  const ids = listed(tasks.map(({ id }) => id));
  const message = `A call may mark only its own task, so these are still open: ${ids}`;
  emit({ type: "notice", message });
}
