import type { FailureKind } from "../errors.ts";
import type * as z from "../files/zod.ts";

/**
 * Straight-line code that asks for named replies. `play` runs from the top each
 * time: a saved reply comes back at once, and a missing one is fetched and saved first. So it must
 * ask the same things when given the same replies, and do nothing else that lasts.
 */
export interface Flow<Settings = unknown, Result = unknown> {
  /** Names the flow in session.md and in folder names: lower-case letters, digits and dashes. */
  kind: string;
  /** Checks the settings, both at the start and whenever session.md is read. */
  settings?: z.ZodType<Settings>;
  /** Asks for replies, and returns the session's result. Calls made together are one step. */
  play(context: FlowContext<Settings>): Promise<Result>;
}

/** What a flow can do. When the session must stop to wait, a call never returns. */
export interface FlowContext<Settings> {
  /** The settings in session.md. */
  settings: Settings;
  /** The reply saved under `name`. If the call fails, so does the session. */
  ask<Value = string>(name: string, question: Question<Value>): Promise<Value>;
  /** Like `ask`, for a flow that can carry on after a failure. */
  attempt<Value = string>(name: string, question: Question<Value>): Promise<Outcome<Value>>;
  /** Sets the text of report.md. */
  report(markdown: string): void;
}

/** One thing to ask of one engine. */
export interface Question<Value = string> {
  /** `ENGINE`, `ENGINE@MODEL`, `manual` or `manual:LABEL`. */
  engine: string;
  /** If this changes after the reply is saved, the reply is stale. */
  prompt: string;
  /** Turns the reply into a value. If it throws, the engine is told why and corrects it once. */
  read?(reply: string): Value | Promise<Value>;
  /** A JSON Schema for the reply, for engines that can follow one. */
  schema?: Record<string, unknown>;
  /** Lets the engine read the project folder. It can never write there. */
  repo?: boolean;
}

/** The value that an engine gave, or why it gave none. */
export type Outcome<Value> =
  | { ok: true; value: Value; engine: string }
  | { ok: false; failure: CallFailure };

/** A call that gave no usable reply. */
export interface CallFailure {
  call: string;
  engine: string;
  kind: FailureKind;
  message: string;
}
