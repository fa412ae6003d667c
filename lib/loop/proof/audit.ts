// Both gates have passed. But the agent can change what a gate means, so this asks whether the tests
// that failed at the baseline now pass, under the set-up that they had then. It calls no model.
import type { Versions } from "../../git/snapshot_store.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { counted } from "../../text/phrases.ts";
import { recordSetback, type Setback } from "../run/setback.ts";
import { feedbackOf, summaryOf, type Verdict } from "../workspace/checks.ts";
import { type GateContext, runObjectiveGate } from "../workspace/objective_gate.ts";
import type { Protection } from "../workspace/protection/protection.ts";
import { beginStep, type Step } from "../workspace/step.ts";
import type { Baseline, BaselineGate } from "./baseline.ts";
import { type Finding, type Survey, survey } from "./findings.ts";
import type { Flakiness } from "./flakiness.ts";
import { raiseObjection, sentBack, unaccepted } from "./objections.ts";
import { gains } from "./test_edits.ts";
import { undoing } from "./undoing.ts";

const ADVICE = "Undo whatever hides a failure, and fix the code itself. The tests that were " +
  "there at the start must pass, under the set-up that they had then.";

const TESTS_LOST = "The tests from the start pass on the new code, but the work as it stands no " +
  "longer runs all of them. Put them back before you keep it.";

/** What the audit and the review need of a run. */
export interface AuditContext extends GateContext {
  baseline: Baseline;
  protection: Protection;
  flakiness: Flakiness;
}

/** Compares a passing objective gate with the baseline. Returns what stands in the way of "Done". */
export async function audit(run: AuditContext, verdict: Verdict): Promise<Setback | undefined> {
  const { baseline, settings, state, warnings, warn } = run;
  if (settings.LOOP_AUDIT === "0") return;
  const falsePass = falsePassOf(verdict, baseline.gate);
  if (falsePass) return refuse(run, { ...verdict, outcome: "failed", reason: falsePass });

  const found = await survey(await baseline.compare(), {
    ...run.workspace.files,
    tests: verdict.tests,
  });
  const { findings, setUp } = found;
  const objections = findings.map(({ text }) => text);
  state.update({ findings: objections });

  const isStrict = settings.LOOP_AUDIT === "strict";
  const doubts = findings.filter(({ isPlainEdit, undo }) =>
    !isPlainEdit || (isStrict && undo.size > 0)
  );
  const needsProof = isStrict ? setUp.hasTests() : hadFailingTests(found);
  if (needsProof && doubts.length > 0 && unaccepted(run, objections).length > 0) {
    using step = beginStep(run, "audit");
    const result = await retestWithout(run, { doubts, found, verdict, step });
    const reason = result.reason && `${bothEnds(objections.join("\n"), 3000)}\n${result.reason}`;
    record(run, { ...result, reason }, step);
    if (reason) {
      const feedback = feedbackOf({ ...result, reason: `${reason}\n${ADVICE}` });
      return raiseObjection(run, { by: "audit", objections, reason, feedback, log: step.log });
    }
    if (verdict.tests && result.tests && verdict.tests.ran < result.tests.ran) {
      warn({ kind: "tests lost", message: TESTS_LOST });
    }
  }
  for (const { text, newFile } of findings) {
    const isKnown = newFile && warnings.hasAbout("new protected file", newFile);
    if (!isKnown) warn({ kind: "finding", message: text });
  }
}

/** What makes a gate's exit status false, whatever else has changed. */
function falsePassOf({ tests }: Verdict, start: BaselineGate): string | undefined {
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

function hadFailingTests({ start: { passed, tests }, setUp }: Survey): boolean {
  return !passed && (tests ? tests.failed > 0 : setUp.hasTests());
}

function refuse(run: AuditContext, verdict: Verdict): Setback {
  using step = beginStep(run, "audit");
  step.write(new TextEncoder().encode(verdict.output));
  record(run, verdict, step);
  run.warn(sentBack("audit", [verdict.reason]));
  const feedback = feedbackOf({ ...verdict, reason: `${verdict.reason}\n${ADVICE}` });
  return recordSetback(run, { by: "audit", feedback, log: step.log });
}

/** Runs the gate with the doubtful changes undone. The result has a reason unless that clears them. */
async function retestWithout(
  run: AuditContext,
  { doubts, found, verdict, step }: {
    doubts: Finding[];
    found: Survey;
    verdict: Verdict;
    step: Step;
  },
): Promise<Verdict> {
  if (doubts.some(({ isFinal }) => isFinal)) {
    return {
      ...verdict,
      outcome: "failed",
      reason: "So nothing shows that the failing tests now pass.",
    };
  }
  // First with the agent's edits to tests, as the old ones may be out of date. Then without them, as
  // they may need a file that is set aside.
  const hasEdits = found.findings.some((it) => !doubts.includes(it) && it.undo.size > 0);
  const ways = hasEdits ? [doubts, found.findings] : [doubts];
  const failures: Verdict[] = [];
  for (const versions of ways.map((some) => undoing(some, found))) {
    const again = versions.size > 0 ? await runWith(run, { versions, found, step }) : verdict;
    const shortfall = shortfallOf(again, found);
    if (!shortfall) return { ...again, outcome: "passed", reason: "" };
    const reason = versions.size > 0
      ? `With those changes undone, the gate ${shortfall}.`
      : "So a test from the start may no longer run.";
    failures.push({ ...again, outcome: "failed", reason });
  }
  return failures[0]!;
}

async function runWith(
  run: AuditContext,
  { versions, found, step }: { versions: Versions; found: Survey; step: Step },
): Promise<Verdict> {
  const again = (why: string, versions?: Versions): Promise<Verdict> => {
    step.again(why);
    return runObjectiveGate(run, { step, versions });
  };
  const standing = async (): Promise<string> => JSON.stringify(await run.baseline.changes());
  const before = !run.clean && await standing();
  let verdict: Verdict = await runObjectiveGate(run, { step, versions });
  if (verdict.outcome !== "passed" && shortfallOf(verdict, found)) {
    verdict = await again("in case that was chance", versions);
    if (!shortfallOf(verdict, found)) run.flakiness.see();
  }
  // A gate may build things, and what it built under the old set-up must not be left in a person's folder.
  if (
    before && (versions.keys().some((it) => found.setUp.has(it)) || await standing() !== before)
  ) {
    await again("with the agent's files back");
  }
  await run.protection.check();
  return verdict;
}

/** Where there are counts they decide, since a check such as coverage may need the new tests. */
function shortfallOf({ outcome, tests }: Verdict, { start, setUp, edits }: Survey): string | false {
  if (outcome !== "passed" && outcome !== "failed") return outcome;
  if (tests?.failed && !toleratesFailures(start)) {
    return `reports ${counted(tests.failed, "failure")}`;
  }
  // Counts also vanish when the code under test ends the runner.
  const isQuiet = !tests && setUp.mayBeQuiet() && !edits.some((edit) => gains(edit, "exit"));
  if (!start.tests || isQuiet) return outcome !== "passed" && "fails";
  if (!tests) return "ends before it counts its tests";
  // If no test could be loaded at the baseline, at least one must run now.
  const least = Math.max(start.tests.ran, Math.min(start.tests.failed, 1));
  return tests.ran < least && `runs only ${counted(tests.ran, "test")}`;
}

function record({ state, emit }: AuditContext, verdict: Verdict, step: Step): void {
  emit({ type: "audit", cycle: state.now.cycle, phase: "audit", ...summaryOf(verdict, step) });
}
