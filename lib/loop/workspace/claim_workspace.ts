// Whatever changes a run begins here: it locks the workspace, and takes the run up as it was left.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists } from "../../files/exists.ts";
import { move } from "../../files/move.ts";
import { changeDisk } from "../../files/write_text.ts";
import {
  BACKUPS,
  BASELINE,
  COPIES,
  LANES,
  LOCK,
  NOTES,
  PLAN,
  PROGRESS,
  PROTECTED,
  STEERING,
  STOP,
} from "../../loop_script/paths.ts";
import { OlderRun } from "../../migrate/older_run.ts";
import { slug } from "../../text/slug.ts";
import { HandOff, isHandedOut } from "../run/hand_off.ts";
import { linkRecords } from "../run/links.ts";
import { lockRun, lockWorkspace } from "../run/lock.ts";
import { readRecord } from "../run/record.ts";
import { infoOf, type RunFolder } from "../run/run_folder.ts";
import { addRun, runsIn } from "../run/runs.ts";
import { readState } from "../run/state.ts";
import { Hooks } from "../script/hooks.ts";
import { runIn, type Workspace } from "./find_run.ts";

/** These say how the workspace stands, so they pass from each of its runs to the next. */
const INHERITED = [BASELINE, COPIES, PROTECTED, LANES, NOTES, STOP];

/** A locked workspace, and its latest run. Disposing of it lets another run in. */
export interface Claim extends Disposable {
  handOff: HandOff;
  /** False if the run is blank, or a person has deleted its output/ to start over. */
  isResumable: boolean;
  wasKilled: boolean;
  /** Leaves that run as it is, and begins the workspace's next. */
  nextRun(objective: string): HandOff;
}

interface Options {
  /** The process that a second run is told of. */
  pid?: number;
  /** What to name a new run after. */
  objective?: string;
  /** Runs once the workspace is locked, before anything in it is read. */
  onLocked?(): Promise<void>;
}

/** Locks a workspace, or refuses if a loop is running there. One that has had no run gets a blank one. */
export async function claimWorkspace(workspace: Workspace, options: Options = {}): Promise<Claim> {
  const { pid = Deno.pid, objective = "", onLocked } = options;
  const { dir, id, runsFolder, entry } = workspace;
  using taken = new DisposableStack();
  taken.use(await lockWorkspace(dir));
  await onLocked?.();
  const folder = await ownFolderOf(workspace, objective);
  // A kill may have cut this short when the run was made.
  inherit(folder, runsIn(runsFolder, id)[1]);
  folder.remove(STOP);
  taken.use(lockRun(folder, pid));
  taken.use(guardBackups(dir, folder));

  const wasKilled = (readRecord(folder).at(-1)?.type ?? "end") !== "end";
  const handOff = new HandOff(dir, folder);
  const isResumable = resume(handOff, { mayBeWiped: wasKilled || entry !== undefined });
  const held = taken.move();
  function nextRun(objective: string): HandOff {
    const started = infoOf(folder).started + 1;
    const fill = (draft: RunFolder): void => draft.updateInfo({ started });
    const next = addRun(runsFolder, {
      name: nameOf(workspace, objective),
      workspace: id,
      fill,
    });
    held.use(lockRun(next, pid));
    inherit(next, folder);
    linkRecords(next, dir);
    return new HandOff(dir, next);
  }
  return { handOff, isResumable, wasKilled, nextRun, [Symbol.dispose]: () => held.dispose() };
}

/** The folder of the workspace's latest run. One that is stored anywhere else is copied in. */
async function ownFolderOf(workspace: Workspace, objective: string): Promise<RunFolder> {
  const { dir, id, runsFolder } = workspace;
  const found = runIn(workspace);
  const add = (name: string, fill?: (draft: RunFolder) => void): RunFolder =>
    addRun(runsFolder, { name, workspace: id, fill });
  if (!found) return add(nameOf(workspace, objective));
  if (!(found instanceof OlderRun)) {
    if (dirname(found.dir) === runsFolder && infoOf(found).workspace === id) return found;
    return add(
      found.name,
      ({ dir }) => cpSync(found.dir, dir, { recursive: true, verbatimSymlinks: true }),
    );
  }
  // A fault is better named in the files that the person knows.
  readState(found);
  const goal = await found.goal(async (script, source) =>
    (await new Hooks(join(dir, script), source, { bash: "bash" }).describe()).objective
  );
  const folder = add(nameOf(workspace, goal?.objective ?? objective), (draft) => {
    found.copyTo(draft);
    draft.updateInfo({ goal });
  });
  found.remove();
  return folder;
}

function nameOf({ entry }: Workspace, objective: string): string {
  return /^riffloop\/([\w-]+)$/.exec(entry?.name ?? "")?.[1] ??
    slug(entry?.name || objective || "work");
}

function inherit(next: RunFolder, last?: RunFolder): void {
  for (const file of INHERITED) {
    if (last?.has(file) && !next.has(file)) move(last.path(file), next.path(file));
  }
}

/** Takes in what has happened to output/ since the run ended. Says whether the run can carry on. */
function resume(handOff: HandOff, { mayBeWiped }: { mayBeWiped: boolean }): boolean {
  const { dir, folder } = handOff;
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
