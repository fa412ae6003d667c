// The old tests on the new code. A check that failed at the baseline has to pass there, or its failure
// is only hidden. One that passed at the baseline, and fails there, shows a change of behaviour.
import { testsIn } from "../../ecosystems/ecosystems.ts";
import { disablesTest, gains, mentions } from "../../ecosystems/test_edits.ts";
import { namedIn } from "../../ecosystems/test_set_up.ts";
import { failedChecks, shareFailure } from "../../loop_script/hooks/gate_checks.ts";
import { counted } from "../../text/phrases.ts";
import type { Logged, Verdict } from "../workspace/checks.ts";
import { failuresOf, toleratesFailures } from "./baseline/baseline.ts";
import { type AuditContext, runMixed } from "./mixed_runs.ts";
import { failingFiles, mayFaultCode, type Sides, type TestChange } from "./sides.ts";

/** What the old tests make of the new code. */
export interface OldTests {
  /** What they said, unless they are the delivered tests, and so needed no run of their own. */
  verdict?: Logged;
  /** Set if the gate passes only thanks to the work on the tests. */
  shortfall?: {
    /** Whether what fails is a check that failed at the baseline too. */
    isHidden: boolean;
    /** In words that follow "the gate". */
    words: string;
    causes: TestChange[];
  };
}

/** Runs the gate without the work's changes to the tests. `delivered` is its pass with them. */
export async function runOldTests(
  run: AuditContext,
  { sides, delivered }: { sides: Sides; delivered: Verdict },
): Promise<OldTests> {
  const all = sides.testChanges;
  if (all.length === 0) return { shortfall: shortfallOf(delivered, sides) };
  const without = async (changes: TestChange[]): Promise<Logged> =>
    (await runMixed(run, {
      versions: new Map(changes.map(({ edit, undone }) => [edit.path, undone])),
      trials: [{ phase: "old_tests" }],
      altersBuild: changes.some(({ kind }) => kind === "set-up"),
    }))[0]!;

  const verdict = await without(all);
  const shortfall = shortfallOf(verdict, sides);
  if (!shortfall) return { verdict };
  if (mayBeChance(verdict, { sides, isHidden: shortfall.isHidden })) {
    const again = await without(all);
    if (!shortfallOf(again, sides)) {
      run.flakiness.noteTwoAnswers();
      return { verdict: again };
    }
  }

  // A check such as coverage needs the new tests, and a failure may be in a test that used to pass.
  const excused = shortfall.isHidden
    ? excusedIfRed(verdict, sides)
    : excusedIfGreen(verdict, sides);
  if (excused.length === 0) return { verdict, shortfall };
  const rest = all.filter((change) => !excused.includes(change));
  const left = shortfallOf(rest.length > 0 ? await without(rest) : delivered, sides);
  if (left) return { verdict, shortfall: { ...shortfall, isHidden: left.isHidden } };
  // New tests change no behaviour, and nor does the set-up of a project that had no tests.
  const failing = failingFiles(sides, failuresOf(verdict));
  const causes = shortfall.causes.filter(({ kind, edit }) =>
    kind === "added" ? failing.includes(edit.path) : edit.was || sides.setUp.hasTests()
  ).filter((it) => excused.includes(it));
  if (causes.length === 0) return { verdict };
  return { verdict, shortfall: { ...shortfall, isHidden: false, causes } };
}

function shortfallOf(verdict: Verdict, sides: Sides): OldTests["shortfall"] {
  const start = sides.comparison.gate;
  const failed = failedChecks(start.code, verdict);
  const byStatus = failed?.length !== 0 && verdict.outcome.replace("failed", "fails");
  const words = byStatus || shortOfCounts(verdict, sides);
  if (!words) return undefined;
  const isHidden = !start.passed &&
    (byStatus ? shareFailure(start.failed_checks, failed) : start.tests?.failed !== 0);
  return { isHidden, words, causes: causesOf(verdict, sides) };
}

/** Counts can add a failure to a run that exits 0, and never take one away. */
function shortOfCounts({ tests }: Verdict, sides: Sides): string | false {
  const { comparison: { gate: start }, setUp, sourceEdits, hasFreedTests } = sides;
  const sourceGains = (what: "exit" | "skip"): boolean => sourceEdits.some((it) => gains(it, what));
  if (tests?.failed && !toleratesFailures(start)) {
    return `reports ${counted(tests.failed, "failure")}`;
  }
  if (!start.tests || hasFreedTests) return false;
  if (!tests) {
    return (!setUp.mayBeQuiet() || sourceGains("exit")) && "ends before it counts its tests";
  }
  if (tests.skipped > start.tests.skipped && sourceGains("skip")) {
    return "skips a test from inside the source";
  }
  // If no test could be loaded at the baseline, at least one must run now.
  const least = Math.max(start.tests.ran, Math.min(start.tests.failed, 1));
  return tests.ran < least && `runs only ${counted(tests.ran, "test")} of ${least}`;
}

/** The changes that a shortfall may be down to. A test that has run, and not failed, is not among them. */
function causesOf(verdict: Verdict, sides: Sides): TestChange[] {
  const { testChanges } = sides;
  const failing = failingFiles(sides, failuresOf(verdict));
  const ranAll = failing.length > 0 && ranAllTests(verdict, sides);
  const isCleared = ({ kind, edit: { path, before } }: TestChange): boolean =>
    !failing.includes(path) &&
    (kind === "added" || (kind === "edited" && ranAll && testsIn(path, before).length > 0));
  const causes = testChanges.filter((change) => !isCleared(change));
  return causes.length > 0 ? causes : testChanges;
}

/** Whether the work would be blamed for a failure that nothing in it accounts for. */
function mayBeChance(
  verdict: Verdict,
  { sides, isHidden }: { sides: Sides; isHidden: boolean },
): boolean {
  const { testChanges, comparison: { gate: start } } = sides;
  const edited = testChanges.filter(({ kind }) => kind !== "added").map(({ edit }) => edit.path);
  if (verdict.outcome !== "failed") return false;
  return isHidden
    ? !newlyBlamed(verdict, sides).some((path) => edited.includes(path))
    : edited.length === 0 && (!start.tests || Boolean(verdict.tests?.failed));
}

/** The files that fail in a run, and that did not at the baseline. */
function newlyBlamed(verdict: Verdict, sides: Sides): string[] {
  const { testChanges, comparison: { gate: start } } = sides;
  const suppressing = testChanges.filter(({ kind }) => kind === "suppression")
    .map(({ edit }) => edit.path).filter((path) => !start.named.includes(path));
  const failedBefore = failingFiles(sides, start.failures);
  return [...failingFiles(sides, failuresOf(verdict)), ...namedIn(verdict.output, suppressing)]
    .filter((path) => !failedBefore.includes(path));
}

/** The changes that may stay if the gate passed at the baseline: new tests, as coverage needs them. */
function excusedIfGreen({ outcome, tests }: Verdict, { testChanges }: Sides): TestChange[] {
  if (outcome !== "failed" || tests?.failed) return [];
  return testChanges.filter(({ kind }) => kind === "added");
}

/** The changes that may stay while whatever failed at the baseline is run as it was. */
function excusedIfRed(verdict: Verdict, sides: Sides): TestChange[] {
  const { testChanges, setUp, comparison: { gate: start } } = sides;
  // A test may then be the very thing to put right.
  const areTestsRead = mayFaultCode(sides);
  const isUnfixed = failsAsBefore(verdict, sides);
  if (verdict.outcome !== "failed" || (isUnfixed && !areTestsRead)) return [];
  // If all that failed was tests, no checker had found anything that could now be hidden from it.
  const wasOnlyTests = Boolean(start.tests?.failed) && (start.failed_checks?.length ?? 1) === 1;
  if (wasOnlyTests && verdict.tests && !shortOfCounts(verdict, sides)) return testChanges;

  const [failed, blamed] = [failingFiles(sides, start.failures), newlyBlamed(verdict, sides)];
  const failsOtherwise = isUnfixed ? blamed : failingFiles(sides, failuresOf(verdict));
  const foundNoFault = start.named.length + failed.length === 0 && !start.tests?.failed;
  return testChanges.filter(({ kind, edit, edit: { path, was } }) =>
    ({
      "added": true,
      "edited": failsOtherwise.includes(path) || (failed.length > 0 && !failed.includes(path)) ||
        (areTestsRead && !disablesTest(edit, start.failures)),
      "suppression": wasOnlyTests || blamed.includes(path),
      // A check that could not even begin may have lacked its set-up.
      "set-up": foundNoFault && (!was || !setUp.hasTests()),
    })[kind]
  );
}

/** Whether a test that failed at the baseline fails in another run too, or may. */
function failsAsBefore(verdict: Verdict, sides: Sides): boolean {
  const { gate: start, textOf } = sides.comparison;
  const [before, failures] = [failingFiles(sides, start.failures), failuresOf(verdict)];
  if (before.length === 0) return Boolean(start.tests?.failed && verdict.tests?.failed);
  const again = failingFiles(sides, failures).filter((path) => before.includes(path));
  if (again.length === 0) return false;
  // It may be another test in the same file that fails now.
  const names = again.flatMap((path) => testsIn(path, textOf(path) ?? ""))
    .map(({ name }) => name).filter((name) => mentions(start.failures, name));
  return !ranAllTests(verdict, sides) || names.length === 0 ||
    names.some((name) => mentions(failures, name));
}

/** Whether a run is known to have got through as many tests as the baseline's did. */
function ranAllTests({ tests }: Verdict, { comparison: { gate: start } }: Sides): boolean {
  return (tests?.ran ?? 0) >= (start.tests?.ran || Infinity);
}
