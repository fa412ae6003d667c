// Each check as bash. The code needs nothing from the engine, so it works under any loop.sh.
import { type Check, type Language, languageOf } from "../answers/check.ts";
import { changesFolder } from "../answers/code_problem.ts";
import { outline } from "../shell/outline.ts";
import { counted } from "../text/phrases.ts";
import { type Code, escaped, inFreshShell, nested, pathWord, quoted, word } from "./shell_text.ts";
import { nextLine, splice } from "./splice.ts";

/** The array in which a gate collects what is wrong. */
export type Faults = "gaps" | "errors";

const TAIL_LINES = 20;
const WIDTH = 90;

const SYNTAX_CHECKERS: Record<Language, (file: string) => string> = {
  shell: (file) => `bash -n ${file} 2>&1`,
  JSON: (file) => `python3 -Im json.tool ${file} 2>&1 >/dev/null`,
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
    return mustPass(run, `This command must exit 0: ${command}`, faults);
  }
  if (syntax) {
    const language = languageOf(syntax)!;
    const run = SYNTAX_CHECKERS[language](pathWord(syntax));
    return mustPass(run, `${syntax} must be valid ${language}`, faults);
  }
  if (signal) return mustExist(signal, `The signal file ${signal} has not appeared`, faults);
  const code = customCode(faults === "errors" ? custom.replace(/\bgaps\+=/g, "errors+=") : custom);
  // The checks that follow name their files from the project's folder.
  return changesFolder(custom) ? ["local project=$PWD", ...code, 'cd "$project" || return'] : code;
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
  if (!command.includes("\n")) return command;
  const tests = outline(command).statements.slice(0, -1).flatMap(({ from, to }) => {
    const end = nextLine(command, to);
    const endsLine = /^[\s;]*(#.*\n)?$/.test(command.slice(to, end));
    const isOverlooked = /^!|&&/.test(command.slice(from, to));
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
  const missing = `${file} is missing`;
  if (tests.length === 0) return mustExist(file, missing, faults);
  return [`if [[ -f ${path} ]]; then`, ...nested(tests), "else", `\t${add(faults, missing)}`, "fi"];
}

function countCode(file: string, { path = "", at_least }: Check, faults: Faults): Code {
  const keys = path.replace(/^\$\./, "").replace(/\[(\d+)\]/g, ".$1").split(".").filter(Boolean);
  const place = keys.length > 0 ? `at ${path}` : "at the top level";
  const program = [
    "import json, sys",
    `items = json.load(sys.stdin.buffer)${keys.map((key) => `[${pythonKey(key)}]`).join("")}`,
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

/** A key as Python code that can stand between single quotes in bash. Digits are an index. */
function pythonKey(key: string): string {
  if (/^(0|[1-9]\d*)$/.test(key)) return key;
  const asEscape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(key).replace(/['‘’`$]/g, asEscape);
}

/** Indenting would alter a heredoc or a string that spans lines, so such code stays as it is. */
function customCode(custom: string): Code {
  const lines = custom.split("\n");
  const runsOn = (line: string) => /['"]|<<|\\$/.test(line.replace(/<<<|\\.|'[^']*'|"[^"]*"/g, ""));
  return lines.some(runsOn) ? [custom] : lines;
}

function mustExist(file: string, fault: string, faults: Faults): Code {
  return orElse(`[[ -e ${pathWord(file)} ]]`, add(faults, fault));
}

function mustPass(run: string, fault: string, faults: Faults): Code {
  const tail = `"$(tail -n ${TAIL_LINES} <<<"$out")"`;
  return [`out=$(${run}) ||`, `\t${faults}+=(${quoted(fault)} ${tail})`];
}

/** One program and plain words, which mean the same wherever they stand. */
export function isPlain(command: string): boolean {
  return /^[\w./][\w ./:=@+,-]*$/.test(command);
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
