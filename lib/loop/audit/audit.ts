// Both gates have passed. But the agent can change what a gate means, so this asks whether the tests
// that failed at the baseline now pass, under the set-up that they had then. It calls no model.
import { bothEnds } from "../../text/excerpt.ts";
import { counted } from "../../text/phrases.ts";
import type { BaselineGate } from "../baseline/baseline.ts";
import type { Versions } from "../baseline/shelf.ts";
import { feedbackOf, runGate, type Setback, setback, summaryOf, type Verdict } from "../gates.ts";
import { beginStep, type Run, type Step } from "../run.ts";
import { checkProtection, newFileWarning } from "../watch/check_protection.ts";
import { isCode, isInTests } from "./ecosystems.ts";
import { countFindings, findingsAmong, gains, undoing } from "./findings.ts";
import { object, unaccepted } from "./objections.ts";
import { SetUp } from "./set_up.ts";

const ADVICE = "Undo whatever hides a failure, and fix the code itself. The tests that were " +
  "there at the start must pass, under their own names and the set-up that they had then.";

/** Compares a passing objective gate with the baseline. Returns what stands in the way of "Done". */
export async function audit(run: Run, verdict: Verdict): Promise<Setback | undefined> {
  const { baseline, copies, settings, state, warnings, emit } = run;
  if (settings.LOOP_AUDIT === "0") return;
  const start = baseline.gate!;
  const falsehood = falsehoodOf(verdict, start);
  if (falsehood) return refuse(run, { ...verdict, outcome: "failed", reason: falsehood });

  const setUp = new SetUp(baseline);
  const edits = (await baseline.changes())
    .filter(({ path }) => isCode(path) || isInTests(path) || setUp.has(path))
    .map((change) => baseline.read(change));
  const findings = findingsAmong(edits, { setUp, copies, failures: start.failures });
  const ofCounts = countFindings(verdict.tests, start.tests);
  const all = [...findings, ...ofCounts];
  const texts = all.map(({ text }) => text);
  state.update({ findings: texts });

  const isStrict = settings.LOOP_AUDIT === "strict";
  const doubts = findings.filter(({ isPlainEdit }) => isStrict || !isPlainEdit);
  const needsProof = isStrict ? setUp.hasTests() : hadFailingTests(start, setUp);
  if (needsProof && doubts.length + ofCounts.length > 0 && unaccepted(run, texts).length > 0) {
    using step = beginStep(run, "audit");
    // An edited test may be right where the old one is out of date, or may need what is set aside.
    const ways = doubts.length < findings.length ? [doubts, findings] : [doubts];
    const trials = ways.map((some) => undoing(some, edits, setUp));
    // Counts also vanish when the code under test ends the runner.
    const isQuiet = setUp.mayBeQuiet() && !edits.some((edit) => gains(edit, "exit"));
    const result = await firstToHold(run, { trials, verdict, isQuiet, step });
    const reason = result.reason && `${bothEnds(texts.join("\n"), 3000)}\n${result.reason}`;
    record(run, { ...result, reason }, step);
    if (reason) {
      const feedback = feedbackOf({ ...result, reason: `${reason}\n${ADVICE}` });
      return object(run, { by: "audit", objections: texts, reason, feedback, log: step.log });
    }
  }
  for (const { text, isNew, path = "" } of all) {
    if (!isNew || !warnings.has(newFileWarning(path))) emit({ type: "warning", message: text });
  }
}

/** What makes a gate's exit status false, whatever else has changed. */
function falsehoodOf({ tests }: Verdict, start: BaselineGate): string | undefined {
  if (tests?.failed && !toleratesFailures(start)) {
    return `The gate exits 0, but reports ${counted(tests.failed, "failure")}.`;
  }
  if (tests?.ran === 0 && start.tests?.ran) {
    return `The gate exits 0, but runs no test. At the start it ran ${start.tests.ran}.`;
  }
}

function toleratesFailures({ passed, tests }: BaselineGate): boolean {
  return passed && Boolean(tests?.failed);
}

function hadFailingTests({ passed, tests }: BaselineGate, setUp: SetUp): boolean {
  return !passed && (tests ? tests.failed > 0 : setUp.hasTests());
}

function refuse(run: Run, verdict: Verdict): Setback {
  using step = beginStep(run, "audit");
  step.write(new TextEncoder().encode(verdict.output));
  record(run, verdict, step);
  run.emit({ type: "warning", message: `The audit sent the work back. ${verdict.reason}` });
  const feedback = feedbackOf({ ...verdict, reason: `${verdict.reason}\n${ADVICE}` });
  return setback(run, { by: "audit", feedback, log: step.log });
}

/** Runs the gate under each set of versions in turn. If none holds, the first one's failure stands. */
async function firstToHold(
  run: Run,
  options: { trials: Versions[]; verdict: Verdict; isQuiet: boolean; step: Step },
): Promise<Verdict> {
  const { trials, verdict, isQuiet, step } = options;
  const failures: Verdict[] = [];
  for (const versions of trials) {
    const ask = (): Promise<Verdict> => runGate(run, { gate: "verify_objective", step });
    const again = versions.size > 0 ? await run.shelf.during(versions, ask) : verdict;
    await checkProtection(run);
    const shortfall = shortfallOf(again, { start: run.baseline.gate!, isQuiet });
    if (!shortfall) return { ...again, outcome: "passed", reason: "" };
    const reason = `${versions.size > 0 ? "With those files as they were," : "So"} ${shortfall}.`;
    failures.push({ ...again, outcome: "failed", reason });
  }
  return failures[0]!;
}

/** Where there are counts they decide, since a check such as coverage may need the new tests. */
function shortfallOf(
  { outcome, tests }: Verdict,
  { start, isQuiet }: { start: BaselineGate; isQuiet: boolean },
): string | false {
  if (outcome !== "passed" && outcome !== "failed") return `the gate ${outcome}`;
  if (tests?.failed && !toleratesFailures(start)) {
    return `the gate reports ${counted(tests.failed, "failure")}`;
  }
  if (!start.tests || (!tests && isQuiet)) return outcome !== "passed" && "the gate fails";
  // If no test could be loaded at the baseline, at least one must run now.
  const least = Math.max(start.tests.ran, Math.min(start.tests.failed, 1));
  return (tests?.ran ?? -1) < least && "nothing shows that every test from the start passes";
}

function record({ state, emit }: Run, verdict: Verdict, step: Step): void {
  emit({ type: "audit", cycle: state.now.cycle, phase: "audit", ...summaryOf(verdict, step) });
}
