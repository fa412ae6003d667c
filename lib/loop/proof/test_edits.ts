// What an edit did to the tests in a file, as far as its text tells.
import { basename, extname } from "node:path";
import { ecosystemOf, isInTests, testsIn } from "../../ecosystems/ecosystems.ts";
import type { Edit } from "./baseline.ts";

/** A test under a new name is the same test if it has kept this share of its words. */
const LIKENESS = 0.6;

/** Whether a file holds more of something than it did. */
export function gains({ path, before, after }: Edit, what: "marker" | "skip" | "exit"): boolean {
  const pattern = ecosystemOf(path)?.[what];
  const times = (text: string): number => pattern && text.match(pattern)?.length || 0;
  return times(after) > times(before);
}

/** The names of the tests that a file no longer has, not even under another name. */
export function lostTests({ path, before, after }: Edit): string[] {
  const [had, has] = [testsIn(path, before), testsIn(path, after)];
  const [oldNames, names] = [had, has].map((tests) => new Set(tests.map(({ name }) => name)));
  const added = has.filter(({ name }) => !oldNames!.has(name)).map(({ code }) => wordsOf(code));
  return had.filter(({ name, code }) => {
    if (names!.has(name)) return false;
    const words = wordsOf(code).difference(wordsOf(name));
    const heir = added.findIndex((it) => words.intersection(it).size >= LIKENESS * words.size);
    if (heir >= 0) added.splice(heir, 1);
    return heir < 0;
  }).map(({ name }) => name);
}

/** For each test file that is gone, the new file that has all of its tests, if there is one. */
export function movesAmong(edits: Edit[]): Map<Edit, Edit> {
  const namesIn = (path: string, text: string): Set<string> =>
    new Set(testsIn(path, text).map(({ name }) => name));
  const tests = edits.filter(({ path }) => isInTests(path));
  const fresh = new Map(
    tests.filter(({ was }) => !was).map((to) => [to, namesIn(to.path, to.after)]),
  );
  const moves = new Map<Edit, Edit>();
  for (const from of tests.filter(({ now }) => !now)) {
    const names = namesIn(from.path, from.before);
    const to = names.size > 0 &&
      fresh.keys().find((to) =>
        names.isSubsetOf(fresh.get(to)!) && !gains({ ...to, before: from.before }, "marker")
      );
    if (to && fresh.delete(to)) moves.set(from, to);
  }
  return moves;
}

/** How often a text has a name as a whole word. */
export function mentions(text: string, name: string): number {
  return name
    ? text.match(new RegExp(`(?<!\\w)${RegExp.escape(name)}(?!\\w)`, "g"))?.length ?? 0
    : 0;
}

/** The name by which other code would mention a file. */
export function stemOf(path: string): string {
  return basename(path, extname(path));
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(/\w+/g));
}
