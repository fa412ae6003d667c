// The beginning and the end of a run. What lies between is in cycle.ts.
import { join } from "node:path";
import { endLeftovers, holdStandby } from "../engines/process/reaper.ts";
import { InputError, RiffloopError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { type Repository, repositoryOf, trackedFiles } from "../files/git.ts";
import { LOOP_SH, PLAN, PROGRESS, RECORD, scriptCopyPath, STOP } from "../loop_script/paths.ts";
import { bothEnds } from "../text/excerpt.ts";
import { digestOf } from "../text/fingerprint.ts";
import { Allowance } from "./agent/allowance.ts";
import { type Agent, chooseAgent } from "./agent/choose_agent.ts";
import { runCycles } from "./cycle.ts";
import { Ending, EXIT, interrupted } from "./ending.ts";
import { isRecorded, type LoopEvent, type LoopResult } from "./events.ts";
import { isUnchecked, UNCHECKED } from "./gates.ts";
import type { Run } from "./run.ts";
import { type Launcher, type OpenScript, openScript } from "./script/open_script.ts";
import { checkedNumber, readSettings, type Settings } from "./script/settings.ts";
import { LoopLock } from "./state/loop_lock.ts";
import { LoopState } from "./state/loop_state.ts";
import { PlanFile, readPlan } from "./state/plan_file.ts";
import { RunFiles, safeFolderIn } from "./state/run_files.ts";
import { Progress } from "./watch/progress.ts";
import { Protection } from "./watch/protection.ts";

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

/** A run that has passed every check that needs no lock. */
interface Prepared extends OpenScript, Pick<LoopOptions, "signal" | "onEvent"> {
  settings: Settings;
  agent: Agent;
  maxCalls: number;
  repository?: Repository;
  pid: number;
}

/** Runs a loop.sh to its end. It throws only if the run cannot begin. */
export async function runLoop(options: LoopOptions & { launcher?: Launcher }): Promise<LoopResult> {
  const { file = LOOP_SH, launcher, onEvent } = options;
  await using _standby = holdStandby();
  const { hooks, script } = await openScript(file, options);
  let exit: number = EXIT.error;
  try {
    const result = await runLocked(await prepare({ hooks, script }, options));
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
  options: LoopOptions & { launcher?: Launcher },
): Promise<Prepared> {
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
  const { signal, onEvent, launcher } = options;
  const pid = launcher?.pid ?? Deno.pid;
  return { hooks, script, settings, agent, maxCalls, repository, pid, signal, onEvent };
}

async function runLocked(prepared: Prepared): Promise<LoopResult> {
  const { hooks: { dir, shell }, settings, repository, signal, onEvent } = prepared;
  using lock = await LoopLock.take(dir, prepared.pid);
  // If the last engine was killed, its agent may still be on its way out.
  await endLeftovers(shell.owner!);
  const say = (message: string): void => onEvent?.({ type: "notice", message });
  const onPutBack = (): void => {
    lock.renew();
    say("The loop's own files had been removed, and are put back.");
  };
  const safe = repository && safeFolderIn(repository);
  const planAtKill = safe && exists(safe) ? readPlan(safe) : undefined;
  using files = new RunFiles(dir, { repository, wasWiped: lock.wasMissing, onPutBack });
  const plan = new PlanFile(files, say);
  await refuseForeignPlan(dir);
  if (planAtKill) plan.repair(planAtKill);

  const protection = new Protection(files);
  const changes = settings.LOOP_ACCEPT_CHANGES ? "" : protection.changes();
  if (changes) {
    protection.keepOnlyChanged();
    const reason = "Cannot start: protected files changed in the last run.";
    const result = resultOf(new Ending(EXIT.tampered, reason, changes));
    onEvent?.({ type: "end", ...result });
    return result;
  }
  refuseBrokenPlan(plan);

  const emit = (event: LoopEvent): void => {
    onEvent?.(event);
    if (!isRecorded(event) || (event.type === "end" && event.exit === EXIT.killed)) return;
    const { type, ...fields } = event;
    const time = new Date().toISOString().replace(/\.\d+/, "");
    files.append(RECORD, `${JSON.stringify({ type, time, ...fields })}\n`);
  };
  const run: Run = {
    ...prepared,
    files,
    protection,
    emit,
    plan,
    state: await LoopState.open(files, prepared),
    progress: new Progress(dir, repository),
    allowance: new Allowance({ ...prepared, dir, agent: prepared.agent.name, emit }),
  };
  const started = performance.now();
  const ending = await begin(run, prepared.maxCalls).then(() => runCycles(run)).catch((error) => {
    if (error instanceof Ending) return error;
    if (signal?.aborted) return interrupted(signal);
    if (error instanceof RiffloopError) return new Ending(EXIT.error, error.message);
    throw error;
  });
  return end(run, ending, Math.round(performance.now() - started) / 1000);
}

/** A project may have a plan.json of its own, which must not be read as tasks and rewritten. */
async function refuseForeignPlan(dir: string): Promise<void> {
  const { faults, wasLoose } = readPlan(dir);
  if (!exists(join(dir, PLAN)) || (faults.length === 0 && !wasLoose)) return;
  if ((await trackedFiles(dir, PLAN)).length === 0) return;
  throw new InputError(
    `Cannot start: ${faults.join("\n") || `${PLAN} is not a plan as the loop writes one`}\n` +
      "Git tracks that file, and the loop needs its name. Rename it, or move the script to another folder.",
  );
}

/** No run leaves a broken plan behind. So this one is a person's, and re-planning would discard it. */
function refuseBrokenPlan(plan: PlanFile): void {
  if (!plan.exists || plan.isUsable) return;
  const faults = plan.read().faults.join("\n");
  throw new InputError(`Cannot start: ${faults}\nFix it, or delete it to have a new plan made.`);
}

async function begin(run: Run, maxCalls: number): Promise<void> {
  const { hooks, script, agent, settings, files, state, emit } = run;
  const copy = scriptCopyPath(digestOf(hooks.source));
  files.write(copy, hooks.source);
  files.append(PROGRESS, "");
  const unmatched = await run.protection.begin(hooks, script.protectedPaths);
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
    ...unmatched.map((pattern) => `Nothing matches the protected path ${pattern}`),
    isUnchecked(script) && UNCHECKED,
    agent.adapter.blocksNetwork && !settings.LOOP_NETWORK &&
    `The sandbox of ${agent.name} blocks the network, which breaks installs and end-to-end tests.\n` +
      "LOOP_NETWORK=1 opens it.",
  ];
  for (const message of notices) if (message) emit({ type: "notice", message });
}

function end(run: Run, ending: Ending, seconds: number): LoopResult {
  const { files, plan, protection, allowance: { calls, cost }, emit } = run;
  files.putBack();
  plan.repair();
  protection.keepOnlyChanged();
  files.remove(STOP);
  const result = { ...resultOf(ending), calls, seconds, cost };
  emit({ type: "end", ...result });
  return result;
}

/** The result of a run that has spent nothing. */
function resultOf({ exit, message, detail }: Ending): LoopResult {
  return {
    exit,
    reason: message,
    detail: bothEnds(detail, 2000),
    calls: 0,
    seconds: 0,
    cost: null,
  };
}
