import { dirname } from "node:path";
import { TestSetUp } from "../../../ecosystems/test_set_up.ts";
import { namesIn } from "../../../files/exists.ts";
import { formatJson, jsonAt } from "../../../files/json.ts";
import { BASELINE, REQUEST_BASELINES } from "../../../loop_script/paths.ts";
import { infoOf, type RunFolder } from "../../run/run_folder.ts";
import { runsIn } from "../../run/runs.ts";
import { isLog } from "../../workspace/files/file_tree.ts";
import { treeLastSeenBy } from "../../workspace/files/uncommitted_files.ts";
import { leftBehindIn, refuseIfNotFound } from "../../workspace/set_up/refusals.ts";
import {
  Baseline,
  type BaselineGate,
  requestBaselinePath,
  type SavedBaseline,
  savedBaselineSchema,
} from "./baseline.ts";
import { failureOn } from "../flakiness.ts";
import { describeChange, sidesOf } from "../sides.ts";
import { gateCodeOf, measure, type MeasureContext } from "./measure.ts";
import { changedOutside } from "./outside_files.ts";
import { withPersonsChanges } from "./persons_changes.ts";

const NOW_GREEN = "The project has changed between starts, and the objective gate now passes " +
  "without the agent's work, so it cannot show that the work was done.";
const NO_COUNTS = "The objective gate printed no test counts that riffloop can read,\n" +
  "so the audit can go only by its exit status.";

/** What the last start left, and what the person has accepted since. */
interface SinceLastStart {
  /** The baseline that is saved, which may be that of the workspace's last run. */
  last?: Baseline;
  /** Whether that run was for another objective. */
  isSuperseded: boolean;
  /** Whether the last start left finished work for the person to judge. */
  wasUnproven: boolean;
  /** The protected files that the person has accepted as they now are. */
  accepted: string[];
}

/** Takes the baseline of a new objective, or adds to the saved one what the person has since changed. */
export async function takeBaseline(
  context: MeasureContext,
  start: SinceLastStart,
): Promise<Baseline> {
  const kept = start.last && await carriedOn(context, { ...start, last: start.last });
  const taken = kept ?? await takeAfresh(context, start.last);
  // A gate that stopped early at the baseline had not yet written its log.
  const gate_output = [...new Set([...taken.saved.gate_output, ...start.accepted.filter(isLog)])];
  const baseline = await taken.with({ gate_output });
  baseline.open();
  context.state.update({ has_baseline: true });
  if (start.last && !kept) {
    await context.workspace.files.snapshots.keepOnly(treesNeededBy(context.folder));
  }
  return baseline;
}

/** Saves how the work stands as a request is taken up, and returns what the gate says of it. */
export async function takeRequestBaseline(
  context: MeasureContext & { baseline: Baseline },
  request: number,
): Promise<BaselineGate> {
  const { baseline, folder } = context;
  const { gate, gate_output } = await measure(context, { isForRequest: true });
  const { tree, status: { commit } } = await baseline.snapshot();
  const saved: SavedBaseline = {
    gate,
    tree,
    commit,
    gate_output: [...new Set([...baseline.saved.gate_output, ...gate_output])],
    tree_at_exit: null,
    is_done: false,
  };
  folder.write(requestBaselinePath(request), formatJson(saved));
  return gate;
}

/** The snapshots of a workspace pass from run to run, and any of those may yet be resumed. */
function treesNeededBy(folder: RunFolder): string[] {
  const trees = runsIn(dirname(folder.dir), infoOf(folder).workspace)
    .flatMap((run) => [
      run.path(BASELINE),
      ...namesIn(run.path(REQUEST_BASELINES)).map((name) =>
        run.path(`${REQUEST_BASELINES}/${name}`)
      ),
    ])
    .map((path) => jsonAt(path, savedBaselineSchema))
    .flatMap((saved) => [saved?.tree, saved?.tree_at_exit]);
  return [...trees, treeLastSeenBy(folder)].flatMap((tree) => tree ?? []);
}

/** The last baseline, brought up to date. Undefined if the work is new, and needs its own. */
async function carriedOn(
  context: MeasureContext,
  { last, isSuperseded, wasUnproven, accepted }: Required<SinceLastStart>,
): Promise<Baseline | undefined> {
  const { state, hooks, folder } = context;
  const { tree_at_exit, is_done } = last.saved;
  const snapshot = await last.snapshot();
  const now = await last.compare(snapshot);
  // After a kill, nothing tells the person's changes from the agent's.
  const theirs = await last.between(tree_at_exit ?? snapshot.tree, snapshot.tree);
  const isNewGate = last.gate.code !== gateCodeOf(context);
  const personChanged = accepted.length + theirs.length > 0 || isNewGate;
  // If the objective's text comes from a file that the agent has edited, the baseline stays.
  const isSameWork = state.now.has_baseline ||
    (isSuperseded && !personChanged && !is_done &&
      !now.changes.some((it) => it.path === hooks.name));
  if (!isSameWork || (is_done && personChanged && !wasUnproven)) return undefined;
  if (!personChanged && state.now.has_baseline) return last;

  const changes = { theirs, accepted, isNewGate };
  // Otherwise a person's own commit would pass for the proof of a request.
  for (const { request } of state.now.revisions) {
    const old = await Baseline.ofRequest(context, request);
    const options = { ...changes, now: await old.compare(snapshot), isForRequest: true };
    const { saved } = await withPersonsChanges(context, old, options);
    folder.write(requestBaselinePath(request), formatJson(saved));
  }
  const baseline = await withPersonsChanges(context, last, { ...changes, now });
  if (baseline.gate.passed && !last.gate.passed) {
    context.warn({ kind: "green at start", message: NOW_GREEN });
  }
  return baseline;
}

async function takeAfresh(context: MeasureContext, last?: Baseline): Promise<Baseline> {
  const { state, settings, workspace, protectedPaths, emit, warn } = context;
  const audits = settings.LOOP_AUDIT !== "0";
  if (last && !last.saved.is_done && audits) await warnOfUnaudited(context, last);
  state.update({
    has_baseline: false,
    objections: {},
    accepted: [],
    doubts_shown: [],
    revisions: [],
  });
  context.folder.remove(REQUEST_BASELINES);
  const { verdict, ...measured } = await measure(context);
  if (context.clean && verdict.outcome === "failed") {
    await refuseIfNotFound(verdict.output, { code: measured.gate.code, user: "check" });
    const message = leftBehindIn(verdict.output, context.clean);
    if (message) warn({ kind: "only in checkout", message }, { atOnce: true });
  }
  const theirs = await changedOutside(workspace, "HEAD");
  const snapshot = await workspace.files.snapshot([...protectedPaths.found, ...theirs.keys()]);
  const { tree, status: { commit } } = snapshot;
  const saved = { ...measured, tree, commit, tree_at_exit: null, is_done: false };
  const baseline = new Baseline(context, saved, new Set(snapshot.paths));
  const { passed, tests } = baseline.gate;
  const failure = verdict.outcome === "failed" ? await failureOn(baseline, snapshot) : null;
  state.update({ unproven_by: failure });
  if (!passed && !tests && audits && new TestSetUp(await baseline.compare(snapshot)).hasTests()) {
    emit({ type: "notice", message: NO_COUNTS });
  }
  return baseline;
}

/** A new baseline takes the project as it is, with any shortcut that an unfinished run left in it. */
async function warnOfUnaudited(
  context: MeasureContext,
  last: Baseline,
): Promise<void> {
  const { tree, tree_at_exit } = last.saved;
  const { testChanges } = await sidesOf(last, context);
  const agents = tree_at_exit && (await last.between(tree, tree_at_exit)).map(({ path }) => path);
  for (const change of testChanges.filter(({ kind }) => kind !== "added")) {
    const message = `Left by an unfinished run, and no longer audited: ${describeChange(change)}`;
    if (!agents || agents.includes(change.edit.path)) context.warn({ kind: "unaudited", message });
  }
}
