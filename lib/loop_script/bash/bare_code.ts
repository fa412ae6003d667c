// What counts in some bash, apart from how it is laid out and what is said about it.
import { Cursor, type Span } from "./mask/cursor.ts";
import { skipLines } from "./mask/gaps.ts";
import { lower } from "./mask/lower.ts";
import { expectWord } from "./mask/words.ts";
import { unquoted } from "./quoting.ts";

/** After these, a command goes on over a line end. */
const GOES_ON = /((?<!\\)(\||&&|\()|(^|\n)(then|do|else|\{))$/;
const OPERATOR = /[;&|<>()]/;

/** Whole commands without their comments, however they are laid out. Quoted text stays as it is. */
export function bareCode(code: string): string {
  let [bare, at, gap] = ["", 0, ""];
  for (const { from, to } of [...layoutSpansIn(code), { from: code.length, to: code.length }]) {
    if (from > at) {
      const endsCommand = gap === "\n" && !GOES_ON.test(bare.slice(-6)) && code[at] !== ")";
      const isNeeded = !OPERATOR.test(bare.at(-1) + code[at]!);
      bare += (bare && gap && (endsCommand ? "\n" : isNeeded ? " " : "")) + code.slice(at, from);
      gap = "";
    }
    if (to > from && gap !== "\n") gap = /[\n;]/.test(code[from]!) ? "\n" : " ";
    at = Math.max(at, to);
  }
  return bare;
}

/** The text that a statement prints and the word that ends it, if it is `cat` of a quoted heredoc. */
export function heredocIn(statement: string): { text: string; end: string } | undefined {
  const [, , end, text] = /^cat *<< *(['"])(\w+)\1[ \t]*(?:#.*)?\n([^]*)\n\2$/.exec(statement) ??
    [];
  return end ? { text: text!, end } : undefined;
}

/** The comments in whole commands, whether or not they have a line to themselves. */
export function commentsOf(code: string): string[] {
  return layoutSpansIn(code).map(({ from, to }) => code.slice(from, to)).filter((it) =>
    it[0] === "#"
  );
}

function layoutSpansIn(code: string): Span[] {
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
