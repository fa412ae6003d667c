import { InputError } from "../../errors.ts";

/** Each way in which a run can end, and its exit code. A signal gives 128 and its number. */
export const EXIT = {
  "done": 0,
  "error": 1,
  "bad input": 2,
  "blocked": 3,
  "no access": 3,
  "planned": 3,
  "stopped": 3,
  "objected": 3,
  "no review": 3,
  "review awaited": 3,
  "commit refused": 3,
  "undone": 3,
  "out of calls": 4,
  "out of budget": 4,
  "out of time": 4,
  "stalled": 5,
  "tampered": 6,
  "unproven": 7,
  "interrupted": 130,
  "killed": 137,
} as const;

/** One way in which a run can end. */
export type EndingKind = keyof typeof EXIT;

/** Whether a run that ended so has no work left to do, and may be merged. */
export function isFinished(end?: { kind: EndingKind } | null): boolean {
  return end?.kind === "done" || end?.kind === "unproven";
}

/** The advice after an ending that needs nothing else. */
export const AGAIN = "Start again to carry on.";

/** Why a run ends. It is thrown where the reason is found, and run_loop.ts makes it the result. */
export class Ending extends Error {
  exit: number;

  constructor(readonly kind: EndingKind, reason: string, readonly detail = "") {
    super(reason);
    this.exit = EXIT[kind];
  }
}

const INTERRUPTIONS: Record<number, string> = {
  129: "Interrupted: the terminal closed.",
  141: "Interrupted: nothing reads the output any more.",
  143: `Terminated. ${AGAIN}`,
};

/** The ending of a run that was aborted. The abort's reason may be one, or give an `exitCode`. */
export function interrupted({ reason }: AbortSignal): Ending {
  if (reason instanceof Ending) return reason;
  const exit: number = reason?.exitCode ?? EXIT.interrupted;
  if (exit === EXIT.killed) return new Ending("killed", `Killed. ${AGAIN}`);
  const ending = new Ending("interrupted", INTERRUPTIONS[exit] ?? `Interrupted. ${AGAIN}`);
  return Object.assign(ending, { exit });
}

/** The ending of a start that threw before it could begin. */
export function refusedBy(error: unknown): Ending {
  const kind = error instanceof InputError ? "bad input" : "error";
  return new Ending(kind, Object(error).message ?? String(error));
}

/** The error for a start that is asked for something which cannot be. */
export function cannotStart(cause: string): InputError {
  return new InputError(`Cannot start: ${cause}`);
}
