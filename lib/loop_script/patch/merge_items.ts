// A three-way merge of lists, of which the base is known only by the keys of its items.
import type { Span } from "../bash/mask/cursor.ts";
import type { Code } from "../bash/quoting.ts";
import { FREE_FORM } from "./fingerprints.ts";
import type { Layout, Piece } from "./layouts.ts";
import type { ConflictSide } from "./patch_conflict.ts";
import type { TextEdit } from "./splice.ts";

/** Something that stands in the list now. */
export interface ListEntry extends Piece {
  key: string;
  text: string;
  /** What it says, if an answer could have put it there. */
  item?: unknown;
  /** False only if an interview is known to have put it there. */
  isOwn: boolean;
  /** The keys of the items that a person may have changed to make it. */
  resembles: string[];
  /** Set if what follows it may no longer mean what it says, as after a `cd`. */
  isBarrier?: boolean;
}

/** An item that the answers call for. */
interface WantedItem {
  key: string;
  code: Code;
}

interface ListVersions {
  base: string[];
  mine: ListEntry[];
  theirs: WantedItem[];
  /** Chooses, where a person has changed an item that the answers change or drop. */
  settle(mine: Span, theirs: Code): ConflictSide;
}

/** What a merge comes to. */
export interface Merge {
  edits: TextEdit[];
  kept: ListEntry[];
  added: WantedItem[];
  /** The keys in the order of the result. An item that a person has changed goes by its old one too. */
  order: string[];
}

/** Makes `mine` differ as `theirs` does from `base`. */
export function mergeItems(layout: Layout, versions: ListVersions): Merge {
  const { base, mine, theirs, settle } = versions;
  const [inBase, inMine, inTheirs] = [new Set(base), keysIn(mine), keysIn(theirs)];
  const shared = inBase.intersection(inMine).intersection(inTheirs);
  const moved = layout.isArray ? movedAmong(shared, versions) : new Set();
  // The items that nobody has touched cut all three lists into the same stretches.
  const anchors = shared.difference(moved);
  const was = byAnchor(base.map((key) => ({ key })), anchors);
  const [is, wanted] = [byAnchor(mine, anchors), byAnchor(theirs, anchors)];
  const [dropped, formerKeys] = [new Set<ListEntry>(), new Map<ListEntry | undefined, string>()];
  /** What is added in place of an entry that is dropped, after any other, or at the start. */
  const additions = new Map<ListEntry | undefined, WantedItem[]>();

  for (const anchor of [undefined, ...anchors]) {
    const [before = [], here = []] = [was.get(anchor), is.get(anchor)];
    const own = here.filter((it) => !inBase.has(it.key) && !inTheirs.has(it.key) && !it.isAstray);
    const fresh = (wanted.get(anchor) ?? [])
      .filter(({ key }) => (!inBase.has(key) && !inMine.has(key)) || moved.has(key));
    const leaving = here.filter(({ key }) =>
      (inBase.has(key) && !inTheirs.has(key)) || moved.has(key)
    )
      .map((entry) => [entry]);
    const disputed: ListEntry[][] = [];
    for (const { key } of layout.isArray ? [] : before.filter(({ key }) => !inMine.has(key))) {
      const changed = takeChanged(own, { key, inBase });
      formerKeys.set(changed[0], key);
      if (changed[0] && !inTheirs.has(key)) disputed.push(changed);
    }

    const olds = [...leaving, ...disputed].sort((a, b) => a[0]!.from - b[0]!.from);
    const successors = paired(olds, fresh);
    let place = placeAfter(mine.find(({ key }) => key === anchor), mine);
    const sides = new Map(olds.map((old) => {
      const span = { from: old[0]!.from, to: old.at(-1)!.to };
      const side = disputed.includes(old)
        ? settle(span, successors.get(old)?.code ?? [])
        : "answers";
      if (side === "answers") old.forEach((entry) => dropped.add(entry));
      return [old, side];
    }));
    for (const item of fresh) {
      const old = olds.find((it) => successors.get(it) === item);
      const at = old ? old.at(-1) : place;
      if (!old || sides.get(old) !== "mine") additions.getOrInsert(at, []).push(item);
      if (old) place = placeAfter(at, mine);
    }
  }

  const places = [undefined, ...mine];
  return {
    edits: places.flatMap((entry) => {
      const codes = additions.get(entry)?.map(({ code }) => code) ?? [];
      if (entry && dropped.has(entry)) return layout.replace(entry, codes);
      return codes.length > 0 ? layout.insert(codes, entry) : [];
    }),
    kept: mine.filter((entry) => !dropped.has(entry)),
    added: [...additions.values()].flat(),
    order: places.flatMap((entry) => [
      ...entry ? [formerKeys.get(entry) ?? entry.key] : [],
      ...additions.get(entry)?.map(({ key }) => key) ?? [],
    ]),
  };
}

/** Takes from a person's own entries those that are likeliest to be what they made of the item `key`. */
function takeChanged(
  own: ListEntry[],
  { key, inBase }: { key: string; inBase: Set<string> },
): ListEntry[] {
  const isFree = (key: string): boolean => key.endsWith(FREE_FORM);
  const alike = own.filter((it) =>
    isFree(it.key) === isFree(key) && !it.resembles.some((other) => inBase.has(other))
  );
  // An item of free form may have several statements, of which the last is the one that can fail.
  const length = isFree(key)
    ? alike.findIndex(({ item }) => item !== undefined) + 1 || alike.length
    : 1;
  const known = own.find(({ resembles }) => resembles.includes(key));
  const changed = known ? [known] : alike.slice(0, length);
  for (const entry of changed) own.splice(own.indexOf(entry), 1);
  return changed;
}

/** Which new item takes the place of which old one: the most alike first, and all in their order. */
function paired(olds: ListEntry[][], news: WantedItem[]): Map<ListEntry[], WantedItem> {
  const wordsOf = (lines: string[]): Set<string> =>
    new Set(lines.join(" ").match(/[\p{L}\p{N}]+/gu));
  const [as, bs] = [
    olds.map((it) => wordsOf(it.map(({ text }) => text))),
    news.map((it) => wordsOf(it.code)),
  ];
  const candidates = as.flatMap((a, i) =>
    bs.map((b, j) => ({ i, j, likeness: a.intersection(b).size / (a.union(b).size || 1) }))
  );
  const pairs: typeof candidates = [];
  for (const pair of candidates.sort((a, b) => b.likeness - a.likeness)) {
    if (pairs.every(({ i, j }) => (pair.i - i) * (pair.j - j) > 0)) pairs.push(pair);
  }
  return new Map(pairs.map(({ i, j }) => [olds[i]!, news[j]!]));
}

/**
 * The entry after which a new item goes, as near to `wanted` as is safe. That is beside a generated
 * one, so that it has the same set-up, and not amid a person's own code or beyond a barrier.
 */
function placeAfter(wanted: ListEntry | undefined, mine: ListEntry[]): ListEntry | undefined {
  const barrier = mine.find(({ isBarrier, isAstray }) => isBarrier && !isAstray)?.from ?? Infinity;
  const open = mine.filter(({ from, isAstray }) => from < barrier && !isAstray);
  const generated = open.filter(({ isOwn }) => !isOwn);
  const first = generated[0] ?? open.find(({ item }) => item !== undefined);
  return generated.findLast(({ from }) => wanted && from <= wanted.from) ??
    open.findLast(({ from }) => first && from < first.from);
}

/** The items that are not anchors, by the nearest anchor before them. */
function byAnchor<Item extends { key: string }>(
  items: Item[],
  anchors: Set<string>,
): Map<string | undefined, Item[]> {
  let last: string | undefined;
  const groups = Map.groupBy(items, ({ key }) => last = anchors.has(key) ? key : last);
  return new Map([...groups].map(([key, all]) => [key, all.filter((it) => it.key !== key)]));
}

/** The `keys` whose position differs between the base and the answers. */
function movedAmong(keys: Set<string>, { base, theirs }: ListVersions): Set<string> {
  const before = base.filter((key) => keys.has(key));
  const after = theirs.map(({ key }) => key).filter((key) => keys.has(key));
  return new Set(after.filter((key, at) => key !== before[at]));
}

function keysIn(items: { key: string }[]): Set<string> {
  return new Set(items.map(({ key }) => key));
}
