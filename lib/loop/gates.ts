import { GUARD } from "../loop_script/regions.ts";
import { bothEnds, excerpt } from "../text/excerpt.ts";
import { outcomeOf } from "./events.ts";
import { beginStep, checkProtection, type Run } from "./run.ts";
import type { Definitions, Hooks } from "./script/hooks.ts";
import { faultsOf } from "./state/parse_plan.ts";

/** The two gates, in the order in which they run. */
export const GATES = ["verify", "verify_objective"] as const;

/** One of the gates. */
export type Gate = typeof GATES[number];

/** What a run says while nothing checks its objective. */
export const UNCHECKED =
  "WARNING: THE OBJECTIVE IS NOT CHECKED. verify_objective() still holds the\n" +
  `${GUARD} guard. Write its checks, or run: riffloop interview`;

// Durations, times of day and memory addresses differ on every run of the same failure.
const NOISE =
  /\d[\d.,]* ?(ms|[µun]s|s|secs?|seconds?|m|min)(?![a-z])|\d+(:\d\d)+(\.\d+)?|duration\w*\W+[\d.]+|0x[\da-f]+/gi;

/** What a gate said. */
export interface Verdict {
  outcome: string;
  /** Its `BUILD_ERRORS` or `OBJECTIVE_GAP`. Empty if it passed. */
  reason: string;
  /** The reason and what the gate printed, for the next planner. */
  feedback: string;
}

/** A gate that failed. Two failures with the same `gist` are the same failure. */
export interface FailedGate extends Verdict {
  gate: Gate;
  gist: string;
}

/** Whether `verify_objective` still holds the guard, and so passes whatever was done. */
export function isUnchecked({ functions }: Definitions): boolean {
  return functions.get("verify_objective")?.includes(GUARD) ?? false;
}

/** Runs the gates in order, and returns the first that fails. The state keeps its feedback. */
export async function runGates(run: Run): Promise<FailedGate | undefined> {
  // Without a usable plan nothing was built, so the last gap still stands.
  const gap = run.plan.isUsable ? "" : run.state.now.gap;
  for (const gate of GATES) {
    const { log, ...verdict } = await runGate(run, gate);
    const { outcome, feedback } = verdict;
    if (outcome === "passed") continue;
    const failure = gate === "verify" ? { errors: feedback, gap } : { errors: "", gap: feedback };
    run.state.update({ ...failure, gate_log: log, phases_done: "" });
    return { ...verdict, gate, gist: gate + feedback.replace(NOISE, "") };
  }
  run.state.update({ errors: "", gap: "", gate_log: "", archive: "" });
}

async function runGate(run: Run, gate: Gate): Promise<Verdict & { log: string }> {
  const { hooks, settings, plan, state, signal } = run;
  using step = beginStep(run, gate);
  const verdict = await askGate(hooks, {
    gate,
    planFaults: faultsOf(plan.read()),
    seconds: settings.LOOP_GATE_TIMEOUT,
    signal,
    onOutput: step.write,
  });
  run.emit({
    type: "gate",
    cycle: state.now.cycle,
    phase: gate,
    seconds: step.seconds(),
    outcome: verdict.outcome,
    reason: bothEnds(verdict.reason, 2000),
    log: step.log,
  });
  await checkProtection(run);
  return { ...verdict, log: step.log };
}

interface GateOptions {
  gate: Gate;
  planFaults: string;
  seconds: number;
  signal?: AbortSignal;
  onOutput?(bytes: Uint8Array): void;
}

/** Runs one gate, and keeps no record of it. */
export async function askGate(hooks: Hooks, { gate, ...options }: GateOptions): Promise<Verdict> {
  // The output is gathered here, because a gate that is cut short returns none.
  const decoder = new TextDecoder();
  let printed = "";
  const onOutput = (bytes: Uint8Array, channel: string): void => {
    if (channel !== "stdout") return;
    options.onOutput?.(bytes);
    printed += decoder.decode(bytes, { stream: true });
  };
  const { outcome, said } = await hooks.run(["gate", gate], { ...options, onOutput }).then(
    ({ ran, code, stderr }) => ({
      outcome: ran && code === 0 ? "passed" : "failed",
      said: ran ? stderr.split("\0")[1] ?? "" : `${hooks.name} exits before ${gate}() can run`,
    }),
    (error) => ({ outcome: outcomeOf(error), said: "" }),
  );
  if (outcome === "passed") return { outcome, reason: "", feedback: "" };
  const reason = excerpt(said, 8000) || `${gate}() ${outcome}`;
  const output = excerpt(printed, 4000);
  const addsNothing = !output || output === reason;
  return {
    outcome,
    reason,
    feedback: addsNothing ? reason : `${reason}\n\nThe gate printed:\n${output}`,
  };
}
