import { join } from "node:path";
import { exists } from "../files/exists.ts";
import { LOCK, RECORDS } from "./paths.ts";

/** The process id of the loop that is running in `dir`, if one is. */
export function runningLoop(dir: string): number | undefined {
  const path = join(dir, RECORDS, LOCK);
  if (!exists(path)) return undefined;
  // The id in the file proves nothing. A loop holds a system lock on it, which dies with the loop.
  using file = Deno.openSync(path);
  if (file.tryLockSync(false)) return undefined;
  return Number(Deno.readTextFileSync(path)) || undefined;
}
