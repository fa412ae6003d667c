// Other tools keep their tasks in JSON too: user stories, and feature lists. Their items differ from
// a plan's tasks only in a few keys, and all the others are kept for the agent to read.
import { isMapping, tidyKeys } from "../../files/fields.ts";

const LISTS = ["tasks", "userStories", "features"];
const DEPENDENCIES = ["after", "dependencies", "dependsOn"];
const KEYS = ["id", "title", "description", "passes", "priority", ...DEPENDENCIES];

/** The items of a JSON file, and what else it holds. A bare array has no `key`. */
export interface List {
  key?: string;
  items: unknown[];
  rest: Record<string, unknown>;
}

/** The list in a parsed file, with its items spelt as a plan's tasks are. */
export function listIn(value: unknown): List | undefined {
  if (Array.isArray(value)) return { items: asTasks(value), rest: {} };
  if (!isMapping(value)) return;
  const key = Object.keys(value).filter((key) => Array.isArray(value[key]))
    .sort((a, b) => Number(b === "tasks") - Number(a === "tasks"))
    .find((key) => LISTS.some((name) => name in Object(tidyKeys({ [key]: true }, LISTS))));
  if (!key) return;
  const { [key]: items, ...rest } = value as Record<string, unknown[]>;
  return { key, items: key === "tasks" ? items! : asTasks(items!), rest };
}

/** The lowest priority number first, as in 1 or "P1". Equal ones, and those with none, keep their order. */
export function inPriorityOrder<Task extends Record<string, unknown>>(tasks: Task[]): Task[] {
  const rank = ({ priority }: Task): number =>
    Number(/\d+(\.\d+)?/.exec(String(priority))?.[0] ?? Number.MAX_VALUE);
  return tasks.toSorted((a, b) => rank(a) - rank(b));
}

function asTasks(written: unknown[]): unknown[] {
  const items = written.map((item) => tidyKeys(item, KEYS));
  // In a list that names dependencies, an item without any needs none.
  const namesAny = items.some((item) => Object(item).dependencies ?? Object(item).dependsOn);
  if (!namesAny) return items;
  return items.map((item) => {
    if (!isMapping(item)) return item;
    const { after, dependencies, dependsOn, ...others } = item;
    return { ...others, after: after ?? dependencies ?? dependsOn ?? [] };
  });
}
