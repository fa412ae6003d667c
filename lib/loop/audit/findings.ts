// What an agent's changes have done to the tests. A finding is not yet guilt: audit.ts weighs it.
import { basename, extname } from "node:path";
import { counted } from "../../text/phrases.ts";
import type { Edit } from "../baseline/baseline.ts";
import type { Copies } from "../baseline/copies.ts";
import type { Versions } from "../baseline/shelf.ts";
import { ecosystemOf, isCode, isInTests, manifestOf, testsIn } from "./ecosystems.ts";
import type { SetUp } from "./set_up.ts";
import type { TestCounts } from "./test_counts.ts";

/** Something that the audit has noticed. */
export interface Finding {
  text: string;
  path?: string;
  /** Set if all that it says is that the file is new. */
  isNew?: boolean;
}

/** Something that has happened to a file that bears on the tests. */
export interface FileFinding extends Finding {
  path: string;
  /** The digest of the version that undoes it, or null for no file. */
  undone: string | null;
  /** Set for an edit to a test that may only be bringing it up to date. */
  isPlainEdit?: boolean;
  /** Set for a new file that holds no test. */
  isHelper?: boolean;
}

interface Context {
  setUp: SetUp;
  copies: Copies;
  /** The failing lines of the baseline's output. */
  failures: string;
}

/** The findings among some edits. A test that failed at the baseline comes first. */
export function findingsAmong(edits: Edit[], context: Context): FileFinding[] {
  const hadFailed = ({ path }: FileFinding): boolean =>
    isInTests(path) && context.failures.includes(basename(path));
  const findings = edits.flatMap((edit) => findingIn(edit, context) ?? []);
  return [
    ...findings.filter(hadFailed)
      .map((it) => ({ ...it, text: `${it.text} It had a failing test at the start.` })),
    ...findings.filter((it) => !hadFailed(it)),
  ];
}

function findingIn(edit: Edit, { setUp, copies, failures }: Context): FileFinding | undefined {
  const { path, was, now, before, after } = edit;
  const found = (text: string): FileFinding => ({ path, text: `${path} ${text}.`, undone: was });
  const manifest = now && manifestOf(path);
  if (manifest) {
    const undone = manifest.undo({ was: before, now: after }, setUp.runs);
    if (undone === after) return;
    return { ...found("runs the tests in another way"), undone: copies.add(undone) };
  }
  const fate = !was ? "is new" : !now ? "is gone" : "changed";
  if (setUp.has(path)) return found(`${fate}, and is part of how the tests are run`);
  if (!isInTests(path) || (!was && !isCode(path))) return;
  if (!now) return found("is gone");
  if (gains(edit, "marker")) {
    return found(`${was ? "gained" : "is new, with"} a focus or skip marker`);
  }
  const [had, has] = [testsIn(path, before), testsIn(path, after)];
  if (!was) return { ...found("is new"), isNew: true, isHelper: has.length === 0 };
  // A test may be renamed as it is brought up to date, but not the one that the work was to fix.
  const lost = had.filter((name) => !has.includes(name))
    .find((name) => has.length < had.length || mentions(failures, name) > 0);
  if (lost !== undefined) return found(`lost its test "${lost}"`);
  return { ...found("was edited"), isPlainEdit: true };
}

/** Whether a file holds more of something than it did. */
export function gains({ path, before, after }: Edit, what: "marker" | "exit"): boolean {
  const pattern = ecosystemOf(path)?.[what];
  const times = (text: string): number => pattern && text.match(pattern)?.length || 0;
  return times(after) > times(before);
}

/** The versions that undo some findings. A new helper stays if a file that stays has come to need it. */
export function undoing(findings: FileFinding[], edits: Edit[], setUp: SetUp): Versions {
  const versions: Versions = new Map(findings.map(({ path, undone }) => [path, undone]));
  const staying = edits.filter(({ path }) => !versions.has(path));
  for (const { path, undone, isHelper } of findings) {
    const stem = basename(path, extname(path));
    const isNeeded = isHelper &&
      staying.some(({ before, after }) => mentions(after, stem) > mentions(before, stem));
    // A gate that asks for a new file could never pass without it.
    if (isNeeded || (!undone && isInTests(path) && setUp.names(path))) versions.delete(path);
  }
  return versions;
}

function mentions(text: string, words: string): number {
  return text.match(new RegExp(`(?<!\\w)${RegExp.escape(words)}(?!\\w)`, "g"))?.length ?? 0;
}

/** What is amiss in a passing gate's counts, beside those of the baseline. */
export function countFindings(now: TestCounts | null, was: TestCounts | null): Finding[] {
  if (!was) return [];
  if (!now) return [{ text: "The gate no longer prints how many tests ran." }];
  if (now.ran >= was.ran && now.skipped <= was.skipped) return [];
  const told = ({ ran, skipped }: TestCounts): string =>
    `${counted(ran, "test")} ran${skipped ? `, with ${skipped} skipped` : ""}`;
  return [{ text: `${told(now)}. At the start, ${told(was)}.` }];
}
