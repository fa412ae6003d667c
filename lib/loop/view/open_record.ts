// Finds a run, and reads its record. Nothing here changes a file, so a loop may be running.
import { FAILURES, type Reason } from "../../engines/failure.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { type EventOf, isCounted } from "../run/events.ts";
import { type Entry, readRecord } from "../run/record.ts";
import { findRun, type FoundRun } from "../workspace/find_run.ts";

/** A run, with the events of all of its starts. */
export interface OpenRecord extends FoundRun {
  isRunning: boolean;
  record: Entry[];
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

/** The latest run of `folder`, or the one on `branch`. */
export async function openRecord(folder: string, branch?: string): Promise<OpenRecord> {
  const found = await findRun(folder, { branch });
  const isRunning = runningLoop(found.dir) !== undefined;
  return { ...found, isRunning, record: found.run ? readRecord(found.run) : [] };
}

/** How a record ends. `killed` is a run that is gone and never recorded its end. */
export function standingOf(
  { record, isRunning }: Pick<OpenRecord, "record" | "isRunning">,
): { state: "not started" | "running" | "ended" | "killed"; end: End | null } {
  const last = record.at(-1);
  const end = !isRunning && last?.type === "end"
    ? { kind: last.kind, exit: last.exit, reason: last.reason, detail: last.detail }
    : null;
  return { state: isRunning ? "running" : end ? "ended" : last ? "killed" : "not started", end };
}

export function totalsOf(calls: EventOf<"call">[]): CallTotals {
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
