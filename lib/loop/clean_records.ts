// An interview can delete the records of a checkout's earlier runs.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists, namesIn } from "../files/exists.ts";
import { changeDisk } from "../files/write_text.ts";
import { repositoryOf } from "../git/repository.ts";
import {
  BACKUPS,
  BASELINE,
  LOCK,
  POINTER,
  PROTECTED,
  RECORDS,
  RECORDS_IGNORE,
} from "../loop_script/paths.ts";
import { COPIES } from "../migrate/older_run.ts";
import { runsIn } from "./run/runs.ts";
import { placeAt } from "./workspace/find_run.ts";

// Cleaning must not lose a backup, free the lock, hide the engine, or forget what a run changed.
const NEVER_CLEANED = [BACKUPS, RECORDS_IGNORE, LOCK, POINTER, PROTECTED, BASELINE, COPIES];

/** The records that cleaning would delete, as working-records/ shows them. */
export function cleanableRecords(dir: string): string[] {
  return namesIn(join(dir, RECORDS)).map((name) => `${RECORDS}/${name}`)
    .filter((file) => !NEVER_CLEANED.includes(file));
}

/** Deletes the records of the runs in a script's folder. Returns a note if there were any. */
export async function cleanRecords(script: string): Promise<string[]> {
  const dir = dirname(script);
  const { runsFolder, id } = placeAt(dir, { repository: await repositoryOf(dir) });
  const [latest, ...earlier] = runsIn(runsFolder, id);
  const shown = cleanableRecords(dir);
  const linked = shown.filter((file) => Deno.lstatSync(join(dir, file)).isSymlink);
  const paths = [
    ...linked.flatMap((file) => latest?.path(file) ?? []),
    ...shown.map((file) => join(dir, file)),
    ...earlier.map((run) => run.dir),
  ].filter(exists);
  for (const path of paths) changeDisk(path, () => rmSync(path, { recursive: true }));
  return paths.length > 0 ? [`Cleaned ${RECORDS}/, all but its backups`] : [];
}
