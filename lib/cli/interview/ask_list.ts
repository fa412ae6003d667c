import { isDeepStrictEqual } from "node:util";
import type { Line } from "../../text/document.ts";
import { askMany, remark, steered } from "../terminal/ask.ts";

/** One kind of thing that can be added to a list, and the questions that it takes. */
export interface ItemKind<Item> {
  label: string;
  ask(): Promise<Item>;
}

interface ListOptions<Item> {
  /** The items that are ticked. This is called again after each change. */
  items(): Item[];
  /** Further items, which are listed unticked. */
  offers?: Item[];
  kinds: ItemKind<Item>[];
  /** Do not go on until there is at least one. */
  required?: boolean;
  describe(item: Item): Line;
  /** Why a new item cannot be added, if it cannot. */
  refuse?(item: Item): string | false;
  save(items: Item[]): void;
}

/** One multi-select of a list's items, and of the kinds to add. It comes again after each addition. */
export async function askList<Item>(question: string, options: ListOptions<Item>): Promise<void> {
  const { offers = [], kinds, required, describe, refuse, save } = options;
  while (true) {
    const ticked = options.items();
    const all = [...ticked, ...offers].filter((it, at, all) => !hasEqualIn(it, all.slice(0, at)));
    const chosen = await askMany<Item | ItemKind<Item>>(question, [
      ...all.map((value) => ({ value, label: describe(value) })),
      ...kinds.map((value) => ({ value, label: `+ ${value.label}…` })),
    ], { initialValues: ticked, required });
    const items = all.filter((item) => chosen.includes(item));
    save([...items]);
    const toAdd = kinds.filter((kind) => chosen.includes(kind));
    if (toAdd.length === 0) return;
    for (const kind of toAdd) {
      await steered(async () => {
        const item = await kind.ask();
        const reason = refuse?.(item);
        if (reason) return remark(reason, "warn");
        if (!hasEqualIn(item, items)) items.push(item);
        save([...items]);
      }, { maySkip: false });
    }
  }
}

/** Whether a list has an item that is equal to this one. */
export function hasEqualIn<Item>(item: Item, items: Item[]): boolean {
  return items.some((it) => isDeepStrictEqual(it, item));
}
