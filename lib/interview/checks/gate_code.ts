import { bareCode } from "../../loop_script/bash/bare_code.ts";
import { type Code, nested, spaced } from "../../loop_script/bash/quoting.ts";
import { GAP_HEADING } from "../../loop_script/regions.ts";
import { OLDER_REPORT } from "../../migrate/older_scripts.ts";
import { ownCycleChecks, type PartialAnswers } from "../answers/answers.ts";
import { type GateCheck, kindOf } from "./check.ts";
import { type Faults, languageOf } from "./to_bash.ts";

/** A line that declares what a gate and its checks assign. */
export const DECLARATION = /^local( (gaps|errors)=\(\)| out| count)+$/;

const ENDING = bareCode([...objectiveGate([]), ...taskCheck([]), OLDER_REPORT].join("\n")).split(
  "\n",
);

/** Whether a statement is one of those with which a generated gate reports, and ends. */
export function isGateEnding(statement: string): boolean {
  const own = bareCode(statement).split("\n");
  return own[0] !== "return 1" && own.every((line) => ENDING.includes(line));
}

/** The whole of `verify_objective()`. */
export function objectiveGate(checks: GateCheck[]): Code {
  return wholeGate(checks, { name: "verify_objective", list: "gaps", reason: "OBJECTIVE_GAP" });
}

/** The whole of `verify_task()`. */
export function taskCheck(checks: GateCheck[]): Code {
  return wholeGate(checks, { name: "verify_task", list: "errors", reason: "BUILD_ERRORS" });
}

function wholeGate(
  checks: GateCheck[],
  { name, list, reason }: { name: string; list: Faults; reason: string },
): Code {
  const codes = checks.map((check) => kindOf(check).code(check, list));
  const body = spaced([
    [[`local ${list}=()`, ...variablesOf(checks)].join(" ")],
    ...codes.every((code) => code.length === 1) ? [codes.flat()] : codes,
    [
      `if [[ \${#${list}[@]} -gt 0 ]]; then`,
      `\t${reason}=$(printf '%s\\n' "\${${list}[@]}")`,
      `\techo "${GAP_HEADING} $${reason}"`,
      "\treturn 1",
      "fi",
      `${reason}=""`,
      "echo MET",
    ],
  ]);
  return [`${name}() {`, ...nested(body), "}"];
}

/** What the answers add to `verify()`: each deliverable is there, then the cycle checks. */
export function cycleGateChecks(answers: PartialAnswers): GateCheck[] {
  const own = ownCycleChecks(answers);
  const deliverables = (answers.deliverables ?? []).map(({ path, format }): GateCheck =>
    format?.toLowerCase() === "json" && languageOf(path) === "JSON"
      ? { syntax: path }
      : { file: path }
  );
  const isCovered = ({ file, syntax }: GateCheck) =>
    own.some((check) => file ? file === (check.file ?? check.syntax) : syntax === check.syntax);
  return [...deliverables.filter((check) => !isCovered(check)), ...own];
}

/** The code of the marked block in `verify()`. */
export function cycleGateCode(checks: GateCheck[]): Code {
  const variables = variablesOf(checks);
  return [
    ...variables.length > 0 ? [`local ${variables.join(" ")}`] : [],
    ...checks.flatMap((check) => kindOf(check).code(check, "errors")),
  ];
}

function variablesOf(checks: GateCheck[]): string[] {
  return [...new Set(checks.flatMap((check) => kindOf(check).variable ?? []))];
}
