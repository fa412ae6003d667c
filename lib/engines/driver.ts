import type { Engine, EngineRequest } from "./engine.ts";

/** An engine, with what riffloop knows about looking after it. */
export interface Driver extends Pick<Engine, "ask"> {
  /** Throws an `EngineError` if a call could not work. It must be quick and spend no tokens. */
  preflight?(request: Pick<EngineRequest, "model" | "signal">): Promise<void>;
  /** The command that installs it. */
  install?: string;
  /** The command that signs in. */
  signIn?: string;
  /** Set when it has already tried again by the time it reports an overload. */
  retriesItself?: boolean;
  /** Finds the installed version. */
  version?(signal: AbortSignal): Promise<string | undefined>;
  /** Whether it has a sign-in, or undefined if only a paid call could tell. */
  isSignedIn?(signal: AbortSignal): Promise<boolean | undefined>;
}
