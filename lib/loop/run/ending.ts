import { bothEnds } from "../../text/excerpt.ts";
import type { LoopResult } from "./events.ts";

/** The exit codes of a run. A signal gives 128 and its number. */
export const EXIT = {
  done: 0,
  error: 1,
  badInput: 2,
  needsPerson: 3,
  spent: 4,
  stalled: 5,
  tampered: 6,
  killed: 137,
} as const;

/** The advice after an ending that needs nothing else. */
export const AGAIN = "Start again to carry on.";

/** Why a run ends. It is thrown where the reason is found, and run_loop.ts makes it the result. */
export class Ending extends Error {
  constructor(readonly exit: number, reason: string, readonly detail = "") {
    super(reason);
  }
}

const INTERRUPTIONS: Record<number, string> = {
  129: "Interrupted: the terminal closed.",
  141: "Interrupted: nothing reads the output any more.",
  143: `Terminated. ${AGAIN}`,
  [EXIT.killed]: `Killed. ${AGAIN}`,
};

/** The ending of a run that was aborted. The abort's reason may be one, or give an `exitCode`. */
export function interrupted({ reason }: AbortSignal): Ending {
  if (reason instanceof Ending) return reason;
  const exit: number = reason?.exitCode ?? 130;
  return new Ending(exit, INTERRUPTIONS[exit] ?? `Interrupted. ${AGAIN}`);
}

/** The result of a run that has spent nothing. */
export function unspentResult({ exit, message, detail }: Ending): LoopResult {
  const nothing = { calls: 0, seconds: 0, cost: null, warnings: [] };
  const nowhere = { branch: null, worktree: null, commands: null };
  return { exit, reason: message, detail: bothEnds(detail, 2000), ...nothing, ...nowhere };
}
