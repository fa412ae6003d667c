import type { Gate } from "../../loop_script/hook_names.ts";
import type { RunState } from "./state.ts";

// Durations, times of day, memory addresses and the numbers of logs differ on every run of the same failure.
const NOISE =
  /\d[\d.,]* ?(ms|[µun]s|s|secs?|seconds?|m|min)(?![a-z])|\d+(:\d\d)+(\.\d+)?|duration\w*\W+[\d.]+|0x[\da-f]+|logs\/\d+/gi;

/** Why a cycle did not end in "Done". Two with the same `gist` are the same failure. */
export interface Setback {
  by: Gate | "audit" | "review" | "note";
  feedback: string;
  gist: string;
}

/** Saves a setback's feedback for the next planner. `gap` is what a failure of verify() leaves standing. */
export function recordSetback(
  { state }: { state: RunState },
  { by, feedback, log, gap = "" }: Omit<Setback, "gist"> & { log: string; gap?: string },
): Setback {
  const failure = by === "verify" ? { errors: feedback, gap } : { errors: "", gap: feedback };
  state.update({ ...failure, gate_log: log, phases_done: [] });
  return { by, feedback, gist: by + feedback.replace(NOISE, "") };
}
