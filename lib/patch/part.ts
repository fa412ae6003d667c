import type { Span } from "../shell/cursor.ts";
import type { Harness } from "./harness.ts";
import { type Edit, leadOf, lineStart, removal } from "./splice.ts";
import { hashOf, type Stamp, stampText } from "./stamp.ts";

/** A stretch of loop.sh that follows from some answers. */
export interface Part {
  /** The symbol that it is, or is inside. */
  name: string;
  /** What it follows from, as a JSON value. Undefined when the answers ask nothing of it. */
  answers: unknown;
  /** The text that those answers call for. Undefined when it should not be there. */
  wanted: string | undefined;
  /** Where it is now. */
  site: Span | undefined;
  /** The start of the line where it goes if it is not there. */
  place: () => number;
  /** A block is indented. A symbol has a blank line above it. */
  isBlock?: boolean;
  /** Whether, lacking a fingerprint, it holds nothing that a person would miss. */
  isBlank: boolean;
}

/** What becomes of a part. A conflict's edits are those that `force` makes. */
export interface Verdict {
  outcome: "unchanged" | "kept" | "written" | "conflict";
  edits: Edit[];
}

type Found = (Stamp & Span) | undefined;

/** Weighs a part's answers and code against what its fingerprint says that they were. */
export function verdictOn(
  part: Part,
  { harness, stamp }: { harness: Harness; stamp: Found },
): Verdict {
  const current = part.site && harness.textOf(part.site);
  const answers = part.answers === undefined ? undefined : hashOf(part.answers);
  // A fingerprint with no code under it was left by a person who deleted that code.
  const isEdited = stamp
    ? stamp.isSet || current === undefined || stamp.code !== hashOf(current)
    : current !== undefined && !part.isBlank;
  if (answers === stamp?.answers) return { outcome: isEdited ? "kept" : "unchanged", edits: [] };

  const code = hashOf(part.wanted ?? "");
  const comment = answers && stampText(part.name, { answers, code, isSet: false });
  const edits = part.site
    ? replacing(part, { harness, stamp, comment })
    : inserting(part, { harness, stamp, comment });
  return { outcome: isEdited && current !== part.wanted ? "conflict" : "written", edits };
}

interface Change {
  harness: Harness;
  stamp: Found;
  comment: string | undefined;
}

function replacing({ site, wanted, isBlock }: Part, { harness, stamp, comment }: Change): Edit[] {
  const { source } = harness;
  if (wanted === undefined) {
    const [first, ...rest] = stamp ? [stamp, site!] : [site!];
    return [removal(source, first!, !isBlock), ...rest.map((it) => removal(source, it, false))];
  }
  const code = { ...site!, text: wanted };
  if (stamp) return [comment ? { ...stamp, text: comment } : removal(source, stamp, false), code];
  const start = lineStart(source, site!.from);
  const text = `${leadOf(source, site!.from)}${comment}\n`;
  return comment ? [{ from: start, to: start, text }, code] : [code];
}

function inserting({ wanted, place, isBlock }: Part, { harness, stamp, comment }: Change): Edit[] {
  const orphan = stamp ? [removal(harness.source, stamp, false)] : [];
  if (wanted === undefined) return orphan;
  const [at, { indent }] = [place(), harness];
  const text = isBlock ? `${indent}${comment}\n${indent}${wanted}\n` : `\n${comment}\n${wanted}\n`;
  return [...orphan, { from: at, to: at, text }];
}
