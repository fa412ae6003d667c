import type { Line } from "../../text/document.ts";
import { askMany, askOne, remark } from "../terminal/ask.ts";

/** One kind of thing that can be added to a list, and the questions that it takes. */
export interface Kind<Item> {
  label: string;
  hint?: string;
  ask(): Promise<Item>;
}

interface ListOptions<Item> {
  items?: Item[];
  kinds: Kind<Item>[];
  /** Do not go on until there is at least one. */
  required?: boolean;
  describe(item: Item): Line;
  /** Why a new item cannot be added, if it cannot. */
  refuse?(item: Item): string | false;
  save(items: Item[]): void;
}

/** Asks which of a list's items to keep, then for more until the person is done. */
export async function askList<Item>(question: string, options: ListOptions<Item>): Promise<void> {
  const { kinds, required, describe, refuse, save } = options;
  let { items = [] } = options;
  if (items.length > 0) {
    const choices = items.map((value) => ({ value, label: describe(value) }));
    const kept = await askMany(`${question} Untick any to drop.`, choices, {
      initialValues: items,
    });
    save(items = items.filter((item) => kept.includes(item)));
  }
  while (true) {
    const isEmpty = items.length === 0;
    const done = { value: undefined, label: isEmpty ? "Nothing" : "No more" };
    const kind = await askOne<Kind<Item> | undefined>(isEmpty ? question : "Add another?", [
      ...isEmpty && required ? [] : [done],
      ...kinds.map((value) => ({ value, label: value.label, hint: value.hint })),
    ]);
    if (!kind) return;
    const item = await kind.ask();
    const reason = refuse?.(item);
    if (reason) remark(reason, "warn");
    else save(items = [...items, item]);
  }
}
