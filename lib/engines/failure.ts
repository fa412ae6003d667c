import { EngineError, type FailureKind } from "./engine.ts";

/** A failure whose way out is particular to its cause, such as a model to download. */
export class AdvisedError extends EngineError {
  constructor(kind: FailureKind, cause: string, readonly advice: string) {
    super(kind, cause);
  }
}

/** The provider has no such model, or has retired it. */
export class UnknownModelError extends AdvisedError {
  constructor(cause: string, advice = "Name a model that it has, as ENGINE@MODEL.") {
    super("failed", cause, advice);
  }
}

/** The failure that an HTTP status stands for. */
export function httpFailure(status: number | null | undefined, cause: string): EngineError {
  if (status === 401 || status === 403) return new EngineError("signed out", cause);
  if (status === 402 || status === 429) return new EngineError("rate limited", cause);
  if (status === 404) return new UnknownModelError(cause);
  if (status === 408) return new EngineError("timed out", cause);
  return new EngineError(status && status >= 500 ? "overloaded" : "failed", cause);
}

const STATUS = /(?:status|code|error|HTTP)\W{1,3}([45]\d\d)\b/i;
const UNKNOWN_MODEL = /model.?not.?found|unknown model|invalid model/i;
const NO_CONNECTION =
  /connection (error|refused)|unable to connect|fetch failed|error sending request/i;

const WORDINGS: [FailureKind, RegExp][] = [
  [
    "signed out",
    /not (logged|signed) in|please (log|sign) ?in|unauthenticated|api.key.(not |in)valid/i,
  ],
  ["signed out", /missing environment variable/i],
  ["rate limited", /quota|usage limit|rate.limit|resource.exhausted|credits? balance/i],
  ["overloaded", /high demand|at capacity|overloaded/i],
  ["timed out", /timed out/i],
  ["malformed", /malformed response|stream (closed|disconnected|ended)/i],
];

/**
 * Classifies an error that an engine gives only as words. `details` may say more than is worth
 * showing. Never pass it a reply or a prompt.
 */
export function wordedFailure(cause: string, details = ""): EngineError {
  const said = `${details} ${cause}`;
  const status = Number(STATUS.exec(said)?.[1]);
  // Providers answer 400 to some bad keys and empty accounts, so there the words say more.
  if (status > 400) return httpFailure(status, cause);
  if (UNKNOWN_MODEL.test(said)) return new UnknownModelError(cause);
  if (NO_CONNECTION.test(said)) {
    return new AdvisedError("failed", cause, "Check the network, then try again.");
  }
  return new EngineError(WORDINGS.find(([, words]) => words.test(said))?.[0] ?? "failed", cause);
}
