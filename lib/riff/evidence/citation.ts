// What came of looking up a citation, and how that is shown to a person or to a model.
import * as z from "../../files/zod.ts";
import {
  type Block,
  heading,
  type Inline,
  type Line,
  paragraph,
  urlOf,
} from "../../text/document.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { clipped, oneLine, shortCommit } from "../../text/phrases.ts";

/** Why a citation does not hold, as a card or a prompt says it. */
const FAULTS = {
  "no file": "there is no such file, or git ignores it",
  "no line": "the file has no such line",
  "no quote": "the file does not hold the quote",
  "ambiguous": "several files have that name",
  "too many": "it comes after too many others to be looked up",
};

const citationSchema = z.object({
  /** The file that it was found in, or else the path as it was cited. */
  path: z.string(),
  line: z.int().optional(),
  quote: z.string().optional(),
  found: z.boolean(),
  fault: z.enum(Object.keys(FAULTS) as (keyof typeof FAULTS)[]).optional(),
  /** The context file that has it, if it was not found in the project. */
  context: z.string().optional(),
  /** The lines around it, each after its number. They are left out if the engines may not read them. */
  lines: z.array(z.string()).optional(),
  /** The commit that the project was at. The file may have had changes on top of that. */
  commit: z.string().optional(),
});

/** A place that was cited, and what riffloop found there. */
export type Citation = z.output<typeof citationSchema>;

/** The shape of `Findings`. */
export const findingsSchema = z.object({
  citations: z.array(citationSchema).optional(),
  /** Whether each of the other paths in the text exists. An idea may propose to create one. */
  paths: z.record(z.string(), z.boolean()).optional(),
});

/** What riffloop found when it looked up one idea or conclusion. */
export type CitationFindings = z.output<typeof findingsSchema>;

/** "src/keys.py:41", or only the path if no line is known. */
function pathAndLine({ path, line }: Citation): string {
  return line === undefined ? path : `${path}:${line}`;
}

const LONGEST_QUOTE = 300;

/** Each citation on a line, found or not. On a page, one that was found leads to its lines. */
export function citationLines(citations: Citation[] = [], { isPage = false } = {}): Line[] {
  return [...new Map(citations.map((it) => [citationText(it), it])).values()].map((citation) => {
    const { fault, quote } = citation;
    const to = isPage ? `#${placeOnPage(citation)}` : fileOf(citation);
    const outcome: Inline[] = fault
      ? [
        { code: pathAndLine(citation) },
        " ",
        { strong: "not found:", tone: "bad" },
        ` ${FAULTS[fault]}`,
      ]
      : [{ code: pathAndLine(citation), to }, " ", { strong: "found", tone: "good" }];
    return [...outcome, ...quote ? [" · ", { code: shortened(quote) }] : []];
  });
}

/** A page's appendix: each place that was found, as it stood then. */
export function describeEvidence(citations: Citation[]): Block[] {
  const places = new Map(citations.filter(({ found }) => found).map((it) => [placeOnPage(it), it]));
  const blocks = [...places].flatMap(([anchor, citation]): Block[] => {
    const { lines, quote, commit, context } = citation;
    const where = context
      ? "a context file"
      : commit && `with the project at ${shortCommit(commit)}`;
    return [
      paragraph({ code: pathAndLine(citation), to: fileOf(citation), anchor }, " ", {
        quiet: where ?? "",
      }),
      { verbatim: lines?.join("\n") ?? quote ?? "" },
    ];
  });
  return blocks.length > 0 ? [heading(2, "Evidence"), ...blocks] : [];
}

/** A citation for a model, on one line. */
export function citationText(citation: Citation): string {
  const { fault, quote } = citation;
  const found = citation.context?.endsWith(".note")
    ? "found; the file is private, so no quote is shown"
    : "found";
  const outcome = fault ? `NOT FOUND: ${FAULTS[fault]}` : found;
  return `${pathAndLine(citation)}${quote ? ` "${shortened(quote)}"` : ""} (${outcome})`;
}

/** Findings for a model that is to weigh them, as keys to add to some JSON. They name no commit. */
export function findingsJson({ citations, paths }: CitationFindings): Record<string, unknown> {
  return {
    citations: citations?.map((it) => ({ cited: citationText(it), lines: it.lines })),
    paths_that_exist: paths,
  };
}

function shortened(quote: string): string {
  return clipped(oneLine(quote), LONGEST_QUOTE);
}

function placeOnPage({ path, line, lines }: Citation): string {
  return `cited-${fingerprint([path, line, lines])}`;
}

/** The way from a session's folder to the file. */
function fileOf({ path, line, context }: Citation): string {
  const file = context ? `context/${context}` : `../../${path}`;
  const isWhole = !context || context === path;
  return urlOf(file) + (line && isWhole ? `#L${line}` : "");
}
