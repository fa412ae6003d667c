// What riffloop needs of a program in order to drive it. Each file in adapters/ provides this.
import type { Environment } from "../process/environment.ts";
import type { ProgramOptions } from "../process/run_program.ts";
import type { Engine, EngineReply, EngineRequest } from "./engine.ts";

/** What a call used, as far as its program says. */
export type Usage = Pick<EngineReply, "inputTokens" | "outputTokens" | "costUsd">;

/**
 * Something that an agent does during a call. An `action` reads like "Run npm test". `spent` is
 * what one request to the model used, and `finished` may have the total.
 */
export type Activity =
  | { type: "tool"; action: string }
  | { type: "refused"; action: string }
  | { type: "said"; text: string }
  | { type: "spent"; usage: Usage; willGoOn: boolean }
  | { type: "finished"; usage?: Usage };

/** What several requests used together. A figure that none of them gives stays unknown. */
export function totalUsage(usages: Usage[]): Usage {
  const total = (key: keyof Usage): number | undefined => {
    const figures = usages.flatMap((usage) => usage[key] ?? []);
    return figures.length > 0 ? figures.reduce((a, b) => a + b) : undefined;
  };
  return {
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    costUsd: total("costUsd"),
  };
}

/** A call in which the agent may edit files and run commands in `cwd`. */
export interface WorkRequest extends
  Pick<
    ProgramOptions,
    "signal" | "baseEnv" | "env" | "owner" | "onOutput" | "outputLimit" | "spawn" | "filter"
  > {
  prompt: string;
  cwd: string;
  /** The person's own folder, if `cwd` is in a worktree that stands in for it. */
  checkout?: string;
  /** A folder, relative to `cwd`, for any file that the adapter must hand to its program. */
  scratch: string;
  /** Folders, relative to `cwd`, that git ignores and the agent must be able to read. */
  ignoredFolders: string[];
  model?: string;
  /** More flags for the program. */
  args: string[];
  /** Whether to open the network, for a program whose sandbox shuts it. */
  network: boolean;
  /** The folders outside `cwd` that the person lets it write to, for a program with its own sandbox. */
  writable?: string[];
  /** The most that this call may cost. */
  budgetUsd?: number;
  onActivity(activity: Activity): void;
}

/** An adapter whose program can work on a project. */
export type Worker = Adapter & Required<Pick<Adapter, "work">>;

/** One program. It can answer a question (`ask`), and perhaps work on a project (`work`). */
export interface Adapter extends Pick<Engine, "ask"> {
  /** Does a task and gives the agent's final message, or throws an `EngineError`. */
  work?(request: WorkRequest): Promise<EngineReply>;
  /** The program that it starts, as a name on PATH or a path from the project. */
  program?: string;
  /** The files and folders of a project that it takes rules from. A worktree gets any uncommitted ones. */
  ruleFiles?: string[];
  /** The folders in which it keeps its sign-in and its state. A confined run makes them, and lets it write there. */
  ownFolders?(environment: Environment): string[];
  /** Any other places that it writes to on some systems. They are not made. */
  alsoWrites?(environment: Environment): string[];
  /** Whether it confines itself under these flags. Its sandbox would not start inside riffloop's. */
  hasOwnSandbox?(args: string[]): boolean;
  /** Set for a person's own command, whose tools riffloop cannot take away. */
  isCommand?: boolean;
  /** Set if its replies say what they cost. */
  reportsCost?: boolean;
  /** Set if it works without the network, unless `WorkRequest.network` opens that. */
  blocksNetwork?: boolean;
  /** Makes text safe to put in a prompt, for a program that would act on some of it. */
  escape?(text: string): string;
  /** Wraps `adapter`, which is this one or a relay to it, so that it tries `models` in order. */
  withModels?(adapter: Adapter, models?: string[]): Adapter;
  /** Throws an `EngineError` if a call could not work. It must be quick and spend no tokens. */
  preflight?(request: Pick<EngineRequest, "model" | "signal">): Promise<void>;
  /** The command that installs it. */
  install?: string;
  /** The oldest version that is known to work. */
  oldestVersion?: string;
  /** The command that signs in. */
  signIn?: string;
  /** Set when it has already tried again by the time it reports an overload. */
  retriesItself?: boolean;
  /** Finds the installed version. */
  version?(signal: AbortSignal): Promise<string | undefined>;
  /** Whether it has a sign-in, or undefined if only a paid call could tell. */
  isSignedIn?(signal: AbortSignal): Promise<boolean | undefined>;
}
