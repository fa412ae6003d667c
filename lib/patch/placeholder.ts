import type { Statement } from "../shell/outline.ts";
import type { Harness } from "./harness.ts";

/** While this is in `verify_objective()`, nothing checks the objective. */
export const GUARD = "LOOPRINTER_OBJECTIVE_TODO";

/** The lines that a gate has before it has any checks: its guard, and its report of no gaps. */
const SCAFFOLD = [
  /^(#.*|fi|return [01]|local gaps=\(\)|)$/,
  /^(echo|printf|:) [^|&;`]*(>&2)?$/,
  /^OBJECTIVE_GAP=(""|''|.*\$\{gaps\[[@*]\]\}.*)$/,
  /^if [[( ]+\$\{#gaps\[@\]\}[^|&;]*; then$/,
  new RegExp(`^if declare -f verify_objective \\| grep -q ["']?${GUARD}["']?; then$`),
];

/** Whether `gate` holds the guard, and no line of it checks anything. */
export function isPlaceholder(harness: Harness, gate: Statement): boolean {
  const isScaffold = (line: string): boolean => SCAFFOLD.some((shape) => shape.test(line.trim()));
  const lines = gate.body!.flatMap((statement) => harness.textOf(statement).split("\n"));
  return harness.textOf(gate).includes(GUARD) && lines.every(isScaffold);
}
