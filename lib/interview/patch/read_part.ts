// What stands in a part of loop.sh now, and how much of that an interview put there.
import { type Code, layOut } from "../../loop_script/bash/quoting.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { type Fingerprint, hashOf, isAsGenerated } from "../../loop_script/patch/fingerprints.ts";
import type { Present } from "../../loop_script/patch/merge_items.ts";
import { leadOf } from "../../loop_script/patch/splice.ts";
import { originalAmong } from "../../migrate/older_scripts.ts";
import type { Contents, Part } from "./part.ts";

/** The most statements or lines in which one item is looked for. */
const LONGEST_ITEM = 100;

/** Something that stands in a part. */
export interface Entry extends Present {
  /** What it says, if an answer could have put it there. */
  item?: unknown;
  /** False only if an interview is known to have put it there. */
  isOwn: boolean;
}

/** A part as it stands. */
export interface Reading {
  entries: Entry[];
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

/** The keys of what the answers put in a part. Layout, comments and quoting make no difference to a key. */
export function keysOf({ contents }: Part): string[] {
  return contents.items.map((item) => keyOf(item, contents));
}

function keyOf(item: unknown, { codesOf, essence }: Contents): string {
  return hashOf(essence(textOf(codesOf(item)[0]!)));
}

function textOf(code: Code): string {
  return code.length === 1 ? code[0]! : layOut(code, "");
}

/** Cuts a part into entries. One is a single piece, unless a run of them has a key that is `known`. */
export function readPart(part: Part, stamped: Stamped & { known?: string[] }): Reading {
  const { script, fingerprint, known = [] } = stamped;
  const { contents, contents: { layout, essence } } = part;
  const isVacant = !layout || (part.isBlank && !fingerprint && !layout.isArray);
  const pieces = isVacant ? [] : layout.pieces;
  const runs = new Map<string, Present & { item?: unknown }>();
  const runAt = (from: number, to: number) =>
    runs.getOrInsertComputed(`${from} ${to}`, () => {
      const isAstray = pieces.slice(from, to).some((it) => it.isAstray);
      const span = { from: pieces[from]!.from, to: pieces[to - 1]!.to, isAstray };
      return identified(span, { script, contents });
    });

  const recorded = fingerprint?.keys ?? unrecordedKeys(part, { ...stamped, runAt });
  const wholes = new Set([...recorded ?? [], ...known, ...keysOf(part)]);
  const essences = pieces.map((it) => essence(script.textOf(it)));
  const entries: Entry[] = [];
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
  span: Pick<Present, "from" | "to" | "isAstray">,
  { script, contents }: { script: LoopScript; contents: Contents },
): Present & { item?: unknown } {
  const text = script.textOf(span);
  if (span.isAstray) return { ...span, key: hashOf([text]), resembles: [] };
  const essence = contents.essence(text);
  const fits = (item: unknown): boolean =>
    contents.codesOf(item).some((code) => contents.essence(textOf(code)) === essence);
  const guesses = contents.guess(text);
  const formal = guesses.find(fits);
  const item = formal ?? contents.guessFreely?.(text, leadOf(script.source, span.from)).find(fits);
  return {
    ...{ ...span, item, key: item === undefined ? hashOf(essence) : keyOf(item, contents) },
    resembles: guesses.map((guess) => keyOf(guess, contents)),
    isFormal: formal !== undefined,
  };
}

/** Where a fingerprint holds no keys, its hash of the answers may still show what they were. */
function unrecordedKeys(
  part: Part,
  { runAt, ...stamped }: Stamped & {
    runAt(from: number, to: number): Present & { item?: unknown };
  },
): string[] | undefined {
  const { contents, contents: { items, layout, answersOf }, site } = part;
  const { fingerprint } = stamped;
  const isUntouched = !isEdited(part, stamped);
  if (!fingerprint) return isUntouched || layout?.isArray ? [] : undefined;

  const pieces = layout?.pieces ?? [];
  const isOriginal = (items: unknown[]): boolean =>
    hashOf(answersOf(items)) === fingerprint.answers;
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
