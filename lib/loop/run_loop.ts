// One start of a run, from its script to its result. The loop itself is in cycle.ts.
import { type Clock, stopwatch, SYSTEM_CLOCK } from "../engines/process/clock.ts";
import { type Deadline, deadline } from "../engines/process/deadline.ts";
import { endLeftovers, holdStandby } from "../engines/process/reaper.ts";
import { InputError, RiffloopError } from "../errors.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import type { Reviewer } from "./audit/review.ts";
import { beginRun } from "./begin_run.ts";
import { runCycles } from "./cycle.ts";
import { endRun, resultOf } from "./end_run.ts";
import { openRun } from "./open_run.ts";
import { type LoopOptions, type Prepared, prepareRun } from "./prepare_run.ts";
import { AGAIN, Ending, interrupted } from "./run/ending.ts";
import { type LoopEvent, type LoopResult, unspentResult } from "./run/events.ts";
import { runLastHooks } from "./script/last_hooks.ts";
import { type Launcher, openScript } from "./script/open_script.ts";
import { claimWorkspace } from "./workspace/claim_workspace.ts";
import { workspaceAt } from "./workspace/find_run.ts";

/** Runs a loop.sh to its end. It throws only if the run cannot begin. */
export async function runLoop(
  options: LoopOptions & { launcher?: Launcher; clock?: Clock },
): Promise<LoopResult> {
  const { file = LOOP_SH, launcher, clock = SYSTEM_CLOCK, onEvent } = options;
  await using _standby = holdStandby();
  const { hooks, script } = await openScript(file, options);
  let [result, hasBegun]: [LoopResult?, boolean?] = [];
  const follow = (event: LoopEvent): void => {
    hasBegun ||= event.type === "start";
    onEvent?.(event);
  };
  try {
    const prepared = await prepareRun({ hooks, script }, { ...options, clock, onEvent: follow });
    return result = await runLocked(prepared, launcher?.pid);
  } catch (error) {
    const kind = error instanceof InputError ? "bad input" : "error";
    result = unspentResult(new Ending(kind, Object(error).message ?? String(error)));
    throw error;
  } finally {
    const say = (message: string): void => onEvent?.({ type: "notice", message });
    // A launcher's own shell fires the script's EXIT trap.
    const firesTrap = !launcher;
    await runLastHooks({ hooks, script }, { result: result!, hasBegun, firesTrap, clock, say });
  }
}

async function runLocked(
  { reviewer, ...original }: Prepared & { reviewer?: Reviewer },
  pid = Deno.pid,
): Promise<LoopResult> {
  const { hooks, settings, onEvent } = original;
  using limit = timeLimit(original);
  const { signal } = limit;
  const branch = !settings.LOOP_BRANCH ? undefined : await (await import("./branch/open_branch.ts"))
    .openBranch(settings.LOOP_BRANCH, { ...original, repository: original.repository! });
  const repository = branch?.git.repository ?? original.repository;
  const say = (message: string): void => onEvent?.({ type: "notice", message });
  const workspace = workspaceAt(branch?.dir ?? hooks.dir, { repository, env: hooks.shell.baseEnv });
  using claim = await claimWorkspace(workspace, {
    pid,
    objective: original.script.objective,
    // If the last engine was killed, its agent may still be on its way out.
    onLocked: () => endLeftovers(branch?.dir ?? hooks.shell.owner!),
  });
  const moved = await branch?.enter(original, { claim, say, signal: original.signal });
  const place = { ...moved, repository, branch, checkout: hooks.dir };
  const run = await openRun({ ...original, ...place, signal }, claim);
  if (run instanceof Ending) {
    const result = resultOf(run, branch);
    onEvent?.({ type: "end", ...result });
    return result;
  }

  const seconds = stopwatch(run.clock);
  const ending = await beginRun(run, original.maxCalls).then(() => runCycles(run, reviewer))
    .catch((error) => {
      if (error instanceof Ending) return error;
      if (signal.aborted) return interrupted(signal);
      if (error instanceof RiffloopError) return new Ending("error", error.message);
      throw error;
    });
  return await endRun(run, ending, seconds());
}

/** A signal that aborts with `signal`, or with an ending once `LOOP_MAX_TIME` has passed. */
function timeLimit({ settings: { LOOP_MAX_TIME: seconds }, signal, clock }: Prepared): Deadline {
  const reason = `Out of time: LOOP_MAX_TIME is ${seconds} s. ${AGAIN}`;
  return deadline({ seconds, signal, clock, reason: new Ending("out of time", reason) });
}
