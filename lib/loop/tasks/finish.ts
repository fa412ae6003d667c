// An agent's mark on a task is only a claim. verify_task() checks it, and only then is it committed.
import { TASK_CHECK } from "../../loop_script/hook_names.ts";
import { withoutSignals } from "../agent/signals.ts";
import { type Task, taskName } from "../plan/parse_plan.ts";
import { attemptKey } from "../run/state.ts";
import { feedbackOf, runCheck } from "../workspace/checks.ts";
import type { CommitRequest, Committed } from "../workspace/commit.ts";
import { setUpWorktree } from "../workspace/set_up.ts";
import { commits, shownIn, type Workspace } from "../workspace/workspace.ts";
import type { BuildContext } from "./build_context.ts";

/**
 * Checks and commits the tasks that have been marked, in the call for `current` or before a kill. If
 * they are rejected, it reopens them and returns why.
 */
export async function finishTasks(run: BuildContext, current?: Task): Promise<string | undefined> {
  const { plan, state, workspace, emit } = run;
  const { marks, cycle } = state.now;
  const tasks = plan.tasks.filter(({ id, passes }) => passes && Object.hasOwn(marks, id));
  if (tasks.length === 0) return;
  // What a task that was set aside has left in a person's checkout is not part of this one.
  const others = new Set(plan.open.map(({ id }) => id).filter((id) => id !== current?.id));
  const { commit, files = [], rejection } = await checkAndCommit(run, {
    title: tasks.map(taskName).join("; "),
    tasks,
    words: marks[tasks[0]!.id]!,
    paths: toCommit(workspace, (task) => !others.has(task)),
  });
  const account = rejection && `The task was marked finished, and has been reopened. ${rejection}`;
  for (const task of tasks) {
    const { id, title } = task;
    if (account) {
      state.noteAttempt(attemptKey({ phase: "build", task }), account);
      plan.update(id, { passes: false });
    }
    // A lane's commit is announced when it lands.
    if (commit && workspace.kind !== "lane") {
      emit({ type: "task", cycle, task: id, title, outcome: "committed", commit, files });
    }
    state.setEntry("marks", id, undefined);
  }
  return account;
}

/** Commits the work that belongs to a post phase, or to nothing. If that is rejected, it returns why. */
export async function commitRest(
  run: BuildContext,
  { phase = "", words = "" } = {},
): Promise<string | undefined> {
  const paths = toCommit(run.workspace);
  if (paths.length === 0) return;
  const title = phase ? `Finish the ${phase} phase` : "Finish the objective";
  const request = { title, tasks: [], words: withoutSignals(words), paths };
  const { commit, files = [], rejection } = await checkAndCommit(run, request);
  const { cycle } = run.state.now;
  if (commit) run.emit({ type: "phase_commit", cycle, phase: phase || "finish", commit, files });
  return rejection;
}

/** Checks that a task's dependencies install, and runs any verify_task(). Returns the complaint. */
export async function checkTask(
  run: BuildContext,
  task?: Pick<Task, "id">,
): Promise<string | undefined> {
  const failure = await setUpWorktree(run);
  if (failure || !run.script.functions.has(TASK_CHECK)) return failure;
  const verdict = await runCheck(run, TASK_CHECK, { task: task?.id });
  const restored = await run.protection.check();
  if (restored) return `${TASK_CHECK}() changed files as it ran. ${restored}`;
  if (verdict.outcome === "passed") return;
  const log = shownIn(run.workspace, verdict.log);
  return `The check failed. All that it printed is in ${log}\n${feedbackOf(verdict)}`;
}

async function checkAndCommit(run: BuildContext, request: CommitRequest): Promise<Committed> {
  for (const task of request.tasks.length > 0 ? request.tasks : [undefined]) {
    const rejection = await checkTask(run, task);
    if (rejection) return { rejection };
  }
  const { workspace } = run;
  if (!commits(workspace)) return {};
  return await (await import("../workspace/commit.ts")).commitWork({ ...run, workspace }, request);
}

function toCommit(workspace: Workspace, isWanted?: (task: string) => boolean): string[] {
  return commits(workspace) ? workspace.uncommitted.toCommit(isWanted) : [];
}
