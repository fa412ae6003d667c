// What riffloop shows is built from these blocks, then drawn as Markdown, for a terminal or as a page.
// Every string in them is plain text, so no words of a person or a model can turn into structure.

/** Whether something is good news. Only a page shows it, as a colour. */
export type Tone = "good" | "warn" | "bad";

/**
 * A run of text within a line. `to` is a URL, which may be relative. Only a page has the places that
 * `anchor` names, so only there does a `to` that starts with # lead anywhere.
 */
export type Inline =
  | string
  | { strong: string; tone?: Tone }
  | { quiet: string }
  | { code: string; to?: string; anchor?: string }
  | { link: string; to: string };

/** One paragraph's worth of spans. Line ends inside it count as spaces. */
export type Line = Inline | Inline[];

/**
 * One part of a document. A `quote` keeps its paragraphs, and a table's first row is its header.
 * `markdown` is the one kind that is not escaped: it holds the report that a script's flow wrote.
 * A page sets `cards` side by side and a `callout` apart. Anything else draws their blocks one after another.
 * Only a page draws a `timeline`, or the `folds` that go under a table's rows after the header.
 */
export type Block =
  | { heading: Line; level: 1 | 2 | 3 }
  | { paragraph: Line }
  | { quote: string }
  | { list: Line[] }
  | { table: Line[][]; look?: "figures" | "facts"; folds?: (Fold | undefined)[] }
  | { verbatim: string; language?: string }
  | { markdown: string }
  | { cards: Block[][] }
  | { callout: Block[] }
  | { timeline: Timeline };

/** Blocks that are hidden until a reader opens them. */
export interface Fold {
  label: Line;
  blocks: Block[];
}

/** What took place when, as bars in rows. All times are in seconds. */
export interface Timeline {
  seconds: number;
  rows: { name: string; note: string; bars: Bar[] }[];
}

/** One thing on a timeline. `label` is drawn on it if there is room, and `about` says it all. */
export interface Bar {
  from: number;
  to: number;
  label: string;
  about: string;
  kind: "call" | "passed" | "failed";
}

/** A heading block. */
export function heading(level: 1 | 2 | 3, ...spans: Inline[]): Block {
  return { heading: spans, level };
}

/** A paragraph block. */
export function paragraph(...spans: Inline[]): Block {
  return { paragraph: spans };
}

/** Spans, with `separator` between each and the next. */
export function separated(spans: Inline[], separator = ", "): Inline[] {
  return spans.flatMap((span) => [separator, span]).slice(1);
}

/** A relative path, as a link's `to`. */
export function urlOf(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** Blocks, with those of any cards or callout in their place. */
export function withoutCards(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block) =>
    "cards" in block ? block.cards.flat() : "callout" in block ? block.callout : block
  );
}

/** The spans of a line. */
export function spansOf(line: Line): Inline[] {
  return Array.isArray(line) ? line : [line];
}

/** A table's header, and a row for each item. A column that no row fills is left out. */
export function rowsOf<Item>(items: Item[], cells: Record<string, (item: Item) => Line>): Line[][] {
  const columns = Object.entries(cells).filter(([, cell]) => items.some(cell));
  return [
    columns.map(([name]) => name),
    ...items.map((item) => columns.map(([, cell]) => cell(item))),
  ];
}
