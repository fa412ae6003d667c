// Settles what a run is to do, from its options and its script, before anything is locked or written.
import { RiffloopError } from "../errors.ts";
import { Git } from "../git/git.ts";
import { type Repository, repositoryOf } from "../git/repository.ts";
import type { Launcher, OpenScript } from "../loop_script/hooks/open_script.ts";
import {
  branchAskedBy,
  callLimit,
  defaultAgent,
  readSettings,
  type Settings,
} from "../loop_script/hooks/settings.ts";
import type { Clock } from "../process/clock.ts";
import { isOnPath } from "../process/find_program.ts";
import { possibleSecrets } from "../secrets/find_secrets.ts";
import type { Secret } from "../secrets/recognise.ts";
import type { Agents, Rests } from "./agent/agents.ts";
import type { Budget } from "./agent/allowance.ts";
import { chooseAgents } from "./agent/choose_agent.ts";
import type { Reviewer } from "./proof/review.ts";
import { cannotStart } from "./run/ending.ts";
import type { LoopEvent } from "./run/events.ts";
import type { SharedStop } from "./run/inbox.ts";
import type { NewRequest } from "./run/requests.ts";
import type { Assignment } from "./run/run_folder.ts";
import { nameFor } from "./run/runs.ts";
import { chooseRun } from "./workspace/choose_run.ts";
import { type KnownRun, type Place, placeAt } from "./workspace/find_run.ts";
import { Sandbox } from "./workspace/sandbox/sandbox.ts";
import { listedForWorktrees } from "./workspace/set_up/include_list.ts";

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
  /** The run to carry on with: its name, a unique part of that, or its branch. */
  run?: string;
  /** What to call the run. On a branch, it then works on `riffloop/NAME`. */
  name?: string;
  /** More environment variables for the run, such as `LOOP_*` settings. */
  env?: Record<string, string>;
  /** Ends the run, and all that it started, with exit code 130. */
  signal?: AbortSignal;
  /** Receives each event as it happens. */
  onEvent?(event: LoopEvent): void;
}

/** The options that only riffloop's own callers have. */
export interface StartOptions extends LoopOptions {
  launcher?: Launcher;
  clock?: Clock;
  /** The script to use, whatever `file` says now. With `run`, it is that run's own copy. */
  source?: string;
  /** Settings that hold whatever the script assigns. */
  settings?: Record<string, string>;
  assignment?: Assignment;
  /** A change to ask for, before anything else is done. */
  request?: NewRequest;
  /** Set for a run of a queue: what it shares with the others, and any branch that it is stacked on. */
  queue?: { budget: Budget; rests: Rests; stop: SharedStop; base?: string };
}

/** A run that has passed every check that needs no lock. */
export interface Prepared
  extends OpenScript, Pick<StartOptions, "assignment" | "request" | "queue"> {
  settings: Settings;
  agents: Agents;
  /** That of the checkout. Whoever has prepared the run disposes of it. */
  sandbox: Sandbox;
  /** A commit may have some of these already. Which commit counts is known once the run is. */
  possibleSecrets: Secret[];
  maxCalls?: number;
  /** The script's folder, the name for a new run, and any run that was asked for. */
  here: Place;
  name: string;
  known?: KnownRun;
  /** Set by `loop resume`. */
  isOwnScript: boolean;
  /** Set if the script's folder is in a repository. */
  git?: Git;
  signal?: AbortSignal;
  clock: Clock;
  onEvent?(event: LoopEvent): void;
}

/** Checks the settings, and finds the agents and the reviewer. */
export async function prepareRun(
  { hooks, script }: OpenScript,
  options: StartOptions & { clock: Clock },
): Promise<Prepared & { reviewer?: Reviewer }> {
  const { signal, clock, onEvent, assignment, request, queue } = options;
  const isOwnScript = options.source !== undefined && options.run !== undefined;
  const given = readSettings(script.variables);
  const agent = options.agent ?? defaultAgent(script.variables);
  const maxCalls = callLimit(script.variables, options.maxCalls);

  const agents = await chooseAgents(agent, { hooks, settings: given, clock, rests: queue?.rests });
  if (!isOnPath("git", hooks.shell)) {
    throw new RiffloopError(
      "Cannot start: git is not on PATH. Install it: snapshots are made with it.",
    );
  }
  const repository = await repositoryOf(hooks.dir);
  const here = placeAt(hooks.dir, { repository, env: hooks.shell.baseEnv });
  const { branch, known } = await chooseRun(here, {
    ...options,
    isOwnScript,
    goal: { script: hooks.name, objective: script.objective },
    branch: options.branch || branchAskedBy(given),
  });
  const settings = { ...given, LOOP_BRANCH: branch, LOOP_JOBS: branch ? given.LOOP_JOBS : 0 };
  const needsGit = (["LOOP_JOBS", "LOOP_BRANCH", "LOOP_COMMIT"] as const).find((it) =>
    settings[it]
  );
  if (needsGit && !repository) {
    const setting = `${needsGit}=${given[needsGit] || branch}`;
    throw cannotStart(
      `${setting} needs a git repository. Run git init, or unset it.`,
    );
  }
  // The engines' settings are slow to load, and only a reviewer needs them.
  const reviewer = agents.reviewers.length > 0
    ? await (await import("./proof/review.ts")).Reviewer.open(agents, hooks.dir)
    : undefined;
  const adapters = agents.all.map(({ adapter }) => adapter);
  return {
    hooks,
    script,
    settings,
    agents,
    possibleSecrets: await secretsAround({ hooks, script }, repository),
    sandbox: await Sandbox.open({ hooks, script }, { agents: adapters, repository }),
    reviewer,
    maxCalls,
    here,
    name: options.name ?? nameFor(script.objective, { name: branch }),
    known,
    ...{ isOwnScript, assignment, request, queue },
    git: repository && new Git(repository, { baseEnv: hooks.shell.baseEnv }),
    signal,
    clock,
    onEvent,
  };
}

/** Whatever may be a secret, in the files and the environment that a script's programs get. */
export async function secretsAround(
  { hooks, script }: OpenScript,
  repository?: Repository,
): Promise<Secret[]> {
  const files = repository && await listedForWorktrees(repository.top);
  const env = { ...Deno.env.toObject(), ...script.env };
  return await possibleSecrets(hooks.dir, { repository, env, files });
}
