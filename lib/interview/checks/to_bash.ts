// Each check as bash. The code needs nothing from the engine, so it works under any loop.sh.
import { outline } from "../../loop_script/bash/outline.ts";
import {
  type Code,
  escaped,
  inFreshShell,
  nested,
  pathWord,
  quoted,
  word,
} from "../../loop_script/bash/quoting.ts";
import { nextLine, splice } from "../../loop_script/patch/splice.ts";
import { counted } from "../../text/phrases.ts";
import { unicodeEscape } from "../../text/printable.ts";
import { type Check, type Language, languageOf } from "./check.ts";
import { changesFolder, cutsPipeShort, runsLineByLine } from "./code_problem.ts";

/** The array in which a gate collects what is wrong. */
export type Faults = "gaps" | "errors";

const TAIL_LINES = 20;
const WIDTH = 90;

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

/** Code that adds to `faults` a message for each way in which `check` is not met. */
export function checkCode(check: Check, faults: Faults): Code {
  const { file, command, count, signal, syntax, custom = "" } = check;
  if (file) return fileCode(file, check, faults);
  if (count) return countCode(count, check, faults);
  if (command) {
    const run = `${isPlain(command) ? command : inFreshShell(asScript(command))} 2>&1 </dev/null`;
    const demand = runsLineByLine(command) ? "Each line must exit 0" : "This command must exit 0";
    return mustPass(run, `${demand}: ${command}`, faults);
  }
  if (syntax) {
    const language = languageOf(syntax)!;
    const run = SYNTAX_CHECKERS[language](pathWord(syntax));
    return ifFile(syntax, mustPass(run, `${syntax} must be valid ${language}`, faults), faults);
  }
  if (signal) return mustExist(signal, `The signal file ${signal} has not appeared`, faults);
  return customCode(custom, faults);
}

/** The variables that the code for `checks` assigns. */
export function variablesOf(checks: Check[]): string[] {
  return [
    ...checks.some(({ command, syntax }) => command || syntax) ? ["out"] : [],
    ...checks.some(({ count }) => count) ? ["count"] : [],
  ];
}

/** Of several lines, each must succeed. Alone, `set -e` overlooks `! a`, and the `a` of `a && b`. */
function asScript(command: string): string {
  if (!runsLineByLine(command)) return command;
  const tests = outline(command).statements.slice(0, -1).flatMap(({ from, to }) => {
    const end = nextLine(command, to);
    const endsLine = /^[\s;]*(#.*\n)?$/.test(command.slice(to, end));
    const line = command.slice(from, to);
    // `a && exit 1` has already said what to do when `a` succeeds.
    const isOverlooked = /^!|&&/.test(line) && !/\bexit\b/.test(line);
    return endsLine && isOverlooked ? { from: end, to: end, text: "test $? = 0\n" } : [];
  });
  return `set -e\n${splice(command, tests)}`;
}

function fileCode(file: string, check: Check, faults: Faults): Code {
  const { contains = [], matches = [], executable } = check;
  const path = pathWord(file);
  const must = (test: string, fault: string) => orElse(test, add(faults, `${file} ${fault}`));
  // To grep, text on several lines would be several patterns, of which any one is enough.
  const holds = (text: string) =>
    text.includes("\n") ? `[[ $(<${path}) == *${quoted(text)}* ]]` : grep("-qF", text, path);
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

function countCode(file: string, { path = "", at_least }: Check, faults: Faults): Code {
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
  const short = `${file} needs at least ${counted(at_least!, "entry", "entries")} ${place}`;
  return [
    `if [[ ! -f ${pathWord(file)} ]]; then`,
    `\t${add(faults, `${file} is missing`)}`,
    `elif ! count=$(python3 -Ic '${program}' 2>/dev/null <${pathWord(file)}); then`,
    `\t${add(faults, `${file} must be valid JSON, with an array ${place}`)}`,
    `elif ((count < ${at_least})); then`,
    `\t${faults}+=("${escaped(short)}, but has $count")`,
    "fi",
  ];
}

/** Python that goes down one key, and can stand between single quotes in bash. */
function lookUp(key: string): string {
  const name = JSON.stringify(key).replace(/['‘’`$]/g, unicodeEscape);
  if (!/^(0|[1-9]\d*)$/.test(key)) return `[${name}]`;
  return `\nitems = items[${key} if isinstance(items, list) else ${name}]`;
}

function customCode(custom: string, faults: Faults): Code {
  const own = custom.replace(/(?<=^|[\s;&|(){])gaps\+=\(/g, `${faults}+=(`);
  // Indenting would alter a heredoc or a string that spans lines, so such code stays as it is.
  const runsOn = (line: string) => /['"]|<<|\\$/.test(line.replace(/<<<|\\.|'[^']*'|"[^"]*"/g, ""));
  let code = own.split("\n").some(runsOn) ? [own] : own.split("\n");
  if (cutsPipeShort(custom)) code = ["set +o pipefail", ...code, "set -o pipefail"];
  // The checks that follow name their files from the project's folder.
  return changesFolder(custom) ? ["local project=$PWD", ...code, 'cd "$project" || return'] : code;
}

function mustExist(file: string, fault: string, faults: Faults): Code {
  return orElse(`[[ -e ${pathWord(file)} ]]`, add(faults, fault));
}

function mustPass(run: string, fault: string, faults: Faults): Code {
  const tail = `"$(tail -n ${TAIL_LINES} <<<"$out")"`;
  return [`out=$(${run}) ||`, `\t${faults}+=(${quoted(fault)} ${tail})`];
}

/** One program and plain words. ShellCheck takes a redirection after `test` for a slip. */
export function isPlain(command: string): boolean {
  return /^(?!test )[\w./][\w ./:=@+,-]*$/.test(command);
}

function grep(flags: string, text: string, path: string): string {
  return `grep ${flags} ${text.startsWith("-") ? "-e " : ""}${word(text)} ${path}`;
}

function orElse(test: string, action: string): Code {
  return (test + action).length <= WIDTH ? [`${test} || ${action}`] : [`${test} ||`, `\t${action}`];
}

function add(faults: Faults, message: string): string {
  return `${faults}+=(${quoted(message)})`;
}
