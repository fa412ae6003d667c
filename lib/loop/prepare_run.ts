// Settles what a run is to do, from its options and its script, before anything is locked or written.
import { InputError, RiffloopError } from "../errors.ts";
import { Git } from "../git/git.ts";
import { repositoryOf } from "../git/repository.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";
import {
  callLimit,
  defaultAgent,
  readSettings,
  type Settings,
} from "../loop_script/hooks/settings.ts";
import type { Clock } from "../process/clock.ts";
import { isOnPath } from "../process/find_program.ts";
import type { Agents } from "./agent/agents.ts";
import { chooseAgents } from "./agent/choose_agent.ts";
import type { Reviewer } from "./proof/review.ts";
import type { LoopEvent } from "./run/events.ts";

/** What to run, and how to follow it. */
export interface LoopOptions {
  /** The script, which works in its own folder. The default is `loop.sh`. */
  file?: string;
  /** One agent, or a list such as `claude,codex`. The default is `LOOP_DEFAULT_AGENT`, or else `claude`. */
  agent?: string;
  /** The default is 50, plus the open tasks of an imported list. 0 is no limit. */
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

/** A run that has passed every check that needs no lock. */
export interface Prepared extends OpenScript {
  settings: Settings;
  agents: Agents;
  maxCalls?: number;
  /** Set if the script's folder is in a repository. */
  git?: Git;
  signal?: AbortSignal;
  clock: Clock;
  onEvent?(event: LoopEvent): void;
}

/** Checks the settings, and finds the agents and the reviewer. */
export async function prepareRun(
  { hooks, script }: OpenScript,
  options: LoopOptions & { clock: Clock },
): Promise<Prepared & { reviewer?: Reviewer }> {
  const { signal, clock, onEvent } = options;
  const given = readSettings(script.variables);
  const name = options.agent ?? defaultAgent(script.variables);
  const maxCalls = callLimit(script.variables, options.maxCalls);

  const branch = options.branch || given.LOOP_BRANCH || (given.LOOP_JOBS ? "auto" : "");
  const settings = { ...given, LOOP_BRANCH: branch };
  const agents = await chooseAgents(name, { hooks, settings, clock });
  if (!isOnPath("git", hooks.shell)) {
    throw new RiffloopError(
      "Cannot start: git is not on PATH. Install it: snapshots are made with it.",
    );
  }
  const repository = await repositoryOf(hooks.dir);
  const needsGit = (["LOOP_JOBS", "LOOP_BRANCH", "LOOP_COMMIT"] as const).find((it) =>
    settings[it]
  );
  if (needsGit && !repository) {
    const setting = `${needsGit}=${settings[needsGit]}`;
    throw new InputError(
      `Cannot start: ${setting} needs a git repository. Run git init, or unset it.`,
    );
  }
  // The engines' settings are slow to load, and most runs have no reviewer.
  const reviewer = settings.LOOP_REVIEW
    ? await (await import("./proof/review.ts")).Reviewer.open(settings.LOOP_REVIEW, hooks.dir)
    : undefined;
  return {
    hooks,
    script,
    settings,
    agents,
    reviewer,
    maxCalls,
    git: repository && new Git(repository, { baseEnv: hooks.shell.baseEnv }),
    signal,
    clock,
    onEvent,
  };
}
