import { basename, dirname, join } from "node:path";
import { RiffloopError } from "../../errors.ts";
import { exists, highestNumber } from "../../files/exists.ts";
import { formatJson, jsonAt } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import { shownPath } from "../../files/shown_path.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { noteUpgrade } from "../../migrate/older_run.ts";
import { hasOwnEngine } from "../../migrate/own_engine.ts";
import { digestOf } from "../../text/fingerprint.ts";
import { readScript } from "../bash/read_script.ts";
import { addToGitignore, literalIgnore } from "../git_files.ts";
import { leavePointers, NEEDS_RIFFLOOP } from "../launcher/pointers.ts";
import { BACKUPS, PROTECTED } from "../paths.ts";
import { refuseIfRunning } from "../running_loop.ts";
import type { Patch } from "./patch.ts";

/** Backs up the old script and writes the new one. The `stale` files of output/ join the backup. */
export function writePatch(
  patch: Patch,
  { stale }: { stale: string[] },
): { backup?: string; notes: string[] } {
  const { file, before, after, changed, untracked } = patch;
  const dir = dirname(file);
  const notes: string[] = [];
  refuseIfInUse(patch);

  // Backups are numbered from 1, so none is ever written twice.
  const folder = join(dir, BACKUPS, String(highestNumber(join(dir, BACKUPS), /^(\d+)$/) + 1));
  const backup = changed && before !== undefined ? join(folder, basename(file)) : undefined;
  if (backup) writeText(backup, before!, { mode: Deno.statSync(file).mode ?? undefined });

  if (untracked) {
    const added = addToGitignore(dir, untracked.map(literalIgnore));
    if (added.length > 0) notes.push(`Added to .gitignore: ${added.join(", ")}`);
  }
  if (!hasOwnEngine(after)) leavePointers(dir);
  const gainsLauncher = !hasOwnEngine(after) && hasOwnEngine(before ?? "");
  if (gainsLauncher) notes.push(NEEDS_RIFFLOOP);
  // The script is written last: if this is cut short, it still differs, and a second try does it all.
  for (const path of stale) move(join(dir, path), join(folder, path));
  if (stale.length > 0) {
    notes.push(`Moved the last run's files from output/ to ${shownPath(join(folder, "output"))}`);
  }
  refuseIfInUse(patch);
  if (gainsLauncher && backup) noteUpgrade(dir, { script: basename(file), source: after });
  if (changed) writeText(file, after, { mode: 0o755 });
  if (backup) recordPatchedDigest(patch);
  return { backup, notes };
}

/**
 * A killed run leaves the script's digest on record. That is updated, or the next run would take
 * this patch for tampering.
 */
function recordPatchedDigest({ file, before = "", after }: Patch): void {
  const list = join(dirname(file), PROTECTED);
  const digests = jsonAt(list, z.looseObject({}));
  if (digests?.[basename(file)] !== digestOf(before)) return;
  writeText(list, formatJson({ ...digests, [basename(file)]: digestOf(after) }));
}

function refuseIfInUse({ file, before }: Patch): void {
  const action = `patch ${shownPath(file)}`;
  refuseIfRunning(dirname(file), action);
  if ((exists(file) ? readScript(file) : undefined) === before) return;
  throw new RiffloopError(
    `Cannot ${action}: it has changed since the diff was made. Run the command again.`,
  );
}
