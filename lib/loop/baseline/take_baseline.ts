import { failuresIn } from "../../text/excerpt.ts";
import { isInTests } from "../audit/ecosystems.ts";
import { survey } from "../audit/findings.ts";
import { TestSetUp } from "../audit/test_set_up.ts";
import { codeOf, feedbackOf, isUnchecked, runGate, summaryOf } from "../gates.ts";
import { beginStep, type Run } from "../run.ts";
import { isLog } from "../watch/tree.ts";
import type { BaselineGate, LastRun } from "./baseline.ts";
import { personsChanges, withoutAgentsWork } from "./persons_changes.ts";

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
  const last = baseline.lastRun;
  const theirs = last ? await personsChanges(baseline, last) : [];
  const isNewGate = baseline.gate?.code !== gateCodeOf(run);
  const personChanged = accepted.length + theirs.length > 0 || isNewGate;
  // If the objective's text comes from a file that the agent has edited, the baseline stays.
  const isSameWork = state.now.has_baseline ||
    (run.opening.superseded && !personChanged && !last?.is_done &&
      baseline.isUnchanged(run.hooks.name));
  if (!last || !isSameWork || (last.is_done && personChanged)) await takeAfresh(run, last);
  else if (personChanged || !state.now.has_baseline) {
    const setUp = new TestSetUp(baseline);
    const paths = theirs.filter((path) => !accepted.includes(path));
    baseline.include([...accepted, ...paths], await withoutAgentsWork(run, { paths, ...last }));
    const bearsOnTests = [...accepted, ...paths].some((path) => isInTests(path) || setUp.has(path));
    if (bearsOnTests || isNewGate || !state.now.has_baseline) await retake(run);
  }
  // A gate that stopped early at the baseline had not yet written its log.
  baseline.addGateOutput(accepted.filter(isLog));
  baseline.open();
  state.update({ has_baseline: true });
}

async function takeAfresh(run: Run, last?: LastRun): Promise<void> {
  const { baseline, state, script, settings, emit } = run;
  if (last && !last.is_done && settings.LOOP_AUDIT !== "0") await warnOfUnaudited(run, last);
  state.update({ has_baseline: false, objections: {}, accepted: [] });
  baseline.clear();
  baseline.include(await baseline.measure(() => runBaselineGate(run)));
  const { passed, tests } = baseline.gate!;
  if (passed && !isUnchecked(script)) run.warn({ kind: "green at start", message: ALREADY_GREEN });
  if (!passed && !tests && settings.LOOP_AUDIT !== "0" && new TestSetUp(baseline).hasTests()) {
    emit({ type: "notice", message: NO_COUNTS });
  }
}

/** The tests or the gate are not what they were, so the counts are taken again without the agent's work. */
async function retake(run: Run): Promise<void> {
  const { baseline, shelf } = run;
  const versions = new Map((await baseline.changes()).map(({ path, was }) => [path, was]));
  await shelf.during(versions, () => baseline.measure(() => runBaselineGate(run)));
}

/** A new baseline takes the project as it is, with any shortcut that an unfinished run left in it. */
async function warnOfUnaudited(run: Run, { files_at_exit: atExit }: LastRun): Promise<void> {
  for (const { text, undo, newFile } of (await survey(run)).findings) {
    const isAgents = !atExit || undo.size === 0 ||
      undo.keys().some((path) => Object.hasOwn(atExit, path));
    if (!isAgents || newFile) continue;
    run.warn({
      kind: "unaudited",
      message: `Left by an unfinished run, and no longer audited: ${text}`,
    });
  }
}

async function runBaselineGate(run: Run): Promise<BaselineGate> {
  using step = beginStep(run, "baseline");
  const verdict = await runGate(run, { gate: "verify_objective", step });
  run.emit({ type: "baseline", ...summaryOf(verdict, step) });
  const { outcome, reason, tests, output } = verdict;
  return {
    code: gateCodeOf(run),
    passed: outcome === "passed",
    tests,
    feedback: feedbackOf(verdict),
    failures: failuresIn(`${output}\n${reason}`, 100_000),
    log: step.log,
  };
}

function gateCodeOf({ script }: Run): string {
  return codeOf(script, ["verify_objective"]);
}
