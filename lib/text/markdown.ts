import { type Block, type Inline, type Line, spansOf, withoutCards } from "./document.ts";
import { oneLine } from "./phrases.ts";
import { printable } from "./printable.ts";

// GitHub draws some languages as pictures, in which a model's text could pose as anything.
const LANGUAGE = /```(?!mermaid|math|geojson|topojson|stl)(\w{1,20})\s*$/i;

/** Draws a document as GitHub-flavoured Markdown. */
export function toMarkdown(blocks: readonly Block[]): string {
  return withoutCards(blocks).map(drawBlock).filter(Boolean).join("\n\n") + "\n";
}

function drawBlock(block: Block): string {
  if ("heading" in block) {
    const plain = spansOf(block.heading).map((span): Inline => Object(span).strong ?? span);
    return `${"#".repeat(block.level)} ${drawLine(plain)}`;
  }
  if ("paragraph" in block) return drawLine(block.paragraph);
  if ("list" in block) return block.list.map((item) => `- ${drawLine(item)}`).join("\n");
  if ("table" in block) return drawTable(block.table);
  if ("quote" in block) return drawQuote(printable(block.quote).trim());
  if ("verbatim" in block) return fenced(printable(block.verbatim), block.language);
  return "markdown" in block ? printable(block.markdown).trim() : "";
}

function drawTable([header = [], ...rows]: Line[][]): string {
  // A pipe ends a cell even inside a code span, so code that holds one is drawn as plain text.
  const inCell = (span: Inline): Inline =>
    typeof span === "object" && "code" in span && span.code.includes("|") ? span.code : span;
  const cell = (line: Line): string =>
    drawLine(spansOf(line).map(inCell)).replaceAll("|", "&#124;");
  const draw = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [header.map(cell), header.map(() => "---"), ...rows.map((row) => row.map(cell))]
    .map(draw).join("\n");
}

/** Paragraphs, lists, bold words and code keep their shape; nothing else in a quote is markup. */
function drawQuote(text: string): string {
  const parts: string[] = [];
  let code: { lines: string[]; language?: string } | undefined;
  const close = () => code && parts.push(fenced(code.lines.join("\n"), code.language));
  for (const line of text.split("\n")) {
    const isFence = /^\s*```[^`]*$/.test(line);
    if (isFence) {
      close();
      code = code ? undefined : { lines: [], language: LANGUAGE.exec(line)?.[1] };
    } else if (code) code.lines.push(line);
    else parts.push(drawProse(line));
  }
  close();
  return parts.join("\n").split("\n").map((line) => line ? `> ${line}` : ">").join("\n");
}

function drawProse(line: string): string {
  const marker = /^\s*([-*]|\d{1,2}\.) +(?=\S)/.exec(line);
  const rest = drawLine(withBold(line.slice(marker?.[0].length ?? 0))).replaceAll("|", "\\|");
  return marker ? `${marker[1]} ${rest}` : rest;
}

/** A line's `**bold**` words as spans, unless that would cut a code span in two. */
function withBold(line: string): Line {
  const pieces = line.split(/(?<=^| )\*\*([\p{L}\p{N}][^*`]{0,200})\*\*(?=[ ,.:;]|$)/u);
  if (pieces.some((piece) => piece.split("`").length % 2 === 0)) return line;
  return pieces.map((piece, index) => index % 2 ? { strong: piece } : piece);
}

function drawLine(line: Line): string {
  return spansOf(line).map(drawSpan).join("").trim()
    .replace(/^[-+=:]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

function drawSpan(span: Inline): string {
  if (typeof span === "string") return escaped(span);
  if ("code" in span) return linked(codeSpan(oneLine(printable(span.code))), span.to);
  if ("link" in span) return linked(escaped(span.link), span.to);
  const [text, mark] = "strong" in span ? [span.strong, "**"] : [span.quiet, "*"];
  return escaped(text).replace(/\S(?:.*\S)?/, (words) => mark + words + mark);
}

function linked(markdown: string, to?: string): string {
  if (!to || to.startsWith("#")) return markdown;
  const url = encodeURI(to).replaceAll("%25", "%");
  return `[${markdown}](${url.replace(/[()]/g, "\\$&")})`;
}

/** Escapes all markup but a plain `code span`, which models use well and which can hide nothing. */
function escaped(text: string): string {
  return printable(text).replace(/\s+/g, " ").replace(
    /(?<=(?:^| )["(]?)`[^`|]{1,200}`(?!`)|[\\`*[\]<>~#$]|&(?=#?\w{1,32};)|(?<![a-z0-9])_|_(?![a-z0-9])/gi,
    // A bare URL would swallow the backslash before a "<".
    (found) => found.length > 1 ? found : found === "<" ? "&lt;" : `\\${found}`,
  );
}

function codeSpan(code: string): string {
  const mark = backticksAround(code, 1);
  return mark.length > 1 ? `${mark} ${code} ${mark}` : mark + code + mark;
}

/** `code` in a fence that nothing in it can close. */
export function fenced(code: string, language = ""): string {
  const fence = backticksAround(code, 3);
  return `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

function backticksAround(code: string, fewest: number): string {
  const runs: string[] = code.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), fewest));
}
