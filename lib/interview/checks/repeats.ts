import { oneLine } from "../../text/phrases.ts";
import type { PartialAnswers } from "../answers/answers.ts";
import type { GateCheck } from "./check.ts";

/** Whether the objective checks already ask everything that this cycle check asks. */
export function repeatsObjective(check: GateCheck, objectiveChecks: GateCheck[]): boolean {
  const asked = new Set(objectiveChecks.flatMap(demandsOf));
  return demandsOf(check).every((demand) => asked.has(demand));
}

/** The cycle checks that go into `verify()`. */
export function ownCycleChecks(
  { cycle_checks = [], objective_checks = [] }: PartialAnswers,
): GateCheck[] {
  return cycle_checks.filter((check) => !repeatsObjective(check, objective_checks));
}

function demandsOf(check: GateCheck): string[] {
  const { file, contains = [], matches = [], executable, command, custom } = check;
  const ofFile = [
    ...contains.map((text) => ["contains", file, text]),
    ...matches.map((pattern) => ["matches", file, pattern]),
    ...executable ? [["executable", file]] : [],
  ];
  if (ofFile.length > 0) return ofFile.map((it) => JSON.stringify(it));
  const code = command ?? custom?.replaceAll("errors+=", "gaps+=");
  // A signal asks only that a file exists.
  return [JSON.stringify(code ? [evenlySpaced(code)] : file ?? check.signal ?? check)];
}

/** White space may matter in quotes, after a backslash and between lines, so there it is kept. */
function evenlySpaced(code: string): string {
  return /['"\\\n]/.test(code.trim()) ? code.trim() : oneLine(code);
}
