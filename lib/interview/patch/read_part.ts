// What stands in a part of loop.sh now, and how much of that an interview put there.
import { type Code, layOut } from "../../loop_script/bash/quoting.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import {
  type Fingerprint,
  FREE_FORM,
  hashOf,
  isAsGenerated,
} from "../../loop_script/patch/fingerprints.ts";
import type { ListEntry } from "../../loop_script/patch/merge_items.ts";
import { unindented } from "../../loop_script/patch/splice.ts";
import { originalAmong } from "../../migrate/older_scripts.ts";
import type { Contents, Part } from "./part.ts";

/** The most statements or lines in which one item is looked for. */
const LONGEST_ITEM = 100;

type Found = Omit<ListEntry, "isOwn">;

/** A part as it stands. */
export interface PartReading {
  entries: ListEntry[];
  /** The keys of what the last interview put there. Undefined if that cannot be told. */
  recorded: string[] | undefined;
}

/** A script, and the fingerprint of one of its parts. */
export interface Stamped {
  script: LoopScript;
  fingerprint: Fingerprint | undefined;
}

/** Whether a person has changed a part. A fingerprint with no code under it means that they deleted that. */
export function isEdited(
  { site, owner, isBlank }: Part,
  { script, fingerprint }: Stamped,
): boolean {
  if (!fingerprint) return site !== undefined && !isBlank;
  if (fingerprint.isSet || !site) return true;
  return owner
    ? !isAsGenerated(script, owner, fingerprint.code)
    : hashOf(script.textOf(site)) !== fingerprint.code;
}

/**
 * The keys of what the answers put in a part. Layout, comments and quoting make no difference to a key.
 * Scripts keep these, so the key of some code must never change.
 */
export function keysOf({ contents }: Part): string[] {
  return contents.items.map((item) => keyOf(item, contents));
}

function keyOf(item: unknown, contents: Contents): string {
  const text = textOf(contents.codesOf(item)[0]!);
  return keyOfText(text, {
    contents,
    formal: contents.isFree?.(item) ? formalIn(text, contents) : item,
  });
}

/** `formal` is the item that the text is, if that is of a kind whose code has a set form. */
function keyOfText(
  text: string,
  { contents, formal }: { contents: Contents; formal: unknown },
): string {
  const { essence, codesOf, isFree } = contents;
  if (formal !== undefined) return hashOf(essence(textOf(codesOf(formal)[0]!)));
  return hashOf(essence(text)) + (isFree ? FREE_FORM : "");
}

function formalIn(text: string, contents: Contents): unknown {
  return firstFitting(contents.guess(text), { text, contents });
}

/** The first of some guesses that gives the very same code again. */
function firstFitting(
  guesses: unknown[],
  { text, contents }: { text: string; contents: Contents },
): unknown {
  const fits = (code: string): boolean =>
    code === text || contents.essence(code) === contents.essence(text);
  return guesses.find((item) => contents.codesOf(item).map(textOf).some(fits));
}

function textOf(code: Code): string {
  return code.length === 1 ? code[0]! : layOut(code, "");
}

/** Cuts a part into entries. One is a single piece, unless a run of them has a key that is `known`. */
export function readPart(part: Part, stamped: Stamped & { known?: string[] }): PartReading {
  const { script, fingerprint, known = [] } = stamped;
  const { contents, contents: { layout, essence } } = part;
  const isVacant = !layout || (part.isBlank && !fingerprint && !layout.isArray);
  const pieces = isVacant ? [] : layout.pieces;
  const runs = new Map<string, Found>();
  const runAt = (from: number, to: number) =>
    runs.getOrInsertComputed(`${from} ${to}`, () => {
      const isAstray = pieces.slice(from, to).some((it) => it.isAstray);
      const span = { from: pieces[from]!.from, to: pieces[to - 1]!.to, isAstray };
      return identified(span, { script, contents });
    });

  const recorded = fingerprint?.keys ?? unrecordedKeys(part, { ...stamped, runAt });
  const wholes = new Set(
    [...recorded ?? [], ...known, ...keysOf(part)].map((key) => key.replace(FREE_FORM, "")),
  );
  const essences = pieces.map((it) => essence(script.textOf(it)));
  const entries: ListEntry[] = [];
  for (let from = 0, to; from < pieces.length; from = to) {
    to = Math.min(pieces.length, from + LONGEST_ITEM);
    while (to > from + 1 && !wholes.has(hashOf(essences.slice(from, to).join("\n")))) to--;
    const run = runAt(from, to);
    entries.push({ ...run, isOwn: !recorded?.includes(run.key) });
  }
  return { entries, recorded };
}

/** A stretch of a part, with the item whose code it is, if there is one. */
function identified(
  span: Pick<ListEntry, "from" | "to" | "isAstray">,
  { script, contents }: { script: LoopScript; contents: Contents },
): Found {
  const text = script.textOf(span);
  if (span.isAstray) return { ...span, text, key: hashOf([text]), resembles: [] };
  const guesses = contents.guess(text);
  const formal = firstFitting(guesses, { text, contents });
  const freely = (): unknown[] =>
    [unindented(script.source, span), text].flatMap((it) => contents.guessFreely?.(it) ?? []);
  const item = formal ?? firstFitting(freely(), { text, contents });
  return {
    ...{ ...span, text, item, key: keyOfText(text, { contents, formal }) },
    resembles: guesses.filter((it) => it !== formal).map((it) => keyOf(it, contents)),
    isBarrier: item === undefined && contents.isBarrier?.(text),
  };
}

/**
 * The keys of the generated items, for an older fingerprint that lists none. They are found by
 * looking for the items that give its hash of the answers.
 */
function unrecordedKeys(
  part: Part,
  { runAt, ...stamped }: Stamped & {
    runAt(from: number, to: number): Found;
  },
): string[] | undefined {
  const { contents, contents: { items, layout, answersOf }, site } = part;
  const { fingerprint } = stamped;
  const isUntouched = !isEdited(part, stamped);
  if (!fingerprint) return isUntouched || layout?.isArray ? [] : undefined;

  const pieces = layout?.pieces ?? [];
  const isOriginal = (items: unknown[]): boolean =>
    (!contents.isSingle || items.length === 1) && hashOf(answersOf(items)) === fingerprint.answers;
  const original = originalAmong(
    { count: pieces.length, itemAt: (from, to) => runAt(from, to).item },
    isOriginal,
  ) ??
    originalAmong({
      count: items.length,
      itemAt: (from, to) => to - from === 1 ? items[from] : undefined,
    }, isOriginal);
  if (original) return original.map((item) => keyOf(item, contents));
  if (!isUntouched) return undefined;
  return pieces.flatMap(({ to }, at) => to <= site!.to ? runAt(at, at + 1).key : []);
}
