import { join } from "node:path";
import type { Activity, Usage } from "../../engines/adapter.ts";
import { causeOf } from "../../engines/explain_failure.ts";
import { CallError, FAILURES, reasonOf } from "../../engines/failure.ts";
import { withinDeadline } from "../../engines/process/deadline.ts";
import { LIMITS } from "../../files/limits.ts";
import { NOTES, RECORDS } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { clipped, listed, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { Ending, EXIT } from "../ending.ts";
import { isCounted, outcomeOf, spendingOf } from "../events.ts";
import { beginStep, type Run, type Step } from "../run.ts";
import { attemptKey } from "../state/loop_state.ts";
import type { Task } from "../state/parse_plan.ts";
import type { Settled } from "../state/plan_file.ts";
import { finishTasks, noteMarks } from "../tasks/finish.ts";
import { checkProtection } from "../watch/check_protection.ts";
import { touchedAt } from "../watch/progress.ts";
import { type Job, promptFor } from "./briefing.ts";
import { signalIn, straySignalIn, withoutSignals } from "./signals.ts";

/** A call that fails within this many seconds has hardly begun, so the next one backs off. */
const QUICK_FAILURE = 10;

const NO_PLAN = "It left no usable plan.";
const UNMARKED = `It did not mark the task as finished, by setting its "passes" to true.`;
const WIPED = "It deleted output/, as `git clean -x` does, and its own edits there were lost. " +
  "Leave that folder alone.";

/** What a call came to. */
export interface CallResult {
  /** False if the service turned it away, so that it does not count. */
  isCounted: boolean;
  /** The `<promise>` in its final message. */
  signal?: string;
  outcome: string;
  /** Its final message, or the cause of its failure. */
  text: string;
  madeProgress: boolean;
  /** Whether it finished a task, which then passed its check. */
  hasFinished: boolean;
  /** Whether a task that it marked failed its check, and was reopened. */
  wasRejected: boolean;
}

interface Request {
  prompt: string;
  budgetUsd?: number;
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

/** What a call left behind. */
interface Aftermath extends Settled {
  reply: Reply;
  seconds: number;
  wipedOutput: boolean;
  madeProgress: boolean;
}

/** Makes one call, records it, and ends the run if the agent cannot go on without a person. */
export async function callAgent(run: Run, job: Job): Promise<CallResult> {
  const { allowance, plan, state } = run;
  const call = await admittedCall(run, job);
  const { reply, seconds, finished, madeProgress } = call;
  const { outcome, text, error } = reply;
  // A lane lands one commit, so the tasks that an agent adds there are part of its own.
  noteMarks(run, finished.filter(({ id }) => !run.lane || id === job.task?.id), error ? "" : text);
  await checkProtection(run);
  const rejection = await finishTasks(run, job.task);
  const wasRejected = rejection !== undefined;
  const hasFinished = finished.length > 0 && !wasRejected;
  const result = { outcome, text, madeProgress, hasFinished, wasRejected };

  if (!isCounted(outcome)) {
    allowance.refund(text, error instanceof CallError ? error.resetsAt : undefined);
    return { ...result, isCounted: false };
  }
  const signal = error ? undefined : signalIn(text);
  stopIfStuck(run, { ...reply, signal });
  const shortfall = shortfallOf(job, { finished, hasPlan: plan.isUsable });
  const problems = [call.wipedOutput ? WIPED : undefined, call.damage ?? shortfall, rejection];
  state.noteAttempt(attemptKey(job), accountOf(reply, problems));

  const hasPlanned = attemptKey(job) === "plan" && plan.isUsable;
  const isQuickFailure = error && seconds < QUICK_FAILURE && outcome !== "timed out";
  if (isQuickFailure && !madeProgress && !hasPlanned) allowance.backOff();
  else allowance.recover();
  return { ...result, isCounted: true, signal };
}

/** Waits for leave to call, and delivers the person's notes. */
async function admittedCall(run: Run, job: Job): Promise<Aftermath> {
  const { allowance, files, state, work, emit } = run;
  using admission = await allowance.admit();
  const delivered = { notes: files.read(NOTES), question: state.now.question };
  files.keep(NOTES);
  const prompt = await promptFor(run, { ...job, notes: delivered.notes });
  if (job.task) noteMarks(run, [job.task]);
  await work?.beginCall(job.task?.id);
  try {
    const call = await recordedCall(run, job, { prompt, budgetUsd: admission.budgetUsd });
    if (!call.reply.error) clearDelivered(run, delivered);
    return call;
  } finally {
    const takenOver = listed(await work?.endCall() ?? []);
    const message = `Your uncommitted changes in ${takenOver} are now part of the agent's work.`;
    if (takenOver) emit({ type: "warning", message });
  }
}

/** Runs the agent as a step. Even after an interruption, the plan is left whole. */
async function recordedCall(run: Run, { phase, task }: Job, request: Request): Promise<Aftermath> {
  const { files, localFiles, plan, state, allowance, progress } = run;
  const before = plan.read();
  using step = beginStep(run, phase, task?.id);
  files.append(`${step.base}.prompt.md`, request.prompt);
  const startedAt = touchedAt(join(files.dir, `${step.base}.prompt.md`));
  const env = { LOOP_PHASE: phase, LOOP_TASK: printable(task?.id ?? "") };
  const reply = await askAgent(run, { ...request, env, step }).catch((error) => {
    localFiles.putBack();
    const { damage } = plan.settle(before);
    if (damage) run.emit({ type: "notice", message: damage });
    throw error;
  });
  const seconds = step.seconds();
  const wipedOutput = localFiles.putBack();
  const { finished, damage } = plan.settle(before);
  // Looking for changes costs a `git status`, so it is skipped once no stall can depend on it.
  const hasFinished = finished.length > 0;
  const hasChanged = (!hasFinished || !progress.changedInCycle) &&
    await progress.changedByCall(startedAt, plan.tasks);

  allowance.charge(reply.usage?.costUsd);
  run.emit({
    type: "call",
    cycle: state.now.cycle,
    phase,
    task: task?.id ?? null,
    title: task?.title ?? null,
    seconds,
    ...spendingOf(reply.usage),
    outcome: reply.outcome,
    message: bothEnds(reply.text, 2000),
    refused: reply.refused,
    log: step.log,
  });
  for (const action of reply.refused) {
    run.emit({ type: "warning", message: `The agent was refused: ${action}` });
  }
  if (damage) run.emit({ type: "notice", message: damage });
  return { reply, seconds, finished, damage, wipedOutput, madeProgress: hasFinished || hasChanged };
}

async function askAgent(
  { agent, hooks, settings, files, signal, emit }: Run,
  { prompt, budgetUsd, env, step }: Request & { env: Record<string, string>; step: Step },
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
    budgetUsd,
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
    const outcome = outcomeOf(error);
    const text = causeOf(error) + (outcome === "timed out" ? " (LOOP_TIMEOUT)" : "");
    return { outcome, text, error, usage, refused: [...refused] };
  }
}

/** Takes what a call was told out of the state. Notes that were added during the call stay. */
function clearDelivered(
  { files, state }: Run,
  { notes: delivered, question }: { notes: string; question: string },
): void {
  const { standing_notes } = state.now;
  // An answer matters to later tasks too.
  const answer = `An earlier call asked:\n${question}\n\nThe person answered:\n${delivered.trim()}`;
  if (question && question === state.now.question) {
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
    // Another lane may have just asked one too.
    const question = bothEnds(`${state.now.question}\n\n${withoutSignals(text)}`.trim(), 1800);
    state.update({ question });
    const detail = `${question}\n\nWrite any answer in ${NOTES}, then start again.`;
    throw new Ending(EXIT.needsPerson, "Blocked: the agent needs a person.", detail);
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

/** What a call was for and did not do. */
function shortfallOf(job: Job, done: { finished: Task[]; hasPlan: boolean }): string | undefined {
  if (attemptKey(job) === "plan") return done.hasPlan ? undefined : NO_PLAN;
  if (job.task && !done.finished.some(({ id }) => id === job.task?.id)) return UNMARKED;
}

/** What went wrong in a call, for the next attempt and for a stall's report. Empty if nothing did. */
function accountOf(
  { outcome, text, error, refused }: Reply,
  problems: (string | undefined)[],
): string {
  const remarks = [
    ...refused.slice(0, 10).map((action) => `It was refused: ${action}`),
    ...problems,
    error ? undefined : straySignalIn(text),
  ].filter(Boolean);
  if (!error && remarks.length === 0) return "";
  const said = bothEnds(text, 1000);
  const words = error || !said ? said : `The agent said: ${said}`;
  return [`Last call: ${outcome}. ${words}`.trim(), ...remarks].join("\n");
}
