// Makes one call as a step of a run, and records what it said and left behind.
import { touchedAt } from "../../files/stat.ts";
import { TASK_CHECK } from "../../loop_script/hook_names.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { listed } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { checkOf, type Task } from "../plan/parse_plan.ts";
import type { PlanFile } from "../plan/plan_file.ts";
import type { Settled } from "../plan/settle.ts";
import { isPlanning, spendingOf } from "../run/events.ts";
import { eachNoteIn, type Inbox, type Notes, standingNotesIn } from "../run/inbox.ts";
import { attemptKey } from "../run/state.ts";
import { beginStep } from "../workspace/step.ts";
import { watchCall } from "../workspace/watch_call.ts";
import { commits, type InWorkspace } from "../workspace/workspace.ts";
import type { Agent } from "./agents.ts";
import type { Allowance } from "./allowance.ts";
import { askAgent, type Errand, type Reply } from "./ask_agent.ts";
import { type BriefingContext, type Job, promptFor } from "./briefing.ts";
import { caveatsIn, withoutSignals } from "./signals.ts";

const MAY_BE_DONE =
  "A call for another task marked this one too, which does not count. It may be " +
  "done already: check that, do whatever is left, and mark it.";

/** What a call needs of its run. */
export interface CallContext extends BriefingContext {
  allowance: Allowance;
  inbox: Inbox;
  /** Whether any call of this cycle, in any lane, has changed the project. */
  cycle: { hasProgressed: boolean } & BriefingContext["cycle"];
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

/** Waits until a call is allowed, and makes it, with the person's notes in its prompt. */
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
  const errand = { agent, prompt, admission };
  const { result: call } = await run.turns.together(() => recordedCall(run, job, errand));
  if (!call.reply.error) clearDelivered(run, delivered);
  return call;
}

/** Runs the agent as a step. Even after an interruption, the plan is left whole. */
async function recordedCall(
  run: CallContext,
  { phase, task, dispute }: Job,
  errand: Errand,
): Promise<Aftermath> {
  const { folder, plan, state, allowance, cycle } = run;
  const { agent } = errand;
  const before = plan.read();
  const watched = await watchCall(run, task?.id);
  using step = beginStep(run, phase, { task: task?.id, agent: agent.name });
  folder.append(`${step.base}.prompt.md`, errand.prompt);
  const began = touchedAt(folder.path(`${step.base}.prompt.md`));
  const env = { LOOP_PHASE: phase, LOOP_TASK: printable(task?.id ?? "") };
  async function settle(): Promise<Settled & Pick<Aftermath, "deleted">> {
    const deleted = step.readBack();
    const settled = plan.settle(before, { task, disputed: dispute?.task });
    maskTitles(run);
    noteOtherMarks(run, settled);
    if (settled.damage) run.emit({ type: "notice", message: settled.damage });
    await watched.end();
    return { ...settled, deleted };
  }
  const reply = await askAgent(run, { ...errand, env, step }).catch(async (error) => {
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
    marked: [...task && isMarked ? [task] : [], ...settled.alsoMarked].map(({ id }) => id),
    log: step.log,
  });
  for (const action of reply.refused) {
    run.warn({ kind: "agent refused", message: `The agent was refused: ${action}` });
  }
  warnIfUnpriced(run, errand, reply);
  return { ...settled, agent, reply, seconds, madeProgress: isMarked || hasChanged };
}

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

/** A report takes each task's title from the plan, when the secrets may no longer be known. */
function maskTitles({ plan, secrets }: CallContext): void {
  if (secrets.all.length === 0) return;
  for (const { id, title } of plan.tasks) {
    if (secrets.mask(title) !== title) plan.update(id, { title: secrets.mask(title) });
  }
}

/** A program works out its cost from a price list, and says 0 for a model that is not on it. */
function warnIfUnpriced(
  { warn }: CallContext,
  { agent, admission }: Errand,
  { usage }: Reply,
): void {
  const message = `${agent.name} gives its model no price, so LOOP_BUDGET_USD does not limit it.`;
  const isUnpriced = admission.budgetUsd !== undefined && usage?.inputTokens && !usage.costUsd;
  if (isUnpriced) warn({ kind: "no price", message }, { atOnce: true });
}

/** Takes what a call was told out of the state. Notes that were added during the call stay. */
function clearDelivered(
  { inbox, state, emit }: CallContext,
  { notes, question }: { notes: Notes[]; question: string },
): void {
  const delivered = textOf(notes);
  const isAnswer = question !== "" && question === state.now.question;
  if (isAnswer) state.update({ question: "" });
  if (!delivered) return;
  // An answer matters to later tasks too.
  const answer = `An earlier call asked:\n${question}\n\nThe person answered:\n${delivered.trim()}`;
  const lasting = isAnswer ? [answer] : standingNotesIn(delivered);
  state.update({ standing_notes: [...new Set([...state.now.standing_notes, ...lasting])] });
  for (const text of eachNoteIn(delivered)) {
    emit({ type: "note", text: bothEnds(text, 4000), is_answer: isAnswer });
  }
  inbox.clear(notes);
}

function textOf(notes: Notes[]): string {
  return notes.map(({ text }) => text).join("\n");
}
