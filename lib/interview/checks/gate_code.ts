import { type Code, nested, spaced } from "../../loop_script/bash/quoting.ts";
import type { Answers } from "../answers/answers.ts";
import { type Check, kindOf } from "./check.ts";
import { ownCycleChecks } from "./repeats.ts";
import { languageOf } from "./to_bash.ts";

/** The whole of `verify_objective()`. Under an engine that would not show the gap, it is printed. */
export function objectiveGate(checks: Check[], { printsGap = false } = {}): Code {
  const body = spaced([
    [["local gaps=()", ...variablesOf(checks)].join(" ")],
    ...checks.map((check) => kindOf(check).code(check, "gaps")),
    [
      "if [[ ${#gaps[@]} -gt 0 ]]; then",
      `\tOBJECTIVE_GAP=$(printf '%s\\n' "\${gaps[@]}")`,
      ...printsGap ? [`\tprintf '%s\\n' "$OBJECTIVE_GAP"`] : [],
      "\treturn 1",
      "fi",
      'OBJECTIVE_GAP=""',
    ],
  ]);
  return ["verify_objective() {", ...nested(body), "}"];
}

/** What the answers add to `verify()`: each deliverable is there, then the cycle checks. */
export function cycleGateChecks(answers: Answers): Check[] {
  const own = ownCycleChecks(answers);
  const deliverables = (answers.deliverables ?? []).map(({ path, format }): Check =>
    format?.toLowerCase() === "json" && languageOf(path) === "JSON"
      ? { syntax: path }
      : { file: path }
  );
  const isCovered = ({ file, syntax }: Check) =>
    own.some((check) => file ? file === (check.file ?? check.syntax) : syntax === check.syntax);
  return [...deliverables.filter((check) => !isCovered(check)), ...own];
}

/** The code of the marked block in `verify()`. */
export function cycleGateCode(checks: Check[]): Code {
  const variables = variablesOf(checks);
  return [
    ...variables.length > 0 ? [`local ${variables.join(" ")}`] : [],
    ...checks.flatMap((check) => kindOf(check).code(check, "errors")),
  ];
}

function variablesOf(checks: Check[]): string[] {
  return [...new Set(checks.flatMap((check) => kindOf(check).variable ?? []))];
}
