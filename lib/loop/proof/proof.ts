// Proof is a check that fails on the starting code, and passes on the delivered code. It may be the
// person's own gate, that gate with the agent's new tests, or the check of a task.
import { isCode, isDependencyFile, isInTests } from "../../ecosystems/ecosystems.ts";
import { namedIn, namesPath, TestSetUp } from "../../ecosystems/test_set_up.ts";
import type { Versions } from "../../git/snapshot_store.ts";
import { LARGEST_KEPT } from "../../git/snapshots.ts";
import { failedChecks } from "../../loop_script/hooks/gate_checks.ts";
import { wantsProof } from "../../loop_script/hooks/gate_code.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { RETIRED } from "../plan/parse_plan.ts";
import type { PlanFile } from "../plan/plan_file.ts";
import { type FinishedTask, finishedTasks } from "../plan/plan_history.ts";
import type { ProofEvent } from "../run/proof_event.ts";
import { recordSetback, type Setback } from "../run/setback.ts";
import type { Revision } from "../run/state.ts";
import { feedbackOf, type Logged, type Verdict } from "../workspace/checks.ts";
import { type Audit, auditRequest, type Doubt, doubtOf } from "./audit.ts";
import {
  Baseline,
  type BaselineContext,
  type BaselineGate,
  failuresOf,
} from "./baseline/baseline.ts";
import { type AuditContext, runMixed, type Trial } from "./mixed_runs.ts";
import { recordObjection } from "./objections.ts";
import { doubtsOnRequests } from "./request_doubts.ts";
import { failingFiles, type Sides } from "./sides.ts";

const COMMENT = /(\/\/|#).*|\/\*.*\*\//g;

const ADVICE = "Plan a fix. Or, if that check is wrong, copy it into a " +
  `list "${RETIRED}", beside "tasks" in the new plan.`;

/** A finished task, with what its check said on the starting source and on the delivered work. */
export interface CheckedTask extends FinishedTask {
  before?: Logged;
  after?: Logged;
}

/** What the checks say of the work since one baseline. */
export interface Findings extends Audit {
  /** Null if no check fails without the work. */
  shownBy: ProofEvent["shown_by"];
  /** What the delivered tests said of the starting source, if that was worth a run. */
  newTests?: Logged;
  tasks: CheckedTask[];
}

/** All that is known of work whose gates have passed. */
export interface Proof extends Findings {
  /** The findings on the work since a request, and what the gate said when that was taken up. */
  request?: Findings & { gate: BaselineGate; revision: Revision };
  /** Set once a reviewer has read it, and the doubts. */
  isReviewed?: boolean;
}

type ProofContext = AuditContext & BaselineContext & { plan: PlanFile };

/** Runs each task's check on the delivered work, and then looks for a check that fails without it. */
export async function prove(run: ProofContext, audit: Audit): Promise<Setback | Proof> {
  const finished = finishedTasks(run);
  const trials = trialsOf(finished, "check_after");
  const verdicts = await runMixed(run, { versions: new Map(), trials, altersBuild: false });
  const broken = verdicts.findIndex(({ outcome }) => outcome !== "passed");
  if (broken >= 0) return sendBack(run, { ...trials[broken]!, verdict: verdicts[broken]! });

  const tasks = finished.map((it) => ({ ...it, after: verdicts[indexOf(it, trials)] }));
  const whole = await findingsOn(run, { ...audit, tasks });
  const { request, doubts: since } = await findingsOnRequests(run, { ...audit, tasks });
  const retired = finished.filter(({ isRetired }) => isRetired).map(({ id, command }) =>
    doubtOf(`The planner gave up the check of ${id}, which was: ${command}`)
  );
  const doubts = [...audit.doubts, ...since, ...retired, ...doubtsOnRequests(run)];
  return { ...whole, request, doubts: [...new Map(doubts.map((it) => [it.id, it])).values()] };
}

/** Work that has been audited, with its finished tasks. */
type AuditedWork = Audit & Pick<Findings, "tasks">;

async function findingsOn(run: ProofContext, work: AuditedWork): Promise<Findings> {
  const checks = trialsOf(work.tasks, "check_before");
  const after = checks.map(({ command }) =>
    work.tasks.find((it) => it.after && it.command === command)!.after!
  );
  const { newTests, before = [] } = wantsProof(run)
    ? await runOnOldSource(run, { sides: work.sides!, checks, after })
    : {};
  const tasks = work.tasks.map((it) => ({ ...it, before: before[indexOf(it, checks)] }));
  const found = { ...work, newTests, tasks };
  return { ...found, shownBy: proofIn(run, found) };
}

/** Audits the work since each revision that is open, and looks for the proof of the last that needs it. */
async function findingsOnRequests(
  whole: ProofContext,
  work: AuditedWork,
): Promise<Pick<Proof, "request" | "doubts">> {
  const revisions = work.sides ? whole.state.now.revisions : [];
  const [latest, doubts] = [revisions.at(-1), [] as Doubt[]];
  const decisive =
    latest?.proof === "waived" && revisions.findLast((it) => it.proof === "needed") || latest;
  let request: Proof["request"];
  for (const revision of revisions) {
    const run = { ...whole, baseline: await Baseline.ofRequest(whole, revision.request) };
    const audit = await auditRequest(run, work.delivered);
    doubts.push(...audit.doubts);
    if (revision !== decisive) continue;
    const tasks = work.tasks.filter(({ cycle }) => cycle >= revision.cycle);
    request = { ...await findingsOn(run, { ...audit, tasks }), gate: run.baseline.gate, revision };
  }
  return { request, doubts };
}

/** One trial for each distinct check of these tasks, less those that have been given up. */
function trialsOf(tasks: FinishedTask[], phase: string): Required<Trial>[] {
  const checked = tasks.filter(({ command, isRetired }) => command && !isRetired);
  return [...Map.groupBy(checked, ({ command }) => command!)]
    .map(([command, [first]]) => ({ phase, task: first!.id, command }));
}

function indexOf(task: FinishedTask, trials: Trial[]): number {
  return task.isRetired ? -1 : trials.findIndex(({ command }) => command === task.command);
}

function proofIn(
  { baseline: { gate: start } }: ProofContext,
  { oldTests, newTests, delivered, tasks }: Omit<Findings, "shownBy">,
): Findings["shownBy"] {
  // A failure that is hidden has come this far only because the person has accepted it.
  if (!start.passed) return oldTests.shortfall?.isHidden ? "acceptance" : "gate";
  if (newTests && fails(newTests, { code: start.code, delivered })) return "new_tests";
  return tasks.some(({ before }) => before && before.outcome !== "passed") ? "task_checks" : null;
}

function fails(
  verdict: Verdict,
  { code, delivered }: { code: string; delivered: Verdict },
): boolean {
  return failedChecks(code, verdict)?.length !== 0 ||
    (verdict.tests?.failed ?? 0) > (delivered.tests?.failed ?? 0);
}

/** Runs the delivered tests, and the tasks' checks, on the source as it was at the baseline. */
async function runOnOldSource(
  run: ProofContext,
  { sides, checks, after }: { sides: Sides; checks: Trial[]; after: Logged[] },
): Promise<{ newTests?: Logged; before?: Logged[] }> {
  const start = run.baseline.gate;
  const versions = oldSourceFor(checks.map(({ command }) => command).join("\n"), { sides, run });
  const mixed = (trials: Trial[]): Promise<Logged[]> =>
    runMixed(run, { versions, trials, altersBuild: true });
  if (versions.size === 0) return { before: after };
  // A gate that passed needs new tests in order to fail. One that failed is run again only if that
  // may have been chance.
  const isWorthRunning = start.passed
    ? sides.testChanges.length > 0
    : run.state.now.unproven_by && changesOnlyComments(sides);
  if (!isWorthRunning) return { before: await mixed(checks) };

  const gate = { phase: "new_tests" };
  const [newTests, ...before] = await mixed([gate, ...checks]);
  if (!start.passed && newTests!.outcome === "passed") run.flakiness.noteTwoAnswers();
  if (!start.passed || !failsOnlyUntouched(newTests!, sides)) return { newTests, before };
  return { newTests: (await mixed([gate]))[0], before };
}

/**
 * The old source, less what the delivered checks need in order to run at all: the scripts of the tasks'
 * `commands`, and the lists of packages, unless a check is about one of those.
 */
function oldSourceFor(
  commands: string,
  { sides: { oldSource, comparison }, run }: { sides: Sides; run: ProofContext },
): Versions {
  const tasks = new TestSetUp({
    gate: { code: commands },
    paths: [...new Set([...comparison.paths, ...oldSource.keys()])],
    textOf: (path) => run.workspace.files.disk.textOf(path, LARGEST_KEPT),
  });
  // A test is among the old source only if MAY_CHANGE has made it so.
  const stays = (path: string): boolean =>
    (tasks.hasScript(path) && !isInTests(path)) ||
    (isDependencyFile(path) && !namesPath(`${comparison.gate.code}\n${commands}`, path));
  return new Map([...oldSource].filter(([path]) => !stays(path)));
}

/** Such an edit seldom fixes anything, so the gate's failure at the baseline may have been chance. */
function changesOnlyComments({ comparison, sourceEdits, testChanges }: Sides): boolean {
  const codeIn = (text: string): string => text.replace(COMMENT, "").replace(/\s+/g, "");
  return testChanges.length === 0 && sourceEdits.length === comparison.changes.length &&
    sourceEdits.every(({ before, after }) => codeIn(before) === codeIn(after));
}

/** Whether all that fails is tests which the work has not touched. They passed on this source, so it may be chance. */
function failsOnlyUntouched(verdict: Verdict, sides: Sides): boolean {
  const failures = failuresOf(verdict);
  const failing = failingFiles(sides, failures);
  const paths = sides.testChanges.map(({ edit }) => edit.path);
  return failing.length > 0 && namedIn(failures, paths).length === 0 &&
    paths.every((path) => isCode(path) && !failing.includes(path));
}

function sendBack(
  run: ProofContext,
  { task, command, verdict }: { task: string; command: string; verdict: Logged },
): Setback {
  const reason = `The check of the finished task ${task} now fails: ${bothEnds(command, 2000)}`;
  recordObjection(run, { ...verdict, by: "audit", reason });
  const place = run.clean ? "It ran in a fresh checkout, with nothing built. " : "";
  const feedback = feedbackOf({ ...verdict, reason: `${reason}\n${place}${ADVICE}` });
  return recordSetback(run, { by: "audit", feedback, output: verdict.output, log: verdict.log });
}
