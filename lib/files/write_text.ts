import { basename, dirname, join } from "node:path";
import { diskCause, RiffloopError } from "../errors.ts";
import { exists } from "./exists.ts";
import { shownPath } from "./shown_path.ts";

/** Ends the name of a file or folder that is still being written. */
export const UNFINISHED = ".riffloop-tmp";

/**
 * Writes a file whole or not at all, and leaves it alone if it already holds `text`. An existing
 * file keeps its permissions and any symlink to it; `mode` is for a new one.
 */
export function writeText(path: string, text: string, options: { mode?: number } = {}): void {
  changeDisk(path, () => {
    const isNew = !exists(path);
    if (!isNew && Deno.readTextFileSync(path) === text) return;
    const target = isNew ? path : Deno.realPathSync(path);
    const mode = isNew ? options.mode : Deno.statSync(target).mode;
    const staging = join(dirname(target), `.${basename(target)}.${Deno.pid}${UNFINISHED}`);
    Deno.mkdirSync(dirname(target), { recursive: true });
    try {
      Deno.writeTextFileSync(staging, text);
      flush(staging);
      if (mode) Deno.chmodSync(staging, mode);
      Deno.renameSync(staging, target);
    } finally {
      if (exists(staging)) Deno.removeSync(staging);
    }
  });
}

/** Runs a change to `path`, and explains a full disk or a read-only folder if it meets one. */
export function changeDisk<T>(path: string, change: () => T): T {
  try {
    return change();
  } catch (error) {
    if (error instanceof RiffloopError) throw error;
    throw new RiffloopError(
      `Cannot write ${shownPath(path)}: ${diskCause(error)}. ` +
        "Check the folder's free space and permissions, then run the command again.",
      { cause: error },
    );
  }
}

// Without this, a power cut just after the rename could leave an empty file under the real name.
function flush(path: string): void {
  using file = Deno.openSync(path, { write: true });
  file.syncDataSync();
}
