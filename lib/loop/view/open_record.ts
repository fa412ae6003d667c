// Finds a run and reads its record, with what the status, the report and the list all take from that.
// Nothing here changes a file, so a loop may be running.
import { FAILURES, type Reason } from "../../engines/failure.ts";
import { isFinished } from "../run/ending.ts";
import { type BranchCommands, type EventOf, isCounted, type RecordedEvent } from "../run/events.ts";
import { commitsIn, type Entry, readRecord } from "../run/record.ts";
import { waitingRequests } from "../run/requests.ts";
import { commandsFor } from "../workspace/branch/branches.ts";
import { findRun, type FoundRun, isRunning, type RunChoice } from "../workspace/find_run.ts";

/** A run, with the events of all of its starts. */
export interface OpenRecord extends FoundRun {
  isRunning: boolean;
  record: Entry[];
  /** `killed` is a run that is gone and never recorded its end. */
  state: "not started" | "running" | "ended" | "killed";
  /** Its last start, if it has had one, and how that ended. */
  start?: EventOf<"start">;
  end: End | null;
  /** Null unless it has a branch, and is not running. */
  commands: BranchCommands | null;
}

/** How a run ended. */
export type End = Pick<EventOf<"end">, "kind" | "exit" | "reason" | "detail">;

/** What some calls used. Tokens and cost are null when the agent reports none. */
export interface CallTotals {
  calls: number;
  seconds: number;
  tokens: number | null;
  cost: number | null;
}

/** The run that is chosen, or else the latest of `folder`. */
export async function openRecord(folder: string, choice?: RunChoice): Promise<OpenRecord> {
  return recordOf(await findRun(folder, choice));
}

/** Reads the record of a run that has been found, and works out how the run stands. */
export function recordOf(found: FoundRun): OpenRecord {
  const [{ run, branch, closed }, running] = [found, isRunning(found)];
  const record = run ? readRecord(run) : [];
  const last = record.at(-1);
  const end = !running && last?.type === "end"
    ? { kind: last.kind, exit: last.exit, reason: last.reason, detail: last.detail }
    : null;
  return {
    ...found,
    isRunning: running,
    record,
    state: running ? "running" : end ? "ended" : last ? "killed" : "not started",
    start: record.findLast((event) => event.type === "start"),
    end,
    commands: branch && !closed && !running ? commandsFor(branch) : null,
  };
}

/** Whether a run has no work left to do, and so may be merged. */
export function hasFinished(found: FoundRun): boolean {
  return isFinished(recordOf(found).end) && waitingRequests(found.run!).length === 0;
}

/** A task of a plan, and what has become of it. */
export interface TaskState {
  id: string;
  title: string;
  passes: boolean;
  commit: string | null;
  /** The files of that commit. */
  files: string[];
  set_aside: boolean;
}

/** The tasks of one cycle's plan, with what the record knows of them. Each plan may use the same ids. */
export function taskStates(
  tasks: Pick<TaskState, "id" | "title" | "passes">[],
  { record, cycle }: { record: RecordedEvent[]; cycle?: number },
): TaskState[] {
  const commits = new Map(
    commitsIn(record).filter((it) => it.cycle === cycle).map((it) => [it.task, it]),
  );
  const sinceStart = record.slice(record.findLastIndex(({ type }) => type === "start"));
  const aside = new Set(
    sinceStart.flatMap((it) =>
      it.type === "task" && it.outcome === "set aside" && it.cycle === cycle ? it.task : []
    ),
  );
  return tasks.map(({ id, title, passes }) => {
    const { commit = null, files = [] } = commits.get(id) ?? {};
    return { id, title, passes, commit, files, set_aside: !passes && aside.has(id) };
  });
}

/** What the calls among some events used. */
export function totalsOf(events: RecordedEvent[]): CallTotals {
  const calls = events.filter((event) => event.type === "call");
  return {
    calls: calls.filter(({ outcome }) => isCounted(outcome)).length,
    seconds: sum(calls.map((call) => call.seconds)) ?? 0,
    tokens: sum(calls.map(({ tokens }) => tokens && tokens.input + tokens.output)),
    cost: sum(calls.map((call) => call.cost)),
  };
}

/** Who worked in these calls. An agent that was only turned away did not. */
export function workersIn(calls: EventOf<"call">[]): string[] {
  const worked = calls.filter(({ outcome, marked, tokens }) =>
    !FAILURES[outcome as Reason]?.needs || marked.length > 0 || tokens?.output
  );
  return [...new Set(worked.map(({ agent }) => agent))];
}

function sum(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length ? Number(known.reduce((a, b) => a + b).toFixed(6)) : null;
}
