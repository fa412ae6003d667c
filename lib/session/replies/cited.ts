import { isMapping, tidyKeys } from "../../files/fields.ts";
import { isEllipsis } from "./read_json_reply.ts";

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
