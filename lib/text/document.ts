// What riffloop shows is built from these blocks, then drawn as Markdown or for a terminal. Every
// string in them is plain text, so no words of a person or a model can turn into structure.

/** A run of text within a line. */
export type Inline =
  | string
  | { strong: string }
  | { quiet: string }
  | { code: string }
  | { link: string; to: string };

/** One paragraph's worth of spans. Line ends inside it count as spaces. */
export type Line = Inline | Inline[];

/**
 * One part of a document. A `quote` keeps its paragraphs, and a table's first row is its header.
 * `markdown` is the one kind that is not escaped: it holds the report that a script's flow wrote.
 */
export type Block =
  | { heading: Line; level: 1 | 2 | 3 }
  | { paragraph: Line }
  | { quote: string }
  | { list: Line[] }
  | { table: Line[][] }
  | { verbatim: string; language?: string }
  | { markdown: string };

/** A heading block. */
export function heading(level: 1 | 2 | 3, ...spans: Inline[]): Block {
  return { heading: spans, level };
}

/** A paragraph block. */
export function paragraph(...spans: Inline[]): Block {
  return { paragraph: spans };
}

/** The spans of a line. */
export function spansOf(line: Line): Inline[] {
  return Array.isArray(line) ? line : [line];
}
