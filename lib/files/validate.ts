import { InputError } from "../errors.ts";
import { clipped } from "../text/phrases.ts";
import type * as z from "./zod.ts";

const SHOWN_PROBLEMS = 5;

const EXPECTED: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys and values",
  record: "keys and values",
};

/**
 * Checks `value`, or throws an error that starts `Cannot <action>` and names each key at fault.
 * `under` has the keys that lead to `value` in its file.
 */
export function validate<T>(
  value: unknown,
  { schema, action, under = [] }: { schema: z.ZodType<T>; action: string; under?: string[] },
): T {
  const result = schema.safeParse(value, { error: plainWords });
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, SHOWN_PROBLEMS)
    .map((issue) => describeIssue({ ...issue, path: [...under, ...issue.path] }));
  const separator = problems.length > 1 ? "\n  " : " ";
  throw new InputError(`Cannot ${action}:${separator}${problems.join(separator)}`);
}

function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type": {
      if (issue.input === undefined) return "is missing";
      const expected = EXPECTED[issue.expected] ?? issue.expected;
      return `must be ${expected}, not ${describeValue(issue.input)}`;
    }
    case "too_small":
      if (issue.origin === "array") return `needs at least ${issue.minimum}`;
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters" : ""}`;
  }
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) {
    return 'keys and values (text that holds ": " needs quotes round it)';
  }
  return clipped(JSON.stringify(value), 60);
}

/** A message is a predicate ("is missing"); the key is its subject. Items count from 1. */
function describeIssue({ path, message }: z.core.$ZodIssue): string {
  const key = path
    .map((part) => typeof part === "number" ? `[${part + 1}]` : `.${String(part)}`)
    .join("").replace(/^\./, "");
  return `${key || "it"} ${message}`;
}
