// The record is a run's one log of events. Status and the report are read from it.
import { InputError } from "../../errors.ts";
import { jsonIn } from "../../files/json.ts";
import { shownPath } from "../../files/shown_path.ts";
import * as z from "../../files/zod.ts";
import { RECORD } from "../../loop_script/paths.ts";
import { type Clock, stopwatch, SYSTEM_CLOCK } from "../../process/clock.ts";
import { Secrets } from "../../secrets/secrets.ts";
import {
  isRecorded,
  type LoopEvent,
  type RecordedEvent,
  recordedSchema,
  type TaskEvent,
} from "./events.ts";
import type { RunFiles, RunFolder } from "./run_folder.ts";
import { type Warning, Warnings } from "./warnings.ts";

const entrySchema = z.intersection(
  recordedSchema,
  z.object({
    time: z.string(),
    /** Seconds, on a clock that is good only for comparing the entries of one start. */
    elapsed: z.number(),
  }),
);

/** An event in the record, with when it happened. */
export type Entry = z.output<typeof entrySchema>;

/** A run's events so far, less those of a type that this release does not know. */
export function readRecord(run: RunFiles, text: string = run.read(RECORD)): Entry[] {
  // What follows the last line end is half written, by a loop that is running or was killed.
  return text.split("\n").slice(0, -1).flatMap((line, index) => {
    const value = line.trim() ? jsonIn(line, z.looseObject({})) : {};
    if (value) return entrySchema.safeParse(value).data ?? [];
    const file = shownPath(run.path(RECORD));
    throw new InputError(`Cannot read ${file}: line ${index + 1} is not JSON. Fix or delete it.`);
  });
}

/** The warnings that stand at the end of a record. */
export function warningsIn(record: RecordedEvent[]): Warnings {
  const warnings = new Warnings();
  for (const event of record) noteWarning(event, warnings);
  return warnings;
}

/** The commits of tasks in a record, less those that have been undone. */
export function commitsIn(record: RecordedEvent[]): TaskEvent[] {
  const events = record.filter((event) => event.type === "task");
  const undone = new Set(events.filter((it) => it.outcome === "undone").map((it) => it.commit));
  return events.filter(({ outcome, commit }) => outcome === "committed" && !undone.has(commit));
}

/** The way in which a run tells of what happens. */
export interface Recorder {
  /** Passes an event on, and records it, without any secret. */
  emit(event: LoopEvent): void;
  /** Emits a warning, unless it stands already. With `atOnce` it is shown now, as well as at the end. */
  warn(warning: Warning, options?: { atOnce: boolean }): void;
  warnings: Pick<Warnings, "messages" | "hasAbout">;
}

/** Reads the record of a run that is to be added to, and drops any line that a kill cut short. */
export function mendRecord(folder: RunFolder): Entry[] {
  const text = folder.read(RECORD);
  const whole = text.slice(0, text.lastIndexOf("\n") + 1);
  if (whole !== text) folder.write(RECORD, whole);
  return readRecord(folder, whole);
}

/** Opens a run's record, to add to the `record` so far. The caller holds the run's lock. */
export function openRecorder(
  folder: RunFolder,
  { record, clock = SYSTEM_CLOCK, secrets = new Secrets(), onEvent }: {
    record: Entry[];
    secrets?: Secrets;
    clock?: Clock;
    onEvent(event: LoopEvent): void;
  },
): Recorder {
  const warnings = warningsIn(record);
  const elapsed = stopwatch(clock);

  function emit(unmasked: LoopEvent): void {
    const event = secrets.maskData(unmasked);
    noteWarning(event, warnings);
    onEvent(event);
    // A run whose script was killed is on record as any other that was: it has no end.
    if (!isRecorded(event) || (event.type === "end" && event.kind === "killed")) return;
    const { type, ...fields } = event;
    const time = new Date().toISOString().replace(/\.\d+/, "");
    folder.append(RECORD, `${JSON.stringify({ type, time, elapsed: elapsed(), ...fields })}\n`);
  }

  function warn(warning: Warning, { atOnce } = { atOnce: false }): void {
    if (warnings.has(secrets.maskData(warning))) return;
    if (atOnce) emit({ type: "notice", message: warning.message });
    emit({ type: "warning", ...warning });
  }

  return { emit, warn, warnings };
}

function noteWarning(event: LoopEvent, warnings: Warnings): void {
  if (event.type === "warning") warnings.add(event);
  if (event.type === "start") warnings.dropPassing();
}
