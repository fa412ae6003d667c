import { failuresIn } from "../../text/excerpt.ts";
import { isInTests } from "../audit/ecosystems.ts";
import { SetUp } from "../audit/set_up.ts";
import { codeOf, feedbackOf, isUnchecked, runGate, summaryOf } from "../gates.ts";
import { beginStep, type Run } from "../run.ts";
import type { BaselineGate } from "./baseline.ts";

const ALREADY_GREEN =
  "The objective gate passed before any work, so it cannot show that the work was done.";
const NO_COUNTS = "The objective gate printed no test counts that riffloop can read,\n" +
  "so the audit can go only by its exit status.";

/**
 * Takes the baseline of a new objective, or brings the saved one up to date with what the person has
 * changed since the last run. `accepted` are more files that they have accepted as they now are.
 */
export async function takeBaseline(run: Run, accepted: string[]): Promise<void> {
  const { baseline, state } = run;
  const last = state.now.has_baseline ? baseline.load() : undefined;
  // After a kill, nothing tells the person's changes from the agent's, so all count as the agent's.
  const theirs = [...accepted, ...last?.left ? await changedSince(run, last.left) : []];
  const isNewGate = baseline.gate?.code !== gateCodeOf(run);
  const hasMoved = theirs.length > 0 || isNewGate;
  if (!last || (last.is_done && hasMoved)) await takeAfresh(run);
  else if (hasMoved) {
    const setUp = new SetUp(baseline);
    baseline.include(theirs);
    if (isNewGate || theirs.some((path) => isInTests(path) || setUp.has(path))) await retake(run);
  }
  baseline.open();
  state.update({ has_baseline: true });
}

async function takeAfresh(run: Run): Promise<void> {
  const { baseline, state, script, settings, emit } = run;
  state.update({ has_baseline: false, objections: {}, accepted: [] });
  baseline.clear();
  baseline.include(await baseline.measure(() => askGate(run)));
  const { passed, tests } = baseline.gate!;
  if (passed && !isUnchecked(script)) emit({ type: "warning", message: ALREADY_GREEN });
  if (!passed && !tests && settings.LOOP_AUDIT !== "0" && new SetUp(baseline).hasTests()) {
    emit({ type: "notice", message: NO_COUNTS });
  }
}

/** The tests or the gate are not what they were, so the counts are taken again without the agent's work. */
async function retake(run: Run): Promise<void> {
  const { baseline, shelf } = run;
  const versions = new Map((await baseline.changes()).map(({ path, was }) => [path, was]));
  await shelf.during(versions, () => baseline.measure(() => askGate(run)));
}

/** The files that differ from how the last run left them. */
async function changedSince(
  { baseline }: Run,
  left: Record<string, string | null>,
): Promise<string[]> {
  const changed = (await baseline.changes()).map(({ path }) => path);
  return [
    ...changed.filter((path) => !Object.hasOwn(left, path)),
    ...Object.keys(left).filter((path) => baseline.digestNow(path) !== left[path]),
  ];
}

async function askGate(run: Run): Promise<BaselineGate> {
  using step = beginStep(run, "baseline");
  const verdict = await runGate(run, { gate: "verify_objective", step });
  run.emit({ type: "baseline", ...summaryOf(verdict, step) });
  const { outcome, reason, tests, output } = verdict;
  return {
    code: gateCodeOf(run),
    passed: outcome === "passed",
    // The counts of a gate that was cut short say nothing of the tests that it did not reach.
    tests: outcome === "passed" || outcome === "failed" ? tests : null,
    feedback: feedbackOf(verdict),
    failures: failuresIn(`${output}\n${reason}`, 100_000),
    log: step.log,
  };
}

function gateCodeOf({ script }: Run): string {
  return codeOf(script, ["verify_objective"]);
}
