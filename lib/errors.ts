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
