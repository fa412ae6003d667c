// A document as one page that needs no server, no network and no script.
import { posix } from "node:path";
import style from "../../templates/page.css" with { type: "text" };
import {
  type Bar,
  type Block,
  type Fold,
  type Inline,
  type Line,
  spansOf,
  type Timeline,
  urlOf,
} from "./document.ts";
import { duration } from "./phrases.ts";
import { printable } from "./printable.ts";

type Table = Extract<Block, { table: unknown }>;

/** The line by which a page is known to be one of these. */
export const GENERATOR = '<meta name="generator" content="riffloop">';

/** Even if some markup got through, it could run nothing and fetch nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/** A cell with more characters than this gets the spare width of its table. */
const LONG_CELL = 28;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const LEGEND = { call: "call to a model", passed: "check that passed", failed: "failure" };

/**
 * Draws a document as HTML. Each heading of level 2 starts a section, and each of level 3 an article.
 * `base` is the way from the page's folder to the one that the document's relative links start from.
 */
export function toHtml(document: readonly Block[], { base = "." } = {}): string {
  const blocks = withLinksFrom(base, document);
  const first = blocks.find((block) => "heading" in block);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${GENERATOR}
<link rel="icon" href="data:,">
<title>${escaped(first ? textOf(first.heading) : "riffloop")}</title>
<style>${style}</style>
<main>
${groupsOf(blocks, 2).map((section) => drawSection(section)).join("\n")}
</main>
</html>
`;
}

/** A `<base>` would not do, as it also takes the links within the page elsewhere. */
function withLinksFrom(base: string, blocks: readonly Block[]): Block[] {
  const moved = (key: string, value: unknown): unknown =>
    key === "to" && typeof value === "string" && !/^#|:/.test(value)
      ? posix.join(urlOf(base), value)
      : value;
  return JSON.parse(JSON.stringify(blocks, moved));
}

/** Splits blocks before each heading of a level. */
function groupsOf(blocks: readonly Block[], level: number): Block[][] {
  const groups: Block[][] = [[]];
  for (const block of blocks) {
    if ("heading" in block && block.level === level) groups.push([]);
    groups.at(-1)!.push(block);
  }
  return groups;
}

/** A section takes the tone of its heading. */
function drawSection(blocks: Block[]): string {
  const [lead = [], ...cards] = groupsOf(blocks, 3);
  const spans = lead[0] && "heading" in lead[0] ? spansOf(lead[0].heading) : [];
  const tone = spans.map((span) => Object(span).tone).find(Boolean);
  const inside = drawAll(lead) + cards.map((card) => tag("article", drawAll(card))).join("\n");
  return inside && tag("section", inside, { class: tone });
}

function drawAll(blocks: Block[]): string {
  return blocks.map(drawBlock).filter(Boolean).join("\n");
}

function drawBlock(block: Block): string {
  if ("heading" in block) return tag(`h${block.level}`, drawLine(block.heading));
  if ("paragraph" in block) return tag("p", drawLine(block.paragraph));
  if ("quote" in block) return tag("blockquote", withCode(block.quote.trim()));
  if ("table" in block) return block.look ? drawFigures(block) : drawTable(block);
  if ("timeline" in block) return drawTimeline(block.timeline);
  if ("cards" in block) return drawCards(block.cards);
  if ("callout" in block) return tag("aside", drawAll(block.callout));
  if ("markdown" in block) return tag("blockquote", escaped(block.markdown.trim()));
  if ("verbatim" in block) return drawVerbatim(block);
  const items = block.list.map((item) => tag("li", drawLine(item)));
  return items.length > 0 ? tag("ul", items.join("\n")) : "";
}

function drawCards(cards: Block[][]): string {
  return tag("div", cards.map((card) => tag("div", drawAll(card))).join("\n"), { class: "cards" });
}

function drawVerbatim({ verbatim, language }: { verbatim: string; language?: string }): string {
  const text = verbatim.trimEnd();
  if (language !== "diff") return text && tag("pre", escaped(text));
  const kinds: Record<string, string> = { "+": "ins", "-": "del", "@": "i" };
  const lines = text.split("\n").map((line) =>
    tag(kinds[line.charAt(0)] ?? "span", escaped(line || " "))
  );
  return tag("pre", lines.join(""), { class: "diff" });
}

function drawFigures({ table: [names = [], values = []], look }: Table): string {
  const figures = names.map((name, column) =>
    tag("div", tag("dt", drawLine(name)) + tag("dd", drawLine(values[column] ?? "")))
  );
  return tag("dl", figures.join(""), { class: look });
}

/** Each row is a body of its own, which a narrow screen draws as a card, with each cell labelled. */
function drawTable(
  { table: [header = [], ...rows], folds }: Table,
): string {
  const classes = header.map((_, column) =>
    rows.some((row) => textOf(row[column] ?? "").length > LONG_CELL) ? "long" : undefined
  );
  const bodies = rows.map((row, index) => {
    const cells = row.map((cell, column) =>
      tag("td", drawLine(cell), {
        class: classes[column],
        "data-name": textOf(header[column] ?? ""),
      })
    );
    const fold = folds?.[index];
    const under = fold
      ? tag("tr", tag("td", drawFold(fold), { colspan: header.length, class: "fold" }))
      : "";
    return tag("tbody", tag("tr", cells.join("")) + under);
  });
  const head = tag("thead", tag("tr", header.map((name) => tag("th", drawLine(name))).join("")));
  return tag("table", [head, ...bodies].join("\n"));
}

function drawFold({ label, blocks }: Fold): string {
  return tag("details", tag("summary", drawLine(label)) + drawAll(blocks));
}

function drawTimeline({ seconds, rows }: Timeline): string {
  const share = (time: number): string => `${(100 * time / (seconds || 1)).toFixed(3)}%`;
  const drawBar = ({ from, to, label, about, kind }: Bar): string =>
    tag("i", tag("span", escaped(label)), {
      class: kind,
      title: about,
      style: `left:${share(from)};width:${share(to - from)}`,
    });
  const lanes = rows.map(({ name, note, bars }) =>
    tag("p", `${tag("strong", escaped(name))} ${tag("small", escaped(note))}`) +
    tag("div", bars.map(drawBar).join(""), { class: "track" })
  );
  const ticks = TICKS.map((part) => tag("small", part ? duration(part * seconds * 1000) : "0"));
  const legend = Object.entries(LEGEND).map(([kind, words]) =>
    tag("small", tag("i", "", { class: kind }) + words)
  );
  const axis = tag("div", ticks.join(""), { class: "axis" });
  return tag("figure", [...lanes, axis, tag("figcaption", legend.join(""))].join("\n"));
}

function drawLine(line: Line): string {
  return spansOf(line).map(drawSpan).join("");
}

function drawSpan(span: Inline): string {
  if (typeof span === "string") return withCode(span);
  if ("code" in span) return linked(tag("code", escaped(span.code), { id: span.anchor }), span.to);
  if ("strong" in span) return tag("strong", withCode(span.strong), { class: span.tone });
  return "quiet" in span ? tag("small", withCode(span.quiet)) : linked(escaped(span.link), span.to);
}

/** A link leads within the page, to a file or to the web. No other scheme is drawn as one. */
function linked(html: string, to?: string): string {
  return to && /^(https:|[^:]*$)/.test(to) ? tag("a", html, { href: to }) : html;
}

/** As in Markdown, a plain `code span` is the one markup that a text keeps. */
function withCode(text: string): string {
  return text.split(/(?<!`)`([^`\n]{1,200})`(?!`)/)
    .map((piece, index) => index % 2 ? tag("code", escaped(piece)) : escaped(piece)).join("");
}

function textOf(line: Line): string {
  const words = (span: Inline): string => typeof span === "string" ? span : Object.values(span)[0]!;
  return spansOf(line).map(words).join("");
}

/** `inside` is HTML. The attributes' values are text. */
function tag(
  name: string,
  inside: string,
  attributes: Record<string, string | number | undefined> = {},
): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${pairs.join("")}>${inside}</${name}>`;
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}
