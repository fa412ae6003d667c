// What an edit did to the tests in a file, as far as its text tells. A source file counts too: it may
// hold tests of its own, as in Rust, or comments that silence a checker.
import { basename, extname } from "node:path";
import { ecosystemOf, testsIn } from "./ecosystems.ts";

/** A line at the end of a test that only closes a block, or belongs to the next test. */
const TRAILER = /^\s*([)\]};,]*\s*$|@|#|\/\/)/;

const IMPORT = /^\s*(import|from|use)\b|\brequire\(/;

/** A file before and after an edit. Either text is "" where there is no file. */
interface Texts {
  path: string;
  before: string;
  after: string;
}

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

/** The blocks of tests in a source file, as one text. */
export function inlineTestsIn(path: string, text: string): string {
  const pattern = ecosystemOf(path)?.inlineTests;
  return pattern && text.match(pattern)?.map((block) => `${block.trimEnd()}\n`).join("\n") || "";
}

/** One version of a source file, with the tests of another in place of its own. */
export function withInlineTests(
  path: string,
  { source, tests }: { source: string; tests: string },
): string {
  const wanted = inlineTestsIn(path, tests);
  if (wanted === inlineTestsIn(path, source)) return source;
  const bare = source.replace(ecosystemOf(path)!.inlineTests!, "").trimEnd();
  return `${bare}\n${wanted && `\n${wanted}`}`;
}

/** The names by which other files may declare the new files that hold tests. */
export function testedModules(edits: Texts[]): string[] {
  return edits.filter(({ path, before, after }) => !before && inlineTestsIn(path, after))
    .flatMap(({ path }) => path.replace(/\.\w+$/, "").split("/"));
}

/** A file's old source with its new tests. It declares any of the new `modules`, so that theirs run too. */
export function withNewTests({ path, before, after }: Texts, modules: string[]): string {
  if (!ecosystemOf(path)?.inlineTests) return before;
  const mixed = withInlineTests(path, { source: before, tests: after });
  const declares = (text: string, name: string): boolean =>
    new RegExp(String.raw`^(pub\S* )?mod ${RegExp.escape(name)}\b`, "m").test(text);
  const fresh = [...new Set(modules)].filter((it) => declares(after, it) && !declares(mixed, it));
  return mixed + fresh.map((name) => `\n#[cfg(test)]\nmod ${name};\n`).join("");
}

/**
 * A file's text `after` an edit, less the suppressions that it has gained. One that has only moved,
 * with its code, from any of the texts `elsewhere` is no gain.
 */
export function withoutNewSuppressions(
  { path, before, after }: Texts,
  elsewhere: string[],
): string {
  const [had, has] = [suppressionsIn(path, before), suppressionsIn(path, after)];
  const [old, now] = [had, has].map((all) => Map.groupBy(all, ({ text }) => text));
  const gained = has.filter(({ text, context }) =>
    now!.get(text)!.length > (old!.get(text)?.length ?? 0) &&
    !elsewhere.some((other) => other.includes(context))
  );
  const kept = gained.map(({ from }, at) => after.slice(gained[at - 1]?.to, from));
  return kept.join("") + after.slice(gained.at(-1)?.to);
}

interface Suppression {
  text: string;
  /** Its lines, and the next one too if they have no code. */
  context: string;
  /** What to cut out. That is its whole line, if nothing else is on it. */
  from: number;
  to: number;
}

function suppressionsIn(path: string, source: string): Suppression[] {
  const pattern = ecosystemOf(path)?.suppression;
  const endOfLine = (at: number): number => source.indexOf("\n", at) + 1 || source.length;
  return (pattern ? [...source.matchAll(pattern)] : []).flatMap(({ 0: text, index }) => {
    const [start, end] = [source.lastIndexOf("\n", index) + 1, endOfLine(index + text.length)];
    const [left, right] = [source.slice(start, index), source.slice(index + text.length, end)];
    const isQuoted = ['"', "'", "`"].some((quote) => left.split(quote).length % 2 === 0);
    if (isQuoted) return [];
    if (!(left + right).trim()) {
      return { text, context: source.slice(start, endOfLine(end)), from: start, to: end };
    }
    const from = start + left.trimEnd().length;
    return { text, context: source.slice(start, end), from, to: index + text.length };
  });
}
