// Schemas for values as people type them: any letter case, a number as text, one item for a list.
import { didYouMean } from "../text/did_you_mean.ts";
import * as z from "./zod.ts";

type Loose<Schema extends z.ZodType> = z.ZodType<z.output<Schema>>;

/** Text that is not blank, trimmed. A number or a boolean counts as the text that spells it. */
export function text(): z.ZodType<string> {
  return z.preprocess(
    (value) => typeof value === "number" || typeof value === "boolean" ? String(value) : value,
    z.string().trim().min(1, "is empty"),
  );
}

/** A number, which may be written as text. */
export function number(schema: z.ZodNumber = z.number()): z.ZodType<number> {
  return z.preprocess(
    (value) =>
      typeof value === "string" && /^[-+]?\d+(\.\d+)?$/.test(value.trim()) ? +value : value,
    schema,
  );
}

const BOOLEANS = new Map<unknown, boolean>(
  Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }),
);

/** A boolean: true, yes or on; false, no or off. */
export function flag(): z.ZodType<boolean> {
  return z.preprocess((value) => BOOLEANS.get(folded(value)) ?? value, z.boolean());
}

/** One of a few lower-case words. */
export function choice<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const error = ({ input }: { input: unknown }): string =>
    `must be one of ${words.join(", ")}.${
      typeof input === "string" ? didYouMean(input, words) : ""
    }`;
  return z.preprocess(folded, z.enum(words, { error }));
}

/** A list, or one item that stands for a list of one. */
export function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess(
    (value) => Array.isArray(value) || value === undefined ? value : [value],
    z.array(item),
  );
}

/** Keys and values. A key with no value counts as absent, and an unknown key is refused. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): Loose<z.ZodObject<Shape>> {
  const known = Object.keys(shape);
  const error = (issue: z.core.$ZodRawIssue): string | undefined => {
    if (issue.code !== "unrecognized_keys") return undefined;
    const [key = ""] = issue.keys;
    // In `{ task: Try links, then fix them }`, what follows the comma reads as a key.
    const hint = didYouMean(key, known) ||
      (issue.input?.[key]
        ? ` The keys are ${known.join(", ")}.`
        : " Inside { }, put quotes round text that holds a comma.");
    return `has an unknown key "${key}".${hint}`;
  };
  return z.preprocess((value) => tidyKeys(value, known), z.strictObject(shape, { error }));
}

/** Respells keys that differ from a known one only in case or punctuation; drops those left empty. */
export function tidyKeys(value: unknown, known: readonly string[]): unknown {
  if (!isMapping(value)) return value;
  const bare = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");
  const tidy = new Map<string, unknown>();
  for (const [key, item] of Object.entries(value)) {
    const name = known.find((name) => bare(name) === bare(key)) ?? key;
    if (known.includes(name) && (item === "" || item === null || item === undefined)) continue;
    // A second spelling of the same key stays as typed, so it is refused and not silently chosen.
    tidy.set(name !== key && (name in value || tidy.has(name)) ? key : name, item);
  }
  return Object.fromEntries(tidy);
}

/** Whether a parsed value is keys and values. */
export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function folded(value: unknown): unknown {
  return typeof value === "string" ? value.trim().toLowerCase() : value;
}
