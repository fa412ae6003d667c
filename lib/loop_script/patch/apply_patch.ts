import { basename, dirname, join } from "node:path";
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { shownPath } from "../../files/shown_path.ts";
import { writeText } from "../../files/write_text.ts";
import { readScript } from "../bash/read_script.ts";
import { addToGitignore, literalIgnore, OWN_IGNORES } from "../git_files.ts";
import { runningLoop } from "../lock.ts";
import { cleanRecordsIn, moveOutput, nextBackupFolder } from "./backups.ts";
import type { Patch } from "./patch.ts";

/**
 * Backs up the old script and writes the new one. After an interview that changed it, output/ is
 * emptied into the backup's folder. `cleanRecords` deletes the records of earlier runs.
 */
export async function applyPatch(
  patch: Patch,
  options: { cleanRecords?: boolean } = {},
): Promise<{ backup?: string; notes: string[] }> {
  const { file, before, after, changed, untracked } = patch;
  const dir = dirname(file);
  const notes: string[] = [];
  refuseIfInUse(patch);

  const folder = nextBackupFolder(dir);
  const backup = changed && before !== undefined ? join(folder, basename(file)) : undefined;
  if (backup) writeText(backup, before!, { mode: Deno.statSync(file).mode ?? undefined });

  if (untracked) {
    const own = before === undefined ? OWN_IGNORES : [];
    const added = addToGitignore(dir, [...own, ...untracked.map(literalIgnore)]);
    if (added.length > 0) notes.push(`Added to .gitignore: ${added.join(", ")}`);
  }
  // The script is written last: if this is cut short, it still differs, and a second try does it all.
  if (untracked && changed && await moveOutput(dir, folder)) {
    notes.push(`Moved the untracked files in output/ to ${shownPath(join(folder, "output"))}`);
  }
  refuseIfInUse(patch);
  if (changed) writeText(file, after, { mode: 0o755 });

  if (options.cleanRecords && cleanRecordsIn(dir)) {
    notes.push("Cleaned working-records/, all but its backups");
  }
  return { backup, notes };
}

function refuseIfInUse({ file, before }: Patch): void {
  const refusal = (state: string) => new RiffloopError(`Cannot patch ${shownPath(file)}: ${state}`);
  const pid = runningLoop(dirname(file));
  if (pid !== undefined) {
    throw refusal(
      `a loop is running there, as process ${pid}. Wait for it, or end it by creating output/STOP.`,
    );
  }
  if ((exists(file) ? readScript(file) : undefined) !== before) {
    throw refusal("it has changed since the diff was made. Run the command again.");
  }
}
