// What a patch moves into working-records/backups/.
import { join } from "node:path";
import { highestNumber, namesIn } from "../../files/exists.ts";
import { jsonAt } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import * as z from "../../files/zod.ts";
import { trackedFiles } from "../../git/repository.ts";
import { OLDER_STATE } from "../../migrate/older_run.ts";
import { BACKUPS, NOTES, OUTPUT, PLAN, RUN_FILES } from "../paths.ts";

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
  return [...RUN_FILES, OLDER_STATE].filter((path) =>
    all.includes(path) && !tracked.includes(path)
  );
}

/** Moves those files into `folder`. Says whether there were any. */
export async function moveOutput(dir: string, folder: string): Promise<boolean> {
  const paths = await outputToMove(dir);
  for (const path of paths) move(join(dir, path), join(folder, path));
  return paths.length > 0;
}
