import { GATES } from "../loop_script/hook_names.ts";
import { recordSetback, type Setback } from "./run/setback.ts";
import type { BuildContext } from "./tasks/build_context.ts";
import { feedbackOf, runGate, summaryOf, type Verdict } from "./workspace/checks.ts";
import { beginStep } from "./workspace/step.ts";

/** Runs the gates in order. Returns the first that fails, or else what the objective gate said. */
export async function runGates(run: BuildContext): Promise<Setback | Verdict> {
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
    const restored = await run.protection.check();
    const feedback = restored
      ? `${gate}() changed files as it ran. ${restored}`
      : feedbackOf(verdict);
    const output = restored ?? `${verdict.reason}\n${verdict.output}`;
    if (feedback) {
      return recordSetback(run, { by: gate, feedback, output, log: step.log, gap });
    }
  }
  run.state.update({ errors: "", gap: "", gate_log: "", archive: "" });
  return verdict!;
}
