// Each check as bash. The code needs nothing from the engine, so it works under any loop.sh.
import { extname } from "node:path";
import {
  bashQuoted,
  bashWord,
  type Code,
  escapedForQuotes,
  inFreshShell,
  nested,
  pathWord,
} from "../../loop_script/bash/quoting.ts";
import { COMMAND_DEMAND, LINES_DEMAND } from "../../loop_script/regions.ts";
import { counted } from "../../text/phrases.ts";
import { unicodeEscape } from "../../text/printable.ts";
import { changesFolder } from "./code_problem.ts";
import { cutsPipeShort, runsLineByLine, scriptOf } from "../../loop_script/bash/command_script.ts";

/** The array in which a gate collects what is wrong. */
export type Faults = "gaps" | "errors";

const WIDTH = 90;
/** Run as it stands, a command that starts with one of these would change or end the gate's own shell. */
const ACTS_ON_SHELL =
  /^(\.|source|eval|exec|exit|return|cd|pushd|popd|set|shopt|trap|export|unset|ulimit|umask)( |$)/;

const LANGUAGES = { ".sh": "shell", ".bash": "shell", ".json": "JSON", ".py": "Python" } as const;

type Language = typeof LANGUAGES[keyof typeof LANGUAGES];

const SYNTAX_CHECKERS: Record<Language, (file: string) => string> = {
  shell: (file) => `bash -n ${file} 2>&1`,
  // Left to itself, Python takes NaN and Infinity for JSON.
  JSON: (file) =>
    "python3 -Ic 'import json, sys; sys.tracebacklimit = 0\n" +
    `json.load(sys.stdin.buffer, parse_constant=sys.exit)' 2>&1 <${file}`,
  // Unlike py_compile, this leaves no __pycache__ behind.
  Python: (file) =>
    `python3 -Ic 'import sys; compile(open(sys.argv[1], "rb").read(), sys.argv[1], "exec")' ` +
    `${file} 2>&1`,
};

/** The language that a file's extension stands for. */
export function languageOf(file: string): Language | undefined {
  return (LANGUAGES as Record<string, Language>)[extname(file).toLowerCase()];
}

/** Why there can be no `syntax` check of a file, if there cannot. */
export function syntaxProblem(file: string): string | false {
  return !languageOf(file) && `can check ${Object.keys(LANGUAGES).join(", ")} files only. ` +
      "For this one, run its own checker with command.";
}

/** No pipe reads the command's output, since a server that it leaves running would hold one open. */
export function commandCode({ command }: { command: string }, faults: Faults): Code {
  return orElse(strictCommand(command), commandFault(command, faults));
}

/** The code that says that a command has failed. */
export function commandFault(command: string, faults: Faults): string {
  return add(faults, `${runsLineByLine(command) ? LINES_DEMAND : COMMAND_DEMAND}: ${command}`);
}

/** A person's command, as one that fails if any part of it does. */
export function strictCommand(command: string): string {
  return isPlain(command) ? command : inFreshShell(scriptOf(command));
}

export function syntaxCode({ syntax }: { syntax: string }, faults: Faults): Code {
  const language = languageOf(syntax)!;
  const run = SYNTAX_CHECKERS[language](pathWord(syntax));
  const fault = bashQuoted(`${syntax} must be valid ${language}`);
  return ifFile(syntax, [`out=$(${run}) ||`, `\t${faults}+=(${fault} "$out")`], faults);
}

export function fileCode(
  check: { file: string; contains?: string[]; matches?: string[]; executable?: boolean },
  faults: Faults,
): Code {
  const { file, contains = [], matches = [], executable } = check;
  const path = pathWord(file);
  const must = (test: string, fault: string) => orElse(test, add(faults, `${file} ${fault}`));
  // To grep, text on several lines would be several patterns, of which any one is enough.
  const holds = (text: string) =>
    text.includes("\n") ? `[[ $(<${path}) == *${bashQuoted(text)}* ]]` : grep("-qF", text, path);
  const tests = [
    ...executable ? must(`[[ -x ${path} ]]`, "is not executable; chmod +x it") : [],
    ...contains.flatMap((text) => must(holds(text), `lacks this text: ${text}`)),
    ...matches.flatMap((it) => must(grep("-qE", it, path), `has no line that matches: ${it}`)),
  ];
  if (tests.length === 0) return mustExist(file, `${file} is missing`, faults);
  return ifFile(file, tests, faults);
}

function ifFile(file: string, tests: Code, faults: Faults): Code {
  const missing = add(faults, `${file} is missing`);
  return [`if [[ -f ${pathWord(file)} ]]; then`, ...nested(tests), "else", `\t${missing}`, "fi"];
}

export function countCode(
  { count: file, path = "", at_least }: { count: string; path?: string; at_least: number },
  faults: Faults,
): Code {
  // As jq and JSONPath write them, too: `.items[]` and `$.items[*]`.
  const keys = path.replace(/^\$(?![^.[])|\[\*?\]$/g, "").replace(/\[(\d+)\]/g, ".$1")
    .split(".").filter(Boolean);
  const place = keys.length > 0 ? `at ${path}` : "at the top level";
  const program = [
    "import json, sys",
    `items = json.load(sys.stdin.buffer)${keys.map(lookUp).join("")}`,
    "assert isinstance(items, list)",
    "print(len(items))",
  ].join("\n");
  const short = `${file} needs at least ${counted(at_least, "entry", "entries")} ${place}`;
  return [
    `if [[ ! -f ${pathWord(file)} ]]; then`,
    `\t${add(faults, `${file} is missing`)}`,
    `elif ! count=$(python3 -Ic '${program}' 2>/dev/null <${pathWord(file)}); then`,
    `\t${add(faults, `${file} must be valid JSON, with an array ${place}`)}`,
    `elif ((count < ${at_least})); then`,
    `\t${faults}+=("${escapedForQuotes(short)}, but has $count")`,
    "fi",
  ];
}

/** Python that goes down one key, and can stand between single quotes in bash. */
function lookUp(key: string): string {
  const name = JSON.stringify(key).replace(/['‘’`$]/g, unicodeEscape);
  if (!/^(0|[1-9]\d*)$/.test(key)) return `[${name}]`;
  return `\nitems = items[${key} if isinstance(items, list) else ${name}]`;
}

export function customCode({ custom }: { custom: string }, faults: Faults): Code {
  const own = custom.replace(/(?<=^|[\s;&|(){])gaps\+=\(/g, `${faults}+=(`);
  // Indenting would alter a heredoc or a string that spans lines, so such code stays as it is.
  const runsOn = (line: string) => /['"]|<<|\\$/.test(line.replace(/<<<|\\.|'[^']*'|"[^"]*"/g, ""));
  let code = own.split("\n").some(runsOn) ? [own] : own.split("\n");
  if (cutsPipeShort(custom)) code = ["set +o pipefail", ...code, "set -o pipefail"];
  // The checks that follow name their files from the project's folder.
  return changesFolder(custom) ? ["local project=$PWD", ...code, 'cd "$project" || return'] : code;
}

export function mustExist(file: string, fault: string, faults: Faults): Code {
  return orElse(`[[ -e ${pathWord(file)} ]]`, add(faults, fault));
}

/** Whether it is one program with plain arguments. */
export function isPlain(command: string): boolean {
  return /^[\w./][\w ./:=@+,-]*$/.test(command) && !ACTS_ON_SHELL.test(command);
}

function grep(flags: string, text: string, path: string): string {
  return `grep ${flags} ${text.startsWith("-") ? "-e " : ""}${bashWord(text)} ${path}`;
}

function orElse(test: string, action: string): Code {
  return (test + action).length <= WIDTH ? [`${test} || ${action}`] : [`${test} ||`, `\t${action}`];
}

function add(faults: Faults, message: string): string {
  return `${faults}+=(${bashQuoted(message)})`;
}
