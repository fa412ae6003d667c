import type { Gate } from "../loop_script/hook_names.ts";
import type { Run } from "./begin_run.ts";
import { failIfImportsUnlisted } from "./proof/unlisted_imports.ts";
import { isSetback, recordSetback, type Setback } from "./run/setback.ts";
import type { BuildContext } from "./tasks/build_context.ts";
import { commitRest } from "./tasks/finish.ts";
import { feedbackOf, runGate, summaryOf, type Verdict, warnOf } from "./workspace/checks.ts";
import { explained, withSite } from "./workspace/objective_gate.ts";
import { beginStep, type Step } from "./workspace/step.ts";

/** Runs the gates in order. Returns the first that fails, or else what the objective gate said. */
export async function runGates(run: Run): Promise<Setback | Verdict> {
  const failed = await cycleGate(run);
  if (failed) return failed;
  const first = await objectiveGate(run, { takesRewritten: true });
  // What the gate has rewritten, such as a lock file, makes one more commit to judge.
  const result = isSetback(first) || !first.hasRewritten ? first : await objectiveGate(run);
  if (!isSetback(result)) run.state.update({ errors: "", gap: "", gate_log: "", archive: "" });
  return result;
}

/** Commits the work that no task has committed. If that is rejected, the cycle has failed. */
export async function commitLast(run: BuildContext): Promise<Setback | undefined> {
  const rejection = await commitRest(run);
  if (!rejection) return;
  const feedback =
    `The plan is finished, but the last of the work cannot be committed. ${rejection}`;
  return recordSetback(run, { by: "verify", feedback, log: "" });
}

async function cycleGate(run: Run): Promise<Setback | undefined> {
  // Without a usable plan nothing was built, so the last gap still stands.
  const gap = run.plan.isUsable ? "" : run.state.now.gap;
  using step = beginStep(run, "verify");
  const verdict = await runGate(run, { gate: "verify", step });
  return await recordGate(run, { gate: "verify", verdict, step, gap });
}

/** On a branch it judges the last commit, so all work is committed first. */
async function objectiveGate(
  run: Run,
  { takesRewritten = false } = {},
): Promise<Setback | Verdict & { hasRewritten: boolean }> {
  const uncommitted = run.clean && await commitLast(run);
  if (uncommitted) return uncommitted;
  using step = beginStep(run, "verify_objective");
  const began = Date.now();
  const [said, { takeRewritten }] = await withSite(
    run,
    new Map(),
    async (site) => [await site.check(step), site] as const,
  );
  const verdict = said.outcome === "passed"
    ? await failIfImportsUnlisted(run, said)
    : await explained(run, { failure: said, step });
  const hasRewritten = takesRewritten && verdict.outcome === "passed" &&
    (await takeRewritten()).length > 0;
  const setback = await recordGate(run, { gate: "verify_objective", verdict, step });
  if (said.outcome === "failed") await run.flakiness.noteFailure();
  if (setback) return setback;
  // In place, a call's progress has changed what the gate sees, unless it is only the gate's own output.
  const isChanged = !run.clean && run.cycle.hasProgressed &&
    run.baseline.saved.gate_output.length === 0;
  if (!isChanged) await run.flakiness.notePass(began);
  return { ...verdict, hasRewritten };
}

/** Records what a gate said, and returns the setback if it has not passed. */
async function recordGate(
  run: Run,
  { gate, verdict, step, gap }: { gate: Gate; verdict: Verdict; step: Step; gap?: string },
): Promise<Setback | undefined> {
  run.emit({ type: "gate", cycle: run.state.now.cycle, phase: gate, ...summaryOf(verdict, step) });
  warnOf(verdict, run);
  // A gate that has changed its own tests has not passed them.
  const restored = await run.protection.check();
  const feedback = restored
    ? `${gate}() changed files as it ran. ${restored}`
    : feedbackOf(verdict);
  const output = restored ?? `${verdict.reason}\n${verdict.output}`;
  if (feedback) return recordSetback(run, { by: gate, feedback, output, log: step.log, gap });
}
