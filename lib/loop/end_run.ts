// What a start does once it has an ending.
import { shownPath } from "../files/shown_path.ts";
import { listed } from "../text/phrases.ts";
import type { Branch } from "./branch/branch.ts";
import { isUnchecked } from "./gates.ts";
import { type Run, syncOutput } from "./run.ts";
import type { Ending } from "./run/ending.ts";
import { type LoopResult, placeOf, unspentResult } from "./run/events.ts";

const NOTHING_CHANGED =
  "Nothing changed: the objective gate passed before any work, and every file in this folder is as it was.";

/** Leaves the run fit to be resumed, warns of what is left over, and records the result. */
export async function endRun(run: Run, ending: Ending, seconds: number): Promise<LoopResult> {
  const { inbox, plan, protection, baseline, script, branch, allowance: { calls, cost }, emit } =
    run;
  const isDone = ending.kind === "done";
  syncOutput(run);
  plan.repair();
  protection.keepOnlyChanged();
  inbox.dropStop();
  for (const { path } of inbox.waiting()) {
    const message = `No call has been given the note in ${shownPath(path)}.`;
    run.warn({ kind: "note undelivered", message });
  }
  await warnOfUncommitted(run);
  if (isDone) await branch?.removeLanes();
  const changes = await baseline.close({ isDone });
  const result = {
    ...resultOf(ending, branch),
    ...{ calls, seconds, cost, warnings: run.warnings.messages },
  };
  const wasIdle = isDone && baseline.gate!.passed && changes!.length === 0;
  if (wasIdle && !isUnchecked(script)) result.detail = NOTHING_CHANGED;
  emit({ type: "end", ...result });
  run.handOff.sync();
  return result;
}

/** The result of a start that has spent nothing, with where its work is. */
export function resultOf(ending: Ending, branch?: Branch): LoopResult {
  return { ...unspentResult(ending), ...placeOf(branch), commands: branch?.commands() ?? null };
}

async function warnOfUncommitted({ work, branch, warn }: Run): Promise<void> {
  if (!work) return;
  const now = await work.refresh();
  const { files, ignored } = branch
    ? await work.unsaved(now)
    : { files: work.changed(), ignored: [] };
  if (files.length > 0) {
    warn({ kind: "uncommitted", message: `Left uncommitted: ${listed(files)}` });
  }
  if (ignored.length === 0) return;
  const message = `Git ignores these, so the branch lacks them: ${listed(ignored)}`;
  warn({ kind: "ignored on branch", message });
}
