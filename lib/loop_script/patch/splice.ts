import type { Span } from "../bash/mask/cursor.ts";

/** New text for a span of a script. */
export interface TextEdit extends Span {
  text: string;
}

/** Applies edits that overlap in white space at most. Insertions at one offset keep their order. */
export function splice(source: string, edits: TextEdit[]): string {
  let [result, at] = ["", 0];
  for (const { from, to, text } of edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    if (source.slice(from, at).trim()) {
      throw new RangeError(`Cannot splice: two edits cover offset ${from}`);
    }
    result += source.slice(at, from) + text;
    at = Math.max(at, to);
  }
  return result + source.slice(at);
}

/** Where the line that holds `offset` starts. */
export function lineStart(source: string, offset: number): number {
  return offset === 0 ? 0 : source.lastIndexOf("\n", offset - 1) + 1;
}

/** Where the line after the one that holds `offset` starts. */
export function nextLine(source: string, offset: number): number {
  return source.indexOf("\n", offset) + 1 || source.length;
}

/** What stands before `offset` on its line. */
export function leadOf(source: string, offset: number): string {
  return source.slice(lineStart(source, offset), offset);
}

/** The text of a span, without the indent of its first line on any of the others. */
export function unindented(source: string, { from, to }: Span): string {
  const [indent] = /^[ \t]*/.exec(leadOf(source, from))!;
  return source.slice(from, to).replaceAll(`\n${indent}`, "\n");
}

/** Deletes a stretch that starts its line, with the blank line above if `withGap`. */
export function removal(source: string, span: Span, withGap: boolean): TextEdit {
  const [start, end] = [lineStart(source, span.from), nextLine(source, span.to)];
  if (source.slice(span.to, end).trim()) return { ...span, text: "" };
  return { from: withGap && source[start - 2] === "\n" ? start - 1 : start, to: end, text: "" };
}
