import type { Gate } from "../../loop_script/hook_names.ts";
import type { RunState } from "./state.ts";

/** Why a cycle did not end in "Done". */
export interface Setback {
  by: Gate | "audit" | "review" | "note";
  feedback: string;
  /** All that a gate said, of which `feedback` has a part. */
  output?: string;
}

/** Whether a stage of a cycle has sent the work back. */
export function isSetback(result: object): result is Setback {
  return "feedback" in result;
}

/** Saves a setback's feedback for the next planner. `gap` is what a failure of verify() leaves standing. */
export function recordSetback(
  { state }: { state: RunState },
  { by, feedback, output, log, gap = "" }: Setback & { log: string; gap?: string },
): Setback {
  const failure = by === "verify" ? { errors: feedback, gap } : { errors: "", gap: feedback };
  state.update({ ...failure, gate_log: log, phases_done: [] });
  return { by, feedback, output };
}
