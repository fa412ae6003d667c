import { dirname } from "node:path";
import {
  decidesTests,
  isCode,
  isInTests,
  isSnapshot,
  manifestOf,
} from "../../ecosystems/ecosystems.ts";
import { namedIn, TestSetUp } from "../../ecosystems/test_set_up.ts";
import { formatJson, jsonAt } from "../../files/json.ts";
import { statOf } from "../../files/stat.ts";
import type { Change, SnapshotStore, Versions } from "../../git/snapshot_store.ts";
import { failedChecks } from "../../loop_script/hooks/gate_checks.ts";
import { codeOf } from "../../loop_script/hooks/gate_code.ts";
import { BASELINE, REQUEST_BASELINE } from "../../loop_script/paths.ts";
import { infoOf, type RunFolder } from "../run/run_folder.ts";
import { runsIn } from "../run/runs.ts";
import { feedbackOf, summaryOf, type Verdict } from "../workspace/checks.ts";
import { isLog } from "../workspace/files/file_tree.ts";
import type { ProjectFiles } from "../workspace/files/project_files.ts";
import { treeLastSeenBy } from "../workspace/files/uncommitted_files.ts";
import { type GateContext, withSite } from "../workspace/objective_gate.ts";
import { leftBehindIn } from "../workspace/set_up/left_behind.ts";
import { refuseIfConfined, refuseIfNotFound } from "../workspace/set_up/refusals.ts";
import { beginStep } from "../workspace/step.ts";
import {
  Baseline,
  type BaselineContext,
  type BaselineGate,
  type Comparison,
  type Edit,
  type SavedBaseline,
  savedBaselineSchema,
} from "./baseline.ts";
import { failuresOf } from "./blame.ts";
import { failureOn } from "./flakiness.ts";
import { describeChange, sidesOf } from "./sides.ts";

const NOW_GREEN = "The project has changed between starts, and the objective gate now passes " +
  "without the agent's work, so it cannot show that the work was done.";
const NO_COUNTS = "The objective gate printed no test counts that riffloop can read,\n" +
  "so the audit can go only by its exit status.";

type Context = GateContext & BaselineContext;

/** How a start finds things. */
interface Start {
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
export async function takeBaseline(context: Context, start: Start): Promise<Baseline> {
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
  context: Context & { baseline: Baseline },
): Promise<BaselineGate> {
  const { baseline, folder } = context;
  const { gate, gate_output } = await measure(context, { isForRequest: true });
  const saved: SavedBaseline = {
    gate,
    tree: (await baseline.snapshot()).tree,
    gate_output: [...new Set([...baseline.saved.gate_output, ...gate_output])],
    tree_at_exit: null,
    is_done: false,
  };
  folder.write(REQUEST_BASELINE, formatJson(saved));
  return gate;
}

/** The snapshots of a workspace pass from run to run, and any of those may yet be resumed. */
function treesNeededBy(folder: RunFolder): string[] {
  const trees = runsIn(dirname(folder.dir), infoOf(folder).workspace)
    .flatMap((run) => [BASELINE, REQUEST_BASELINE].map((file) => run.path(file)))
    .map((path) => jsonAt(path, savedBaselineSchema))
    .flatMap((saved) => [saved?.tree, saved?.tree_at_exit]);
  return [...trees, treeLastSeenBy(folder)].flatMap((tree) => tree ?? []);
}

/** The last baseline, brought up to date. Undefined if the work is new, and needs its own. */
async function carriedOn(
  context: Context,
  { last, isSuperseded, wasUnproven, accepted }: Required<Start>,
): Promise<Baseline | undefined> {
  const { state, hooks, workspace: { files } } = context;
  const { tree, tree_at_exit, is_done } = last.saved;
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

  const versions = await personsVersions(files.snapshots, { now, theirs, accepted });
  const baseline = await last.with({ tree: await files.snapshots.compose(versions, tree) });
  const setUp = new TestSetUp(now);
  const bearsOnTests = [...accepted, ...theirs.map(({ path }) => path)]
    .some((path) => isInTests(path) || setUp.has(path));
  if (!bearsOnTests && !isNewGate && last.gate.passed && state.now.has_baseline) return baseline;

  // The person has changed the tests or the gate, or may have put a failure right. So the gate runs
  // again, without the agent's work.
  const undone = new Map((await baseline.changes()).map(({ path, was }) => [path, was]));
  const { gate, gate_output } = await measure(context, { versions: undone });
  if (gate.passed && !last.gate.passed) {
    context.warn({ kind: "green at start", message: NOW_GREEN });
  }
  return await baseline.with({ gate, gate_output: [...last.saved.gate_output, ...gate_output] });
}

/** The versions of the files that a person has changed or accepted, less any work of the agent's in them. */
async function personsVersions(
  snapshots: SnapshotStore,
  { now, theirs, accepted }: { now: Comparison; theirs: Change[]; accepted: string[] },
): Promise<Versions> {
  const atExit = new Map(theirs.map(({ path, was }) => [path, was]));
  const texts = await snapshots.readTexts(atExit.values());
  const versions: Versions = new Map();
  for (const change of now.changes) {
    const [{ path, was }, left] = [change, atExit.get(change.path)];
    const isAccepted = accepted.includes(path);
    const hasAgentsWork = !isAccepted && left && left !== was && change.now;
    // A file that the agent made stays its own.
    if ((!isAccepted && left === undefined) || (hasAgentsWork && !was)) continue;
    const agents = texts.get(left ?? null) ?? "";
    const text = hasAgentsWork ? await withoutAgentsWork(now.read(change), agents) : undefined;
    // If they have rewritten the agent's own lines, the whole file is theirs.
    versions.set(path, text === undefined ? change.now : await snapshots.addText(text));
  }
  return versions;
}

async function withoutAgentsWork(
  { path, before, after, isWhole }: Edit,
  agents: string,
): Promise<string | undefined> {
  if (!isWhole) return undefined;
  // Tools lay a manifest out afresh, so its keys are compared, and not its lines.
  const undo = (was: string): string | undefined =>
    manifestOf(path)?.undo({ was, now: after }, () => true);
  if (undo(agents) === after) return undo(before);
  const { reverted } = await import("../../text/unified_diff.ts");
  return reverted(after, { before, after: agents });
}

async function takeAfresh(context: Context, last?: Baseline): Promise<Baseline> {
  const { state, settings, workspace, protectedPaths, emit, warn } = context;
  const audits = settings.LOOP_AUDIT !== "0";
  if (last && !last.saved.is_done && audits) await warnOfUnaudited(context, last);
  state.update({ has_baseline: false, objections: {}, accepted: [], doubts_shown: [] });
  context.folder.remove(REQUEST_BASELINE);
  const { verdict, ...measured } = await measure(context);
  if (context.clean && verdict.outcome === "failed") {
    await refuseIfNotFound(verdict.output, { code: measured.gate.code, user: "check" });
    const message = leftBehindIn(verdict.output, context.clean);
    if (message) warn({ kind: "only in checkout", message }, { atOnce: true });
  }
  const snapshot = await workspace.files.snapshot(protectedPaths.found);
  const saved = { ...measured, tree: snapshot.tree, tree_at_exit: null, is_done: false };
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
  { workspace, script, warn }: Context,
  last: Baseline,
): Promise<void> {
  const { tree, tree_at_exit } = last.saved;
  const { testChanges } = await sidesOf(await last.compare(), { ...workspace.files, ...script });
  const agents = tree_at_exit && (await last.between(tree, tree_at_exit)).map(({ path }) => path);
  for (const change of testChanges.filter(({ kind }) => kind !== "added")) {
    const message = `Left by an unfinished run, and no longer audited: ${describeChange(change)}`;
    if (!agents || agents.includes(change.edit.path)) warn({ kind: "unaudited", message });
  }
}

/** Runs the gate, with any `versions` in place of the real files, and notes what it wrote. */
async function measure(
  context: Context,
  { versions = new Map(), isForRequest }: { versions?: Versions; isForRequest?: boolean } = {},
): Promise<{ gate: BaselineGate; gate_output: string[]; verdict: Verdict }> {
  const { protectedPaths } = context;
  // A log may be written again with the same text. A file that is protected by name has to change.
  const marksOf = async (files: ProjectFiles): Promise<Map<string, unknown>> =>
    new Map((await files.list(protectedPaths.found)).paths.map((path) => [
      path,
      protectedPaths.isNamed(path)
        ? files.disk.digestOf(path)
        : statOf(`${files.dir}/${path}`)?.mtime?.getTime(),
    ]));
  const phase = isForRequest ? "request_baseline" : "baseline";
  using step = beginStep(context, phase);
  const { verdict, before, after, takeRewritten } = await withSite(
    context,
    versions,
    async (site) => {
      const [before, verdict] = [await marksOf(site.files), await site.check(step)];
      return { ...site, verdict, before, after: await marksOf(site.files) };
    },
  );
  // A formatter in the gate may rewrite code, and a runner its snapshots. Neither is then the gate's.
  const gate_output = [...new Set([...before.keys(), ...after.keys()])].filter((path) =>
    after.get(path) !== before.get(path) && !isSnapshot(path) &&
    !(before.has(path) && (isCode(path) || decidesTests(path)))
  );
  const { outcome, tests, output, reason } = verdict;
  const summary = summaryOf(verdict, step);
  if (isForRequest) {
    context.emit({ type: "check", cycle: context.state.now.cycle, phase, task: null, ...summary });
  } else {
    context.emit({ type: "baseline", ...summary });
    refuseIfConfined(verdict, "check");
    if (versions.size === 0 && /^(passed|failed)$/.test(outcome)) await takeRewritten();
    await protectedPaths.findNew();
  }
  const [code, passed] = [gateCodeOf(context), outcome === "passed"];
  const gate = {
    ...{ code, passed, tests, log: step.log },
    feedback: feedbackOf(verdict),
    failures: failuresOf(verdict),
    failed_checks: failedChecks(code, verdict),
    named: passed ? [] : namedIn(`${output}\n${reason}`, [...before.keys()].filter(isCode)),
  };
  return { gate, gate_output, verdict };
}

function gateCodeOf({ script }: Context): string {
  return codeOf(script, ["verify_objective"]);
}
