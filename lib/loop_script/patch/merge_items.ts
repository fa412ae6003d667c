// A three-way merge of lists, of which the base is known only by the keys of its items.
import type { Span } from "../bash/mask/cursor.ts";
import type { Code } from "../bash/quoting.ts";
import type { Layout, Piece } from "./layouts.ts";
import type { Side } from "./patch_conflict.ts";
import type { Edit } from "./splice.ts";

/** An item as it stands in the script. */
export interface Present extends Piece {
  key: string;
  /** The keys of the items that a person may have changed to make it. */
  resembles: string[];
  /** Whether it has the very form of generated code. */
  isFormal?: boolean;
}

/** An item that the answers call for. */
export interface Wanted {
  key: string;
  code: Code;
}

interface Versions {
  base: string[];
  mine: Present[];
  theirs: Wanted[];
  /** Chooses, where a person has changed an item that the answers change or drop. */
  settle(mine: Span, theirs: Code): Side;
}

/** What a merge comes to. */
export interface Merge {
  edits: Edit[];
  kept: Present[];
  added: Wanted[];
  /** The keys in the order of the result. An item that a person has changed goes by its old one too. */
  order: string[];
}

/** Makes `mine` differ as `theirs` does from `base`. */
export function mergeItems(layout: Layout, versions: Versions): Merge {
  const { base, mine, theirs, settle } = versions;
  const [inBase, inMine, inTheirs] = [new Set(base), keysOf(mine), keysOf(theirs)];
  const shared = inBase.intersection(inMine).intersection(inTheirs);
  const moved = layout.isArray ? movedAmong(shared, versions) : new Set();
  // The items that nobody has touched cut all three lists into the same stretches.
  const anchors = shared.difference(moved);
  const was = byAnchor(base.map((key) => ({ key })), anchors);
  const [is, wanted] = [byAnchor(mine, anchors), byAnchor(theirs, anchors)];
  const merge: Merge = { edits: [], kept: mine, added: [], order: [] };

  for (const anchor of [undefined, ...anchors]) {
    const [before = [], here = []] = [was.get(anchor), is.get(anchor)];
    const own = here.filter((it) => !inBase.has(it.key) && !inTheirs.has(it.key) && !it.isAstray);
    const missing = layout.isArray ? [] : before.filter(({ key }) => !inMine.has(key));
    const changed = new Map(missing.map(({ key }) => [key, takeChanged(own, { key, inBase })]));

    const fresh = (wanted.get(anchor) ?? [])
      .filter(({ key }) => (!inBase.has(key) && !inMine.has(key)) || moved.has(key));
    const added = new Set(fresh);
    const leaving = before.filter(({ key }) => !inTheirs.has(key)).map(({ key }) => key);
    const overruled = leaving.flatMap((key, at) => {
      const side = changed.get(key) && settle(changed.get(key)!, fresh[at]?.code ?? []);
      if (side === "mine") added.delete(fresh[at]!);
      return side === "answers" ? changed.get(key)! : [];
    });
    const dropped = here.filter((it) =>
      (inBase.has(it.key) && !inTheirs.has(it.key)) || moved.has(it.key) || overruled.includes(it)
    );

    const codes = [...added].map(({ code }) => code);
    merge.edits.push(...dropped.map((item, at) => layout.replace(item, at === 0 ? codes : [])));
    if (dropped.length === 0 && codes.length > 0) {
      merge.edits.push(layout.insert(codes, mine.find(({ key }) => key === anchor)));
    }
    merge.kept = merge.kept.filter((it) => !dropped.includes(it));
    merge.added.push(...added);
    const placed = here.map((it) => [...changed].find(([, item]) => item === it)?.[0] ?? it.key);
    placed.splice(Math.max(here.indexOf(dropped[0]!), 0), 0, ...fresh.map(({ key }) => key));
    merge.order.push(...anchor ? [anchor] : [], ...placed, ...changed.keys());
  }
  return merge;
}

/** Takes from a person's own items the one that is likeliest to be what they made of a generated one. */
function takeChanged(
  own: Present[],
  { key, inBase }: { key: string; inBase: Set<string> },
): Present | undefined {
  const unclaimed = own.filter(({ resembles }) => !resembles.some((it) => inBase.has(it)));
  const changed = own.find(({ resembles }) => resembles.includes(key)) ??
    unclaimed.find(({ isFormal }) => isFormal) ?? unclaimed[0];
  if (changed) own.splice(own.indexOf(changed), 1);
  return changed;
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

/** Those of some keys that the answers have put in another order. */
function movedAmong(
  keys: Set<string>,
  { base, theirs }: Pick<Versions, "base" | "theirs">,
): Set<string> {
  const before = base.filter((key) => keys.has(key));
  const after = theirs.map(({ key }) => key).filter((key) => keys.has(key));
  return new Set(after.filter((key, at) => key !== before[at]));
}

function keysOf(items: { key: string }[]): Set<string> {
  return new Set(items.map(({ key }) => key));
}
