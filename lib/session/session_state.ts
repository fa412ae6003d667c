// What a script gives a session, and what it is told of one.
import { join } from "node:path";
import type { Engine } from "../engines/engine.ts";
import type { FailureKind } from "../errors.ts";
import type { CallFailure } from "./flow.ts";

/** Where a session lives, and what it may use. */
export interface SessionOptions {
  /** The project folder. The default is the current folder. */
  dir?: string;
  /** Engines of your own, by name, beside the built-in ones and those in riffloop.yaml. */
  engines?: Record<string, Engine>;
  /** Receives progress as it happens. */
  onEvent?(event: SessionEvent): void;
}

/** How to start a session. */
export interface NewSessionOptions extends SessionOptions {
  /** The session folder's name. A name that is taken is refused, unless you ask to `reuse`. */
  name?: string;
  /** Opens the session that an earlier call like this one made, so that a batch can be run again. */
  reuse?: boolean;
}

/** `running` means that there is more to do, and that `step` or `run` will do it. */
export type SessionStatus = "running" | "waiting" | "done" | "failed";

/** A file for a person to read, and the file to save the reply in. */
export interface Waiting {
  prompt: string;
  reply: string;
}

/** Paths within a session's folder, as paths from the project's. */
export function fromProject({ prompt, reply }: Waiting, session: string): Waiting {
  return { prompt: join(session, prompt), reply: join(session, reply) };
}

/** Totals over a session's replies, replaced ones included. `costUsd` is null if none gave one. */
export interface SessionUsage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
  milliseconds: number;
}

/** Where a session stands. `--json` prints this. Paths are relative to the project folder. */
export interface SessionState<Result = unknown> {
  session: string;
  kind: string;
  status: SessionStatus;
  waiting: Waiting[];
  /** The calls whose inputs have changed since they were answered. */
  stale: string[];
  /** The calls that gave no usable reply. A session can be `done` despite some. */
  failures: CallFailure[];
  warnings: string[];
  usage: SessionUsage;
  /** Why the status is `failed`. */
  error?: string;
  /** What the flow returned, once the status is `done`. A failed riff gives its turns so far. */
  result?: Result;
  /** The text of report.md. */
  report: string;
}

/** Progress, as it happens. */
export type SessionEvent =
  | { type: "asking"; call: string; engine: string }
  | { type: "replied"; call: string; engine: string; milliseconds: number }
  | { type: "failed"; call: string; engine: string; kind: FailureKind; message: string }
  | { type: "notice"; message: string };
