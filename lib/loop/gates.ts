import type { Clock } from "../engines/process/clock.ts";
import { type Gate, GATES } from "../loop_script/hook_names.ts";
import { GUARD } from "../loop_script/regions.ts";
import { bothEnds, excerpt } from "../text/excerpt.ts";
import { oneLine } from "../text/phrases.ts";
import { printable } from "../text/printable.ts";
import { testCountsIn } from "./audit/test_counts.ts";
import { faultsOf } from "./plan/parse_plan.ts";
import { beginStep, type Run, type Step, syncOutput } from "./run.ts";
import { type GateSummary, outcomeOfFailure, type TestCounts } from "./run/events.ts";
import type { Definitions, Hooks } from "./script/hooks.ts";
import { checkProtection } from "./watch/check_protection.ts";

/** What a run says while nothing checks its objective. */
export const UNCHECKED =
  "WARNING: THE OBJECTIVE IS NOT CHECKED. verify_objective() still holds the\n" +
  `${GUARD} guard. Write its checks, or run: riffloop interview`;

// Durations, times of day, memory addresses and the numbers of logs differ on every run of the same failure.
const NOISE =
  /\d[\d.,]* ?(ms|[µun]s|s|secs?|seconds?|m|min)(?![a-z])|\d+(:\d\d)+(\.\d+)?|duration\w*\W+[\d.]+|0x[\da-f]+|logs\/\d+/gi;

/** What a gate said. */
export interface Verdict {
  outcome: string;
  /** Its `BUILD_ERRORS` or `OBJECTIVE_GAP`. Empty if it passed. */
  reason: string;
  /** All that it printed. */
  output: string;
  tests: TestCounts | null;
  /** Set if it passed although it gave a reason not to. */
  warning?: string;
}

/** Why a cycle did not end in "Done". Two with the same `gist` are the same failure. */
export interface Setback {
  by: Gate | "audit" | "review" | "note";
  feedback: string;
  gist: string;
}

/** Whether `verify_objective` still holds the guard, and so passes whatever was done. */
export function isUnchecked({ functions }: Definitions): boolean {
  return functions.get("verify_objective")?.includes(GUARD) ?? false;
}

/** The code of some gates, and of each of the person's functions that they call. */
export function codeOf({ functions }: Definitions, gates: readonly string[]): string {
  const names = new Set(gates.filter((name) => functions.has(name)));
  for (const name of names) {
    for (const word of functions.get(name)?.match(/[\w-]+/g) ?? []) {
      if (functions.has(word) && word !== "validate_plan") names.add(word);
    }
  }
  return [...names].map((name) => functions.get(name)).join("\n");
}

/** Runs the gates in order. Returns the first that fails, or else what the objective gate said. */
export async function runGates(run: Run): Promise<Setback | Verdict> {
  // Without a usable plan nothing was built, so the last gap still stands.
  const gap = run.plan.isUsable ? "" : run.state.now.gap;
  let verdict: Verdict;
  for (const gate of GATES) {
    using step = beginStep(run, gate);
    verdict = await runGate(run, { gate, step });
    run.emit({
      type: "gate",
      cycle: run.state.now.cycle,
      phase: gate,
      ...summaryOf(verdict, step),
    });
    if (verdict.warning) run.warn({ kind: "gate in doubt", message: verdict.warning });
    // A gate that has changed its own tests has not passed them.
    const restored = await checkProtection(run);
    const feedback = restored
      ? `${gate}() changed files as it ran. ${restored}`
      : feedbackOf(verdict);
    if (feedback) return recordSetback(run, { by: gate, feedback, log: step.log, gap });
  }
  run.state.update({ errors: "", gap: "", gate_log: "", archive: "" });
  return verdict!;
}

/** Runs a hook that passes or fails as a gate does, for one task or for none, and records it. */
export async function runCheck(
  run: Run,
  hook: string,
  task?: string,
): Promise<Verdict & { log: string }> {
  using step = beginStep(run, hook, { task });
  const verdict = await runGate(run, {
    gate: hook,
    step,
    env: { LOOP_TASK: printable(task ?? "") },
  });
  const { cycle } = run.state.now;
  run.emit({ type: "check", cycle, phase: hook, task: task ?? null, ...summaryOf(verdict, step) });
  if (verdict.warning) run.warn({ kind: "gate in doubt", message: verdict.warning });
  return { ...verdict, log: step.log };
}

/** Saves a setback's feedback for the next planner. `gap` is what a failure of verify() leaves standing. */
export function recordSetback(
  { state }: Run,
  { by, feedback, log, gap = "" }: Omit<Setback, "gist"> & { log: string; gap?: string },
): Setback {
  const failure = by === "verify" ? { errors: feedback, gap } : { errors: "", gap: feedback };
  state.update({ ...failure, gate_log: log, phases_done: [] });
  return { by, feedback, gist: by + feedback.replace(NOISE, "") };
}

/** A gate's reason and what it printed, for the next planner. Empty if it passed. */
export function feedbackOf({ reason, output }: Verdict): string {
  const printed = reason && excerpt(output, 4000);
  return reason.includes(printed) ? reason : `${reason}\n\nThe gate printed:\n${printed}`;
}

/** What the record keeps of a verdict. */
export function summaryOf({ outcome, reason, tests }: Verdict, step: Step): GateSummary {
  return { seconds: step.seconds(), outcome, reason: bothEnds(reason, 2000), tests, log: step.log };
}

/** Runs one gate of a run, and writes what it prints to the log of `step`. */
export async function runGate(
  run: Run,
  { step, ...hook }: Pick<GateOptions, "gate" | "env"> & { step: Step },
): Promise<Verdict> {
  const { hooks, settings, plan, signal, clock } = run;
  const [planFaults, seconds] = [faultsOf(plan.read()), settings.LOOP_GATE_TIMEOUT];
  const verdict = await askGate(hooks, {
    ...hook,
    planFaults,
    seconds,
    signal,
    clock,
    onOutput: step.write,
  });
  // The plan is read again before the step ends.
  syncOutput(run);
  return verdict;
}

interface GateOptions {
  gate: string;
  env?: Record<string, string>;
  planFaults: string;
  seconds: number;
  signal?: AbortSignal;
  clock?: Clock;
  onOutput?(bytes: Uint8Array): void;
}

/** Runs one gate, and keeps no record of it. */
export async function askGate(hooks: Hooks, { gate, ...options }: GateOptions): Promise<Verdict> {
  // The output is gathered here, because a gate that is cut short returns none.
  const decoder = new TextDecoder();
  let output = "";
  const onOutput = (bytes: Uint8Array, channel: string): void => {
    if (channel !== "stdout") return;
    options.onOutput?.(bytes);
    output += decoder.decode(bytes, { stream: true });
  };
  const { outcome, said } = await hooks.run(["gate", gate], { ...options, onOutput }).then(
    ({ ran, code, stderr }) => ({
      outcome: ran && code === 0 ? "passed" : "failed",
      said: ran ? stderr.split("\0")[1] ?? "" : `${hooks.name} exits before ${gate}() can run`,
    }),
    (error) => ({ outcome: outcomeOfFailure(error), said: "" }),
  );
  // A gate that prints nothing may still quote its tests' last lines in its reason. The counts of one
  // that was cut short say nothing of the tests that it did not reach.
  const hasEnded = outcome === "passed" || outcome === "failed";
  const tests = hasEnded ? testCountsIn(output) ?? testCountsIn(said) : null;
  if (outcome !== "passed") {
    return { outcome, reason: excerpt(said, 8000) || `${gate}() ${outcome}`, output, tests };
  }
  const warning = said.trim() && `${gate}() returns 0, and so passes, although it says: ` +
      `${oneLine(bothEnds(said, 300))}. If that is a failure, add "return 1".`;
  return { outcome, reason: "", output, tests, warning };
}
