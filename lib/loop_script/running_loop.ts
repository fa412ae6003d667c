// A running loop holds two system locks. One is on its run's loop.lock, which names its process. The
// other is on the folder that it works in, where a `git clean` may have removed the link to the first.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { RiffloopError } from "../errors.ts";
import { textIfAny } from "../files/read_text.ts";
import { openToLock } from "../process/lockable.ts";
import { LOCK, STOP } from "./paths.ts";

/** The loop that is running in `dir`, if one is. Its `pid` is unknown while loop.lock is missing. */
export function runningLoop(dir: string): { pid?: number } | undefined {
  if (isLocked(join(dir, LOCK))) return { pid: lockOwner(dir) };
  return isLocked(dir) ? {} : undefined;
}

/** Refuses an action, such as "patch loop.sh", while a loop is running in `dir`. */
export function refuseIfRunning(dir: string, action: string): void {
  const running = runningLoop(dir);
  if (!running) return;
  throw new RiffloopError(
    `Cannot ${action}: a loop is running there${asProcess(running.pid)}. ` +
      `Wait for it, or end it by creating ${STOP}.`,
  );
}

/** The process that last took the lock in `dir`. It may have ended since. */
export function lockOwner(dir: string): number | undefined {
  return Number(textIfAny(join(dir, LOCK))) || undefined;
}

/** ", as process 123", to follow "a loop is running". */
export function asProcess(pid?: number | null): string {
  return pid ? `, as process ${pid}` : "";
}

/** Whether some process has locked a file or folder. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  using file = openToLock(path);
  return !file.tryLockSync(false);
}
