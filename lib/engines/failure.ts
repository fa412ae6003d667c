// The one table of ways in which a call fails. Rally, riff, the loop and the doctor all read it.
import { EngineError, type FailureKind } from "../errors.ts";
import { TooMuchOutput } from "../process/read_output.ts";
import { suspectsInEnvironment } from "../secrets/recognise.ts";
import { Secrets } from "../secrets/secrets.ts";
import { clipped, oneLine } from "../text/phrases.ts";
import { printable } from "../text/printable.ts";
import type { Adapter } from "./adapter.ts";

interface FailureRow {
  /** What a session and a script's `EngineError` call it. */
  kind: FailureKind;
  /** What must happen before a call can work. Without it, the very next call may. */
  needs?: "time" | "a person" | "a new setting";
  status?(status: number): boolean;
  /** How programs put it when they give no HTTP status. */
  words?: RegExp;
  /** Set if its words count whatever the status is. */
  outranksStatus?: boolean;
  advice: string;
}

const TRY_AGAIN = "Try again, or use another engine.";

// Where the words of two rows match, the earlier row wins.
const ROWS = {
  "not installed": {
    kind: "not installed",
    needs: "a new setting",
    advice: "Install it, or correct its command.",
  },
  "unknown model": {
    kind: "failed",
    needs: "a new setting",
    status: (status) => status === 404,
    words:
      /model.?not.?found|model ["'].*["'] (not found|.*is not available)|unknown model|invalid model/i,
    advice: "Name a model that it has, as ENGINE@MODEL.",
  },
  "unreachable": {
    kind: "failed",
    needs: "time",
    words:
      /connection (error|refused|reset|closed|failed)|(unable to|failed to|cannot) connect|fetch failed|error sending request|(^|API Error: )terminated\b/im,
    advice: "Check the network, then try again.",
  },
  "signed out": {
    kind: "signed out",
    needs: "a person",
    status: (status) => status === 401 || status === 403,
    words:
      /not (logged|signed) in|please (log|sign) ?in|(run|use) \/login|unauthenticated|authentication (failed|required)|no authentication|token could not be refreshed|api.key.(not |in)valid|missing environment variable/i,
    advice: "Sign in, or check its API key.",
  },
  "out of credit": {
    kind: "rate limited",
    needs: "a person",
    status: (status) => status === 402,
    words: /credits? balance|out of credits?|insufficient.(quota|balance|credits)/i,
    // OpenAI sends it as a 429, which would be waited out for hours.
    outranksStatus: true,
    advice: "Add credit to its account, or use another engine.",
  },
  "rate limited": {
    kind: "rate limited",
    needs: "time",
    status: (status) => status === 429,
    words: /quota|usage limit|hit your limit|rate.limit|too many requests|resource.exhausted/i,
    advice: "Wait for the limit to reset, or use another engine.",
  },
  "overloaded": {
    kind: "overloaded",
    needs: "time",
    status: (status) => status >= 500,
    words:
      /high demand|at capacity|overloaded|service unavailable|internal server error|bad gateway/i,
    advice: "Try again in a few minutes, or use another engine.",
  },
  "timed out": {
    kind: "timed out",
    status: (status) => status === 408,
    words: /timed out/i,
    advice: "Try again, or raise timeout in riffloop.yaml.",
  },
  "malformed": {
    kind: "malformed",
    words: /malformed response|stream (closed|disconnected|ended)|missing finish_reason/i,
    advice: TRY_AGAIN,
  },
  "no result": { kind: "malformed", advice: TRY_AGAIN },
  "printed too much": { kind: "malformed", advice: TRY_AGAIN },
  "empty": { kind: "empty", words: /no response was returned/i, advice: TRY_AGAIN },
  "failed": { kind: "failed", advice: "Check it with `riffloop doctor`, or use another engine." },
} satisfies Record<string, FailureRow>;

/** Why a call failed. It is finer than a `FailureKind`, which is fixed for scripts and sessions. */
export type Reason = keyof typeof ROWS;

/** What is known of each reason. */
export const FAILURES: Record<Reason, FailureRow> = ROWS;

/** The most seconds that are waited out within one call. A longer wait is the call's failure. */
export const SHORT_WAIT = 15;

/** A failed call, as an adapter reports it. */
export class CallError extends EngineError {
  /** A way out that is particular to this failure, such as a model to download. */
  readonly advice?: string;
  /** When a limit lifts, in seconds since 1970. */
  readonly resetsAt?: number;
  /** All that the engine printed, if no reply could be made of it. It may have been paid for. */
  output?: string;

  constructor(
    readonly reason: Reason,
    message: string,
    details: Pick<CallError, "advice" | "resetsAt"> = {},
  ) {
    super(FAILURES[reason].kind, message);
    this.advice = details.advice;
    this.resetsAt = details.resetsAt;
  }

  withOutput(output = ""): this {
    if (output.trim()) this.output = output;
    return this;
  }
}

/** The reason behind anything that an engine threw. */
export function reasonOf(error: unknown): Reason {
  if (error instanceof CallError) return error.reason;
  if (error instanceof TooMuchOutput) return "printed too much";
  return error instanceof EngineError ? error.kind : "failed";
}

const STATUS = /(?:^|(?:status|code|error|HTTP)\W{1,3})([45]\d\d)\b/im;

/**
 * Classifies a program's error by its HTTP status, or else by its words. `details` may say more
 * than is worth showing. Never pass it a reply or a prompt.
 */
export function classified(
  message: string,
  facts: { status?: number | null; details?: string; resetsAt?: number } = {},
): CallError {
  const { status, details = "" } = facts;
  const said = `${details}\n${message}`;
  const code = status ?? Number(STATUS.exec(said)?.[1]);
  const reasons = Object.keys(FAILURES) as Reason[];
  const byWords = reasons.filter((reason) => FAILURES[reason].words?.test(said));
  const reason = byWords.find((reason) => FAILURES[reason].outranksStatus) ??
    reasons.find((reason) => FAILURES[reason].status?.(code)) ?? byWords[0];
  return new CallError(reason ?? "failed", message, facts);
}

const CAUSE_LENGTH = 300;

const KEY_SHAPE = /\b(?:sk-|AIza|ya29\.|eyJ|gh[opsu]_)[\w*.-]{12,}|(?<=\bBearer )[\w.~+/=-]{8,}/g;
const IN_URL = /(?<=:\/\/)[^\s/]{1,999}(?=@)|(?<=[?&][\w-]{0,20}(?:key|token)=)[^\s&]+/gi;
const QUOTED_PATH = /(?<=(["'`]))(?:file:\/\/)?\/[^"'`\n]*\/(?=[^"'`\n]*\1)/g;
const BARE_PATH = /(?<![\w./~\]…-])(?:file:\/\/)?\/(?:[^\s/"'`]+\/)+/g;

/** Turns whatever an engine threw into one line that is fit to show, save and commit. */
export function explainFailure(
  error: unknown,
  { name, adapter }: { name: string; adapter: Adapter },
): CallError {
  const { kind } = FAILURES[reasonOf(error)];
  const state = kind === "failed" ? "" : `${kind}: `;
  const advice = adviceFor(error, adapter);
  const byHand = kind === "not installed" ? ' Or use the engine "manual" and answer by hand.' : "";
  const { output, resetsAt }: Partial<CallError> = error instanceof CallError ? error : {};
  const message = `Cannot ask ${name}: ${state}${causeOf(error)}. ${advice}${byHand}`;
  return new CallError(reasonOf(error), message, { resetsAt }).withOutput(output && masked(output));
}

/** What went wrong, in the engine's words, with no secret or absolute path left in them. */
export function causeOf(error: unknown): string {
  const said = String(error instanceof Error ? error.message : error).slice(0, 20 * CAUSE_LENGTH);
  const cause = clipped(oneLine(redacted(printable(said))), CAUSE_LENGTH);
  return cause.replace(/[.!]+$/, "") || "it gave no reason";
}

/** What a person can do about a failure. */
export function adviceFor(error: unknown, { install, signIn }: Omit<Adapter, "ask">): string {
  if (error instanceof CallError && error.advice) return error.advice;
  const reason = reasonOf(error);
  if (reason === "not installed" && install) return `Install it with \`${install}\`.`;
  if (reason === "signed out" && signIn) {
    return `Run \`${signIn}\` to sign in, or check its API key.`;
  }
  return FAILURES[reason].advice;
}

/** Text with secrets masked, and each absolute path cut down to its last part. */
export function redacted(text: string): string {
  return masked(text).replace(QUOTED_PATH, "…/").replace(BARE_PATH, "…/");
}

/** Text without its secrets, or the home folder, whose last part is the person's name. */
function masked(text: string): string {
  const safe = new Secrets(suspectsInEnvironment(Deno.env.toObject())).mask(text)
    .replace(KEY_SHAPE, "***").replace(IN_URL, "***");
  const home = Deno.env.get("HOME") ?? "";
  return home.length > 1 ? safe.replaceAll(home, "~") : safe;
}
