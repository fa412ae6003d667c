import { join } from "node:path";
import type { Activity, Usage } from "../../engines/adapter.ts";
import { causeOf } from "../../engines/explain_failure.ts";
import { CallError, FAILURES, reasonOf } from "../../engines/failure.ts";
import { withinDeadline } from "../../engines/process/deadline.ts";
import { LIMITS } from "../../files/limits.ts";
import { NOTES, RECORDS } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { Ending, EXIT } from "../ending.ts";
import { isSpent, outcomeOf } from "../events.ts";
import { beginStep, checkProtection, type Run, type Step } from "../run.ts";
import { attemptKey } from "../state/loop_state.ts";
import type { Task } from "../state/parse_plan.ts";
import type { Settled } from "../state/plan_file.ts";
import { touchedAt } from "../watch/progress.ts";
import { type Job, promptFor } from "./briefing.ts";
import { signalIn, straySignalIn, withoutSignals } from "./signals.ts";

/** A call that fails within this many seconds has hardly begun, so the next one backs off. */
const QUICK_FAILURE = 10;

/** What a call came to. */
export interface CallResult {
  /** False if the service turned it away, so that it does not count. */
  spent: boolean;
  signal?: string;
  finished: Task[];
  madeProgress: boolean;
}

/** What the agent's program reported. */
interface Reply {
  outcome: string;
  /** The final message, or the cause of the failure. */
  text: string;
  error?: unknown;
  usage?: Usage;
  refused: string[];
}

/** Makes one call, records it, and ends the run if the agent cannot go on without a person. */
export async function callAgent(run: Run, job: Job): Promise<CallResult> {
  const { allowance, files, plan, state } = run;
  await allowance.admit();
  const notes = files.read(NOTES);
  files.keep(NOTES);
  const prompt = await promptFor(run, { ...job, notes });
  const { reply, seconds, startedAt, finished, problem } = await recordedCall(run, job, prompt);
  const { outcome, text, error } = reply;
  if (!error) clearDelivered(run, notes);
  await checkProtection(run);

  const signal = error ? undefined : signalIn(text);
  const madeProgress = finished.length > 0 ||
    await run.progress.hasChangedSince(startedAt, plan.tasks);
  if (!isSpent(outcome)) {
    allowance.refund(text, error instanceof CallError ? error.resetsAt : undefined);
    return { spent: false, finished, madeProgress };
  }
  stopIfStuck(run, { ...reply, signal });
  const isPlanning = attemptKey(job) === "plan";
  const isDone = job.task
    ? finished.some(({ id }) => id === job.task!.id)
    : !isPlanning || plan.isUsable;
  state.noteAttempt(
    attemptKey(job),
    accountOf(
      reply,
      problem ??
        (isDone
          ? undefined
          : isPlanning
          ? "It left no usable plan."
          : "It did not mark the task as finished."),
    ),
  );
  const isQuickFailure = error && seconds < QUICK_FAILURE && outcome !== "timed out";
  if (isQuickFailure && !madeProgress && !(isPlanning && isDone)) allowance.backOff();
  else allowance.recover();
  return { spent: true, signal, finished, madeProgress };
}

/** Runs the agent as a step. Even after an interruption, the plan is left whole. */
async function recordedCall(
  run: Run,
  { phase, task }: Job,
  prompt: string,
): Promise<Settled & { reply: Reply; seconds: number; startedAt: number }> {
  const { files, plan, state, allowance } = run;
  const before = plan.read();
  using step = beginStep(run, phase, task?.id);
  files.append(`${step.base}.prompt.md`, prompt);
  const startedAt = touchedAt(join(files.dir, `${step.base}.prompt.md`));
  const settle = (): Settled => {
    files.putBack();
    return plan.settle(before, `${step.base}.broken-plan.json`);
  };
  const env = { LOOP_PHASE: phase, LOOP_TASK: printable(task?.id ?? "") };
  const reply = await work(run, { prompt, env, step }).catch((error) => {
    settle();
    throw error;
  });
  const { inputTokens: input, outputTokens: output = 0, costUsd } = reply.usage ?? {};
  allowance.charge(costUsd);
  run.emit({
    type: "call",
    cycle: state.now.cycle,
    phase,
    task: task?.id ?? null,
    title: task?.title ?? null,
    seconds: step.seconds(),
    tokens: input === undefined ? null : { input, output },
    cost: costUsd ?? null,
    outcome: reply.outcome,
    message: bothEnds(reply.text, 2000),
    refused: reply.refused,
    log: step.log,
  });
  return { reply, seconds: step.seconds(), startedAt, ...settle() };
}

async function work(
  { agent, hooks, settings, allowance, files, signal, emit }: Run,
  { prompt, env, step }: { prompt: string; env: Record<string, string>; step: Step },
): Promise<Reply> {
  using stderr = files.openLog(`${step.base}.err`);
  const refused = new Set<string>();
  // A call that fails has been paid for too, and only its last event says how much.
  let usage: Usage | undefined;
  const onActivity = (activity: Activity): void => {
    if (activity.type === "finished") usage = activity.usage;
    if (activity.type === "refused") refused.add(clipped(oneLine(printable(activity.action)), 200));
    emit({ type: "activity", log: step.log, activity });
  };
  const request = {
    ...hooks.shell,
    prompt,
    env,
    cwd: hooks.dir,
    scratch: RECORDS,
    model: agent.model,
    args: agent.args,
    network: settings.LOOP_NETWORK === 1,
    budgetUsd: allowance.budgetLeft,
    outputLimit: LIMITS.log,
    onOutput: (bytes: Uint8Array, channel: string) =>
      (channel === "stdout" ? step : stderr).write(bytes),
    onActivity,
  };
  try {
    const reply = await withinDeadline(
      (signal) => agent.adapter.work({ ...request, signal }),
      { seconds: settings.LOOP_TIMEOUT, signal },
    );
    // An agent that echoes its prompt has not said what is in it.
    const text = reply.text.replaceAll(prompt.trim(), "");
    return { outcome: text.trim() ? "ok" : "empty", text, usage: reply, refused: [...refused] };
  } catch (error) {
    return { outcome: outcomeOf(error), text: causeOf(error), error, usage, refused: [...refused] };
  }
}

/** Takes what a call was told out of the state. Notes that were added during the call stay. */
function clearDelivered({ files, state }: Run, delivered: string): void {
  const { question, standing_notes } = state.now;
  // An answer matters to later tasks too.
  const answer = `An earlier call asked:\n${question}\n\nThe person answered:\n${delivered.trim()}`;
  if (question) {
    state.update({
      question: "",
      standing_notes: [...standing_notes, ...delivered.trim() ? [answer] : []],
    });
  }
  const notes = files.read(NOTES);
  if (delivered && notes.startsWith(delivered)) files.write(NOTES, notes.slice(delivered.length));
}

function stopIfStuck(
  { agent, state }: Run,
  { error, text, signal }: Reply & { signal?: string },
): void {
  if (signal === "BLOCKED") {
    const question = bothEnds(withoutSignals(text), 1800);
    state.update({ question });
    const detail = `${question}\n\nWrite any answer in ${NOTES}, then start again.`;
    throw new Ending(EXIT.needsPerson, "Blocked: the agent needs a person. It says:", detail);
  }
  const reason = reasonOf(error);
  const { needs } = FAILURES[reason];
  if (needs === "a person") {
    const remedy = reason === "signed out" ? "Sign in" : "Add credit";
    throw new Ending(
      EXIT.needsPerson,
      `Blocked: ${agent.name} is ${reason}. ${remedy}, then start again.`,
      text,
    );
  }
  if (needs === "a new setting") {
    const cause = reason === "unknown model"
      ? "it has no such model. Name another in LOOP_MODEL"
      : "its command did not start";
    throw new Ending(EXIT.error, `Cannot run the agent: ${cause}.`, text);
  }
}

/** What went wrong in a call, for the next attempt and for a stall's report. Empty if nothing did. */
function accountOf({ outcome, text, error, refused }: Reply, problem?: string): string {
  const remarks = [
    ...refused.slice(0, 10).map((action) => `It was refused: ${action}`),
    problem,
    error ? undefined : straySignalIn(text),
  ].filter(Boolean);
  if (!error && remarks.length === 0) return "";
  const said = bothEnds(text, 1000);
  const words = error || !said ? said : `The agent said: ${said}`;
  return [`Last call: ${outcome}. ${words}`.trim(), ...remarks].join("\n");
}
