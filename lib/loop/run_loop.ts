// One start of a run, from its script to its result. The loop itself is in cycle.ts.
import { InputError, RiffloopError } from "../errors.ts";
import { type Launcher, openScript } from "../loop_script/hooks/open_script.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import { type Clock, stopwatch, SYSTEM_CLOCK } from "../process/clock.ts";
import { type Deadline, deadline } from "../process/deadline.ts";
import { endLeftovers, holdStandby } from "../process/reaper.ts";
import { beginRun, type Run } from "./begin_run.ts";
import { runCycles } from "./cycle.ts";
import { endRun, resultOf } from "./end_run.ts";
import { runLastHooks } from "./last_hooks.ts";
import { openRun } from "./open_run.ts";
import { type LoopOptions, type Prepared, prepareRun } from "./prepare_run.ts";
import type { Reviewer } from "./proof/review.ts";
import { AGAIN, Ending, interrupted } from "./run/ending.ts";
import { type LoopEvent, type LoopResult, unspentResult } from "./run/events.ts";
import { claimWorkspace } from "./workspace/claim_workspace.ts";
import { runOn } from "./workspace/find_run.ts";

/** The options that only riffloop's own callers have. */
export interface StartOptions extends LoopOptions {
  launcher?: Launcher;
  clock?: Clock;
  /** The run's own copy of the script, to use whatever `file` says now. */
  source?: string;
}

/** Runs a loop.sh to its end. It throws only if the run cannot begin. */
export async function runLoop(options: StartOptions): Promise<LoopResult> {
  const { file = LOOP_SH, launcher, clock = SYSTEM_CLOCK, onEvent } = options;
  await using _standby = holdStandby();
  const { hooks, script } = await openScript(file, options);
  let [result, hasBegun]: [LoopResult?, boolean?] = [];
  const follow = (event: LoopEvent): void => {
    hasBegun ||= event.type === "start";
    onEvent?.(event);
  };
  try {
    const prepared = await prepareRun({ hooks, script }, {
      ...options,
      isOwnScript: options.source !== undefined,
      clock,
      onEvent: follow,
    });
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
  { reviewer, ...prepared }: Prepared & { reviewer?: Reviewer },
  pid = Deno.pid,
): Promise<LoopResult> {
  const { hooks, script, settings, git, here, name, onEvent } = prepared;
  using limit = timeLimit(prepared);
  const { signal } = limit;
  const branch = settings.LOOP_BRANCH && git
    ? await (await import("./workspace/branch/open_branch.ts"))
      .openBranch(settings.LOOP_BRANCH, { ...prepared, checkout: git, objective: script.objective })
    : undefined;
  const place = branch ? await runOn(branch) : here;
  using claim = await claimWorkspace(place, {
    pid,
    name,
    // If the last engine was killed, its agent may still be on its way out.
    onLocked: () => endLeftovers(branch ? place.dir : hooks.shell.owner!),
  });
  using held = new DisposableStack();
  const opened = await openRun(prepared, { claim, branch, held, signal });
  if (opened instanceof Ending) {
    held.dispose();
    const result = { ...resultOf(opened, branch), run: claim.handOff.folder.name };
    onEvent?.({ type: "end", ...result });
    return result;
  }

  const seconds = stopwatch(opened.clock);
  let begun: Run | undefined;
  const ending = await beginRun(opened).then((run) => runCycles(begun = run, reviewer))
    .catch((error) => {
      if (error instanceof Ending) return error;
      if (signal.aborted) return interrupted(signal);
      if (error instanceof RiffloopError) return new Ending("error", error.message);
      throw error;
    });
  return await endRun(begun ?? opened, ending, seconds());
}

/** A signal that aborts with `signal`, or with an ending once `LOOP_MAX_TIME` has passed. */
function timeLimit({ settings: { LOOP_MAX_TIME: seconds }, signal, clock }: Prepared): Deadline {
  const reason = `Out of time: LOOP_MAX_TIME is ${seconds} s. ${AGAIN}`;
  return deadline({ seconds, signal, clock, reason: new Ending("out of time", reason) });
}
