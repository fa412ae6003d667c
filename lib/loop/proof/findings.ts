// What an agent's changes have done to the tests. A finding alone fails no run: audit.ts decides.
import { basename } from "node:path";
import { isCode, isInTests, isShell, manifestOf, testsIn } from "../../ecosystems/ecosystems.ts";
import type { TestCounts } from "../../ecosystems/test_counts.ts";
import { TestSetUp } from "../../ecosystems/test_set_up.ts";
import { isStamp, type SnapshotStore, type Versions } from "../../git/snapshot_store.ts";
import { counted } from "../../text/phrases.ts";
import type { BaselineGate, Comparison, Edit } from "./baseline.ts";
import { gains, lostTests, mentions, movesAmong, stemOf } from "./test_edits.ts";

/** Something that the audit has noticed. */
export interface Finding {
  text: string;
  /** The versions of files that undo it. One in the counts, or in a source file, has none. */
  undo: Versions;
  /** Set for an edit that may only bring a test up to date. */
  isPlainEdit?: boolean;
  /** Set if all that it says is that this file is new. */
  newFile?: string;
  /** Set if no second run can clear it, as when it is in a source file, along with the work. */
  isFinal?: boolean;
}

/** The agent's changes, as far as they could bear on the tests. */
export interface Survey {
  setUp: TestSetUp;
  edits: Edit[];
  start: BaselineGate;
  /** Those about a test that failed at the baseline come first. */
  findings: Finding[];
}

interface Context extends Omit<Survey, "findings">, Pick<Comparison, "textOf"> {
  snapshots: SnapshotStore;
  moves: Map<Edit, Edit>;
  /** Whether more tests are skipped than at the baseline. */
  skipsMore: boolean;
}

/** Compares the project with its baseline. `tests` are the counts of a gate that now passes. */
export async function survey(
  comparison: Comparison,
  { snapshots, tests }: { snapshots: SnapshotStore; tests?: TestCounts | null },
): Promise<Survey> {
  const [setUp, start] = [new TestSetUp(comparison), comparison.gate];
  const edits = comparison.changes
    .filter(({ path }) => isCode(path) || isInTests(path) || setUp.has(path, { isNew: true }))
    .map(comparison.read);
  const moves = movesAmong(edits.filter(({ path }) => !setUp.has(path)));
  const moved = new Set(moves.values());
  const skipsMore = (tests?.skipped ?? 0) > (start.tests?.skipped ?? Infinity);
  const context = { ...comparison, setUp, edits, start, snapshots, moves, skipsMore };
  const found: { finding: Finding; hadFailed: boolean }[] = [];
  for (const edit of edits.filter((edit) => !moved.has(edit))) {
    const finding = await findingIn(edit, context);
    if (!finding) continue;
    found.push({ finding, hadFailed: finding.undo.size > 0 && hadFailingTest(edit, start) });
  }
  const findings = [
    ...found.filter((it) => it.hadFailed)
      .map(({ finding }) => ({ ...finding, text: `${finding.text} It failed at the start.` })),
    ...found.filter((it) => !it.hadFailed).map((it) => it.finding),
    ...tests === undefined ? [] : inCounts(tests, start.tests),
  ];
  return { setUp, edits, start, findings };
}

async function findingIn(edit: Edit, context: Context): Promise<Finding | undefined> {
  const { setUp, start, textOf, moves } = context;
  const { path, was } = edit;
  const isSetUp = setUp.has(path, { isNew: !was });
  if (!isSetUp && !isInTests(path)) return inSource(edit, context);
  if (was && !isStamp(was) && textOf(path) === undefined) {
    return beyondUndoing(edit, "changed, and the copy of it from the start is lost");
  }
  if (moves.has(edit)) return inMove(edit, moves.get(edit)!, start);
  return isSetUp ? await inSetUp(edit, context) : inTest(edit, start);
}

function beyondUndoing(edit: Edit, text: string): Finding {
  return { ...about(edit, text), undo: new Map(), isFinal: true };
}

function about({ path, was }: Edit, text: string): Finding {
  return { text: `${path} ${text}.`, undo: new Map([[path, was]]) };
}

async function inSetUp(
  edit: Edit,
  { setUp, edits, snapshots }: Context,
): Promise<Finding | undefined> {
  const { path, was, now, before, after } = edit;
  const [old, current] = [withoutSources(before, edits), withoutSources(after, edits)];
  const manifest = now && manifestOf(path);
  if (manifest) {
    if (manifest.undo({ was: old, now: current }, setUp.runs) === current) return;
    const undone = await snapshots.addText(manifest.undo({ was: before, now: after }, setUp.runs));
    return { ...about(edit, "runs the tests in another way"), undo: new Map([[path, undone]]) };
  }
  if (was && now && edit.isWhole && old === current) return;
  return about(edit, `${!was ? "is new" : !now ? "is gone" : "changed"}, and sets up the tests`);
}

/** Drops the names of new and deleted source files, since a build's list of them has to follow. */
function withoutSources(text: string, edits: Edit[]): string {
  const stems = new Set(
    edits.filter(({ path, was, now }) => !(was && now) && isCode(path) && !isShell(path))
      .filter(({ path }) => !isInTests(path)).map(({ path }) => stemOf(path)),
  );
  return text.replace(
    /(?<![ \t])[ \t]*(\\\n\s*)?(?<![\w./-])([\w./-]+\.\w+)/g,
    (whole, _, file) => stems.has(stemOf(file)) ? "" : whole,
  );
}

function inTest(edit: Edit, start: BaselineGate): Finding | undefined {
  const { path, was, now } = edit;
  if (!was && !isCode(path)) return;
  if (!now) return about(edit, "is gone");
  if (gains(edit, "marker")) {
    return about(edit, `${was ? "gained" : "is new, with"} a focus or skip marker`);
  }
  if (!was) return { ...about(edit, "is new"), newFile: path };
  const lost = lostTests(edit);
  const isShorter = testsIn(path, edit.after).length < testsIn(path, edit.before).length;
  const missed = lost.find((name) => mentions(start.failures, name)) ?? (isShorter && lost[0]);
  if (missed) return about(edit, `lost its test "${missed}"`);
  return { ...about(edit, "was edited"), isPlainEdit: true };
}

/** A test that follows its module is edited on the way. Only counts can show that it still runs. */
function inMove(from: Edit, to: Edit, start: BaselineGate): Finding {
  const { text, undo } = about(from, `moved to ${to.path}`);
  const isPlainEdit = from.was !== to.now && start.tests !== null;
  return { text, undo: undo.set(to.path, null), isPlainEdit };
}

/** Source can skip the test that calls it, and in Rust it holds tests of its own. */
function inSource(edit: Edit, context: Context): Finding | undefined {
  const { edits, setUp, start, skipsMore } = context;
  const isElsewhere = (name: string): boolean =>
    edits.some(({ path, after }) => testsIn(path, after).some((test) => test.name === name));
  const lost = lostTests(edit).find((name) => mentions(start.failures, name) && !isElsewhere(name));
  const text = lost
    ? `lost its test "${lost}", which failed at the start`
    : skipsMore && gains(edit, "skip") && "gained a skip marker, and more tests are skipped";
  if (text) return beyondUndoing(edit, text);
  if (!setUp.runsProgram(edit.path)) return;
  return { ...about(edit, "changed, and the gate runs it"), undo: new Map(), isPlainEdit: true };
}

function inCounts(now: TestCounts | null, was: TestCounts | null): Finding[] {
  if (!was || (now && now.ran >= was.ran && now.skipped <= was.skipped)) return [];
  const told = ({ ran, skipped }: TestCounts): string =>
    `${counted(ran, "test")} ran${skipped ? `, and ${skipped} did not` : ""}`;
  const state = now ? told(now) : "The gate prints no test counts";
  return [{ text: `${state}. At the start, ${told(was)}.`, undo: new Map() }];
}

function hadFailingTest({ path, before }: Edit, { failures }: BaselineGate): boolean {
  const tests = testsIn(path, before);
  return tests.length > 0 &&
    (mentions(failures, basename(path)) > 0 || tests.some(({ name }) => mentions(failures, name)));
}
