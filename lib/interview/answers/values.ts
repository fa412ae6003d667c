// The kinds of value that answers hold. Each ends up inside a bash script.
import { posix } from "node:path";
import { isMapping, text } from "../../files/fields.ts";
import { attempt } from "../../files/stat.ts";
import * as z from "../../files/zod.ts";

// Bash drops or reinterprets these, and a lone surrogate cannot be saved as UTF-8.
const UNWRITABLE = /(?![\t\n])[\p{Cc}\p{Cs}]/u;
const MAX_CODE = 4000;

/** `schema`, refusing a value for which `problem` has something to say. */
export function refusing<T>(
  schema: z.ZodType<T>,
  problem: (value: T) => string | undefined | false,
): z.ZodType<T> {
  return schema.check((context) => {
    const message = context.issues.length === 0 && problem(context.value);
    if (message) context.issues.push({ code: "custom", message, input: context.value });
  });
}

/** Keys and values, where a key answered with "none" counts as absent. */
export function orNone<T>(schema: z.ZodType<T>): z.ZodType<T> {
  const isGiven = ([, item]: [string, unknown]) =>
    typeof item !== "string" || !/^(none|null|~)$/i.test(item.trim());
  return z.preprocess(
    (value) => isMapping(value) ? Object.fromEntries(Object.entries(value).filter(isGiven)) : value,
    schema,
  );
}

/** A person's words, on any number of lines. */
export function prose(schema: z.ZodType<string> = text()): z.ZodType<string> {
  const withLineFeeds = (value: unknown) =>
    typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value;
  return refusing(
    z.preprocess(withLineFeeds, schema),
    (value) => UNWRITABLE.test(value) && "holds a control character; delete it",
  );
}

/** The name of an engine or a branch. */
export function word(): z.ZodType<string> {
  return refusing(prose(), (value) => /\s/.test(value) && "must be one word");
}

/** Text to search for, in which spaces at either end count. */
export function literal(): z.ZodType<string> {
  const spelt = (value: unknown) =>
    /^(string|number|boolean)$/.test(typeof value) ? `${value}`.replace(/^\n+|\n+$/g, "") : value;
  const blank =
    "is empty. Put quotes round text that starts with #, or YAML takes it for a comment.";
  return prose(z.preprocess(spelt, z.string().regex(/\S/, blank)));
}

/** A pattern for `grep -E`. */
export function pattern(): z.ZodType<string> {
  return refusing(literal(), patternProblem);
}

/** A path or, where the key allows one, a glob. `./a` and `a` come out the same. */
export function path(): z.ZodType<string> {
  const tidy = text().check(z.overwrite((value: string) => value && normalized(value)));
  return refusing(prose(tidy), (value) => {
    if (/[\n\t]/.test(value)) return "must be one path, on one line. List several separately.";
    if (/^(\.\.?)?\/?$/.test(value)) return "must name a file or a folder inside the project";
    return value.startsWith("~/") && "starts with ~, which is not expanded. Give the path in full.";
  });
}

function normalized(path: string): string {
  const short = posix.normalize(path);
  return short === short.trim() ? short : path;
}

/** Shell code, short enough to read inside a gate. */
export function code(): z.ZodType<string> {
  const bracketed = (value: unknown, context: z.core.$RefinementCtx): unknown => {
    if (Array.isArray(value)) context.addIssue("is a list to YAML. Put quotes round the code.");
    return value;
  };
  return refusing(z.preprocess(bracketed, prose()), (value) => {
    if (value.length > MAX_CODE) {
      return `is over ${MAX_CODE} characters. Save it as a script, and run that with command.`;
    }
    return value.replace(/'[^']*'|"[^"]*"/g, "").includes("\u00a0") &&
      "has a no-break space, which bash takes for a letter. Type its spaces again.";
  });
}

const BRACKETS = /\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]/g;
const INVALID = "is not a valid grep -E pattern. For plain text, use contains.";

/** Why `grep -E` would refuse a pattern, or read it otherwise than it was meant. */
function patternProblem(pattern: string): string | undefined {
  if (pattern.includes("\n")) return "must be one line, since grep matches a line at a time";
  if (/^(\w-\w)+$/.test(pattern)) {
    return `may have lost its brackets to YAML. Write "[${pattern}]" in quotes, or use contains.`;
  }
  const bare = pattern.replace(BRACKETS, "x");
  if (bare.includes("(?")) return "uses (?…), which grep -E lacks";
  const problem = pattern.match(BRACKETS)?.map(pieceProblem).find(Boolean);
  return problem ?? (attempt(() => new RegExp(bare)) ? undefined : INVALID);
}

/** A piece is an escape or a bracket expression. */
function pieceProblem(piece: string): string | undefined {
  const [escape] = (piece.startsWith("[") ? /\\[dswtnr]/i : /\\[dDtnr]/).exec(piece) ?? [];
  if (escape) {
    return `uses ${escape}, which grep -E reads as a letter there. ` +
      "For a digit, write [0-9]; for a tab, [[:space:]]; for a word's letter, [[:alnum:]_].";
  }
  if (/^\[:\w+:\]$/.test(piece)) return `needs a second pair of brackets: [${piece}]`;
  const ranges = piece.slice(1, -1).replace(/^\^|\[:\w+:\]/g, "").matchAll(/(.)-(.)/gu);
  return ranges.some(([, first, last]) => first! > last!) ? INVALID : undefined;
}
