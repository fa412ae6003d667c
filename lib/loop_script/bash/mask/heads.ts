// The stretches of bash that are neither commands nor words. Each function starts just after the
// keyword and moves past the rest, so that the mask can hide it whole.
import type { Cursor } from "./cursor.ts";
import { skipBlanks, skipLines } from "./gaps.ts";
import { expectWord, skipBrackets, takeWord } from "./words.ts";

/** A pattern for any of `words`, standing alone. */
export function keyword(words: string): RegExp {
  return new RegExp(String.raw`(?:${words})(?=(?:\\\n)*(?:[ \t\n;&|()]|[<>](?!\()|$))`, "y");
}

const IN = keyword("in");
const ESAC = keyword("esac");
const LOOP_BODY = keyword("do|\\{");
const TEST_END = keyword("\\]\\]");
const TIME_OPTIONS = [keyword("-p"), keyword("--")];
const COMPOUND = new RegExp(
  `\\(|${keyword("\\{|\\[\\[|if|while|until|for|select|case").source}`,
  "y",
);

/** After `!`, `time` or `coproc`: moves past any options or name, up to the command. */
export function skipPrefix(cursor: Cursor, prefix: string): void {
  skipBlanks(cursor);
  for (const option of prefix === "time" ? TIME_OPTIONS : []) {
    cursor.take(option);
    skipBlanks(cursor);
  }
  if (prefix !== "coproc" || cursor.sees(COMPOUND)) return;
  // A coprocess has a name only before a compound; otherwise the word is the command.
  const from = cursor.at;
  cursor.take(/\w+|"?\$\w+"?/y);
  skipBlanks(cursor);
  if (!cursor.sees(COMPOUND)) cursor.at = from;
}

/** After `(`: moves past the rest of `(( … ))`, or stays and says no if this is a subshell. */
export function skipArithmetic(cursor: Cursor): boolean {
  const from = cursor.at;
  if (cursor.char !== "(") return false;
  skipBrackets(cursor);
  if (cursor.take(/\)/y)) return true;
  cursor.at = from;
  return false;
}

/** After `[[`: moves past `]]`. */
export function skipTest(cursor: Cursor, from: number): void {
  for (skipLines(cursor); !cursor.take(TEST_END); skipLines(cursor)) {
    const part = takeWord(cursor) || cursor.take(/[()<>]|&&|\|\|/y);
    if (!part) cursor.refuseUnclosed("[[", "]]", from);
    if (part === "=~") skipRegex(cursor);
  }
}

/** In a regular expression, `|` and anything between parentheses belong to the word. */
function skipRegex(cursor: Cursor): void {
  skipBlanks(cursor);
  do {
    if (cursor.char === "(") skipBrackets(cursor);
  } while (takeWord(cursor) || cursor.take(/\|/y) || cursor.char === "(");
}

/** After `for` or `select`: moves past the `do` or `{` that opens the body, and returns it. */
export function takeLoopHead(cursor: Cursor): string {
  skipBlanks(cursor);
  if (cursor.char === "(") skipBrackets(cursor);
  else {
    expectWord(cursor);
    skipLines(cursor);
    if (cursor.take(IN)) {
      do skipBlanks(cursor); while (takeWord(cursor));
    }
  }
  skipBlanks(cursor);
  cursor.take(/;/y);
  skipLines(cursor);
  return cursor.take(LOOP_BODY) || cursor.refuseUnexpected();
}

/** After `case`: moves past `in`. */
export function skipCaseHead(cursor: Cursor): void {
  skipBlanks(cursor);
  expectWord(cursor);
  skipLines(cursor);
  if (!cursor.take(IN)) cursor.refuseUnexpected();
}

/** After `in` or `;;`: moves past the `)` of the next patterns, or says that none are left. */
export function skipPatterns(cursor: Cursor): boolean {
  skipLines(cursor);
  if (!cursor.char || cursor.sees(ESAC)) return false;
  cursor.take(/\(/y);
  do {
    skipBlanks(cursor);
    expectWord(cursor);
    skipBlanks(cursor);
  } while (cursor.take(/\|/y));
  return Boolean(cursor.take(/\)/y)) || cursor.refuseUnexpected();
}

/** After a function's name: moves past its `()`, or stays and says that there is none. */
export function skipParentheses(cursor: Cursor): boolean {
  const from = cursor.at;
  skipBlanks(cursor);
  if (cursor.take(/\(/y)) {
    skipBlanks(cursor);
    if (cursor.take(/\)/y)) return true;
  }
  cursor.at = from;
  return false;
}
