// What a start does once it has an ending.
import { shownPath } from "../files/shown_path.ts";
import { isUnchecked } from "../loop_script/hooks/gate_code.ts";
import { listed } from "../text/phrases.ts";
import type { Run } from "./begin_run.ts";
import type { OpenRun } from "./open_run.ts";
import { AGAIN, Ending, isFinished } from "./run/ending.ts";
import { type LoopResult, unspentResult } from "./run/events.ts";
import { waitingRequests } from "./run/requests.ts";
import type { Branch } from "./run/run_folder.ts";
import type { Warning } from "./run/warnings.ts";
import { gistOf } from "./view/describe_events.ts";
import { commandsFor, placeOf } from "./workspace/branch/branches.ts";
import { ProtectedFiles } from "./workspace/protection/protected_files.ts";
import { branchOf, commits, isWorktree } from "./workspace/workspace.ts";

const NOTHING_CHANGED = "Nothing changed: every file in this folder is as it was.";
const LATE_REQUEST = new Ending("stopped", `A request came as the run was ending. ${AGAIN}`);
const MAY_BE_SANDBOX = "If a check fails here and not for you, it may write outside the project. " +
  "Allow that with LOOP_WRITABLE.";

/** Leaves the run fit to be resumed, warns of what is left over, and records the result. */
export async function endRun(
  run: Run | OpenRun,
  ending: Ending,
  seconds: number,
): Promise<LoopResult> {
  const { workspace, folder, handOff, inbox, plan, script, allowance: { calls, cost }, emit } = run;
  const isDone = isFinished(ending);
  handOff.sync();
  plan.repair();
  new ProtectedFiles(workspace.files.disk, folder).keepOnlyChanged();
  inbox.dropStop();
  for (const { path } of inbox.waiting()) {
    const message = `No call has been given the note in ${shownPath(path)}.`;
    run.warn({ kind: "note undelivered", message });
  }
  await warnOfUncommitted(run, isDone);
  if ("baseline" in run) await warnOfSecrets(run);
  run.clean?.[Symbol.dispose]();
  if (isWorktree(workspace)) await workspace.close({ isDone });
  const wasIdle = "baseline" in run && await run.baseline.close({ isDone });
  const waiting = waitingRequests(folder);
  for (const request of waiting) {
    run.warn({ kind: "request waiting", message: `Not planned yet: ${gistOf(request)}` });
  }
  const result = {
    ...resultOf(isDone && waiting.length > 0 ? LATE_REQUEST : ending, branchOf(workspace)),
    ...{ run: folder.name, calls, seconds, cost, warnings: run.warnings.messages },
  };
  if (isDone && wasIdle && !isUnchecked(script)) {
    result.detail = `${NOTHING_CHANGED}\n${result.detail}`.trim();
  }
  if (ending.kind === "stalled" && run.sandbox.isConfined) {
    result.detail = `${result.detail}\n\n${MAY_BE_SANDBOX}`.trim();
  }
  emit({ type: "end", ...result });
  handOff.sync();
  return run.secrets.maskData(result);
}

/** The result of a start that has spent nothing, with where its work is. */
export function resultOf(ending: Ending, branch?: Branch): LoopResult {
  const commands = branch ? commandsFor(branch) : null;
  return { ...unspentResult(ending), ...placeOf(branch), commands };
}

/** Work that riffloop has not committed can hold a secret. A report's page then leaves that file out. */
async function warnOfSecrets({ baseline, secrets, warn }: Run): Promise<void> {
  if (secrets.all.length === 0) return;
  const { changes, read } = await baseline.compare();
  for (const { path, before, after, isIgnored } of changes.map(read)) {
    const secret = !isIgnored && secrets.foundIn(`${after}\n${before}`);
    const message = secret &&
      `The changes to ${path} show the secret ${secret.name}. Take it out before you share them.`;
    if (message) warn({ kind: "holds secret", subject: path, message });
  }
}

async function warnOfUncommitted(
  { workspace, hooks, warn }: OpenRun,
  isDone: boolean,
): Promise<void> {
  if (!commits(workspace)) return;
  const tell = (kind: Warning["kind"], words: string, paths: string[]): void => {
    if (paths.length > 0) warn({ kind, message: `${words}: ${listed(paths)}` });
  };
  const { files: dirty } = await workspace.uncommitted.refresh();
  if (!isWorktree(workspace)) {
    return tell("uncommitted", "Left uncommitted", workspace.uncommitted.byCalls());
  }
  const { unsaved: { files, ignored }, carried, needs } = workspace;
  const copies = files.filter((path) => needs?.survey.included.includes(path));
  tell("uncommitted", "Left uncommitted", files.filter((path) => !copies.includes(path)));
  tell("uncommitted", "Changed in the worktree only, and not in your checkout", copies);
  tell("ignored on branch", "Git ignores these, so the branch lacks them", ignored);
  const tests = carried.paths
    .filter((path) => dirty.get(path) === false && path !== workspace.files.prefix + hooks.name);
  tell(
    "left out",
    "The gate passed with your changes to these, so commit them too",
    isDone ? tests : [],
  );
}
