// Finds a run, and reads its record. Nothing here changes a file, so a loop may be running.
import { join } from "node:path";
import { FAILURES, type Reason } from "../../engines/failure.ts";
import { exists, nearestFolder } from "../../files/exists.ts";
import { repositoryOf } from "../../files/git.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { LOCK, LOOP_SH, RECORD, RECORDS } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { findRun, type FoundRun } from "../branch/branch_list.ts";
import { type EventOf, isCounted } from "../run/events.ts";
import { type Entry, latestRunIn } from "../run/record.ts";
import { safeFolderIn } from "../run/run_folder.ts";

/** A run, together with the runs that it resumed. */
export interface OpenRecord extends FoundRun {
  /** The folder to read the loop's files from. */
  files: string;
  isRunning: boolean;
  record: Entry[];
}

/** What some calls used. Tokens and cost are null when the agent reports none. */
export interface CallTotals {
  calls: number;
  seconds: number;
  tokens: number | null;
  cost: number | null;
}

/** The nearest folder that has a loop, from `start` up to the top of its repository. Or else `start`. */
export function loopFolder(start: string): string {
  return nearestFolder(start, (dir) => exists(join(dir, LOOP_SH)) || exists(join(dir, RECORDS)));
}

/** The latest run of `folder`, or the one on `branch`. */
export async function openRecord(folder: string, branch?: string): Promise<OpenRecord> {
  const found = await findRun(folder, branch);
  const isRunning = runningLoop(found.dir) !== undefined;
  const files = await folderToRead(found.dir);
  const path = join(files, RECORD);
  const record = exists(path) ? latestRunIn(readText(path, { limit: LIMITS.report })) : [];
  return { ...found, files, isRunning, record };
}

/** How a record ends. `killed` is a run that is gone and never recorded its end. */
export function standingOf(
  { record, isRunning }: Pick<OpenRecord, "record" | "isRunning">,
): { state: "not started" | "running" | "ended" | "killed"; end: EventOf<"end"> | null } {
  const last = record.at(-1);
  const end = !isRunning && last?.type === "end" ? last : null;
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

/** If a `git clean` has removed the loop's files, their safe copies stand in until they are back. */
async function folderToRead(dir: string): Promise<string> {
  const repository = exists(join(dir, LOCK)) ? undefined : await repositoryOf(dir);
  const safe = repository && safeFolderIn(repository);
  return safe && exists(safe) ? safe : dir;
}
