// Whatever changes a run begins here: it locks the workspace, and takes the run up as it was left.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists } from "../../files/exists.ts";
import { move } from "../../files/move.ts";
import { changeDisk } from "../../files/write_text.ts";
import { Hooks } from "../../loop_script/hooks/hooks.ts";
import {
  BACKUPS,
  BASELINE,
  LANES,
  LOCK,
  NOTES,
  PLAN,
  PROGRESS,
  PROTECTED,
  RECORD,
  SNAPSHOTS,
  STEERING,
  STOP,
  WORKTREE_FILES,
} from "../../loop_script/paths.ts";
import { OlderRun } from "../../migrate/older_run.ts";
import { HandOff, isHandedOut } from "../run/hand_off.ts";
import { linkRecords } from "../run/links.ts";
import { lockRun, lockWorkspace } from "../run/lock.ts";
import { type Entry, mendRecord } from "../run/record.ts";
import { infoOf, type RunFolder } from "../run/run_folder.ts";
import { addRun, nameFor, runsIn } from "../run/runs.ts";
import { readState } from "../run/state.ts";
import { type Place, runIn } from "./find_run.ts";

/** These say how the workspace stands, so they pass from each of its runs to the next. */
const INHERITED = [SNAPSHOTS, PROTECTED, LANES, STOP, ...WORKTREE_FILES];

/** A locked workspace, and its latest run. Disposing of it lets another run in. */
export interface Claim extends Disposable {
  handOff: HandOff;
  /** False if the run is blank, or a person has deleted its output/ to start over. */
  isResumable: boolean;
  wasKilled: boolean;
  /** Its events so far. */
  record: Entry[];
  /** Leaves that run as it is, and gives the workspace to an earlier run, or else to a new one. */
  passTo(earlier?: RunFolder): Promise<HandOff>;
}

interface ClaimOptions {
  /** The process that a second run is told of. */
  pid?: number;
  /** What to call a new run. */
  name?: string;
  /** Runs once the workspace is locked, before anything in it is read. */
  onLocked?(): Promise<void>;
}

/** Locks a workspace, or refuses if a loop is running there. One that has had no run gets a blank one. */
export async function claimWorkspace(place: Place, options: ClaimOptions = {}): Promise<Claim> {
  const { pid = Deno.pid, name = nameFor("", place.branch), onLocked } = options;
  const { dir, id, runsFolder, branch } = place;
  using taken = new DisposableStack();
  taken.use(await lockWorkspace(dir));
  await onLocked?.();
  const folder = await ownFolderOf(place, name);
  // A kill may have cut this short when the run was made.
  inherit(folder, runsIn(runsFolder, id)[1]);
  folder.remove(STOP);
  taken.use(lockRun(folder, pid));
  taken.use(guardBackups(dir, folder));

  const record = mendRecord(folder);
  const wasKilled = (record.at(-1)?.type ?? "end") !== "end";
  const handOff = new HandOff(dir, folder);
  const isResumable = resume(handOff, { mayBeWiped: wasKilled || branch !== undefined });
  const held = taken.move();
  async function passTo(earlier?: RunFolder): Promise<HandOff> {
    const started = Math.max(Date.now(), infoOf(folder).started + 1);
    const putFirst = (run: RunFolder): void => run.updateInfo({ started });
    if (earlier) putFirst(earlier);
    const next = earlier ?? await addRunAt(place, { name, fill: putFirst });
    held.use(lockRun(next, pid));
    inherit(next, folder);
    linkRecords(next, dir);
    return new HandOff(dir, next);
  }
  return {
    handOff,
    isResumable,
    wasKilled,
    record,
    passTo,
    [Symbol.dispose]: () => held.dispose(),
  };
}

/** Adds a run to a workspace. */
export function addRunAt(
  { id, runsFolder, branch }: Place,
  { name, fill }: { name: string; fill?(draft: RunFolder): unknown },
): Promise<RunFolder> {
  return addRun(runsFolder, { name, workspace: id, branch: branch ?? null, fill });
}

/** The folder of the workspace's latest run. One that is stored anywhere else is copied in. */
async function ownFolderOf(place: Place, name: string): Promise<RunFolder> {
  const found = runIn(place);
  if (found instanceof OlderRun) return await converted(found, place);
  if (!found) return await addRunAt(place, { name });
  if (dirname(found.dir) === place.runsFolder && infoOf(found).workspace === place.id) return found;
  return await addRunAt(place, {
    name: found.name,
    fill: ({ dir }) => cpSync(found.dir, dir, { recursive: true, verbatimSymlinks: true }),
  });
}

async function converted(
  older: OlderRun,
  place: Place,
): Promise<RunFolder> {
  // A fault is better named in the files that the person knows.
  readState(older);
  const goal = await older.goal(async (script, source) =>
    (await new Hooks(join(place.dir, script), source, { bash: "bash" }).describe()).objective
  );
  const folder = await addRunAt(place, {
    name: nameFor(goal?.objective, place.branch),
    async fill(draft) {
      await older.copyTo(draft);
      draft.updateInfo({ goal });
    },
  });
  await older.remove();
  return folder;
}

function inherit(next: RunFolder, last?: RunFolder): void {
  // A note is for the run that it was left with, unless that has asked nothing and a new one is next.
  const takesNotes = last?.has(NOTES) && !next.has(RECORD) && !readState(last).question;
  for (const file of takesNotes ? [...INHERITED, NOTES] : INHERITED) {
    if (last?.has(file) && !next.has(file)) move(last.path(file), next.path(file));
  }
  if (last?.has(BASELINE) && !next.has(BASELINE)) next.write(BASELINE, last.read(BASELINE));
}

/** Takes in what has happened to output/ since the run ended. Says whether the run can carry on. */
function resume(handOff: HandOff, { mayBeWiped }: { mayBeWiped: boolean }): boolean {
  const { dir, folder } = handOff;
  handOff.endWithholding();
  // An agent's `git clean` takes the links along with output/, and so does `loop clean`.
  const wasWiped = mayBeWiped && !exists(join(dir, LOCK)) && folder.has(PROGRESS);
  if (!wasWiped && !isHandedOut(folder, dir)) {
    linkRecords(folder, dir);
    return false;
  }
  // What a person has deleted stays so. Without a plan, a new one is made.
  for (const file of wasWiped ? [] : [PLAN, PROGRESS]) {
    if (!exists(join(dir, file))) folder.remove(file);
  }
  handOff.sync();
  // A kill leaves these copies behind.
  folder.remove(STEERING);
  return true;
}

/** The backups of patches are the person's, and an agent's `git clean` would take them for good. */
function guardBackups(dir: string, folder: RunFolder): Disposable {
  const [theirs, copy] = [join(dir, BACKUPS), folder.path(BACKUPS)];
  const copyMissing = (from: string, to: string): void => {
    const options = { recursive: true, force: false, verbatimSymlinks: true };
    if (exists(from)) changeDisk(to, () => cpSync(from, to, options));
  };
  copyMissing(theirs, copy);
  return {
    [Symbol.dispose]() {
      copyMissing(copy, theirs);
      folder.remove(BACKUPS);
    },
  };
}
