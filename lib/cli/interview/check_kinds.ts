// The checks that the interview offers, each with its follow-up questions.
import { InputError } from "../../errors.ts";
import type * as z from "../../files/zod.ts";
import {
  type Check,
  cycleCheckSchema,
  objectiveCheckSchema,
} from "../../interview/checks/check.ts";
import { checkGivenCode } from "../../interview/checks/given_code.ts";
import { testCommand } from "../../interview/checks/test_command.ts";
import { askValue, remark } from "../terminal/ask.ts";
import type { Kind } from "./ask_list.ts";

/** A key of a check, and how to ask for it. */
interface Field {
  key: keyof Check;
  question: string;
  example?: string;
  initial?: string;
  optional?: boolean;
}

const FILE: Field = { key: "file", question: "Which file?" };
const CONTENT: Field[] = [
  FILE,
  { key: "contains", question: "Text that it must hold, if any", optional: true },
  { key: "matches", question: "A grep -E pattern that it must match, if any", optional: true },
];

/** The ways for a script to tell that the objective is met. The project's own tests come first. */
export function objectiveCheckKinds(): Kind<Check>[] {
  const kind = kindsOf(objectiveCheckSchema);
  const tests = testCommand(".");
  const command: Field = { key: "command", question: "Which command?", initial: tests };
  return [
    { ...kind("A command exits 0", [command]), hint: tests && `this project has ${tests}` },
    kind("A file exists, with required content", CONTENT),
    kind("A JSON array is long enough", [
      { key: "count", question: "Which JSON file?" },
      { key: "path", question: "The keys to the array, unless it is at the top", optional: true },
      { key: "at_least", question: "At least how many entries?" },
    ], { at_least: 1 }),
    kind("A signal file appears", [{ ...FILE, key: "signal", example: "output/approved" }]),
    kind("Custom shell", [{
      key: "custom",
      question: "Bash that adds a message to gaps for each fault",
      example: '[ -s a.txt ] || gaps+=("a.txt is empty")',
    }]),
  ];
}

/** The quick checks on a cycle's work. */
export function cycleCheckKinds(): Kind<Check>[] {
  const kind = kindsOf(cycleCheckSchema);
  return [
    kind("A file exists, or has some content", CONTENT),
    kind("A file is executable", [FILE], { executable: true }),
    kind("A shell, JSON or Python file parses", [{ ...FILE, key: "syntax" }]),
    kind("A lint or a smoke test passes", [
      { key: "command", question: "Which command?", example: "npm run lint" },
    ]),
  ];
}

/** Each answer is checked as it is typed, along with the ones before it and any in `start`. */
function kindsOf(
  schema: z.ZodType<Check>,
): (label: string, fields: Field[], start?: Check) => Kind<Check> {
  async function askFor(fields: Field[], start: Check): Promise<Check> {
    let check = start;
    for (const { key, question, ...options } of fields) {
      const build = (text: string) => text ? { ...check, [key]: text } : check;
      check = await askValue(question, { ...options, schema, build });
    }
    try {
      await checkGivenCode(check);
      return check;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      remark(error.message, "warn");
      const initial = check.command ?? check.custom;
      return await askFor(fields.map((field) => ({ ...field, initial })), start);
    }
  }
  return (label, fields, start = {}) => ({ label, ask: () => askFor(fields, start) });
}
