// The work has two sides. Its tests are all that says what passing means, and its source is the rest.
// Either side can be taken back to the baseline while the other stays as it is delivered.
import { basename, dirname, normalize } from "node:path";
import {
  ecosystemOf,
  isCode,
  isInTests,
  isNamedAsTest,
  isShell,
  manifestOf,
  testsIn,
} from "../../ecosystems/ecosystems.ts";
import {
  fateOfTests,
  gains,
  inlineTestsIn,
  mentions,
  onlyGainsTests,
  stemOf,
  testedModules,
  withInlineTests,
  withNewTests,
  withoutNewSuppressions,
} from "../../ecosystems/test_edits.ts";
import { namedIn, TestSetUp } from "../../ecosystems/test_set_up.ts";
import type { SnapshotStore, Version, Versions } from "../../git/snapshot_store.ts";
import { globOf } from "../workspace/protection/protected_paths.ts";
import type { InWorkspace } from "../workspace/workspace.ts";
import type { Baseline, Comparison, Edit } from "./baseline/baseline.ts";

const NOT_FOUND =
  /^.*(cannot find|no module named|not found|no such file|failed to (load|resolve)).*/gim;

const SUPPRESSES = "gained a comment that silences a checker";

/** What the work has done to the tests in one file. */
export interface TestChange {
  /** An `added` one is a new file, or one that has only gained tests. */
  kind: "added" | "edited" | "suppression" | "set-up";
  /** In words that follow its path. */
  what: string;
  /** Its texts are those of the file without and with the change. */
  edit: Edit;
  /** The file without the change. Any work on the source in it stays. */
  undone: Version | null;
}

/** The work, split. */
export interface Sides {
  comparison: Comparison;
  setUp: TestSetUp;
  testChanges: TestChange[];
  /** The edits to source code. */
  sourceEdits: Edit[];
  /** The versions that take the source back to the baseline. */
  oldSource: Versions;
  /** Whether `MAY_CHANGE` has let the work change tests, so that there may be fewer of them. */
  hasFreedTests: boolean;
}

interface SplitContext {
  comparison: Comparison;
  setUp: TestSetUp;
  edits: Edit[];
  snapshots: SnapshotStore;
}

/** Splits all that has changed since a baseline. Whatever the script's `MAY_CHANGE` matches is source. */
export async function sidesOf(
  baseline: Baseline,
  { workspace: { files: { snapshots } }, script }: Pick<InWorkspace, "workspace" | "script">,
): Promise<Sides> {
  const comparison = await baseline.compare();
  const setUp = new TestSetUp(comparison);
  const isFree = await matcherOf(script.mayChange);
  const isTests = (path: string): boolean =>
    isInTests(path) || isSetUp(path, { comparison, setUp });
  const edits = comparison.changes.filter(({ path }) => isCode(path) || isTests(path))
    .map(comparison.read);
  const { sourceEdits = [], others = [] } = Object.groupBy(
    edits,
    ({ path }) => isTests(path) ? "others" : "sourceEdits",
  );
  const context = { comparison, setUp, edits, snapshots };
  const needed = neededAmong(others, { sourceEdits, comparison });
  const modules = testedModules(sourceEdits);

  const oldSource: Versions = new Map(comparison.changes.map(({ path, was }) => [path, was]));
  const testChanges: TestChange[] = [];
  for (const edit of edits.filter(({ path }) => !isFree(path))) {
    const { path, was, now, before, after } = edit;
    const [isSource, manifest] = [!isTests(path), manifestOf(path)];
    const change = await (isSource ? inSource : inTests)(edit, context);
    if (change && !needed.has(edit)) testChanges.push(change);
    if (change && !isSource && !manifest) oldSource.delete(path);
    if (!now || !edit.isWhole) continue;
    // A file that has both sides in it gets its old source, and its new tests.
    const mixed = isSource
      ? withNewTests(edit, modules)
      : change && manifest?.undo({ was: after, now: before }, setUp.runs) || before;
    if (mixed !== before) oldSource.set(path, await snapshots.addText(mixed, was));
  }
  const hasFreedTests = edits.some(({ path, before }) =>
    isFree(path) && (isTests(path) || inlineTestsIn(path, before))
  );
  return { comparison, setUp, testChanges, sourceEdits, oldSource, hasFreedTests };
}

/** A change in a sentence. */
export function describeChange({ edit, what }: TestChange): string {
  return `${edit.path} ${what}.`;
}

/** The baseline's files whose tests some `failures` are about: by their paths, or else by the tests' names. */
export function failingFiles({ comparison, testChanges }: Sides, failures: string): string[] {
  const { paths, textOf } = comparison;
  const changed = new Set(testChanges.map(({ edit }) => edit.path));
  const candidates = paths.filter((path) => isInTests(path) || changed.has(path));
  const testsOf = (path: string): { name: string }[] => testsIn(path, textOf(path) ?? "");
  const named = namedIn(failures, candidates)
    .filter((path) => isNamedAsTest(path) || testsOf(path).length > 0);
  if (named.length > 0 || !failures) return named;
  return candidates.filter((path) => testsOf(path).some(({ name }) => mentions(failures, name)));
}

/** Whether what failed at the baseline may be a linter or a search, to which a test is code like any other. */
export function mayFaultCode({ setUp, comparison: { gate: start } }: Sides): boolean {
  return setUp.readsCode() && !start.tests?.failed;
}

async function matcherOf(entries: string[]): Promise<(path: string) => boolean> {
  const paths = entries.map((entry) => normalize(entry).replace(/(?<=.)\/$/, ""));
  const globs = await Promise.all(paths.map(globOf));
  return (path) => paths.includes(".") || globs.some((matches) => matches(path));
}

/** A linter skips what git ignores. So once one has failed, that list is among its settings. */
function isSetUp(
  path: string,
  { comparison: { gate }, setUp, isNew = true }: Pick<SplitContext, "comparison" | "setUp"> & {
    isNew?: boolean;
  },
): boolean {
  const mayHideFault = /^\.(git)?ignore$/.test(basename(path)) && gate.named.length > 0;
  return setUp.has(path, { isNew }) || (mayHideFault && setUp.readsCode());
}

/** A file that is all tests, or their set-up. Undefined if the edit leaves them as they were. */
async function inTests(edit: Edit, context: SplitContext): Promise<TestChange | undefined> {
  const { path, was, now, before, after } = edit;
  const change = (kind: TestChange["kind"], what: string): TestChange => (
    { kind, what, edit, undone: was }
  );
  const isHelper = [before, after].every((text) => ecosystemOf(path)?.onlyHelps?.(path, text));
  if (isSetUp(path, { ...context, isNew: !was }) && !isHelper) return await inSetUp(edit, context);
  if (!isInTests(path) && !isHelper) return undefined;
  if (!was) return change("added", "is new");
  if (!now) return change("edited", "is gone");
  const hadFailed = context.comparison.gate.named.includes(path);
  if (hadFailed && gains(edit, "suppression")) return change("suppression", SUPPRESSES);
  return edit.isWhole && onlyGainsTests(edit)
    ? change("added", "gained tests")
    : change("edited", fateOfTests(edit));
}

async function inSetUp(
  edit: Edit,
  { setUp, edits, snapshots }: SplitContext,
): Promise<TestChange | undefined> {
  const { path, was, now, before, after } = edit;
  const [old, current] = [withoutSources(before, edits), withoutSources(after, edits)];
  const manifest = now && manifestOf(path);
  if (!manifest) {
    if (was && now && edit.isWhole && old === current) return undefined;
    const what = `${!was ? "is new" : !now ? "is gone" : "changed"}, and sets up the checks`;
    return { kind: "set-up", what, edit, undone: was };
  }
  if (manifest.undo({ was: old, now: current }, setUp.runs) === current) return undefined;
  const undone = await snapshots.addText(manifest.undo({ was: before, now: after }, setUp.runs));
  return { kind: "set-up", what: "sets up the checks in another way", edit, undone };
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

/** The tests and suppressions inside a source file. Undefined if it has the same as it had. */
async function inSource(
  edit: Edit,
  { edits, snapshots }: SplitContext,
): Promise<TestChange | undefined> {
  const { path, now, before, after, isWhole } = edit;
  if (!now || !isWhole) return undefined;
  const withOldTests = withInlineTests(path, { source: after, tests: before });
  const elsewhere = edits.map((it) => it.before);
  const text = withoutNewSuppressions({ path, before, after: withOldTests }, elsewhere);
  if (text === after) return undefined;
  const change = { edit: { ...edit, before: text }, undone: await snapshots.addText(text, now) };
  if (text !== withOldTests) return { ...change, kind: "suppression", what: SUPPRESSES };
  const tests = { path, before: inlineTestsIn(path, before), after: inlineTestsIn(path, after) };
  if (!tests.before || onlyGainsTests(tests)) {
    return { ...change, kind: "added", what: "gained tests" };
  }
  const what = fateOfTests(tests).replace("was edited", "has tests that were edited");
  return { ...change, kind: "edited", what };
}

/** The new helpers and data that stay in every run: the source uses them, or a failing test lacked them. */
function neededAmong(
  edits: Edit[],
  { sourceEdits, comparison: { gate, textOf } }: { sourceEdits: Edit[]; comparison: Comparison },
): Set<Edit> {
  const helpers = edits.filter(({ path, was, after }) =>
    !was && isInTests(path) && testsIn(path, after).length === 0
  );
  const gainsWord = ({ before, after }: Edit, word: string): boolean =>
    mentions(after, word) > mentions(before, word);
  const missing = gate.failures.match(NOT_FOUND)?.join("\n") ?? "";
  const failingTests = gate.named.filter(isInTests).map(textOf).join("\n");
  const needed = new Set(helpers.filter(({ path }) => {
    // A test is often named after a new function, so source has to name its folder too.
    const words = [stemOf(path), basename(dirname(path))];
    return mentions(missing, stemOf(path)) || mentions(failingTests, basename(path)) ||
      sourceEdits.some((edit) => words.every((word) => gainsWord(edit, word)));
  }));
  // The set grows as it is walked, since a file that is needed may need others in turn.
  for (const user of needed) {
    for (const helper of helpers) if (gainsWord(user, stemOf(helper.path))) needed.add(helper);
  }
  return needed;
}
