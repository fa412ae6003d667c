// Rally, riff and the interview are flows. These are the extras that they get and a script's flow does
// not: documents for reports, prompt templates, and files of their own in the session.
//
// To add one, follow lib/rally/:
// 1. In a new folder of lib/, write a `BuiltInFlow`, and a function that checks a request and calls
//    `createSession`. Its prompts go in templates/prompts/: import each as text, and pass it to `template`.
// 2. Add it to `BUILT_IN_FLOWS`. `run`, `step`, `show` and `list` then work on it, though not `fork` or
//    `show --round`. For `list`, call its subject `topic`, or add its key to `SUBJECT_KEYS`.
// 3. Write its command in lib/cli/commands/, and declare it in lib/cli/usage/. Export a function like
//    `startRally` from mod.ts.
// 4. Add the folder to `LAYERS` in repository_test.ts, above `session`, and to docs/contributing.md. Test
//    its command with `cliProject`, and update the snapshots.
import type { Relay } from "../engines/registry.ts";
import { RiffloopError } from "../errors.ts";
import type * as z from "../files/zod.ts";
import type { ReplayRules } from "../migrate/older_session.ts";
import type { Block } from "../text/document.ts";
import type { FlowContext, Outcome, Question } from "./flow.ts";
import type { SessionFiles } from "./folder/session_files.ts";
import type { Prompt } from "./prompt.ts";
import type { CallSummary } from "./replies/call_log.ts";
import type { Waiting } from "./session_state.ts";
import type { Moment } from "./moment.ts";

/** A flow that may use a `BuiltInContext`. Every `Flow` is one. */
export interface BuiltInFlow<Settings = unknown, Result = unknown> {
  kind: string;
  settings?: z.ZodType<Settings>;
  play(context: BuiltInContext<Settings>): Promise<Result>;
}

/** A question whose prompt may be a template. */
export interface BuiltInQuestion<Value = string> extends Omit<Question<Value>, "prompt"> {
  prompt: string | Prompt;
  relay?: Relay;
  /** The session has moved on from this call, so only a retry with a refresh goes back to it. */
  past?: boolean;
}

/** Where a reply's value is kept as JSON that a person may edit or write. */
export interface Editable<Value> {
  file: string;
  schema: z.ZodType<Value>;
}

/** Which part of a report to draw, and for what. With neither, it is report.md. */
export interface View {
  round?: number;
  isPage?: boolean;
}

/** What a built-in flow can do. */
export interface BuiltInContext<Settings> extends FlowContext<Settings> {
  /** The session folder's name. */
  name: string;
  rules: ReplayRules;
  begun?: Moment;
  /** The project folder. */
  dir: string;
  files: SessionFiles;
  /** Whether the session is only being read, so that nothing may change. */
  reading: boolean;
  /** Whether failed calls are being asked again. */
  retrying: boolean;
  ask<Value = string>(name: string, question: BuiltInQuestion<Value>): Promise<Value>;
  attempt<Value = string>(
    name: string,
    question: BuiltInQuestion<Value> & { keep?: Editable<Value> },
  ): Promise<Outcome<Value>>;
  /** The calls so far whose names start with `prefix`, corrections aside. */
  calls(prefix: string): CallSummary[];
  /** Says how to draw the report. It is drawn afresh whenever it is needed. */
  show(draw: (view: View) => Block[]): void;
  /** Shows a reply that has just arrived. One that was already saved is not shown again. */
  announce(blocks: Block[]): void;
  /** Tells the person what has just happened. It is not part of the report. */
  say(message: string): void;
  warn(message: string): void;
  /** Stops here, for a person if `waiting` names the session's files for them to read and write. */
  pause(waiting?: Waiting): Promise<never>;
}

/** Thrown by a flow that has played to its end and fallen short. The session's status is `failed`. */
export class SessionFailure extends RiffloopError {
  constructor(message: string, readonly soFar?: unknown) {
    super(message);
  }
}
