// What an interview clears away of a checkout's earlier runs: their files in output/, and their records.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists, isWithin, namesIn } from "../../files/exists.ts";
import { textIfAny } from "../../files/read_text.ts";
import { changeDisk } from "../../files/write_text.ts";
import { trackedFiles } from "../../git/repository.ts";
import {
  BACKUPS,
  BASELINE,
  LOCK,
  OUTPUT,
  OUTPUT_IGNORE,
  PLAN,
  POINTER,
  PROGRESS,
  PROTECTED,
  RECORD,
  RECORDS,
  RECORDS_IGNORE,
  STOP,
} from "../../loop_script/paths.ts";
import { COPIES, OLDER_STATE } from "../../migrate/older_run.ts";
import { originOf } from "../../loop/plan/parse_plan.ts";
import { readPlan } from "../../loop/plan/plan_file.ts";
import { IGNORED_IN_OUTPUT } from "../../loop/run/hand_off.ts";
import { runsIn } from "../../loop/run/runs.ts";
import { editsAtExit } from "../../loop/view/diffs.ts";
import { findPlace, findRun } from "../../loop/workspace/find_run.ts";

// Cleaning must not lose a backup, free the lock, hide the engine, or forget what a run changed.
const NEVER_CLEANED = [BACKUPS, RECORDS_IGNORE, LOCK, POINTER, PROTECTED, BASELINE, COPIES];

/** The untracked files that runs have written in output/. A note or an imported plan is for the next run. */
export async function leftInOutput(script: string): Promise<string[]> {
  const dir = dirname(script);
  if (namesIn(join(dir, OUTPUT)).length === 0) return [];
  const plan = readPlan(join(dir, PLAN));
  // An engine of a script's own may have left no record. One of these files alone may be the project's.
  const has = (file: string): boolean => exists(join(dir, file));
  const hasRun = has(RECORD) || plan.faults.length === 0 || (has(PLAN) && has(PROGRESS));
  const made = (await editsAtExit(await findRun(dir, { branch: "HEAD" })))
    .flatMap(({ path, before }) => before === "" && isWithin(path, OUTPUT) ? path : []);
  const paths = [
    ...hasRun ? [PROGRESS, STOP, OLDER_STATE, ...made] : [],
    ...hasRun && !originOf(plan) ? [PLAN] : [],
    ...textIfAny(join(dir, OUTPUT_IGNORE)) === IGNORED_IN_OUTPUT ? [OUTPUT_IGNORE] : [],
  ];
  const tracked = new Set(await trackedFiles(dir, OUTPUT));
  return [...new Set(paths).difference(tracked)].filter(has);
}

/** The records that cleaning would delete, as working-records/ shows them. */
export function cleanableRecords(dir: string): string[] {
  return namesIn(join(dir, RECORDS)).map((name) => `${RECORDS}/${name}`)
    .filter((file) => !NEVER_CLEANED.includes(file));
}

/** Deletes the records of the runs in a script's folder. Returns a note if there were any. */
export async function cleanRecords(script: string): Promise<string[]> {
  const dir = dirname(script);
  const { runsFolder, id } = await findPlace(dir);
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
