import { bothEnds } from "../../text/excerpt.ts";
import type { Run } from "../run.ts";
import { Ending } from "../run/ending.ts";

/** Under `LOOP_RESTORE`, the run ends when files have been restored this many times. */
const MOST_RESTORES = 3;

const AFRESH = "That was in a lane, and did not reach the branch. Start again to redo the task.";
const TELL = "Tell the agent what to do instead, with `riffloop loop note`, and start again.";

/** Takes the protected files as they are now. */
export function beginProtection(run: Run): void {
  const { protection, hooks, protectedPaths, baseline, settings } = run;
  const copies = settings.LOOP_RESTORE ? run.copies : undefined;
  protection.begin({ script: hooks, paths: protectedPaths, baseline, copies });
}

/**
 * Reports any new file among the protected ones, and ends the run if one of those has changed. Under
 * `LOOP_RESTORE` it puts them back instead, and returns what had happened to them.
 */
export async function checkProtection(run: Run): Promise<string | undefined> {
  const { protection, settings, state, allowance, warn } = run;
  for (const path of await protection.newFiles()) {
    const message = `New file among the protected paths: ${path}`;
    warn({ kind: "new protected file", subject: path, message });
  }
  const changed = protection.changed();
  if (changed.length === 0) return;
  const fates = bothEnds(changed.map((path) => protection.fateOf(path)).join("\n"), 1500);
  const left = settings.LOOP_RESTORE ? restore(run, changed) : changed;
  if (left.length > 0) {
    const detail = run.lane ? `${fates}\n${AFRESH}` : protection.describe(left);
    throw new Ending("tampered", "Stopped: protected files changed.", detail);
  }

  const note = "These files are protected, so the loop has put them back. Reach the objective " +
    `without changing them, or the run will be stopped.\n${fates}`;
  state.update({ standing_notes: [...new Set([...state.now.standing_notes, note])] });
  if (++allowance.restores < MOST_RESTORES) return note;
  const reason = `Stopped: protected files were changed ${MOST_RESTORES} times, and put back.`;
  throw new Ending("tampered", reason, `${fates}\n${TELL}`);
}

/** Returns the files that still differ. */
function restore({ protection, warn }: Run, changed: string[]): string[] {
  for (const path of changed) {
    const fate = protection.fateOf(path);
    const kept = protection.restore(path);
    const message = `${fate}, and is put back.${kept ? ` The changed one is ${kept}` : ""}`;
    warn({ kind: "restored", message }, { atOnce: true });
  }
  return protection.changed();
}
