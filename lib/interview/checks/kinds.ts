// Every kind of check: its keys, the questions that ask for it, its description and its bash.
//
// To add one:
// 1. Add an entry to `KINDS`, following `signal`. Longer bash goes in to_bash.ts, and the way to read it
//    back in from_bash.ts. If you reword a kind's bash, keep the old wording in lib/migrate/.
// 2. Run `deno task schemas`. Give it a row in docs/interview.md, and an example in templates/answers.yaml.
// 3. Add a project in which it fails, and one in which it passes, to `STORIES` in check_code_test.ts.
import { flag, list, number } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import type { Code } from "../../loop_script/bash/quoting.ts";
import type { Inline } from "../../text/document.ts";
import { counted } from "../../text/phrases.ts";
import { code, literal, path, pattern, prose, refusing } from "../answers/values.ts";
import { commandProblem, customProblem } from "./code_problem.ts";
import { runsLineByLine } from "../../loop_script/bash/command_script.ts";
import * as bash from "./to_bash.ts";

/** How the interview asks for one key. */
export interface KeyQuestion {
  key: string;
  question: string;
  example?: string;
  optional?: boolean;
}

/** An entry in the interview's menu for one of the gates. */
export interface MenuEntry {
  label: string;
  questions: KeyQuestion[];
  /** Keys that are set without asking. */
  start?: Record<string, unknown>;
}

/** One kind of check, whose value is `Value`. */
export interface CheckKind<Value> {
  /** Set if its first key names a file. */
  isOfFile?: boolean;
  /** The bash variable that its code assigns. */
  variable?: string;
  menus: { objective?: MenuEntry[]; cycle?: MenuEntry[] };
  /** What is wrong with it, beyond what its keys' schemas find. */
  problem?(check: Value): string | false;
  /** What must be true for it to pass. */
  describe(check: Value): Inline[];
  /** Code that adds to `faults` a message for each way in which it is not met. */
  code(check: Value, faults: bash.Faults): Code;
}

/** The first of the `keys` names the kind. `arrays` are those to which the gate's code may add. */
function kind<Keys extends z.ZodRawShape>(
  keys: (arrays: string[]) => Keys,
  rest: CheckKind<z.output<z.ZodObject<Keys>>>,
): CheckKind<z.output<z.ZodObject<Keys>>> & { keys: typeof keys } {
  return { keys, ...rest };
}

const FILE: KeyQuestion = { key: "file", question: "Which file?" };
const CONTENT: KeyQuestion[] = [
  FILE,
  { key: "contains", question: "Text that it must hold, if any", optional: true },
  { key: "matches", question: "A grep -E pattern that it must match, if any", optional: true },
];
const COMMAND: KeyQuestion = { key: "command", question: "Which command?" };

/** Each kind, by the key that names it. The order of a kind's keys is part of loop.sh's format. */
export const KINDS = {
  file: kind(() => ({
    file: path().describe("A file or folder that must exist"),
    contains: list(literal()).optional().describe("With file: literal text that it must hold"),
    matches: list(pattern()).optional().describe("With file: grep -E patterns that it must match"),
    executable: flag().optional().describe("With file: whether it must be executable"),
  }), {
    isOfFile: true,
    menus: {
      objective: [{ label: "A file exists, with required content", questions: CONTENT }],
      cycle: [
        { label: "A file exists, or has some content", questions: CONTENT },
        { label: "A file is executable", questions: [FILE], start: { executable: true } },
      ],
    },
    describe: ({ file, executable, contains = [], matches = [] }) => [
      { code: file },
      executable ? " is executable" : " exists",
      ...contains.flatMap((code) => [" and contains ", { code }]),
      ...matches.flatMap((code) => [" and has a line matching ", { code }]),
    ],
    code: bash.fileCode,
  }),

  count: kind(() => ({
    count: path().describe("A JSON file with an array to count"),
    path: prose().optional().describe("With count: the keys to the array, as in data.items"),
    at_least: number(z.number().int().min(1, "must be 1 or more, or the check cannot fail"))
      .describe("With count: the fewest entries that pass"),
  }), {
    isOfFile: true,
    variable: "count",
    menus: {
      objective: [{
        label: "A JSON array is long enough",
        questions: [
          { key: "count", question: "Which JSON file?" },
          {
            key: "path",
            question: "The keys to the array, unless it is at the top",
            optional: true,
          },
          { key: "at_least", question: "At least how many entries?" },
        ],
        start: { at_least: 1 },
      }],
    },
    problem: ({ at_least }) => !at_least && "needs at_least: the fewest entries that pass",
    describe: ({ count, path, at_least }) => [
      { code: count },
      ` holds at least ${counted(at_least, "entry", "entries")}`,
      ...path ? [" at ", { code: path }] : [],
    ],
    code: bash.countCode,
  }),

  signal: kind(() => ({ signal: path().describe("A file whose presence says the work is done") }), {
    isOfFile: true,
    menus: {
      objective: [{
        label: "A signal file appears",
        questions: [{ ...FILE, key: "signal", example: "output/approved" }],
      }],
    },
    describe: ({ signal }) => ["the signal file ", { code: signal }, " exists"],
    code: ({ signal }, faults) =>
      bash.mustExist(signal, `The signal file ${signal} has not appeared`, faults),
  }),

  syntax: kind(() => ({
    syntax: refusing(path(), bash.syntaxProblem)
      .describe("A shell, JSON or Python file that must parse"),
  }), {
    isOfFile: true,
    variable: "out",
    menus: {
      cycle: [{
        label: "A shell, JSON or Python file parses",
        questions: [{ ...FILE, key: "syntax" }],
      }],
    },
    describe: ({ syntax }) => [{ code: syntax }, ` is valid ${bash.languageOf(syntax)}`],
    code: bash.syntaxCode,
  }),

  custom: kind((arrays) => ({
    custom: refusing(code(), (custom) => customProblem(custom, arrays))
      .describe(`Bash code that adds a message to ${arrays[0]} for each fault`),
  }), {
    menus: {
      objective: [{
        label: "Custom shell",
        questions: [{
          key: "custom",
          question: "Bash that adds a message to gaps for each fault",
          example: '[ -s a.txt ] || gaps+=("a.txt is empty")',
        }],
      }],
    },
    describe: ({ custom }) => ["this code finds no fault: ", { code: custom }],
    code: bash.customCode,
  }),

  command: kind(() => ({
    command: refusing(code(), commandProblem).describe("A command that must exit 0"),
  }), {
    menus: {
      objective: [{ label: "A command exits 0", questions: [COMMAND] }],
      cycle: [{
        label: "A lint or a smoke test passes",
        questions: [{ ...COMMAND, example: "npm run lint" }],
      }],
    },
    describe: ({ command }) => [
      ...runsLineByLine(command) ? ["each line of "] : [],
      { code: command },
      " exits 0",
    ],
    code: bash.commandCode,
  }),
};
