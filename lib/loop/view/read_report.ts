// Gathers what a report says, from the record and the plans.
import { InputError } from "../../errors.ts";
import { originOf } from "../plan/parse_plan.ts";
import { readPlan } from "../plan/plan_file.ts";
import { type CommentFate, fatesOf } from "../plan/plan_history.ts";
import { isFinished } from "../run/ending.ts";
import {
  type BranchCommands,
  type EventOf,
  isPlanning,
  type RecordedEvent,
} from "../run/events.ts";
import type { ProofEvent } from "../run/proof_event.ts";
import { warningsIn } from "../run/record.ts";
import { archiveOf, readState } from "../run/state.ts";
import { planPathOf, type RunChoice } from "../workspace/find_run.ts";
import { type Evidence, evidenceIn } from "./evidence.ts";
import {
  type CallTotals,
  type End,
  type OpenRecord,
  openRecord,
  taskStates,
  totalsOf,
  workersIn,
} from "./open_record.ts";
import { timelineOf } from "./timeline.ts";

/** A task, or the calls of some other phase, in one cycle. */
export interface WorkItem extends CallTotals {
  cycle: number;
  phase: string;
  /** Null for a phase. */
  task: string | null;
  title: string;
  /** A task that is `unchecked` was marked by the agent just before the run stopped. */
  state: "done" | "done before" | "unchecked" | "set aside" | "unfinished" | "to do" | null;
  commit: string | null;
  files: string[];
  /** Who worked on it, in order. */
  agents: string[];
  /** The agent's last words on it. */
  said: string;
  caveats: string[];
}

/** A request that has joined the objective. */
interface RequestReport {
  number: number;
  text: string;
  /** The first cycle that was planned for it, and the commit that the work was then on. */
  cycle: number;
  commit: string | null;
  comments: CommentFate[];
}

/** All that is known of a run. `loop report --json` prints it. */
export interface Report {
  /** Its name. */
  run: string;
  state: OpenRecord["state"];
  end: End | null;
  objective: string;
  /** The changes that the person has asked for since, and the notes that calls were given. */
  requests: RequestReport[];
  notes: string[];
  agent: string;
  /** Empty unless planning had its own agent. */
  plan_agent: string;
  /** When it first started. */
  started: string;
  /** How long it has worked, without the time between its starts. */
  seconds: number;
  branch: string | null;
  commands: BranchCommands | null;
  closed: NonNullable<OpenRecord["closed"]> | null;
  /** Whether writes were confined in every start. Null for a run from before they could be. */
  confined: boolean | null;
  warnings: string[];
  /** Null unless the work is finished, and has been audited. */
  proof: ProofEvent | null;
  /** What each check said at the baseline, and at the end. */
  evidence: Evidence[];
  work: WorkItem[];
  /** `calls`, `seconds`, `tokens` and `cost`, over all starts. */
  total: CallTotals;
}

/** The report on the run that is chosen, or else on the latest of `folder`. */
export async function readReport(folder: string, choice?: RunChoice): Promise<Report> {
  return reportOf(await openRecord(folder, choice));
}

/** The report on a run. It refuses one that has not begun. */
export function reportOf(opened: OpenRecord): Report {
  const { record, start, state, end, branch, commands } = opened;
  if (!start) {
    throw new InputError('Cannot report: no loop has run here. Start one: riffloop loop start "…"');
  }
  return {
    run: opened.name!,
    state,
    end,
    objective: start.objective,
    requests: requestsOf(opened),
    notes: [...new Set(record.flatMap((it) => it.type === "note" ? it.text : []))],
    agent: start.agent,
    plan_agent: start.plan_agent,
    started: record[0]!.time,
    seconds: timelineOf(record).seconds,
    branch: branch?.name ?? null,
    commands,
    closed: opened.closed ?? null,
    confined: start.confined && record.every((it) => it.type !== "start" || it.confined),
    warnings: warningsIn(record).messages,
    proof: isFinished(end) ? proofIn(record) : null,
    evidence: evidenceIn({ record, start, end }),
    work: workOf(opened),
    total: totalsOf(record),
  };
}

/** The last proof, unless the agent has worked since. */
function proofIn(record: OpenRecord["record"]): ProofEvent | null {
  const entry = record.findLast(({ type }) => type === "proof" || type === "call");
  if (entry?.type !== "proof") return null;
  const { time: _, elapsed: __, ...proof } = entry;
  return proof;
}

/** The requests of a run that has begun. */
function requestsOf(opened: OpenRecord): RequestReport[] {
  // After a kill, a request may be on record twice.
  const events = opened.record.filter((event) => event.type === "request");
  const requests = [...new Map(events.map((it) => [it.number, it])).values()];
  if (requests.length === 0) return [];
  const [folder, plan] = [opened.run!, { read: () => readPlan(planPathOf(opened)) }];
  const run = { folder, plan, state: { now: readState(folder) } };
  return requests.map(({ number, text, cycle, commit, comments }) => (
    { number, text, cycle, commit, comments: fatesOf(comments, run) }
  ));
}

function workOf(opened: OpenRecord): WorkItem[] {
  const [{ record }, run] = [opened, opened.run!];
  const saved = readState(run);
  const byCycle = Map.groupBy(record.filter((event) => "cycle" in event), ({ cycle }) => cycle);
  const cycles = new Set([...byCycle.keys(), saved.cycle]);
  return [...cycles].flatMap((cycle) => {
    const isCurrent = cycle === saved.cycle;
    const plan = readPlan(isCurrent ? planPathOf(opened) : run.path(archiveOf(run, cycle)));
    const events = byCycle.get(cycle) ?? [];
    const planned = originOf(plan) ? [] : plan.tasks;
    const marks = isCurrent ? saved.marks : {};
    const tasks = tasksOf(planned, { record, events, cycle, marks });
    const phases = phasesOf(events, cycle);
    const isPlan = ({ phase }: WorkItem): boolean => isPlanning(phase);
    return [...phases.filter(isPlan), ...tasks, ...phases.filter((it) => !isPlan(it))];
  });
}

interface CycleRecord {
  cycle: number;
  record: RecordedEvent[];
  events: RecordedEvent[];
  marks: Record<string, string>;
}

function tasksOf(
  planned: { id: string; title: string; passes: boolean }[],
  { cycle, record, events, marks }: CycleRecord,
): WorkItem[] {
  const allCalls = events.filter((event) => event.type === "call");
  const calls = Map.groupBy(allCalls, ({ task }) => task);
  const marked = new Set(allCalls.flatMap((call) => call.marked));
  // The plan may be gone, or a person may have deleted a task from it.
  const ids = new Set(planned.map(({ id }) => id));
  const unplanned = [...calls].flatMap(([id, [call]]) =>
    id === null || ids.has(id) ? [] : { id, title: call!.title ?? "", passes: false }
  );
  return taskStates([...planned, ...unplanned], { record, cycle }).map((task) => {
    const { id, title, passes, commit, files, set_aside } = task;
    const own = calls.get(id) ?? [];
    const isTried = own.length > 0 || marked.has(id) || commit !== null;
    const isDone = ids.has(id) ? passes : commit !== null;
    const finished = Object.hasOwn(marks, id) ? "unchecked" : isTried ? "done" : "done before";
    const open = set_aside ? "set aside" : isTried ? "unfinished" : "to do";
    const state = isDone ? finished : open;
    return { cycle, phase: "build", task: id, title, state, commit, files, ...accountOf(own) };
  });
}

function phasesOf(events: RecordedEvent[], cycle: number): WorkItem[] {
  const own = events.filter((it) =>
    it.type === "phase_commit" || (it.type === "call" && !it.task)
  ) as EventOf<"call" | "phase_commit">[];
  return [...Map.groupBy(own, ({ phase }) => phase)].flatMap(
    ([phase, group]): WorkItem | WorkItem[] => {
      // A phase may be finished twice in a cycle, if a task was undone in between.
      const commits = group.filter((it) => it.type === "phase_commit");
      const calls = group.filter((it) => it.type === "call");
      const piece = { cycle, phase, task: null, title: "", state: null };
      if (commits.length === 0) return { ...piece, commit: null, files: [], ...accountOf(calls) };
      return commits.map(({ commit, files }, index) => (
        { ...piece, commit, files, ...accountOf(index === 0 ? calls : []) }
      ));
    },
  );
}

function accountOf(
  calls: EventOf<"call">[],
): CallTotals & Pick<WorkItem, "agents" | "said" | "caveats"> {
  const caveats = [...new Set(calls.flatMap((call) => call.caveats))];
  return {
    ...totalsOf(calls),
    agents: workersIn(calls),
    said: calls.at(-1)?.message ?? "",
    caveats,
  };
}
