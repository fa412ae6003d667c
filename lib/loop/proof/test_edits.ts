// What an edit did to the tests in a file, as far as its text tells.
import { basename, extname } from "node:path";
import { ecosystemOf, testsIn } from "../../ecosystems/ecosystems.ts";
import type { Texts } from "../../ecosystems/embedded_tests.ts";

/** A line at the end of a test that only closes a block, or belongs to the next test. */
const TRAILER = /^\s*([)\]};,]*\s*$|@|#|\/\/)/;

const IMPORT = /^\s*(import|from|use)\b|\brequire\(/;

/** Whether a file holds more of something than it did. */
export function gains(
  { path, before, after }: Texts,
  what: "marker" | "skip" | "exit" | "suppression" | "underTest",
): boolean {
  const pattern = ecosystemOf(path)?.[what];
  const times = (text: string): number => pattern && text.match(pattern)?.length || 0;
  return times(after) > times(before);
}

/** Whether a file has more tests than it had, and all else in it but its imports is as it was. */
export function onlyGainsTests(edit: Texts): boolean {
  const { path, before, after } = edit;
  const [had, lines] = [testsIn(path, before), new Set(after.split("\n").map((it) => it.trim()))];
  return testsIn(path, after).length > had.length && !gains(edit, "marker") &&
    before.split("\n").every((line) => lines.has(line.trim()) || !line || IMPORT.test(line)) &&
    had.map(({ code }) => code.split("\n")).every((lines) =>
      after.includes(lines.slice(0, lines.findLastIndex((it) => !TRAILER.test(it)) + 1).join("\n"))
    );
}

/** What has become of the old tests in a file that is still there, in words that follow its path. */
export function fateOfTests(edit: Texts): string {
  if (gains(edit, "marker")) return "gained a focus or skip marker";
  const [lost] = lostTests(edit);
  return lost === undefined ? "was edited" : `lost its test "${lost}"`;
}

/** Whether an edit skips any test, or takes away one that some `failures` name. */
export function disablesTest(edit: Texts, failures: string): boolean {
  return gains(edit, "marker") || lostTests(edit).some((name) => mentions(failures, name));
}

/** The tests that a file no longer has. If it has as many as before, they may only have new names. */
export function lostTests({ path, before, after }: Texts): string[] {
  const namesIn = (text: string): string[] => testsIn(path, text).map(({ name }) => name);
  const [had, has] = [namesIn(before), namesIn(after)];
  return has.length < had.length ? had.filter((name) => !has.includes(name)) : [];
}

/** How often a text has a name as a whole word. */
export function mentions(text: string, name: string): number {
  return name && text.includes(name)
    ? text.match(new RegExp(`(?<!\\w)${RegExp.escape(name)}(?!\\w)`, "g"))?.length ?? 0
    : 0;
}

/** The name by which other code would mention a file. */
export function stemOf(path: string): string {
  return basename(path, extname(path));
}
