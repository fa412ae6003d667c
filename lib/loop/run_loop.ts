// The beginning and the end of a run. What lies between is in cycle.ts.
import { endLeftovers, holdStandby } from "../engines/process/reaper.ts";
import { InputError, RiffloopError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { repositoryOf } from "../files/git.ts";
import { LOOP_SH, NOTES, PROGRESS, scriptCopyPath, STOP } from "../loop_script/paths.ts";
import { bothEnds } from "../text/excerpt.ts";
import { digestOf } from "../text/fingerprint.ts";
import { chooseAgent } from "./agent/choose_agent.ts";
import { acceptObjections } from "./audit/objections.ts";
import type { Reviewer } from "./audit/review.ts";
import { takeBaseline } from "./baseline/take_baseline.ts";
import { runCycles } from "./cycle.ts";
import { Ending, EXIT, interrupted } from "./ending.ts";
import type { LoopEvent, LoopResult } from "./events.ts";
import { isUnchecked, UNCHECKED } from "./gates.ts";
import { openRun, type Prepared } from "./open_run.ts";
import { UNDELIVERED } from "./record.ts";
import type { Run } from "./run.ts";
import { type Launcher, type OpenScript, openScript } from "./script/open_script.ts";
import { checkedNumber, readSettings } from "./script/settings.ts";
import { LoopLock } from "./state/loop_lock.ts";
import { readPlan } from "./state/plan_file.ts";
import { RunFiles, safeFolderIn } from "./state/run_files.ts";

const NOTHING_CHANGED =
  "Nothing changed: the objective gate passed before any work, and every file in this folder is as it was.";

/** What to run, and how to follow it. */
export interface LoopOptions {
  /** The script, which works in its own folder. The default is `loop.sh`. */
  file?: string;
  /** The default is `claude`. */
  agent?: string;
  /** The default is 50, and 0 is no limit. */
  maxCalls?: number;
  /** More environment variables for the run, such as `LOOP_*` settings. */
  env?: Record<string, string>;
  /** Ends the run, and all that it started, with exit code 130. */
  signal?: AbortSignal;
  /** Receives each event as it happens. */
  onEvent?(event: LoopEvent): void;
}

/** Runs a loop.sh to its end. It throws only if the run cannot begin. */
export async function runLoop(options: LoopOptions & { launcher?: Launcher }): Promise<LoopResult> {
  const { file = LOOP_SH, launcher, onEvent } = options;
  await using _standby = holdStandby();
  const { hooks, script } = await openScript(file, options);
  let exit: number = EXIT.error;
  try {
    const result = await runLocked(await prepare({ hooks, script }, options), launcher?.pid);
    exit = result.exit;
    return result;
  } catch (error) {
    if (error instanceof InputError) exit = EXIT.badInput;
    throw error;
  } finally {
    // A launcher's own shell fires the script's EXIT trap. Without one, a last hook does.
    if (script.hasExitTrap && !launcher) {
      const { stdout, stderr } = await hooks.run(["exit", String(exit)]);
      const message = bothEnds(stdout + stderr, 2000);
      if (message) onEvent?.({ type: "notice", message });
    }
  }
}

async function prepare(
  { hooks, script }: OpenScript,
  options: LoopOptions,
): Promise<Prepared & { reviewer?: Reviewer }> {
  // The top of a script from looprinter takes the agent's name and the limit for itself.
  const { TOOL, MAX_ITERATIONS } = script.variables;
  const name = options.agent ?? (MAX_ITERATIONS !== undefined && TOOL || "claude");
  const limit = options.maxCalls ?? (/^[1-9]/.test(MAX_ITERATIONS ?? "") ? MAX_ITERATIONS : 50);
  const maxCalls = checkedNumber(String(limit), { name: "max_calls", kind: "a whole number" });

  const settings = readSettings(script.variables);
  const agent = await chooseAgent(name, { hooks, settings });
  const repository = await repositoryOf(hooks.dir);
  if (settings.LOOP_COMMIT && !repository) {
    throw new InputError(
      "Cannot start: LOOP_COMMIT=1 needs a git repository. Run git init, or unset it.",
    );
  }
  // The engines' settings are slow to load, and most runs have no reviewer.
  const reviewer = settings.LOOP_REVIEW
    ? await (await import("./audit/review.ts")).Reviewer.open(settings.LOOP_REVIEW, hooks.dir)
    : undefined;
  const { signal, onEvent } = options;
  return { hooks, script, settings, agent, reviewer, maxCalls, repository, signal, onEvent };
}

async function runLocked(
  { reviewer, ...prepared }: Prepared & { reviewer?: Reviewer },
  pid = Deno.pid,
): Promise<LoopResult> {
  const { hooks: { dir, shell }, repository, signal, onEvent } = prepared;
  using lock = await LoopLock.take(dir, pid);
  // If the last engine was killed, its agent may still be on its way out.
  await endLeftovers(shell.owner!);
  const onPutBack = (): void => {
    lock.renew();
    onEvent?.({
      type: "notice",
      message: "The loop's own files had been removed, and are put back.",
    });
  };
  const safe = repository && safeFolderIn(repository);
  const planAtKill = safe && exists(safe) ? readPlan(safe) : undefined;
  using files = new RunFiles(dir, { repository, wasWiped: lock.wasMissing, onPutBack });
  const run = await openRun(prepared, { files, planAtKill });
  if (run instanceof Ending) {
    onEvent?.({ type: "end", ...resultOf(run) });
    return resultOf(run);
  }

  const started = performance.now();
  const ending = await begin(run, prepared.maxCalls).then(() => runCycles(run, reviewer))
    .catch((error) => {
      if (error instanceof Ending) return error;
      if (signal?.aborted) return interrupted(signal);
      if (error instanceof RiffloopError) return new Ending(EXIT.error, error.message);
      throw error;
    });
  return await end(run, ending, Math.round(performance.now() - started) / 1000);
}

async function begin(run: Run, maxCalls: number): Promise<void> {
  const { hooks, script, agent, settings, files, state, protection, protectedPaths, emit } = run;
  const copy = scriptCopyPath(digestOf(hooks.source));
  files.write(copy, hooks.source);
  files.append(PROGRESS, "");
  emit({
    type: "start",
    agent: agent.name,
    resumed: state.resumed,
    max_calls: maxCalls,
    script: hooks.name,
    script_copy: copy,
  });
  const notices = [
    state.superseded,
    ...protectedPaths.unmatched.map((entry) => `Nothing matches the protected path ${entry}`),
    isUnchecked(script) && UNCHECKED,
    agent.adapter.blocksNetwork && !settings.LOOP_NETWORK &&
    `The sandbox of ${agent.name} blocks the network, which breaks installs and end-to-end tests.\n` +
      "LOOP_NETWORK=1 opens it.",
  ];
  for (const message of notices) if (message) emit({ type: "notice", message });

  if (settings.LOOP_ACCEPT_CHANGES) acceptObjections(run);
  await takeBaseline(run, protection.release());
  const copies = settings.LOOP_RESTORE ? run.copies : undefined;
  protection.begin({ script: hooks, paths: protectedPaths, baseline: run.baseline, copies });
}

async function end(run: Run, ending: Ending, seconds: number): Promise<LoopResult> {
  const { files, plan, protection, baseline, script, allowance: { calls, cost }, emit } = run;
  files.putBack();
  plan.repair();
  protection.keepOnlyChanged();
  files.remove(STOP);
  if (files.read(NOTES).trim()) emit({ type: "warning", message: UNDELIVERED });
  const isDone = ending.exit === EXIT.done;
  const changes = await baseline.close({ isDone });
  const result = { ...resultOf(ending), calls, seconds, cost, warnings: [...run.warnings] };
  const wasIdle = isDone && baseline.gate!.passed && changes!.length === 0;
  if (wasIdle && !isUnchecked(script)) result.detail = NOTHING_CHANGED;
  emit({ type: "end", ...result });
  return result;
}

/** The result of a run that has spent nothing. */
function resultOf({ exit, message, detail }: Ending): LoopResult {
  const nothing = { calls: 0, seconds: 0, cost: null, warnings: [] };
  return { exit, reason: message, detail: bothEnds(detail, 2000), ...nothing };
}
