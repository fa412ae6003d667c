import { clipped, oneLine } from "../text/phrases.ts";
import { printable } from "../text/printable.ts";
import type { Driver } from "./driver.ts";
import { EngineError, type FailureKind } from "./engine.ts";
import { AdvisedError } from "./failure.ts";
import { redacted } from "./redacted.ts";

const CAUSE_LENGTH = 300;

/** Turns whatever an engine threw into one line that is fit to show, save and commit. */
export function explainFailure(
  error: unknown,
  { name, driver }: { name: string; driver: Driver },
): EngineError {
  const kind = error instanceof EngineError ? error.kind : "failed";
  const state = kind === "failed" ? "" : `${kind}: `;
  const advice = adviceFor(error, driver);
  const byHand = kind === "not installed" ? ' Or use the engine "manual" and answer by hand.' : "";
  return new EngineError(kind, `Cannot ask ${name}: ${state}${causeOf(error)}. ${advice}${byHand}`);
}

/** What went wrong, in the engine's words, with no secret or absolute path left in them. */
export function causeOf(error: unknown): string {
  const said = String(error instanceof Error ? error.message : error).slice(0, 20 * CAUSE_LENGTH);
  const cause = clipped(oneLine(redacted(printable(said))), CAUSE_LENGTH);
  return cause.replace(/[.!]+$/, "") || "it gave no reason";
}

/** What a person can do about a failure. */
export function adviceFor(error: unknown, { install, signIn }: Omit<Driver, "ask">): string {
  if (error instanceof AdvisedError) return error.advice;
  const advice: Record<FailureKind, string> = {
    "not installed": install
      ? `Install it with \`${install}\`.`
      : "Install it, or correct its command.",
    "signed out": signIn
      ? `Run \`${signIn}\` to sign in, or check its API key.`
      : "Sign in, or check its API key.",
    "rate limited": "Wait for the limit to reset, or use another engine.",
    "overloaded": "Try again in a few minutes, or use another engine.",
    "timed out": "Try again, or raise timeout in riffloop.yaml.",
    "empty": "Try again, or use another engine.",
    "malformed": "Try again, or use another engine.",
    "failed": "Check it with `riffloop doctor`, or use another engine.",
  };
  return advice[error instanceof EngineError ? error.kind : "failed"];
}
