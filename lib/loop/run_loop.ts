// The beginning and the end of a run. What lies between is in cycle.ts.
import { type Clock, stopwatch, SYSTEM_CLOCK } from "../engines/process/clock.ts";
import { type Deadline, deadline } from "../engines/process/deadline.ts";
import { endLeftovers, holdStandby } from "../engines/process/reaper.ts";
import { InputError, RiffloopError } from "../errors.ts";
import { repositoryOf } from "../files/git.ts";
import { shownPath } from "../files/shown_path.ts";
import { LOOP_SH, scriptCopyPath } from "../loop_script/paths.ts";
import { bothEnds } from "../text/excerpt.ts";
import { digestOf } from "../text/fingerprint.ts";
import { listed } from "../text/phrases.ts";
import { chooseAgents } from "./agent/choose_agent.ts";
import { acceptObjections } from "./audit/objections.ts";
import type { Reviewer } from "./audit/review.ts";
import { takeBaseline } from "./baseline/take_baseline.ts";
import type { Branch } from "./branch/branch.ts";
import { setUpWorktree } from "./branch/set_up_worktree.ts";
import { runCycles } from "./cycle.ts";
import { codeOf, isUnchecked, UNCHECKED } from "./gates.ts";
import { openRun, type Prepared } from "./open_run.ts";
import { type Run, syncOutput } from "./run.ts";
import { AGAIN, Ending, interrupted } from "./run/ending.ts";
import { type LoopEvent, type LoopResult, unspentResult } from "./run/events.ts";
import { runLastHooks } from "./script/last_hooks.ts";
import { type Launcher, type OpenScript, openScript } from "./script/open_script.ts";
import { checkedNumber, defaultAgent, defaultCallLimit, readSettings } from "./script/settings.ts";
import { beginProtection } from "./watch/check_protection.ts";
import { claimWorkspace } from "./workspace/claim_workspace.ts";
import { workspaceAt } from "./workspace/find_run.ts";

const NOTHING_CHANGED =
  "Nothing changed: the objective gate passed before any work, and every file in this folder is as it was.";

/** What to run, and how to follow it. */
export interface LoopOptions {
  /** The script, which works in its own folder. The default is `loop.sh`. */
  file?: string;
  /** One agent, or a list such as `claude,codex`. The default is `LOOP_DEFAULT_AGENT`, or else `claude`. */
  agent?: string;
  /** The default is 50, and 0 is no limit. */
  maxCalls?: number;
  /** The branch to work on, whatever `LOOP_BRANCH` says. */
  branch?: string;
  /** More environment variables for the run, such as `LOOP_*` settings. */
  env?: Record<string, string>;
  /** Ends the run, and all that it started, with exit code 130. */
  signal?: AbortSignal;
  /** Receives each event as it happens. */
  onEvent?(event: LoopEvent): void;
}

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
    const prepared = await prepare({ hooks, script }, { ...options, clock, onEvent: follow });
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

async function prepare(
  { hooks, script }: OpenScript,
  options: LoopOptions & { clock: Clock },
): Promise<Prepared & { reviewer?: Reviewer }> {
  const { signal, clock, onEvent } = options;
  const given = readSettings(script.variables);
  const name = options.agent ?? defaultAgent(script.variables);
  const limit = options.maxCalls ?? defaultCallLimit(script.variables);
  const maxCalls = checkedNumber(String(limit), { name: "max_calls", kind: "a whole number" });

  const branch = options.branch || given.LOOP_BRANCH || (given.LOOP_JOBS ? "auto" : "");
  const settings = { ...given, LOOP_BRANCH: branch };
  const agents = await chooseAgents(name, { hooks, settings, clock });
  const repository = await repositoryOf(hooks.dir);
  const needsGit = (["LOOP_JOBS", "LOOP_BRANCH", "LOOP_COMMIT"] as const).find((it) =>
    settings[it]
  );
  if (needsGit && !repository) {
    throw new InputError(
      `Cannot start: ${needsGit}=${
        settings[needsGit]
      } needs a git repository. Run git init, or unset it.`,
    );
  }
  // The engines' settings are slow to load, and most runs have no reviewer.
  const reviewer = settings.LOOP_REVIEW
    ? await (await import("./audit/review.ts")).Reviewer.open(settings.LOOP_REVIEW, hooks.dir)
    : undefined;
  return {
    hooks,
    script,
    settings,
    agents,
    reviewer,
    maxCalls,
    repository,
    signal,
    clock,
    onEvent,
  };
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
    const result = {
      ...unspentResult(run),
      ...placeOf(branch),
      commands: branch?.commands() ?? null,
    };
    onEvent?.({ type: "end", ...result });
    return result;
  }

  const seconds = stopwatch(run.clock);
  const ending = await begin(run, original.maxCalls).then(() => runCycles(run, reviewer))
    .catch((error) => {
      if (error instanceof Ending) return error;
      if (signal.aborted) return interrupted(signal);
      if (error instanceof RiffloopError) return new Ending("error", error.message);
      throw error;
    });
  return await end(run, ending, seconds());
}

async function begin(run: Run, maxCalls: number): Promise<void> {
  const { hooks, script, agents, settings, folder, opening, protection, protectedPaths, emit } =
    run;
  const copy = scriptCopyPath(digestOf(hooks.source));
  folder.write(copy, hooks.source);
  emit({
    type: "start",
    run: folder.name,
    ...agents.names,
    resumed: opening.resumed,
    max_calls: maxCalls,
    script: hooks.name,
    script_copy: copy,
    jobs: settings.LOOP_JOBS || 1,
    objective: bothEnds(script.objective, 8000),
    objective_gate: bothEnds(codeOf(script, ["verify_objective"]), 16_000),
    audit: settings.LOOP_AUDIT || "1",
    review: settings.LOOP_REVIEW,
    ...placeOf(run.branch),
  });
  run.plan.follow((tasks) =>
    emit({ type: "plan", tasks: tasks.map(({ id, title, passes }) => ({ id, title, passes })) })
  );
  const confined = agents.all.find(({ adapter }) => adapter.blocksNetwork);
  const notices = [
    opening.superseded,
    opening.imported,
    ...protectedPaths.unmatched.map((entry) => `Nothing matches the protected path ${entry}`),
    isUnchecked(script) && UNCHECKED,
    confined && !settings.LOOP_NETWORK &&
    `The sandbox of ${confined.name} blocks the network, which breaks installs and end-to-end tests.\n` +
      "LOOP_NETWORK=1 opens it.",
  ];
  for (const message of notices) if (message) emit({ type: "notice", message });

  if (settings.LOOP_ACCEPT_CHANGES) acceptObjections(run);
  if (run.branch?.warning) run.warn(run.branch.warning, { atOnce: true });
  await setUpWorktree(run);
  await takeBaseline(run, protection.release());
  beginProtection(run);
}

async function end(run: Run, ending: Ending, seconds: number): Promise<LoopResult> {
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
    ...unspentResult(ending),
    ...{ calls, seconds, cost, warnings: run.warnings.messages },
    ...{ ...placeOf(branch), commands: branch?.commands() ?? null },
  };
  const wasIdle = isDone && baseline.gate!.passed && changes!.length === 0;
  if (wasIdle && !isUnchecked(script)) result.detail = NOTHING_CHANGED;
  emit({ type: "end", ...result });
  run.handOff.sync();
  return result;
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

function placeOf(branch?: Branch): Pick<LoopResult, "branch" | "worktree"> {
  return { branch: branch?.name ?? null, worktree: branch?.dir ?? null };
}

/** A signal that aborts with `signal`, or with an ending once `LOOP_MAX_TIME` has passed. */
function timeLimit({ settings: { LOOP_MAX_TIME: seconds }, signal, clock }: Prepared): Deadline {
  const reason = `Out of time: LOOP_MAX_TIME is ${seconds} s. ${AGAIN}`;
  return deadline({ seconds, signal, clock, reason: new Ending("out of time", reason) });
}
