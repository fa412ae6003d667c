// One start of a run, from its script to its result. The loop itself is in cycle.ts.
import { InputError, RiffloopError } from "../errors.ts";
import { openScript } from "../loop_script/hooks/open_script.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import { stopwatch, SYSTEM_CLOCK } from "../process/clock.ts";
import { type Deadline, deadline } from "../process/deadline.ts";
import { endLeftovers, holdStandby } from "../process/reaper.ts";
import { Secrets } from "../secrets/secrets.ts";
import { beginRun, type Run } from "./begin_run.ts";
import { runCycles } from "./cycle.ts";
import { endRun, resultOf } from "./end_run.ts";
import { runLastHooks } from "./last_hooks.ts";
import { openRun } from "./open_run.ts";
import { type Prepared, prepareRun, type StartOptions } from "./prepare_run.ts";
import type { Reviewer } from "./proof/review.ts";
import { AGAIN, Ending, interrupted, refusedBy } from "./run/ending.ts";
import { type LoopEvent, type LoopResult, unspentResult } from "./run/events.ts";
import type { OpenBranch } from "./workspace/branch/open_branch.ts";
import { claimWorkspace } from "./workspace/claim_workspace.ts";
import { runOn } from "./workspace/find_run.ts";
import type { Needs } from "./workspace/set_up/needs.ts";
import { refuseUnworkable, Unworkable } from "./workspace/set_up/refusals.ts";

type PreparedWithReviewer = Prepared & { reviewer?: Reviewer };

/** Runs a loop.sh to its end. It throws only if the run cannot begin. */
export async function runLoop(options: StartOptions): Promise<LoopResult> {
  const { file = LOOP_SH, launcher, clock = SYSTEM_CLOCK, onEvent } = options;
  await using _standby = holdStandby();
  const { hooks, script } = await openScript(file, options);
  let [result, hasBegun]: [LoopResult?, boolean?] = [];
  let secrets = new Secrets();
  const follow = (event: LoopEvent): void => {
    hasBegun ||= event.type === "start";
    onEvent?.(event);
  };
  try {
    const prepared = await prepareRun({ hooks, script }, { ...options, clock, onEvent: follow });
    using _sandbox = prepared.sandbox;
    secrets = new Secrets(prepared.possibleSecrets);
    return result = await runAnywhere(prepared, launcher?.pid);
  } catch (error) {
    hasBegun &&= !(error instanceof Unworkable);
    result = unspentResult(refusedBy(error));
    throw error;
  } finally {
    const say = (message: string): void =>
      onEvent?.({ type: "notice", message: secrets.mask(message) });
    // A launcher's own shell fires the script's EXIT trap.
    const firesTrap = !launcher;
    await runLastHooks({ hooks, script }, { result: result!, hasBegun, firesTrap, clock, say });
  }
}

/** Opens any branch that the run is to have. A start that is refused leaves no new one behind. */
async function runAnywhere(prepared: PreparedWithReviewer, pid?: number): Promise<LoopResult> {
  const { settings, script, git: checkout } = prepared;
  if (!settings.LOOP_BRANCH || !checkout) return await runLocked(prepared, { pid });
  const { openBranch } = await import("./workspace/branch/open_branch.ts");
  const needs = await (await import("./workspace/set_up/needs.ts")).Needs.of(checkout, prepared);
  await refuseUnworkable(needs);
  const options = {
    ...prepared,
    checkout,
    objective: script.objective,
    base: prepared.queue?.base,
  };
  const onBranch = { ...await openBranch(settings.LOOP_BRANCH, options), needs };
  let abandon = onBranch.abandon;
  const onBegun = (): void => abandon = undefined;
  return await runLocked(prepared, { pid, onBranch, onBegun }).catch(async (error) => {
    if (error instanceof InputError) await abandon?.();
    throw error;
  });
}

interface LockedOptions {
  pid?: number;
  onBranch?: OpenBranch & { needs: Needs };
  /** Is called once calls may be made, and so there may be work to lose. */
  onBegun?(): void;
}

async function runLocked(
  { reviewer, ...prepared }: PreparedWithReviewer,
  { pid = Deno.pid, onBranch, onBegun }: LockedOptions,
): Promise<LoopResult> {
  const [{ hooks, here, name, onEvent }, branch] = [prepared, onBranch?.branch];
  using limit = timeLimit(prepared);
  const { signal } = limit;
  const place = branch ? await runOn(branch) : here;
  using claim = await claimWorkspace(place, {
    pid,
    name,
    // If the last engine was killed, its agent may still be on its way out.
    onLocked: () => endLeftovers(branch ? place.dir : hooks.shell.owner!),
  });
  using held = new DisposableStack();
  const opened = await openRun(prepared, { claim, onBranch, held, signal });
  if (opened instanceof Ending) {
    held.dispose();
    const result = { ...resultOf(opened, branch), run: claim.handOff.folder.name };
    onEvent?.({ type: "end", ...result });
    return result;
  }

  const seconds = stopwatch(opened.clock);
  let begun: Run | undefined;
  const ending = await beginRun(opened).then((run) => {
    onBegun?.();
    return runCycles(begun = run, reviewer);
  }).catch((error) => {
    if (error instanceof Ending) return error;
    if (signal.aborted) return interrupted(signal);
    // Only a start that has made no call may be taken back.
    if (error instanceof Unworkable && !begun && onBranch?.abandon) throw error;
    if (error instanceof Unworkable) return new Ending("bad input", error.message);
    if (error instanceof RiffloopError) return new Ending("error", error.message);
    throw error;
  });
  return await endRun(begun ?? opened, ending, seconds());
}

/** A signal that aborts with `signal`, or with an ending once `LOOP_MAX_TIME` has passed. */
export function timeLimit(
  { settings: { LOOP_MAX_TIME: seconds }, signal, clock }: Pick<
    Prepared,
    "settings" | "signal" | "clock"
  >,
): Deadline {
  const reason = `Out of time: LOOP_MAX_TIME is ${seconds} s. ${AGAIN}`;
  return deadline({ seconds, signal, clock, reason: new Ending("out of time", reason) });
}
