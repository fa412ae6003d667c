// Other tools keep their tasks in JSON too: user stories, and feature lists. Their items differ from
// a plan's tasks only in a few keys, and all the others are kept for the agent to read.
import { isMapping, tidyKeys } from "../../../files/fields.ts";
import { statusOf } from "./status.ts";

const LIST = /^(tasks|user[ _-]?stories|features)$/i;
const DEPENDENCIES = ["after", "dependencies", "dependsOn"];
const KEYS = ["id", "title", "description", "passes", "status", "priority", ...DEPENDENCIES];
const RANKS = ["critical", "high", "medium", "low"];

/** The items of a JSON file, and what else it holds. A bare array has no `key`. */
interface List {
  key?: string;
  items: unknown[];
  rest: Record<string, unknown>;
}

/** Markdown may start with a bracket too, as a link or a box does. */
export function startsAsJson(text: string): boolean {
  return /^\s*(\{|\[\s*([{"]|\]\s*$|$))/.test(text);
}

/** The list in a parsed file. */
export function listIn(value: unknown): List | undefined {
  if (Array.isArray(value)) return { items: value, rest: {} };
  if (!isMapping(value)) return;
  const key = ["tasks", ...Object.keys(value)].find((it) =>
    LIST.test(it) && Array.isArray(value[it])
  );
  if (!key) return;
  const { [key]: items, ...rest } = value as Record<string, unknown[]>;
  return { key, items: items!, rest };
}

/** A list's items, spelt as a plan's tasks are. */
export function asTasks({ key, items: written }: List): unknown[] {
  const isPlan = key === "tasks" && written.some((item) => "passes" in Object(item));
  if (isPlan) return written;
  const items = written.map((item) => tidyKeys(item, KEYS));
  // In a list that names dependencies, an item without any needs none.
  const namesAny = items.some((item) => Object(item).dependencies ?? Object(item).dependsOn);
  return items.map((item) => {
    if (!isMapping(item)) return item;
    const { dependencies, dependsOn, ...task } = item;
    task.passes ??= statusOf(task).standing === "finished";
    if (namesAny) task.after ??= dependencies ?? dependsOn ?? [];
    return task;
  });
}

/** The most urgent first, as in 1, "P1" or "high". Equal ones, and those with none, keep their order. */
export function inPriorityOrder<Task extends Record<string, unknown>>(tasks: Task[]): Task[] {
  const rank = ({ priority }: Task): number => {
    const word = String(priority).trim().toLowerCase();
    if (RANKS.includes(word)) return RANKS.indexOf(word);
    return Number(/\d+(\.\d+)?/.exec(word)?.[0] ?? Number.MAX_VALUE);
  };
  return tasks.toSorted((a, b) => rank(a) - rank(b));
}
