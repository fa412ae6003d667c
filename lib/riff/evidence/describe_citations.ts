import {
  type Block,
  heading,
  type Inline,
  type Line,
  paragraph,
  urlOf,
} from "../../text/document.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { type Citation, type CitationFindings, FAULTS, pathAndLine } from "./citation.ts";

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
      : commit && `with the project at ${commit.slice(0, 7)}`;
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
