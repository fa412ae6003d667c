// What becomes of one part of loop.sh: it stays, is written anew, or is merged with a person's edits.
import { isDeepStrictEqual } from "node:util";
import { commentsOf } from "../../loop_script/bash/bare_code.ts";
import type { Span } from "../../loop_script/bash/mask/cursor.ts";
import { layOut } from "../../loop_script/bash/quoting.ts";
import {
  type Fingerprint,
  fingerprintText,
  hashOf,
  NONE,
} from "../../loop_script/patch/fingerprints.ts";
import { type Merge, mergeItems } from "../../loop_script/patch/merge_items.ts";
import type { Conflict, ConflictSide } from "../../loop_script/patch/patch_conflict.ts";
import {
  leadOf,
  lineStart,
  removal,
  type TextEdit,
  unindented,
} from "../../loop_script/patch/splice.ts";
import type { Part } from "./part.ts";
import { isEdited, keysOf, type PartReading, readPart, type Stamped } from "./read_part.ts";

/** What becomes of a part. */
interface PartChange {
  outcome: "unchanged" | "kept" | "written" | "merged";
  edits: TextEdit[];
  /** The keys of all that must be found in it after a merge. */
  keys?: string[];
}

/** A part, and what becomes of it. */
export type PartVerdict = PartChange & { part: Part };

interface VerdictContext extends Stamped {
  fingerprint: (Fingerprint & Span) | undefined;
  /** This part as the person was shown it, if the interview began by reading the script back. */
  seen?: Part;
  settle(conflict: Conflict): ConflictSide;
}

/** Whether two parts follow from answers that come to the same. */
export function isSamePart(a: Part, b: Part): boolean {
  return a.sharedAnswer === b.sharedAnswer && isDeepStrictEqual(keysOf(a), keysOf(b));
}

/** Decides what becomes of a part, by comparing its answers and its code with its fingerprint. */
export function verdictOn(part: Part, context: VerdictContext): PartChange {
  const { script, fingerprint, seen } = context;
  const edited = isEdited(part, context);
  const isSame = seen
    ? isSamePart(part, seen)
    : hashOf(part.answers ?? null) === (fingerprint?.answers ?? NONE);
  if (isSame) return { outcome: edited ? "kept" : "unchanged", edits: [] };
  if (!part.site && part.wanted === undefined && !fingerprint) {
    return { outcome: "unchanged", edits: [] };
  }
  part.refuseIfMisplaced?.();
  const current = part.site && script.textOf(part.site);
  if (!seen && (!edited || current === part.wanted)) return rewritten(part, context);

  const shown = seen && keysOf(seen);
  const reading = readPart(part, { ...context, known: shown });
  const isAllSeen = shown && reading.entries.every(({ key }) => shown.includes(key));
  const hasOwn = reading.entries.some(({ isOwn }) => isOwn);
  if (isAllSeen && !hasOwn && (!edited || !part.site)) return rewritten(part, context);
  const merge = (reading.recorded || isAllSeen) && merged(part, { ...context, ...reading, shown });
  if (merge) return merge;

  if (current === part.wanted) return rewritten(part, context);
  const mine = part.site ? unindented(script.source, part.site) : "";
  const side = context.settle(conflictOver(part, { mine, answers: part.wanted ?? "" }));
  if (side === "answers") return rewritten(part, context);
  return { outcome: "kept", edits: stamping(part, { ...context, isSet: true }) };
}

function conflictOver(
  { name }: Part,
  { mine, answers, isItem = false }: { mine: string; answers: string; isItem?: boolean },
): Conflict {
  return { id: hashOf([name, mine, answers]), symbol: name, mine, answers, isItem };
}

/** Merges the new answers with a person's edits. Undefined if the new code has no safe place to go. */
function merged(
  part: Part,
  context: VerdictContext & PartReading & { shown?: string[] },
): PartChange | undefined {
  const { script, shown, entries, recorded = [] } = context;
  const { items, layout, codesOf, declare, isSingle } = part.contents;
  const answered = keysOf(part);
  const theirs = answered.map((key, at) => ({ key, code: codesOf(items[at])[0]! }));
  if (!layout?.admits(theirs.flatMap(({ code }) => code))) return undefined;
  const isThere = (key: string): boolean => entries.some((it) => it.key === key);
  // What was shown may have come from another part, as a protected path does, and never stood here.
  const isKnown = (key: string): boolean =>
    isThere(key) || recorded.includes(key) || answered.includes(key);
  const base = isSingle
    ? [...recorded, ...shown ?? []].filter(isThere)
    : shown?.filter(isKnown) ?? recorded;
  // With one value, whatever a person has put in its place is at odds with the new one.
  if (isSingle && base.length === 0 && !answered.some(isThere)) return undefined;

  const merge = mergeItems(layout, {
    ...{ base, mine: entries, theirs },
    settle: (span, code) =>
      context.settle(conflictOver(part, {
        mine: unindented(script.source, span),
        answers: layOut(code, script.indent).trim(),
        isItem: true,
      })),
  });
  const { edits, kept, added } = merge;
  const keys = [...kept, ...added].map(({ key }) => key);
  if (keys.length === 0 && part.wanted === undefined) return removed(part, context);

  const generated = generatedAfter(merge, { answered, shown, recorded });
  const isSet = keys.some((key) => !generated.includes(key));
  const stamp = stamping(part, { ...context, keys: generated, isSet });
  const code = [...kept.map(({ text }) => text), ...added.flatMap((it) => it.code)].join("\n");
  return { outcome: "merged", edits: [...stamp, ...declare?.(code) ?? [], ...edits], keys };
}

/**
 * The keys that count as generated from now on: those of the answers, and those that still stand.
 * What a person wrote stays theirs, if it is among the answers only because it was `shown` to them.
 */
function generatedAfter(
  { kept, order }: Merge,
  { answered, recorded, shown = [] }: { answered: string[]; recorded: string[]; shown?: string[] },
): string[] {
  return [...new Set([...order, ...answered])].filter((key) =>
    recorded.includes(key)
      ? answered.includes(key) || kept.some((it) => it.key === key)
      : answered.includes(key) && !shown.includes(key)
  );
}

/** Takes a part out, and leaves a person's comments where it was. */
function removed(part: Part, context: VerdictContext): PartChange {
  const { script, script: { source } } = context;
  const all = commentsOf(script.textOf(part.site!));
  const comments = part.owner ? all.slice(1, -1) : all;
  if (comments.length === 0) return rewritten(part, context);
  const text = comments.join(`\n${leadOf(source, part.site!.from)}`);
  return { outcome: "merged", edits: [...restamped(part, context, ""), { ...part.site!, text }] };
}

/** The part just as the answers would have it. */
function rewritten(part: Part, context: VerdictContext): PartChange {
  const { site, wanted, owner, isStampedAbove } = part;
  const { script: { source, indent }, fingerprint } = context;
  const comment = part.answers === undefined ? "" : commentFor(part, {});
  const written = (...edits: TextEdit[]): PartChange => ({ outcome: "written", edits });
  if (site && wanted !== undefined) {
    return written(...restamped(part, context, comment), { ...site, text: wanted });
  }
  if (wanted === undefined) {
    const spans = [fingerprint, site].filter((it) => it !== undefined);
    return written(...spans.map((it, at) => removal(source, it, at === 0 && !owner && !!site)));
  }
  const at = part.place();
  const added = (text: string): TextEdit => ({ from: at, to: at, text });
  if (isStampedAbove) {
    return written(...restamped(part, context, comment), added(`${indent}${wanted}\n`));
  }
  return written(
    ...restamped(part, context, ""),
    added(owner ? `${indent}${comment}\n${indent}${wanted}\n` : `\n${comment}\n${wanted}\n`),
  );
}

type StampOptions = Partial<Pick<Fingerprint, "keys" | "isSet">>;

/** Records the new answers above a part that holds a person's edits. */
function stamping(
  part: Part,
  { keys, isSet, ...context }: VerdictContext & StampOptions,
): TextEdit[] {
  const isAllOwn = part.answers === undefined && part.contents.isSingle;
  return restamped(part, context, isAllOwn ? "" : commentFor(part, { keys, isSet }));
}

function commentFor(part: Part, { keys = keysOf(part), isSet = false }: StampOptions): string {
  return fingerprintText(part.name, {
    answers: hashOf(part.answers ?? null),
    code: hashOf(part.wanted ?? ""),
    keys,
    isSet,
  });
}

/** Puts `comment` in place of a part's fingerprint, or above the part if it has none. */
function restamped(
  part: Part,
  { script: { source }, fingerprint }: VerdictContext,
  comment: string,
): TextEdit[] {
  if (fingerprint) {
    return [comment ? { ...fingerprint, text: comment } : removal(source, fingerprint, false)];
  }
  if (!comment) return [];
  const { from } = (part.isStampedAbove ? part.owner : part.site)!;
  const start = lineStart(source, from);
  return [{ from: start, to: start, text: `${leadOf(source, from)}${comment}\n` }];
}
