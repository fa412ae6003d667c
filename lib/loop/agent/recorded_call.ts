// Runs the agent's program once, and records what it said and left behind.
import { type Activity, totalUsage, type Usage } from "../../engines/adapter.ts";
import { causeOf } from "../../engines/explain_failure.ts";
import { CallError } from "../../engines/failure.ts";
import { LIMITS } from "../../files/limits.ts";
import { touchedAt } from "../../files/stat.ts";
import { TASK_CHECK } from "../../loop_script/hook_names.ts";
import { OUTPUT, RECORDS } from "../../loop_script/paths.ts";
import { withinDeadline } from "../../process/deadline.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { clipped, listed, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import type { Task } from "../plan/parse_plan.ts";
import type { Settled } from "../plan/plan_file.ts";
import { isPlanning, outcomeOfFailure, spendingOf } from "../run/events.ts";
import { type Inbox, type Notes, standingNotesIn } from "../run/inbox.ts";
import { attemptKey } from "../run/state.ts";
import { beginStep, type Step } from "../workspace/step.ts";
import { watchCall } from "../workspace/watch_call.ts";
import { commits, type InWorkspace, isWorktree } from "../workspace/workspace.ts";
import type { Agent, Agents } from "./agents.ts";
import type { Admission, Allowance } from "./allowance.ts";
import { type BriefingContext, type Job, promptFor } from "./briefing.ts";
import { caveatsIn, withoutSignals } from "./signals.ts";

const MAY_BE_DONE =
  "A call for another task marked this one too, which does not count. It may be " +
  "done already: check that, do whatever is left, and mark it.";

/** What a call needs of its run. */
export interface CallContext extends BriefingContext {
  agents: Agents;
  allowance: Allowance;
  inbox: Inbox;
  /** Whether any call of this cycle, in any lane, has changed the project. */
  cycle: { hasProgressed: boolean } & BriefingContext["cycle"];
}

interface Request {
  agent: Agent;
  prompt: string;
  admission: Admission;
}

/** What the agent's program reported. */
export interface Reply {
  outcome: string;
  /** The final message, or the cause of the failure. */
  text: string;
  error?: unknown;
  model?: string;
  usage?: Usage;
  refused: string[];
}

/** What a call left behind. */
interface Aftermath extends Settled {
  agent: Agent;
  reply: Reply;
  seconds: number;
  /** The loop's own files that it deleted. */
  deleted: string[];
  madeProgress: boolean;
}

/** Waits until a call is allowed, and delivers the person's notes. */
export async function admittedCall(
  run: CallContext,
  job: Job,
): Promise<Aftermath> {
  const { agents, allowance, inbox, state } = run;
  using admission = await allowance.admit(job.phase);
  const agent = agents.next(job.phase);
  const delivered = { notes: inbox.waiting(), question: state.now.question };
  const prompt = await promptFor(run, { ...job, agent, notes: textOf(delivered.notes) });
  if (job.task) noteMark(run, job.task);
  const call = await recordedCall(run, job, { agent, prompt, admission });
  if (!call.reply.error) clearDelivered(run, delivered);
  return call;
}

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
  for (const task of tasks) state.noteAttempt(attemptKey({ phase: "build", task }), MAY_BE_DONE);
  const message = `A call may mark only its own task, so these are still open: ${
    listed(tasks.map(({ id }) => id))
  }`;
  if (tasks.length > 0) emit({ type: "notice", message });
}

/** Runs the agent as a step. Even after an interruption, the plan is left whole. */
async function recordedCall(
  run: CallContext,
  { phase, task }: Job,
  request: Request,
): Promise<Aftermath> {
  const { folder, plan, state, allowance, cycle } = run;
  const { agent } = request;
  const before = plan.read();
  const watched = await watchCall(run, task?.id);
  using step = beginStep(run, phase, { task: task?.id, agent: agent.name });
  folder.append(`${step.base}.prompt.md`, request.prompt);
  const began = touchedAt(folder.path(`${step.base}.prompt.md`));
  const env = { LOOP_PHASE: phase, LOOP_TASK: printable(task?.id ?? "") };
  async function settle(): Promise<Settled & Pick<Aftermath, "deleted">> {
    const [deleted, settled] = [step.readBack(), plan.settle(before, task)];
    noteTakenBack(run, settled.takenBack);
    if (settled.damage) run.emit({ type: "notice", message: settled.damage });
    await watched.end();
    return { ...settled, deleted };
  }
  const reply = await askAgent(run, { ...request, env, step }).catch(async (error) => {
    await settle();
    throw error;
  });
  const seconds = step.seconds();
  const settled = await settle();
  const { isMarked } = settled;
  // Looking for changes costs a snapshot, so it is skipped unless a stall or a back-off depends on it.
  const matters = isPlanning(phase) ? reply.error : !isMarked || !cycle.hasProgressed;
  const targets = plan.tasks.map(({ targetFile }) => targetFile);
  const hasChanged = Boolean(matters) && await watched.madeProgress({ began, targets });
  cycle.hasProgressed ||= hasChanged;

  allowance.charge(reply.usage?.costUsd);
  run.emit({
    type: "call",
    cycle: state.now.cycle,
    phase,
    agent: agent.name,
    model: reply.model ?? (agent.model || null),
    task: task?.id ?? null,
    title: task?.title ?? null,
    seconds,
    ...spendingOf(reply.usage),
    outcome: reply.outcome,
    message: bothEnds(reply.text, 2000),
    refused: reply.refused,
    caveats: reply.error ? [] : caveatsIn(reply.text),
    marked: task && isMarked ? [task.id] : [],
    log: step.log,
  });
  for (const action of reply.refused) {
    run.warn({ kind: "agent refused", message: `The agent was refused: ${action}` });
  }
  warnIfUnpriced(run, request, reply);
  return { ...settled, agent, reply, seconds, madeProgress: isMarked || hasChanged };
}

/** A program works out its cost from a price list, and says 0 for a model that is not on it. */
function warnIfUnpriced(
  { warn }: CallContext,
  { agent, admission }: Request,
  { usage }: Reply,
): void {
  const message = `${agent.name} gives its model no price, so LOOP_BUDGET_USD does not limit it.`;
  const isUnpriced = admission.budgetUsd !== undefined && usage?.inputTokens && !usage.costUsd;
  if (isUnpriced) warn({ kind: "no price", message }, { atOnce: true });
}

async function askAgent(
  { workspace, hooks, settings, folder, signal, clock, emit }: CallContext,
  { agent, prompt, admission, env, step }: Request & { env: Record<string, string>; step: Step },
): Promise<Reply> {
  using stderr = folder.openLog(`${step.base}.err`);
  const refused = new Set<string>();
  // A call that fails has been paid for too.
  let usage: Usage | undefined;
  const onActivity = (activity: Activity): void => {
    if (activity.type === "finished") usage = activity.usage ?? usage;
    if (activity.type === "spent") {
      usage = totalUsage([usage ?? {}, activity.usage]);
      if (activity.willGoOn && !admission.covers(usage.costUsd ?? 0)) {
        throw new CallError(
          "failed",
          "it has spent what was left of LOOP_BUDGET_USD",
        );
      }
    }
    if (activity.type === "refused") refused.add(clipped(oneLine(printable(activity.action)), 200));
    emit({ type: "activity", log: step.log, activity: seenFrom(hooks.dir, activity) });
  };
  const request = {
    ...hooks.shell,
    prompt,
    env,
    cwd: hooks.dir,
    checkout: isWorktree(workspace) ? workspace.checkout : undefined,
    scratch: RECORDS,
    ignoredFolders: [OUTPUT, RECORDS],
    model: agent.model,
    args: agent.args,
    network: settings.LOOP_NETWORK === 1,
    budgetUsd: admission.budgetUsd,
    outputLimit: LIMITS.log,
    onOutput: (bytes: Uint8Array, channel: string) =>
      (channel === "stdout" ? step : stderr).write(bytes),
    onActivity,
  };
  try {
    const reply = await withinDeadline(
      (signal) => agent.adapter.work({ ...request, signal }),
      { seconds: settings.LOOP_TIMEOUT, signal, clock },
    );
    // An agent that echoes its prompt has not said what is in it.
    const text = reply.text.replaceAll(prompt.trim(), "");
    const outcome = text.trim() ? "ok" : "empty";
    return { outcome, text, model: reply.model, usage: reply, refused: [...refused] };
  } catch (error) {
    const outcome = outcomeOfFailure(error);
    const text = causeOf(error) + (outcome === "timed out" ? " (LOOP_TIMEOUT)" : "");
    return { outcome, text, error, usage, refused: [...refused] };
  }
}

/** Agents name files in full, which in a worktree leaves no room on a line for anything else. */
function seenFrom(dir: string, activity: Activity): Activity {
  if (activity.type !== "tool") return activity;
  return { ...activity, action: activity.action.replaceAll(`${dir}/`, "") };
}

/** Takes what a call was told out of the state. Notes that were added during the call stay. */
function clearDelivered(
  { inbox, state }: CallContext,
  { notes, question }: { notes: Notes[]; question: string },
): void {
  const delivered = textOf(notes);
  const isAnswer = question && question === state.now.question;
  if (isAnswer) state.update({ question: "" });
  if (!delivered) return;
  // An answer matters to later tasks too.
  const answer = `An earlier call asked:\n${question}\n\nThe person answered:\n${delivered.trim()}`;
  const lasting = isAnswer ? [answer] : standingNotesIn(delivered);
  state.update({ standing_notes: [...new Set([...state.now.standing_notes, ...lasting])] });
  inbox.clear(notes);
}

function textOf(notes: Notes[]): string {
  return notes.map(({ text }) => text).join("\n");
}
