// These are system locks, which end with their process. `runningLoop` looks for them.
import { setTimeout as sleep } from "node:timers/promises";
import { RiffloopError } from "../../errors.ts";
import { changeDisk } from "../../files/write_text.ts";
import { LOCK } from "../../loop_script/paths.ts";
import { asProcess, isLocked, lockOwner } from "../../loop_script/running_loop.ts";
import { openToLock } from "../../process/lockable.ts";
import { isAlive } from "../../process/reaper.ts";
import type { RunFolder } from "./run_folder.ts";

// A status command holds a lock for a moment. The engine of a loop.sh that was killed holds on
// until it has ended its agent.
const PATIENCE_MS = { living: 500, killed: 15_000 };

/** Keeps every other run out of `dir`, or refuses if a loop is running there. */
export async function lockWorkspace(dir: string): Promise<Disposable> {
  using held = new DisposableStack();
  const folder = held.use(openToLock(dir));
  const isFree = (): boolean => !isLocked(`${dir}/${LOCK}`) && folder.tryLockSync(true);
  for (const started = performance.now(); !isFree(); await sleep(20)) {
    const owner = lockOwner(dir);
    const patience = PATIENCE_MS[!owner || isAlive(owner) ? "living" : "killed"];
    if (performance.now() - started < patience) continue;
    throw new RiffloopError(
      `Cannot start: a loop is already running in this folder${asProcess(owner)}.`,
    );
  }
  return held.move();
}

/** Marks a run as that of the process `pid`. The caller has locked its workspace. */
export function lockRun(folder: RunFolder, pid: number): Disposable {
  const path = folder.path(LOCK);
  return changeDisk(path, () => {
    Deno.writeTextFileSync(path, `${pid}\n`);
    const file = openToLock(path);
    file.lockSync(true);
    return file;
  });
}
