/**
 * A failure that riffloop expected and can explain. The message names the cause and the way out,
 * so it can be shown to a person as it is. The command line exits 1.
 *
 * @example
 * ```ts
 * import { outlineScript, RiffloopError } from "@riffloop/riffloop";
 * import { rejects } from "node:assert/strict";
 *
 * await rejects(outlineScript("no-such-file.sh"), RiffloopError);
 * ```
 */
export class RiffloopError extends Error {
  override name = "RiffloopError";
}

/**
 * A mistake in what a person typed or saved: a flag, a name, a file. The command line exits 2.
 *
 * @example
 * ```ts
 * import { InputError, startRally } from "@riffloop/riffloop";
 * import { rejects } from "node:assert/strict";
 *
 * await rejects(startRally({ topic: "Retries", backend: "codx" }), InputError);
 * ```
 */
export class InputError extends RiffloopError {
  override name = "InputError";
}

/** What `read` gives, or undefined if it throws an `InputError`. Any other error passes through. */
export function unlessInvalid<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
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

/** Why a file operation failed, in plain words and without the absolute path that Deno adds. */
export function diskCause(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/ \(os error \d+\).*/s, "").replace(/^./, (first) => first.toLowerCase());
}
