// What an agent's call means for the run: its tasks, its allowance, and whether it can go on.
import { NOTES } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import type { Reply } from "../agent/ask_agent.ts";
import type { Job } from "../agent/briefing.ts";
import { handOver } from "../agent/hand_over.ts";
import { admittedCall, noteMark } from "../agent/recorded_call.ts";
import { signalIn, straySignalIn, withoutSignals } from "../agent/signals.ts";
import { Ending } from "../run/ending.ts";
import { isPlanning } from "../run/events.ts";
import { attemptKey } from "../run/state.ts";
import type { BuildContext } from "./build_context.ts";
import { finishTask } from "./finish.ts";

/** A call that fails within this many seconds has hardly begun, so the next one backs off. */
const QUICK_FAILURE = 10;

const NO_PLAN = "It left no usable plan.";
const UNMARKED = `It did not mark the task as finished, by setting its "passes" to true.`;
const HALF_DONE = "It had changed files by then. Look at what it left, and go on from there.";

/** What a call came to. */
export interface CallResult {
  /** False if its agent was unable to work, so that it is no attempt and must be made again. */
  wasAttempt: boolean;
  /** The `<promise>` in its final message. */
  signal?: string;
  outcome: string;
  /** Its final message, or the cause of its failure. */
  text: string;
  madeProgress: boolean;
  /** Whether it finished a task, which then passed its check. */
  hasFinished: boolean;
  /** Whether it marked its task, which then failed its check, and was reopened. */
  wasRejected: boolean;
}

/** Makes one call, records it, and ends the run if the agent cannot go on without a person. */
export async function callAgent(run: BuildContext, job: Job): Promise<CallResult> {
  const { allowance, plan, state } = run;
  const call = await admittedCall(run, job);
  const { agent, reply, seconds, isMarked, madeProgress } = call;
  const { outcome, text, error } = reply;
  if (job.task && isMarked && !error) noteMark(run, job.task, text);
  await run.protection.check();
  const rejection = await finishTask(run);
  const hasFinished = isMarked && plan.task(job.task!.id)?.passes === true;
  const wasRejected = isMarked && !hasFinished;
  const result = { outcome, text, madeProgress, hasFinished, wasRejected };

  const hasPlanned = isPlanning(job.phase) && plan.isUsable;
  const isQuickFailure = Boolean(error) && seconds < QUICK_FAILURE && outcome !== "timed out";
  const isFalseStart = isQuickFailure && !madeProgress && !hasPlanned;
  if (handOver(run, { agent, phase: job.phase, reply, isFalseStart })) {
    if (madeProgress && !hasFinished) {
      state.noteAttempt(attemptKey(job), accountOf(reply, [HALF_DONE, rejection]));
    }
    return { ...result, wasAttempt: false };
  }
  const signal = error ? undefined : signalIn(text);
  if (signal === "BLOCKED") throw blocked(run, text);
  const shortfall = isPlanning(job.phase)
    ? !hasPlanned && NO_PLAN
    : job.task && !isMarked && UNMARKED;
  const problems = [deletionIn(call.deleted), call.damage ?? shortfall, rejection];
  state.noteAttempt(attemptKey(job), accountOf(reply, problems));

  if (isFalseStart) allowance.backOff();
  else allowance.recover();
  // An agent that has marked every task says that the cycle is done, which it is not.
  const isMistaken = signal === "CYCLE_DONE" && (call.takenBack.length > 0 || rejection);
  return { ...result, wasAttempt: true, signal: isMistaken ? undefined : signal };
}

/** Keeps a blocked agent's question for the person, and for the call that gets their answer. */
function blocked({ state }: Pick<BuildContext, "state">, message: string): Ending {
  // Another lane may have just asked one too.
  const words = withoutSignals(message) || "It did not say why.";
  const question = bothEnds(`${state.now.question}\n\n${words}`.trim(), 1800);
  state.update({ question });
  const detail = `${question}\n\nWrite any answer in ${NOTES}, or give it with ` +
    "`riffloop loop note`. Then start again.";
  return new Ending("blocked", "Blocked: the agent needs a person.", detail);
}

function deletionIn(files: string[]): string | undefined {
  if (files.length === 0) return;
  return `It deleted ${files.join(" and ")}, as \`git clean -x\` does, and its own edits there ` +
    "were lost. Leave that folder alone.";
}

/** What went wrong in a call, for the next attempt and for a stall's report. Empty if nothing did. */
function accountOf(
  { outcome, text, error, refused }: Reply,
  problems: (string | false | undefined)[],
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
