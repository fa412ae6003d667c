import { extname } from "node:path";
import { flag, isMapping, list, mapping, number } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import { code, literal, path, pattern, prose, refusing } from "../answers/values.ts";
import { commandProblem, customProblem } from "./code_problem.ts";

/** Each kind of check is named by one key, and these others may go with it. */
const KINDS = {
  file: ["contains", "matches", "executable"],
  command: [],
  count: ["path", "at_least"],
  signal: [],
  syntax: [],
  custom: [],
} as const;

const LANGUAGES = { ".sh": "shell", ".bash": "shell", ".json": "JSON", ".py": "Python" } as const;

/** A language that a `syntax` check understands. */
export type Language = typeof LANGUAGES[keyof typeof LANGUAGES];

/** The language that a file's extension stands for. */
export function languageOf(file: string): Language | undefined {
  return (LANGUAGES as Record<string, Language>)[extname(file).toLowerCase()];
}

/** One check of the objective gate. */
export const objectiveCheckSchema = checkSchema(["gaps"]);

/** One check of the cycle gate. Its `custom` code may say `gaps`, so a check can move between gates. */
export const cycleCheckSchema = checkSchema(["errors", "gaps"]);

/** A check of either gate. Exactly one of `file`, `command`, `count`, `signal`, `syntax` and `custom` is set. */
export type Check = z.output<ReturnType<typeof fieldsFor>>;

function checkSchema(arrays: string[]): z.ZodType<Check> {
  return z.preprocess(explainSlips, refusing(fieldsFor(arrays), shapeProblem));
}

// Its return type is inferred, because `Check` is derived from it.
function fieldsFor(arrays: string[]) {
  return mapping({
    file: path().optional().describe("A file or folder that must exist"),
    contains: list(literal()).optional().describe("With file: literal text that it must hold"),
    matches: list(pattern()).optional().describe("With file: grep -E patterns that it must match"),
    executable: flag().optional().describe("With file: whether it must be executable"),
    command: refusing(code(), commandProblem).optional().describe("A command that must exit 0"),
    count: path().optional().describe("A JSON file with an array to count"),
    path: prose().optional().describe("With count: the keys to the array, as in data.items"),
    at_least: number(z.number().int().min(1, "must be 1 or more, or the check cannot fail"))
      .optional().describe("With count: the fewest entries that pass"),
    signal: path().optional().describe("A file whose presence says the work is done"),
    syntax: refusing(path(), (file) =>
      !languageOf(file) &&
      `can check ${Object.keys(LANGUAGES).join(", ")} files only. ` +
        "For this one, run its own checker with command.")
      .optional().describe("A shell, JSON or Python file that must parse"),
    custom: refusing(code(), (custom) => customProblem(custom, arrays))
      .optional().describe(`Bash code that adds a message to ${arrays[0]} for each fault`),
  });
}

function explainSlips(value: unknown, context: z.core.$RefinementCtx): unknown {
  if (typeof value === "string") {
    context.addIssue("must say its kind, as in { command: npm test } or { file: report.md }");
  }
  if (!isMapping(value)) return value;
  // `contains: ## Title` is a comment to YAML. Left out like other blanks, it would weaken the check.
  const blanks = Object.entries(value)
    .filter(([key, item]) => /^(contains|matches)$/i.test(key) && (item === "" || item === null));
  return { ...value, ...Object.fromEntries(blanks.map(([key]) => [key, [""]])) };
}

function shapeProblem(check: Record<string, unknown>): string | undefined | false {
  const keys = Object.keys(check);
  const kinds = Object.keys(KINDS) as (keyof typeof KINDS)[];
  const [kind, second] = kinds.filter((kind) => keys.includes(kind));
  if (!kind) return `needs one of the keys ${kinds.join(", ")}`;
  if (second) {
    return `has both ${kind} and ${second}. Make them two checks, each with its own dash.`;
  }
  const stray = keys.find((key) => ![kind, ...KINDS[kind]].some((known) => known === key));
  const owner = kinds.find((kind) => KINDS[kind].some((known) => known === stray));
  if (stray) return `has ${stray}, which goes with ${owner} and not with ${kind}`;
  return kind === "count" && !check.at_least && "needs at_least: the fewest entries that pass";
}
