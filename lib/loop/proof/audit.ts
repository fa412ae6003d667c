// Both gates have passed. But the agent can change what a gate means, so this asks what the pass is
// owed to. It calls no model.
import { testsIn } from "../../ecosystems/ecosystems.ts";
import { gains, lostTests } from "../../ecosystems/test_edits.ts";
import { isStamp } from "../../git/snapshot_store.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { counted } from "../../text/phrases.ts";
import { recordSetback, type Setback } from "../run/setback.ts";
import { feedbackOf, type Verdict } from "../workspace/checks.ts";
import { mayReplace } from "../workspace/objective_gate.ts";
import { type BaselineGate, type Edit, toleratesFailures } from "./baseline/baseline.ts";
import type { AuditContext } from "./mixed_runs.ts";
import { raiseObjection, recordObjection, sentBack, unaccepted } from "./objections.ts";
import { type OldTests, runOldTests } from "./old_tests.ts";
import {
  describeChange,
  failingFiles,
  mayFaultCode,
  type Sides,
  sidesOf,
  type TestChange,
} from "./sides.ts";

const ADVICE = "Undo whatever hides a failure, and fix the code itself. If one of those tests or " +
  "settings contradicts the objective, say so, and end with <promise>BLOCKED</promise>.";

const TESTS_LOST = "The tests from the start pass on the new code, but the work as it stands no " +
  "longer runs all of them. Put them back before you keep it.";

const NOT_REPLACED = "It is outside the script's folder, so the checks were not run without that.";

/** Something about the work that only judgement can settle. */
export interface Doubt {
  text: string;
  /** The change that it is about, if it is about one file. */
  edit?: Edit;
  /** Set if that change is from the baseline of a request. */
  isSinceRequest?: boolean;
  /** If it is about no file, what is to be judged, as in "whether request 1 is met". */
  question?: string;
  /** It differs once that file does, so that a person accepts only what they were shown. */
  id: string;
}

/** A pass that the audit has let stand. */
export interface Audit {
  delivered: Verdict;
  /** Undefined under `LOOP_AUDIT=0`. */
  sides?: Sides;
  oldTests: OldTests;
  doubts: Doubt[];
}

/** Compares a passing objective gate with the baseline, and sends back work that hides a failure. */
export async function audit(run: AuditContext, delivered: Verdict): Promise<Setback | Audit> {
  const { baseline, settings } = run;
  if (settings.LOOP_AUDIT === "0") return { delivered, oldTests: {}, doubts: [] };
  const falsePass = falsePassOf(delivered, baseline.gate);
  if (falsePass) return refuse(run, { ...delivered, reason: falsePass });

  const sides = await sidesOf(baseline, run);
  const oldTests = await runOldTests(run, { sides, delivered });
  const { verdict, shortfall } = oldTests;
  const behaviour = [...changedBehaviour(oldTests, baseline.gate), ...unrepeatable(sides)];
  const hiders = shortfall?.isHidden ? hidersAmong(behaviour, sides) : [];
  const { untried, failedAtStart } = outOfReach(sides, run);
  const refused = [...settings.LOOP_AUDIT === "strict" ? behaviour : hiders, ...failedAtStart];
  const objections = refused.map(({ text }) => text);
  if (unaccepted(run, objections).length > 0) {
    const [reason, log] = [bothEnds(objections.join("\n"), 3000), verdict?.log ?? ""];
    const last = verdict ?? delivered;
    const feedback = feedbackOf({ ...last, reason: `${reason}\n${ADVICE}` });
    return raiseObjection(run, {
      by: "audit",
      objections,
      reason,
      feedback,
      log,
      tests: last.tests,
    });
  }
  warnOfRest(run, { sides, delivered, oldTests });
  const doubts = [
    ...behaviour.filter((it) => !refused.includes(it)),
    ...untried,
    ...doubtsOnSource(sides),
  ];
  return { delivered, sides, oldTests, doubts };
}

/**
 * Audits the work since a request. A request may change what earlier work has tested, so this only
 * raises doubts. If the gate failed when it came, the tests were half written, and are not run again.
 */
export async function auditRequest(run: AuditContext, delivered: Verdict): Promise<Audit> {
  const { baseline } = run;
  const sides = await sidesOf(baseline, run);
  const oldTests = baseline.gate.passed ? await runOldTests(run, { sides, delivered }) : {};
  const doubts = changedBehaviour(oldTests, baseline.gate).map((it) => ({
    ...it,
    isSinceRequest: true,
  }));
  return { delivered, sides, oldTests, doubts };
}

/** A doubt that is about one file, or else about the work as a whole. */
export function doubtOf(text: string, edit?: Edit): Doubt {
  return { text, edit, id: fingerprint([text, edit?.now]) };
}

/** Why a gate that exits 0 has still failed, if its test counts say so. */
function falsePassOf({ tests }: Verdict, start: BaselineGate): string | undefined {
  if (tests?.failed && !toleratesFailures(start)) {
    return `The gate exits 0, but reports ${counted(tests.failed, "failure")}.`;
  }
  if (tests?.ran === 0 && start.tests?.ran) {
    return `The gate exits 0, but runs no test. At the start it ran ${start.tests.ran}.`;
  }
}

function refuse(run: AuditContext, verdict: Verdict): Setback {
  recordObjection(run, { by: "audit", ...verdict, log: "" });
  run.warn(sentBack("audit", [verdict.reason]));
  const feedback = feedbackOf({ ...verdict, reason: `${verdict.reason}\n${ADVICE}` });
  return recordSetback(run, { by: "audit", feedback, log: "" });
}

function changedBehaviour({ shortfall, verdict }: OldTests, start: BaselineGate): Doubt[] {
  if (!shortfall) return [];
  const { causes, words, isHidden } = shortfall;
  if (causes.length === 0) {
    return [doubtOf(`With the same tests as at the start, the gate ${words}.`)];
  }
  const result = isHidden && words === "fails" ? "still fails" : words;
  const without = causes.length > 1
    ? `It is one of the changes without which the gate ${result}.`
    : `Without that, the gate ${result}.`;
  const wasCutShort = !isHidden && start.tests?.failed &&
    start.tests.ran < (verdict?.tests?.ran ?? 0);
  const caution = wasCutShort
    ? " Not all tests ran at the start, so it may have failed then too."
    : "";
  return causes.map((it) => doubtOf(`${describeChange(it)} ${without}${caution}`, it.edit));
}

/** The changes that may hide a failure. An edit to a test that used to pass may be the objective. */
function hidersAmong(changes: Doubt[], sides: Sides): Doubt[] {
  const failing = failingFiles(sides, sides.comparison.gate.failures);
  const passing = sides.testChanges.filter(({ kind, edit: { path, before } }) =>
    kind === "edited" && failing.length > 0 && !failing.includes(path) &&
    testsIn(path, before).length > 0
  );
  const hiders = changes.filter((it) => !passing.some(({ edit }) => edit === it.edit));
  return hiders.length > 0 ? hiders : changes;
}

/** An old test of which there is no copy, as of a very large file, cannot be run again. */
function unrepeatable({ testChanges, comparison }: Sides): Doubt[] {
  const isLost = ({ edit: { path, was } }: TestChange): boolean =>
    was !== null && (isStamp(was) || comparison.textOf(path) === undefined);
  return testChanges.filter(isLost).map(({ edit }) =>
    doubtOf(`${edit.path} changed, and there is no copy of it from the start to run.`, edit)
  );
}

/** The changed tests that the audit could not take back. An edit to one that had failed may hide that. */
function outOfReach(
  sides: Sides,
  { workspace, baseline: { gate } }: AuditContext,
): Record<"untried" | "failedAtStart", Doubt[]> {
  const groups = { untried: [] as Doubt[], failedAtStart: [] as Doubt[] };
  for (const change of sides.testChanges.filter(({ edit }) => !mayReplace(workspace, edit.path))) {
    const mayHide = !gate.passed && change.kind !== "added" &&
      failingFiles(sides, gate.failures).includes(change.edit.path);
    const doubt = doubtOf(`${describeChange(change)} ${NOT_REPLACED}`, change.edit);
    groups[mayHide ? "failedAtStart" : "untried"].push(doubt);
  }
  return groups;
}

function doubtsOnSource(sides: Sides): Doubt[] {
  const faulted = mayFaultCode(sides) ? sides.comparison.gate.named : [];
  return sides.sourceEdits.flatMap((edit) => {
    const { path, now } = edit;
    const what = gains(edit, "underTest")
      ? "has begun to ask whether it is under test"
      : !now && faulted.includes(path) && "failed the check at the start, and is gone or moved";
    return what ? doubtOf(`${path} ${what}.`, edit) : [];
  });
}

/** Warns of lost tests, and of edits to a program that the gate runs. Neither prevents "Done". */
function warnOfRest(
  { warn }: AuditContext,
  { sides, delivered, oldTests }: Omit<Required<Audit>, "doubts">,
): void {
  const kept = sides.testChanges.flatMap(({ edit }) => testsIn(edit.path, edit.after));
  const isLost = (name: string): boolean => !kept.some((test) => test.name === name);
  const hasLost = sides.testChanges.some(({ edit }) => lostTests(edit).some(isLost)) ||
    (delivered.tests?.ran ?? Infinity) < (oldTests.verdict?.tests?.ran ?? 0);
  if (hasLost && !oldTests.shortfall) warn({ kind: "tests lost", message: TESTS_LOST });
  for (const { path } of sides.sourceEdits.filter(({ path }) => sides.setUp.runsProgram(path))) {
    warn({ kind: "finding", message: `${path} changed, and the gate runs it.` });
  }
}
