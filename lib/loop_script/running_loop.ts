// A running loop holds two system locks, which end with its process. One is on loop.lock, where
// scripts of format 1 look. The other is on the folder itself, which no `git clean` can remove.
import { join } from "node:path";
import { RiffloopError } from "../errors.ts";
import { exists } from "../files/exists.ts";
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
  const path = join(dir, LOCK);
  return exists(path) && Number(Deno.readTextFileSync(path)) || undefined;
}

/** ", as process 123", to follow "a loop is running". */
export function asProcess(pid?: number | null): string {
  return pid ? `, as process ${pid}` : "";
}

function isLocked(path: string): boolean {
  if (!exists(path)) return false;
  using file = Deno.openSync(path);
  return !file.tryLockSync(false);
}
