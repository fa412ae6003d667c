import { reached } from "../../loop_script/hooks/settings.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { counted } from "../../text/phrases.ts";
import type { Job } from "../agent/briefing.ts";
import { checkOf, type Task, taskName } from "../plan/parse_plan.ts";
import { readyTasks } from "../plan/task_order.ts";
import { Ending } from "../run/ending.ts";
import { FIX_CHECK } from "../run/events.ts";
import { attemptKey } from "../run/state.ts";
import { isWorktree, shownIn } from "../workspace/workspace.ts";
import type { BuildContext } from "./build_context.ts";
import { callAgent, type CallResult } from "./call_agent.ts";

/** This many tasks set aside in a row suggest that the fault is not in any one of them. */
const MOST_IN_A_ROW = 2;

/** The calls for the tasks of one plan. A task that gets nowhere is set aside until the next start. */
export class Attempts {
  readonly #counts = new Map<string, { failed: number; fruitless: number }>();
  /** By id, why a task was set aside and how its last attempt ended. */
  readonly #aside = new Map<string, { cause: string; account: string }>();
  #inARow = 0;

  isAside({ id }: Task): boolean {
    return this.#aside.has(id);
  }

  /** Those of `tasks` that could be worked on now. */
  next(tasks: Task[]): Task[] {
    return readyTasks(tasks).filter((task) => !this.isAside(task));
  }

  /** Makes one call for a task. */
  async make(run: BuildContext, task: Task): Promise<CallResult> {
    const { LOOP_ATTEMPTS, LOOP_STALL } = run.settings;
    const call = await callAgent(run, { phase: "build", task });
    if (call.hasFinished) this.#inARow = 0;
    if (!call.wasAttempt || call.hasFinished) return call;

    const count = this.#counts.get(task.id) ?? { failed: 0, fruitless: 0 };
    this.#counts.set(task.id, count);
    const isDisputed = call.signal === "CHECK_WRONG" && checkOf(run.plan.task(task.id));
    // In a checkout nothing is rolled back, so a task may go on over many calls that time out.
    const hasOverrun = isWorktree(run.workspace) && call.outcome === "timed out";
    if (call.wasRejected || isDisputed || hasOverrun) count.failed++;
    if (call.madeProgress) count.fruitless = 0;
    else if (!this.endsBuilding(run, call)) count.fruitless++;
    const cause = reached(count.failed, LOOP_ATTEMPTS)
      ? `${counted(count.failed, "attempt")} failed`
      : reached(count.fruitless, LOOP_STALL) &&
        `${counted(count.fruitless, "build call")} finished no task and changed no file`;
    if (cause) await this.#setAside(run, task, cause);
    else if (isDisputed) await askPlanner(run, { task: run.plan.task(task.id)!, words: call.text });
    return call;
  }

  /** Whether the agent has asked to go on to the gates, and may. In a lane it knows of one task only. */
  endsBuilding({ workspace, state }: BuildContext, { signal }: CallResult): boolean {
    // A person's own tasks are not left to the next planner, who could drop them.
    return signal === "CYCLE_DONE" && workspace.kind !== "lane" &&
      !state.isPlanImported &&
      this.#aside.size === 0;
  }

  /** Ends the run if tasks are left that nothing more can be done about. */
  stopIfAnyLeft({ plan }: BuildContext): void {
    if (plan.open.some((task) => this.isAside(task))) {
      throw this.#stall("no task is left to try");
    }
  }

  async #setAside(run: BuildContext, task: Task, cause: string): Promise<void> {
    const { state, emit } = run;
    const account = state.now.attempts[attemptKey({ phase: "build", task })] ?? "";
    const { patch, where = "" } = await undoAttempt(run, task);
    this.#aside.set(task.id, { cause, account });
    const { cycle } = state.now;
    const outcome = "set aside";
    emit({ type: "task", cycle, task: task.id, title: task.title, outcome, reason: cause, patch });
    const message = `Set aside ${taskName(task)}: ${cause}. ${where}`.trim();
    run.warn({ kind: "task set aside", message });
    if (++this.#inARow >= MOST_IN_A_ROW) throw this.#stall("two tasks in a row were set aside");
  }

  #stall(why: string): Ending {
    const [id, { cause, account }] = [...this.#aside].at(-1)!;
    return new Ending("stalled", `Stalled: ${why}. For ${id}, ${cause}.`, account);
  }
}

/** Has a planner look again at a check that its builder has called wrong, and tells the next builder. */
async function askPlanner(run: BuildContext, dispute: NonNullable<Job["dispute"]>): Promise<void> {
  const { task } = dispute;
  let call: CallResult;
  do call = await callAgent(run, { phase: FIX_CHECK, dispute }); while (!call.wasAttempt);
  const fate = checkOf(run.plan.task(task.id)) === checkOf(task) ? "kept" : "changed";
  const account = `It said that the check was wrong, and the planner has ${fate} it. ` +
    `The planner said: ${bothEnds(call.text, 1500)}`;
  run.state.noteAttempt(attemptKey({ phase: "build", task }), account);
}

/** In a worktree, rolls back the uncommitted work on a task, and tells its next attempt where that is kept. */
export async function undoAttempt(
  { workspace, state }: Pick<BuildContext, "workspace" | "state">,
  task: Task,
): Promise<{ patch?: string; where?: string }> {
  if (!isWorktree(workspace)) return {};
  const kept = await workspace.rollBack(workspace.uncommitted.byCalls((id) => id === task.id));
  if (kept.length === 0) return {};
  const places = kept.map((path) => shownIn(workspace, path)).join(", ");
  const where = `Its changes are undone, and kept in ${places}`;
  const key = attemptKey({ phase: "build", task });
  state.noteAttempt(key, `${state.now.attempts[key] ?? ""}\n${where}`.trim());
  return { patch: kept[0], where };
}
