import type { Cursor } from "./cursor.ts";
import { skipHeredocBodies } from "./heredocs.ts";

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
