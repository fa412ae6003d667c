import { plainSchema } from "../../engines/schema_dialects.ts";
import { isMapping, tidyKeys } from "../../files/fields.ts";
import { validate } from "../../files/validate.ts";
import * as z from "../../files/zod.ts";
import { findJson } from "../../text/find_json.ts";

/**
 * The JSON values in a reply that are wanted. With `isLenient` a string may hold a tab and, if no
 * value is wanted, those inside others count, as in `{"result": {…}}`.
 */
export function valuesIn(
  reply: string,
  { isWanted, isLenient = true }: { isWanted(value: unknown): boolean; isLenient?: boolean },
): unknown[] {
  let values = findJson(reply, { tabs: isLenient });
  while (isLenient && values.length > 0 && !values.some(isWanted)) {
    values = values.flatMap((value) => typeof value === "object" ? Object.values(value ?? {}) : []);
  }
  return values.filter(isWanted);
}

/**
 * Reads the last JSON object in a reply that has `key`, since a model may think aloud first. One
 * that `isEcho` of the prompt's example is read only if there is no other.
 */
export function readJsonReply<T>(
  reply: string,
  options: {
    key: string;
    schema: z.ZodType<T>;
    isEcho?(json: string): boolean;
    isLenient?: boolean;
  },
): T {
  const { key, schema, isEcho, isLenient } = options;
  const all = valuesIn(reply, { isWanted: (found) => key in Object(found), isLenient });
  const value = all.findLast((found) => !isEcho?.(JSON.stringify(found))) ?? all.at(-1);
  if (value === undefined) throw new Error(missingJson(reply, key));
  return validate(value, { schema, action: "use the reply's JSON" });
}

/** Why no JSON object with `key` was found in a reply: there is none, or where it is broken. */
export function missingJson(reply: string, key: string): string {
  const [from, to] = [reply.indexOf("{"), reply.lastIndexOf("}")];
  try {
    if (from !== -1 && to > from) JSON.parse(reply.slice(from, to + 1));
    return `It holds no JSON with anything under the key "${key}".`;
  } catch (error) {
    return `Its JSON is not valid: ${(error as Error).message}.`;
  }
}

/** The JSON Schema that an engine is given for a reply. */
export function replySchema(schema: z.ZodType): Record<string, unknown> {
  return plainSchema(z.toJSONSchema(schema));
}

/** A field that a reply can do without: one that does not fit is dropped, and costs nothing else. */
export function dispensable<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return schema.optional().catch(undefined).optional();
}

/** Whether this is only the "…" of a prompt's example, which a model may echo. */
export function isEllipsis(text: string): boolean {
  return /^[.…]+$/.test(text);
}

const QUOTE_KEYS = ["quote", "quotes", "snippet", "excerpt", "text", "code"];

/**
 * The places that a reply's `evidence` cites. What is in another shape than was asked for is kept as
 * well as it can be, since to drop it might verify a false claim.
 */
export function citedIn(evidence: unknown): { path: string; quote?: string }[] {
  if (Array.isArray(evidence)) return evidence.flatMap(citedIn);
  if (!isMapping(evidence)) return wordsIn(evidence).map((path) => ({ path }));
  const fields = Object(tidyKeys(evidence, ["path", "file", "line", ...QUOTE_KEYS]));
  const [[file], [line]] = [wordsIn(fields.path ?? fields.file), wordsIn(fields.line)];
  const quotes = QUOTE_KEYS.flatMap((key) => wordsIn(fields[key]));
  if (!file && quotes.length === 0) {
    return Object.entries(evidence)
      .flatMap(([path, quotes]) => wordsIn(quotes).map((quote) => ({ path, quote })));
  }
  const path = (file ?? "(no path)") + (line ? `:${line}` : "");
  return quotes.length > 0 ? quotes.map((quote) => ({ path, quote })) : [{ path }];
}

/** The texts in a value, less any that says that there is none. */
function wordsIn(value: unknown): string[] {
  return [value ?? []].flat().map((it) => (isMapping(it) ? JSON.stringify(it) : `${it}`).trim())
    .filter((words) => words && !isEllipsis(words) && !/^(none|n\/a)\.?$/i.test(words));
}
