import { styleText } from "node:util";
import truncatedWidth from "npm:fast-string-truncated-width@3.0.3";
import stringWidth from "npm:fast-string-width@3.0.2";
import { wrapAnsi } from "npm:fast-wrap-ansi@0.2.4";
import { type Block, type Inline, type Line, spansOf, withoutCards } from "./document.ts";
import { printable } from "./printable.ts";

/** What a terminal, or a pipe, can show. */
export interface Screen {
  columns: number;
  color: boolean;
}

const STYLES = { strong: "bold", quiet: "dim", code: "cyan", good: "green", bad: "red" } as const;
const DIFF_STYLES: Record<string, Style> = { "+": "good", "-": "bad" };
const GAP = "  ";

/** A way for text to stand out. */
export type Style = keyof typeof STYLES;

/** Draws a document for a terminal. Only `verbatim` blocks, which get copied, are left unwrapped. */
export function toTerminal(document: readonly Block[], screen: Screen): string {
  return withoutCards(document).reduce((text, block, index, blocks) => {
    const drawn = drawBlock(block, screen);
    // A quote stays close under the line that introduces it.
    const gap = "quote" in block && "paragraph" in (blocks[index - 1] ?? {}) ? "\n" : "\n\n";
    return text && drawn ? text + gap + drawn : text || drawn;
  }, "") + "\n";
}

/** As much of a line as fits in `columns`, with an ellipsis if that is not all of it. */
export function fitted(line: Line, columns: number): string {
  const [first, ...rest] = wrap(drawLine(line, { columns, color: false }), columns - 1);
  return rest.length > 0 ? `${first}…` : first!;
}

/** One line of plain text, cut to at most `columns` with an ellipsis. Its spacing stays as it is. */
export function cut(text: string, columns: number): string {
  const { index, ellipsed } = truncatedWidth(text, { limit: columns, ellipsis: "…" });
  return ellipsed ? `${text.slice(0, index)}…` : text;
}

function drawBlock(block: Block, screen: Screen): string {
  const { columns } = screen;
  const indented = (text: string, first = GAP): string =>
    first + wrap(text, columns - GAP.length).join(`\n${GAP}`);

  if ("heading" in block) return drawHeading(block, screen);
  if ("paragraph" in block) return wrap(drawLine(block.paragraph, screen), columns).join("\n");
  if ("list" in block) {
    return block.list.map((item) => indented(drawLine(item, screen), "• ")).join("\n");
  }
  if ("table" in block) return drawTable(block.table, screen);
  if ("quote" in block) {
    return printable(block.quote).trim().replaceAll("\t", GAP).split("\n").map((line) => {
      const margin = GAP + /^ {0,24}/.exec(line)![0];
      return wrap(line, columns - margin.length).map((row) => row && margin + row).join("\n");
    }).join("\n");
  }
  if ("verbatim" in block) return drawVerbatim(block, screen);
  return "markdown" in block ? printable(block.markdown).trim() : "";
}

function drawHeading({ heading, level }: { heading: Line; level: number }, screen: Screen): string {
  const text = drawLine(heading, { ...screen, color: false });
  const rows = wrap(level > 2 ? `▸ ${text}` : text, screen.columns);
  const drawn = rows.map((row) => styled(row, "strong", screen));
  const rule = (level === 1 ? "═" : "─").repeat(widest(rows));
  return (level > 2 ? drawn : [...drawn, styled(rule, "quiet", screen)]).join("\n");
}

function drawVerbatim(block: { verbatim: string; language?: string }, screen: Screen): string {
  return printable(block.verbatim).trimEnd().split("\n").map((line) => {
    const style = block.language === "diff" && DIFF_STYLES[line.charAt(0)];
    return line && GAP + (style ? styled(line, style, screen) : line);
  }).join("\n");
}

function drawTable(table: Line[][], screen: Screen): string {
  const [header = [], ...rows] = table.map((row) => row.map((cell) => drawLine(cell, screen)));
  const widths = header.map((name, column) => widest([name, ...rows.map((r) => r[column] ?? "")]))
    .map((width) => Math.min(width, screen.columns));
  const room = Math.max(screen.columns - GAP.length * (widths.length - 1), widths.length * 2);
  while (widths.reduce((sum, width) => sum + width, 0) > room) {
    widths[widths.indexOf(Math.max(...widths))]!--;
  }

  const drawRow = (row: string[]): string[] => {
    const cells = widths.map((width, column) => wrap(row[column] ?? "", width));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) => {
      return cells.map((cell, column) => padded(cell[line] ?? "", widths[column]!)).join(GAP);
    }).map((line) => line.trimEnd());
  };
  return [
    ...drawRow(header).map((line) => styled(line, "strong", screen)),
    styled(widths.map((width) => "─".repeat(width)).join(GAP), "quiet", screen),
    ...rows.flatMap(drawRow),
  ].join("\n");
}

function drawLine(line: Line, screen: Screen): string {
  return spansOf(line).map((span) => drawSpan(span, screen)).join("");
}

function drawSpan(span: Inline, screen: Screen): string {
  const clean = (text: string): string => printable(text).replace(/\s+/g, " ");
  if (typeof span === "string") return clean(span);
  if ("link" in span) return clean(span.link);
  if ("code" in span) return styled(clean(span.code), "code", screen);
  if ("strong" in span) return styled(clean(span.strong), "strong", screen);
  return styled(clean(span.quiet), "quiet", screen);
}

/** Text in a style, if the screen has colour. */
export function styled(text: string, style: Style, { color }: Pick<Screen, "color">): string {
  return color ? styleText(STYLES[style], text, { validateStream: false }) : text;
}

/** The rows that a line takes at this width. */
export function wrap(text: string, columns: number): string[] {
  return wrapAnsi(text, Math.max(columns, 2), { hard: true }).split("\n");
}

function widest(texts: string[]): number {
  return texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);
}

function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - stringWidth(text)));
}
