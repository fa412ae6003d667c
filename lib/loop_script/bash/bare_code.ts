// What counts in some bash, apart from how it is laid out and what is said about it.
import { Cursor, type Span } from "./mask/cursor.ts";
import { skipLines } from "./mask/gaps.ts";
import { lower } from "./mask/lower.ts";
import { expectWord } from "./mask/words.ts";
import { unquoted } from "./quoting.ts";

/** Whole commands without their comments, indents and blank lines. Quoted text stays as it is. */
export function bareCode(code: string): string {
  let [bare, at, gap] = ["", 0, ""];
  for (const { from, to } of [...gapsIn(code), { from: code.length, to: code.length }]) {
    if (from > at) {
      const breaksLine = gap === "\n" && !/(\||&&)$/.test(bare);
      bare += (bare && gap && (breaksLine ? "\n" : " ")) + code.slice(at, from);
      gap = "";
    }
    if (to > from && gap !== "\n") gap = code[from] === "\n" ? "\n" : " ";
    at = Math.max(at, to);
  }
  return bare;
}

/** The comments in whole commands, whether or not they have a line to themselves. */
export function commentsOf(code: string): string[] {
  return gapsIn(code).map(({ from, to }) => code.slice(from, to)).filter((it) => it[0] === "#");
}

function gapsIn(code: string): Span[] {
  const cursor = new Cursor(code, lower);
  cursor.gaps = new Map();
  lower(cursor);
  return [...cursor.gaps].map(([from, to]) => ({ from, to })).sort((a, b) => a.from - b.from);
}

/** Where each word is in an assignment such as `NAME=(a b)`. Undefined for any other statement. */
export function arrayWords(source: string, { from, to }: Span): Span[] | undefined {
  const opening = /^[^=]*=\(/.exec(source.slice(from, to));
  if (!opening) return undefined;
  const cursor = new Cursor(source, lower);
  const words: Span[] = [];
  cursor.at = from + opening[0].length;
  for (skipLines(cursor); cursor.char !== ")"; skipLines(cursor)) {
    words.push({ from: cursor.at, to: cursor.at + expectWord(cursor).length });
  }
  return words;
}

/** The text that a word stands for. Undefined if only running the script would tell. */
export function literalOf(word: string): string | undefined {
  const live = word.replace(
    /'[^']*'|\\[^]|"((?:[^"\\]|\\[^])*)"/g,
    (_, double = "") => double.replace(/\\[^]|[^$`]/g, ""),
  );
  return /[$`\s()<>]/.test(live) ? undefined : unquoted(word);
}
