// What a patch does to output/ and working-records/.
import { join } from "node:path";
import { highestNumber, namesIn } from "../../files/exists.ts";
import { trackedFiles } from "../../files/git.ts";
import { jsonAt } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import { changeDisk } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import {
  BACKUPS,
  BASELINE,
  COPIES,
  LOCK,
  NOTES,
  OUTPUT,
  PLAN,
  POINTER,
  PROTECTED,
  RECORDS,
  RECORDS_IGNORE,
  RUN_FILES,
} from "../paths.ts";

// Cleaning must not lose a backup, free the lock, hide the engine, or forget what a run changed.
const NEVER_CLEANED = [BACKUPS, RECORDS_IGNORE, LOCK, POINTER, PROTECTED, BASELINE, COPIES];

const importedSchema = z.object({ imported: z.object({ from: z.string() }) });

/** A path for a new backup folder. They are numbered from 1, so none is ever written twice. */
export function nextBackupFolder(dir: string): string {
  const backups = join(dir, BACKUPS);
  return join(backups, String(highestNumber(backups, /^(\d+)$/) + 1));
}

/**
 * What an interview moves out of output/, so that the next run starts fresh. That is all of it, unless
 * git tracks something there: then the folder is the project's own, and only the loop's files go.
 * A note and an imported plan are for the next run, so they stay.
 */
export async function outputToMove(dir: string): Promise<string[]> {
  const isWaiting = (path: string): unknown =>
    path === NOTES ||
    (path === PLAN && jsonAt(join(dir, PLAN), importedSchema));
  const all = namesIn(join(dir, OUTPUT)).map((name) => `${OUTPUT}/${name}`).filter((path) =>
    !isWaiting(path)
  );
  const tracked = all.length > 0 ? await trackedFiles(dir, OUTPUT) : [];
  if (tracked.length === 0) return all;
  return RUN_FILES.filter((path) => all.includes(path) && !tracked.includes(path));
}

/** Moves those files into `folder`. Says whether there were any. */
export async function moveOutput(dir: string, folder: string): Promise<boolean> {
  const paths = await outputToMove(dir);
  for (const path of paths) move(join(dir, path), join(folder, path));
  return paths.length > 0;
}

/** The records of earlier runs that cleaning would delete. */
export function cleanableRecords(dir: string): string[] {
  return namesIn(join(dir, RECORDS)).map((name) => `${RECORDS}/${name}`)
    .filter((path) => !NEVER_CLEANED.includes(path)).map((path) => join(dir, path));
}

/** Deletes the records of earlier runs. Says whether there were any. */
export function cleanRecordsIn(dir: string): boolean {
  const paths = cleanableRecords(dir);
  for (const path of paths) changeDisk(path, () => Deno.removeSync(path, { recursive: true }));
  return paths.length > 0;
}
