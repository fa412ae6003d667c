// working-records/loop.jsonl holds the events that outlast a run.
import { type Clock, stopwatch, SYSTEM_CLOCK } from "../../engines/process/clock.ts";
import { jsonLinesIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { NOTES, RECORD } from "../../loop_script/paths.ts";
import { EXIT } from "./ending.ts";
import {
  type EventOf,
  isRecorded,
  type LoopEvent,
  type RecordedEvent,
  recordedSchema,
  type TaskEvent,
} from "./events.ts";
import { Journal } from "../view/journal.ts";
import type { RunFiles } from "./run_folder.ts";

// Warnings that start with these words hold only until the next start, which takes the matter up.
export const UNDELIVERED = `No call has been given the note in ${NOTES}.`;
export const SET_ASIDE = "Set aside ";
export const UNCOMMITTED = "Left uncommitted: ";
export const NOT_COMMITTED = "Not committed: ";
export const IGNORED = "Git ignores these, so the branch lacks them: ";
export const BEHIND = "The branch lacks your commits to ";
export const DISMISSED = "The run went on without ";
const CLEARED_AT_START = [
  DISMISSED,
  UNDELIVERED,
  SET_ASIDE,
  UNCOMMITTED,
  NOT_COMMITTED,
  IGNORED,
  BEHIND,
];

const entrySchema = z.intersection(
  recordedSchema,
  z.object({
    time: z.string().default(""),
    /** The seconds since the engine started. Format 1 lacks it. */
    elapsed: z.number().optional(),
  }),
);

/** An event in the record, with when it happened. */
export type Entry = z.output<typeof entrySchema>;

/** The events of the latest run in a record, together with the runs that it resumed. */
export function latestRunIn(record: string): Entry[] {
  // A line may be half written, by a loop that is running or one that was killed.
  const entries = jsonLinesIn(record, entrySchema);
  // In older records only a start names the agent, and there was just one.
  let start: EventOf<"start"> | undefined;
  for (const entry of entries) {
    if (entry.type === "start") start = entry;
    if (entry.type === "call") {
      entry.agent ||= (entry.phase === "review" ? start?.review : start?.agent) ?? "";
    }
  }
  // A plan that a person wrote for a new objective is resumed too, but is no part of the old run.
  const starts = entries.filter((entry) => entry.type === "start");
  const fresh = starts.findLast(({ resumed, objective }, index) =>
    !resumed || objective !== (starts[index - 1]?.objective || objective)
  );
  return entries.slice(fresh ? entries.indexOf(fresh) : 0);
}

/** The warnings that stand at the end of a record. */
export function warningsIn(record: RecordedEvent[]): Set<string> {
  const warnings = new Set<string>();
  for (const event of record) noteWarning(event, warnings);
  return warnings;
}

/** The commits of tasks in a record, less those that have been undone. */
export function commitsIn(record: RecordedEvent[]): TaskEvent[] {
  const events = record.filter((event) => event.type === "task");
  const undone = new Set(events.filter((it) => it.outcome === "undone").map((it) => it.commit));
  return events.filter(({ outcome, commit }) => outcome === "committed" && !undone.has(commit));
}

interface EmitterOptions {
  files: RunFiles;
  warnings: Set<string>;
  clock?: Clock;
  onEvent?: Emit;
}

/** A function that shows and records an event. It adds each warning to `warnings`, and gives it once. */
export function emitter(
  { files, warnings, clock = SYSTEM_CLOCK, onEvent }: EmitterOptions,
): Emit {
  const journal = new Journal(files);
  const elapsed = stopwatch(clock);
  return (event) => {
    if (event.type === "warning" && warnings.has(event.message)) return;
    noteWarning(event, warnings);
    onEvent?.(event);
    journal.note(event);
    if (!isRecorded(event) || (event.type === "end" && event.exit === EXIT.killed)) return;
    const { type, ...fields } = event;
    const time = new Date().toISOString().replace(/\.\d+/, "");
    files.append(RECORD, `${JSON.stringify({ type, time, elapsed: elapsed(), ...fields })}\n`);
  };
}

type Emit = (event: LoopEvent) => void;

function noteWarning(event: LoopEvent, warnings: Set<string>): void {
  if (event.type === "warning") warnings.add(event.message);
  if (event.type !== "start") return;
  for (const text of warnings) {
    if (!event.resumed || CLEARED_AT_START.some((start) => text.startsWith(start))) {
      warnings.delete(text);
    }
  }
}
