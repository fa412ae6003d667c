// Running a hook that passes or fails: a gate, verify_task() or setup_worktree(); or a task's check.
import type { TestCounts } from "../../ecosystems/test_counts.ts";
import { testCountsIn } from "../../ecosystems/test_runners.ts";
import { gapHeadingFor } from "../../loop_script/hooks/gate_checks.ts";
import type { Hooks } from "../../loop_script/hooks/hooks.ts";
import type { Settings } from "../../loop_script/hooks/settings.ts";
import { BoundedOutput } from "../../process/bounded_output.ts";
import type { Clock } from "../../process/clock.ts";
import type { ProgramOptions } from "../../process/run_program.ts";
import { bothEnds, excerpt } from "../../text/excerpt.ts";
import { oneLine, shellWord } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { type GateSummary, outcomeOfFailure } from "../run/events.ts";
import type { RunState } from "../run/state.ts";
import { adviceOnWrite, refusedWriteIn } from "./sandbox/refused_write.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { Turns } from "./second_try.ts";
import { beginStep, type Step, type StepContext } from "./step.ts";

/** What a gate said. */
export interface Verdict {
  outcome: string;
  /** Its `BUILD_ERRORS` or `OBJECTIVE_GAP`. Empty if it passed. */
  reason: string;
  /** What it printed, within bounds. */
  output: string;
  tests: TestCounts | null;
  /** Set if it passed although it gave a reason not to. */
  warning?: string;
  /** What riffloop has found out about a failure. */
  note?: string;
  /** Set if it failed, and says that it could not write to this path outside the sandbox. */
  refusedWrite?: string;
}

/** A verdict, and the log of the step that gave it. */
export interface Logged extends Verdict {
  log: string;
}

/** What a check needs of its run. */
export interface CheckContext extends StepContext {
  hooks: Hooks;
  sandbox: Sandbox;
  settings: Settings;
  state: RunState;
  /** What `validate_plan` prints. */
  plan: { faults: string };
  turns: Turns;
}

/** Runs a hook that passes or fails as a gate does, for one task or for none, and records it. */
export function runCheck(
  run: CheckContext,
  hook: string,
  { task, env, code }: { task?: string } & Pick<GateOptions, "env" | "code">,
): Promise<Logged> {
  const options = { gate: hook, code, env: { ...env, LOOP_TASK: printable(task ?? "") } };
  return recordCheck(run, { phase: hook, task, ask: (step) => runGate(run, { ...options, step }) });
}

/** Makes a step of a check that `ask` runs, and records what it says. */
export async function recordCheck(
  run: CheckContext,
  { phase, task, ask }: { phase: string; task?: string; ask(step: Step): Promise<Verdict> },
): Promise<Logged> {
  using step = beginStep(run, phase, { task });
  const verdict = await ask(step);
  const { cycle } = run.state.now;
  run.emit({ type: "check", cycle, phase, task: task ?? null, ...summaryOf(verdict, step) });
  warnOf(verdict, run);
  return { ...verdict, log: step.log };
}

/** Tells the person what they should know of a verdict, whether or not it is a pass. */
export function warnOf(
  { warning, refusedWrite }: Verdict,
  { warn }: Pick<CheckContext, "warn">,
): void {
  if (warning) warn({ kind: "gate in doubt", message: warning });
  if (refusedWrite) {
    warn({ kind: "write refused", message: `A check writes to ${adviceOnWrite(refusedWrite)}` });
  }
}

/** Runs a task's `check_command`. Many runners exit 0 if a test does not exist, which is no pass. */
export async function runCommand(
  run: CheckContext,
  { command, step }: { command: string; step: Step },
): Promise<Verdict> {
  const { scriptOf } = await import("../../loop_script/bash/command_script.ts");
  const code = `"$BASH" -c ${shellWord(scriptOf(command))}`;
  const verdict = await runGate(run, { gate: "check_command", code, step });
  const { outcome, tests } = verdict;
  const problem = outcome !== "passed" ? outcome : tests?.ran === 0 && "ran no test";
  if (!problem) return verdict;
  const reason = `This check ${problem}: ${bothEnds(command, 1000)}`;
  return { ...verdict, outcome: outcome === "passed" ? "failed" : outcome, reason };
}

/** A gate's reason and what it printed, for the next planner. Empty if it passed. */
export function feedbackOf(verdict: Verdict): string {
  const { note, reason } = verdict;
  const printed = reason && excerpt(outputLessReason(verdict), 4000);
  return [note, reason, !reason.includes(printed) && `The gate printed:\n${printed}`]
    .filter(Boolean).join("\n\n");
}

/** What the record keeps of a verdict. A reason that only names a command gets the last lines printed. */
export function summaryOf(verdict: Verdict, step: Step): GateSummary {
  const { outcome, tests, reason: given, note } = verdict;
  const last = outputLessReason(verdict).slice(-1500).trim().split("\n").slice(-20).join("\n");
  const isBare = given.includes(" must exit 0: ") && !given.includes(last);
  const reason = bothEnds([note, given, isBare && last].filter(Boolean).join("\n"), 2000);
  return { seconds: step.seconds(), outcome, reason, tests, log: step.log };
}

/** A gate that an interview wrote ends by printing its reason, which is not to be told twice. */
function outputLessReason({ reason, output }: Verdict): string {
  const at = output.lastIndexOf(gapHeadingFor(reason));
  return at < 0 ? output : output.slice(0, at);
}

/** Runs one gate of a run, and writes what it prints to the log of `step`. */
export async function runGate(
  run: CheckContext,
  { step, ...hook }: Pick<GateOptions, "gate" | "env" | "code"> & { step: Step },
): Promise<Verdict> {
  const { hooks, sandbox, secrets, settings, plan, signal, clock } = run;
  const [planFaults, seconds] = [plan.faults, settings.LOOP_GATE_TIMEOUT];
  const verdict = await askGate(hooks, {
    ...hook,
    planFaults,
    seconds,
    signal,
    clock,
    spawn: sandbox.spawn,
    filter: secrets.maskOutput,
    onOutput: step.write,
  });
  // The plan is read again before the step ends.
  step.readBack();
  const refusedWrite = verdict.outcome !== "passed" &&
    refusedWriteIn(`${verdict.reason}\n${verdict.output}`, { sandbox, dir: hooks.dir });
  if (!refusedWrite) return verdict;
  const note = `It was refused a write to ${refusedWrite}, which is outside the sandbox.`;
  return { ...verdict, refusedWrite, note };
}

interface GateOptions extends Pick<ProgramOptions, "spawn" | "filter"> {
  gate: string;
  /** Bash to run in place of the function of that name. */
  code?: string;
  env?: Record<string, string>;
  planFaults: string;
  seconds: number;
  signal?: AbortSignal;
  clock?: Clock;
  onOutput?(bytes: Uint8Array): void;
}

/** Runs one gate, and keeps no record of it. */
export async function askGate(
  hooks: Hooks,
  { gate, code, ...options }: GateOptions,
): Promise<Verdict> {
  // The output is gathered here, because a gate that is cut short returns none.
  const printed = new BoundedOutput(options.onOutput);
  const onOutput = (bytes: Uint8Array, channel: string): unknown =>
    channel === "stdout" && printed.add(bytes);
  const { outcome, said } = await hooks.run(["gate", ...code ? ["eval", code] : [gate]], {
    ...options,
    onOutput,
    streamsStdout: true,
  }).then(
    ({ ran, code, stderr }) => ({
      outcome: ran && code === 0 ? "passed" : "failed",
      said: ran ? stderr.split("\0")[1] ?? "" : `${hooks.name} exits before ${gate}() can run`,
    }),
    (error) => ({ outcome: outcomeOfFailure(error), said: "" }),
  );
  const output = printed.end();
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
