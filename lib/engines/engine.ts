import { RiffloopError } from "../errors.ts";

/** What an engine is asked. */
export interface EngineRequest {
  /** The whole prompt. An engine remembers nothing between calls. */
  prompt: string;
  /** A JSON Schema for the reply, when JSON is wanted. The reply is checked again afterwards. */
  schema?: Record<string, unknown>;
  /** The MODEL of `ENGINE@MODEL`, or the one set in riffloop.yaml. */
  model?: string;
  /** The project folder, given only when the engine may read it. */
  repo?: string;
  /** Aborts at the deadline, or when the run is cancelled. */
  signal: AbortSignal;
}

/** What an engine answered, and what that used, as far as it says. */
export interface EngineReply {
  text: string;
  model?: string;
  /** Cached tokens included. */
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** Something that answers prompts. */
export interface Engine {
  /** Answers one prompt, or throws an `EngineError`. */
  ask(request: EngineRequest): Promise<EngineReply>;
  /** Throws an `EngineError` if a call could not work. It must be quick and spend no tokens. */
  preflight?(): Promise<void>;
}

/** The ways a call can fail. `failed` is for a cause that fits none of the others. */
export const FAILURE_KINDS = [
  "not installed",
  "signed out",
  "rate limited",
  "overloaded",
  "timed out",
  "empty",
  "malformed",
  "failed",
] as const;

/** One way a call can fail. */
export type FailureKind = typeof FAILURE_KINDS[number];

/**
 * A failed call. The message gives the engine's own cause and what to do next.
 *
 * @example
 * ```ts
 * import { type Engine, EngineError } from "@riffloop/riffloop";
 *
 * const busy: Engine = {
 *   ask: () => Promise.reject(new EngineError("rate limited", "The quota resets at noon.")),
 * };
 * ```
 */
export class EngineError extends RiffloopError {
  override name = "EngineError";

  /** Makes a failure of one `kind`. */
  constructor(readonly kind: FailureKind, message: string) {
    super(message);
  }
}
