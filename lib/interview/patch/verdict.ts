import type { Span } from "../../loop_script/bash/mask/cursor.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { type Fingerprint, fingerprintText, hashOf } from "../../loop_script/patch/fingerprints.ts";
import { type Edit, leadOf, lineStart, removal } from "../../loop_script/patch/splice.ts";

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
  /** Set for a prompt, whose fingerprint covers only the marked block in it. */
  block?: { wanted: string; isAsGenerated(hash: string): boolean };
  /** Whether, lacking a fingerprint, it holds nothing that a person would miss. */
  isBlank: boolean;
}

/** What becomes of a part. A conflict's edits are those that `force` makes. */
export interface Verdict {
  outcome: "unchanged" | "kept" | "written" | "conflict";
  edits: Edit[];
}

type Found = (Fingerprint & Span) | undefined;

/** Weighs a part's answers and code against what its fingerprint says that they were. */
export function verdictOn(
  part: Part,
  { script, fingerprint }: { script: LoopScript; fingerprint: Found },
): Verdict {
  const current = part.site && script.textOf(part.site);
  const answers = part.answers === undefined ? undefined : hashOf(part.answers);
  // A fingerprint with no code under it was left by a person who deleted that code.
  const isAsGenerated = part.block?.isAsGenerated ?? ((hash: string) => hash === hashOf(current));
  const isEdited = fingerprint
    ? fingerprint.isSet || current === undefined || !isAsGenerated(fingerprint.code)
    : current !== undefined && !part.isBlank;
  if (answers === fingerprint?.answers) {
    return { outcome: isEdited ? "kept" : "unchanged", edits: [] };
  }

  const code = hashOf(part.block?.wanted ?? part.wanted ?? "");
  const comment = answers && fingerprintText(part.name, { answers, code, isSet: false });
  const edits = part.site
    ? replacing(part, { script, fingerprint, comment })
    : inserting(part, { script, fingerprint, comment });
  return { outcome: isEdited && current !== part.wanted ? "conflict" : "written", edits };
}

interface Change {
  script: LoopScript;
  fingerprint: Found;
  comment: string | undefined;
}

function replacing(
  { site, wanted, isBlock }: Part,
  { script, fingerprint, comment }: Change,
): Edit[] {
  const { source } = script;
  if (wanted === undefined) {
    const [first, ...rest] = fingerprint ? [fingerprint, site!] : [site!];
    return [removal(source, first!, !isBlock), ...rest.map((it) => removal(source, it, false))];
  }
  const code = { ...site!, text: wanted };
  if (fingerprint) {
    return [
      comment ? { ...fingerprint, text: comment } : removal(source, fingerprint, false),
      code,
    ];
  }
  const start = lineStart(source, site!.from);
  const text = `${leadOf(source, site!.from)}${comment}\n`;
  return comment ? [{ from: start, to: start, text }, code] : [code];
}

function inserting(
  { wanted, place, isBlock }: Part,
  { script, fingerprint, comment }: Change,
): Edit[] {
  const orphan = fingerprint ? [removal(script.source, fingerprint, false)] : [];
  if (wanted === undefined) return orphan;
  const [at, { indent }] = [place(), script];
  const text = isBlock ? `${indent}${comment}\n${indent}${wanted}\n` : `\n${comment}\n${wanted}\n`;
  return [...orphan, { from: at, to: at, text }];
}
