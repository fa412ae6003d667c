// An agent's mark on a task is only a claim. It is checked, and only then committed.
import { TASK_CHECK } from "../../loop_script/hook_names.ts";
import { withoutSignals } from "../agent/signals.ts";
import { checkOf, taskName } from "../plan/parse_plan.ts";
import { attemptKey } from "../run/state.ts";
import {
  feedbackOf,
  type Logged,
  recordCheck,
  runCheck,
  runCommand,
  type Verdict,
} from "../workspace/checks.ts";
import type { CommitRequest, Committed } from "../workspace/commit/commit.ts";
import { withSecondTry } from "../workspace/second_try.ts";
import { setUpWorktree } from "../workspace/set_up/set_up.ts";
import type { Step } from "../workspace/step.ts";
import { commits, isWorktree, shownIn, type Workspace } from "../workspace/workspace.ts";
import type { BuildContext } from "./build_context.ts";

/** Checks and commits a task that has been marked, just now or before a kill. Or reopens it, and returns why. */
export async function finishTask(run: BuildContext): Promise<string | undefined> {
  const { plan, state, workspace, emit } = run;
  const { marks, cycle } = state.now;
  const task = plan.tasks.find(({ id, passes }) => passes && Object.hasOwn(marks, id));
  if (!task) return;
  const { id, title } = task;
  // What a task that was set aside has left in a person's checkout is not part of this one.
  const others = new Set(plan.open.map(({ id }) => id));
  const { commit, files = [], rejection } = await checkAndCommit(run, {
    title: taskName(task),
    task: id,
    words: marks[id]!,
    paths: toCommit(workspace, (task) => !others.has(task)),
  });
  const account = rejection && `The task was marked finished, and has been reopened. ${rejection}`;
  if (account) {
    state.noteAttempt(attemptKey({ phase: "build", task }), account);
    plan.update(id, { passes: false });
  }
  // A lane's commit is announced when it lands.
  if (commit && workspace.kind !== "lane") {
    emit({ type: "task", cycle, task: id, title, outcome: "committed", commit, files });
  }
  state.setEntry("marks", id, undefined);
  return await finishTask(run) ?? account;
}

/** Commits the work that belongs to a post phase, or to nothing. If that is rejected, it returns why. */
export async function commitRest(
  run: BuildContext,
  { phase = "", words = "" } = {},
): Promise<string | undefined> {
  const { workspace } = run;
  const paths = toCommit(workspace);
  const hasRewritten = isWorktree(workspace) &&
    workspace.rewrittenAmong((await workspace.uncommitted.refresh()).files).length > 0;
  if (paths.length === 0 && !hasRewritten) return;
  const title = phase ? `Finish the ${phase} phase` : "Finish the objective";
  const request = { title, words: withoutSignals(words), paths, hasRewritten };
  const { commit, files = [], rejection } = await checkAndCommit(run, request);
  const { cycle } = run.state.now;
  if (commit) run.emit({ type: "phase_commit", cycle, phase: phase || "finish", commit, files });
  return rejection;
}

/** Checks that the dependencies install, and runs verify_task() and the task's own check. Returns the complaint. */
export async function checkTask(
  run: BuildContext,
  task?: string,
): Promise<string | undefined> {
  const failure = await setUpWorktree(run);
  if (failure) return failure;
  const needs = isWorktree(run.workspace) && run.workspace.needs;
  const complaint = run.script.functions.has(TASK_CHECK) && await complaintOf(run, {
    attempt: () => runCheck(run, TASK_CHECK, { task }),
    mayWithhold: !!needs && needs.loopFilesFor(TASK_CHECK).length === 0,
  });
  const command = task && checkOf(run.plan.task(task));
  if (complaint || !command) return complaint || undefined;
  const ask = (step: Step): Promise<Verdict> => runCommand(run, { command, step });
  return await complaintOf(run, {
    attempt: () => recordCheck(run, { phase: "check_command", task, ask }),
    mayWithhold: !!needs,
  });
}

async function complaintOf(
  run: BuildContext,
  check: { attempt(): Promise<Logged>; mayWithhold: boolean },
): Promise<string | undefined> {
  const verdict = await withSecondTry(run, { ...check, complaintIn: feedbackOf });
  const restored = await run.protection.check();
  if (restored) return `The check changed files as it ran. ${restored}`;
  if (verdict.outcome === "passed") return;
  const log = shownIn(run.workspace, verdict.log);
  return `The check failed. All that it printed is in ${log}\n${feedbackOf(verdict)}`;
}

async function checkAndCommit(run: BuildContext, request: CommitRequest): Promise<Committed> {
  const rejection = await checkTask(run, request.task);
  if (rejection) return { rejection };
  const { workspace } = run;
  if (!commits(workspace)) return {};
  return await (await import("../workspace/commit/commit.ts")).commitWork(
    { ...run, workspace },
    request,
  );
}

function toCommit(workspace: Workspace, isWanted?: (task: string) => boolean): string[] {
  return commits(workspace) ? workspace.uncommitted.toCommit(isWanted) : [];
}
