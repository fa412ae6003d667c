// The one table of ways in which a call fails. Rally, riff, the loop and the doctor all read it.
import { EngineError, type FailureKind } from "./engine.ts";

interface Row {
  /** What a session and a script's `EngineError` call it. */
  kind: FailureKind;
  /** What must happen before a call can work. Without it, the very next call may. */
  needs?: "time" | "a person" | "a new setting";
  status?(status: number): boolean;
  /** How programs put it when they give no HTTP status. */
  words?: RegExp;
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
    words: /model.?not.?found|unknown model|invalid model/i,
    advice: "Name a model that it has, as ENGINE@MODEL.",
  },
  "unreachable": {
    kind: "failed",
    needs: "time",
    words:
      /connection (error|refused|reset|closed|failed)|(unable|failed) to connect|fetch failed|error sending request/i,
    advice: "Check the network, then try again.",
  },
  "signed out": {
    kind: "signed out",
    needs: "a person",
    status: (status) => status === 401 || status === 403,
    words:
      /not (logged|signed) in|please (log|sign) ?in|run \/login|unauthenticated|api.key.(not |in)valid|missing environment variable/i,
    advice: "Sign in, or check its API key.",
  },
  "out of credit": {
    kind: "rate limited",
    needs: "a person",
    status: (status) => status === 402,
    words: /credits? balance|out of credits?/i,
    advice: "Add credit to its account, or use another engine.",
  },
  "rate limited": {
    kind: "rate limited",
    needs: "time",
    status: (status) => status === 429,
    words: /quota|usage limit|hit your limit|rate.limit|resource.exhausted/i,
    advice: "Wait for the limit to reset, or use another engine.",
  },
  "overloaded": {
    kind: "overloaded",
    needs: "time",
    status: (status) => status >= 500,
    words: /high demand|at capacity|overloaded/i,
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
    words: /malformed response|stream (closed|disconnected|ended)/i,
    advice: TRY_AGAIN,
  },
  "no result": { kind: "malformed", advice: TRY_AGAIN },
  "printed too much": { kind: "malformed", advice: TRY_AGAIN },
  "empty": { kind: "empty", advice: TRY_AGAIN },
  "failed": { kind: "failed", advice: "Check it with `riffloop doctor`, or use another engine." },
} satisfies Record<string, Row>;

/** Why a call failed. It is finer than a `FailureKind`, which is fixed for scripts and sessions. */
export type Reason = keyof typeof ROWS;

/** What is known of each reason. */
export const FAILURES: Record<Reason, Row> = ROWS;

/** A failed call, as an adapter reports it. */
export class CallError extends EngineError {
  /** A way out that is particular to this failure, such as a model to download. */
  readonly advice?: string;
  /** When a limit lifts, in seconds since 1970. */
  readonly resetsAt?: number;

  constructor(
    readonly reason: Reason,
    message: string,
    details: Pick<CallError, "advice" | "resetsAt"> = {},
  ) {
    super(FAILURES[reason].kind, message);
    this.advice = details.advice;
    this.resetsAt = details.resetsAt;
  }
}

/** The reason behind anything that an engine threw. */
export function reasonOf(error: unknown): Reason {
  if (error instanceof CallError) return error.reason;
  return error instanceof EngineError ? error.kind : "failed";
}

const STATUS = /(?:status|code|error|HTTP)\W{1,3}([45]\d\d)\b/i;

/**
 * Classifies a program's error by its HTTP status, or else by its words. `details` may say more
 * than is worth showing. Never pass it a reply or a prompt.
 */
export function classified(
  message: string,
  { status, details = "" }: { status?: number | null; details?: string } = {},
): CallError {
  const said = `${details} ${message}`;
  const code = status ?? Number(STATUS.exec(said)?.[1]);
  const reasons = Object.keys(FAILURES) as Reason[];
  const reason = reasons.find((reason) => FAILURES[reason].status?.(code)) ??
    reasons.find((reason) => FAILURES[reason].words?.test(said));
  return new CallError(reason ?? "failed", message);
}
