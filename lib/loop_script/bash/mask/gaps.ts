// Moves past what stands between tokens: blanks, comments, line ends and the bodies of heredocs.
import { unendedHeredoc } from "../refusal.ts";
import type { Cursor, WaitingHeredoc } from "./cursor.ts";

const COMMENT = /#[^\n]*/y;

/** Moves past blanks, line continuations and a comment, up to the next token or line end. */
export function skipBlanks(cursor: Cursor): void {
  while (cursor.takeGap(/[ \t]+|\\\n/y));
  cursor.takeGap(COMMENT);
}

/** Moves past the indent of a fresh line, and notes a comment that has the line to itself. */
export function startLine(cursor: Cursor): void {
  cursor.takeGap(/[ \t]+/y);
  const from = cursor.at;
  if (cursor.takeGap(COMMENT)) cursor.comments.push({ from, to: cursor.at });
}

/** Moves past blanks, line ends and the heredoc bodies that follow those, up to the next token. */
export function skipLines(cursor: Cursor): void {
  for (skipBlanks(cursor); cursor.takeGap(/\n/y); skipBlanks(cursor)) {
    skipHeredocBodies(cursor);
    startLine(cursor);
  }
}

/** The parts of a delimiter whose meaning is the same in every version of bash. */
const PART = /\\\n|\\([^])|\$'([^'\\]*)'|'([^']*)'|"([^"\\(]*)"|([^'"\\`($]+|\$(?!['"{[]))/g;

interface Announcement {
  from: number;
  /** The delimiter as it is written, quotes and all. */
  word: string;
  /** Whether the operator is `<<-`. */
  indented: boolean;
}

/** Notes a heredoc, whose body is to be skipped after the next line end. */
export function awaitHeredoc(cursor: Cursor, { from, word, indented }: Announcement): void {
  if (word.replace(PART, "")) {
    cursor.refuse("the heredoc's delimiter holds an escape or expansion; use a plain word", from);
  }
  const delimiter = word.replace(PART, "$1$2$3$4$5");
  cursor.waiting.push({ from, delimiter, quoted: /['"]|\\[^\n]/.test(word), indented });
}

/** At the start of a line, moves past the body of every heredoc that waits for one. */
function skipHeredocBodies(cursor: Cursor): void {
  for (const heredoc of cursor.waiting.splice(0)) {
    while (!takeDelimiter(cursor, heredoc)) {
      if (!cursor.take(/\n/y)) refuseUnended(cursor, heredoc);
    }
    cursor.heredocs.push({ from: heredoc.from, to: cursor.at });
    cursor.takeGap(/\n/y);
  }
}

export function refuseUnended(cursor: Cursor, { from, delimiter }: WaitingHeredoc): never {
  cursor.refuse(unendedHeredoc(delimiter), from);
}

/** Moves to the end of a line of the body, and says whether it was the closing one. */
function takeDelimiter(cursor: Cursor, { delimiter, quoted, indented }: WaitingHeredoc): boolean {
  const from = cursor.at;
  if (quoted) cursor.take(/[^\n]+/y);
  else while (cursor.take(/[^\n\\]+|\\[^]?/y));
  const whole = quoted ? cursor.since(from) : cursor.since(from).replaceAll("\\\n", "");
  const line = indented && whole !== delimiter ? whole.replace(/^\t+/, "") : whole;
  // Inside `$( )`, bash 5.2 ends the heredoc at `EOF)`, and even at `EOF_SEEN = f()`.
  if (cursor.outer && line.startsWith(delimiter) && line.includes(")", delimiter.length)) {
    const cause = "the line starts with the heredoc's delimiter and holds a ), which is ambiguous";
    cursor.refuse(`${cause}; move the ) to its own line, or choose another delimiter`, from);
  }
  return line === delimiter;
}
