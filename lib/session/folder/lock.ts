import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { changeDisk, UNFINISHED } from "../../files/write_text.ts";
import { openToLock } from "../../process/lockable.ts";
import type { CallerOptions } from "../replies/caller.ts";

const POLL_MILLISECONDS = 25;

/**
 * Makes this the session's one writer, waiting for its turn if it must. The lock is the operating
 * system's own, on the folder: there is no file to commit, and it ends when its process does.
 */
export async function lockSession(
  folder: string,
  { signal, onEvent }: Pick<CallerOptions, "signal" | "onEvent"> = {},
): Promise<Disposable> {
  const handle = openToLock(folder);
  try {
    for (let tries = 0; !handle.tryLockSync(true); tries++) {
      const message = "Another riffloop is working on this session. Waiting for it…";
      if (tries === 0) onEvent?.({ type: "notice", message });
      await sleep(POLL_MILLISECONDS);
      signal?.throwIfAborted();
    }
    changeDisk(folder, () => sweep(folder));
    return handle;
  } catch (error) {
    handle[Symbol.dispose]();
    throw error;
  }
}

/** Removes the half-written files that a killed writer left. */
function sweep(folder: string): void {
  for (const { name, isDirectory } of [...Deno.readDirSync(folder)]) {
    if (isDirectory) sweep(join(folder, name));
    else if (name.endsWith(UNFINISHED)) Deno.removeSync(join(folder, name));
  }
}
