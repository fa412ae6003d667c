// The interview adds to a function that it does not own through one block between two comments.
import type { Span } from "../bash/mask/cursor.ts";
import type { Statement } from "../bash/outline.ts";
import { type Code, layOut, nested } from "../bash/quoting.ts";
import type { LoopScript } from "../loop_script.ts";
import { leadOf, lineStart, nextLine } from "./splice.ts";

const OPEN = "# >>> from the interview";
const CLOSE = "# <<< from the interview";

/** A block that holds `code`. Like a statement, it starts after its first line's indent. */
export function markedBlock(code: Code, indent: string): string {
  return layOut([OPEN, ...nested([...code, CLOSE])], indent);
}

/** The block in a function, if it has one. */
export function findBlock(
  script: LoopScript,
  owner: Statement,
): Span | undefined {
  const marks = script.commentsIn(owner).filter(({ text }) => [OPEN, CLOSE].includes(text.trim()));
  const [open, close, extra] = marks;
  if (!open) return undefined;
  if (open.text.trim() === OPEN && close?.text.trim() === CLOSE && !extra) {
    return { from: open.from, to: close.to };
  }
  throw script.refusal(
    `line ${(extra ?? open).start} is out of place: ${owner.name}() may have one "${OPEN}" ` +
      `line and then one "${CLOSE}" line. Restore the pair, or delete the block.`,
  );
}

/** Where a block goes in `verify()`: after the plan's validation and before the report of errors. */
export function placeForChecks(script: LoopScript, verify: Statement): number {
  const report = reportIn(script, verify);
  const comments = script.commentsIn(verify);
  const [marker, second] = comments.filter(({ text }) => /^# =+ DELIVERABLE CHECKS\b/.test(text));
  if (second) {
    throw script.refusal(`line ${second.start} repeats "# === DELIVERABLE CHECKS". Keep one.`);
  }
  if (marker && report && marker.from > report.from) {
    throw script.refusal(
      `checks at line ${marker.start} would come after errors are reported, and so never count. ` +
        `Move "# === DELIVERABLE CHECKS" above line ${report.start}.`,
    );
  }
  if (marker) return nextLine(script.source, marker.to);
  if (!report || leadOf(script.source, report.from).trim()) {
    throw script.refusal(
      `verify(), at line ${verify.start}, has no place for checks. Add the line ` +
        '"# === DELIVERABLE CHECKS" above the code that reports its errors.',
    );
  }
  // The comments and the blank line above the report belong to it.
  const previous = verify.body![verify.body!.indexOf(report) - 1];
  return previous ? nextLine(script.source, previous.to) : lineStart(script.source, report.from);
}

/** The last `if` that counts a gate's faults, passing over any that comes after the last way to fail. */
export function reportIn(
  script: LoopScript,
  gate: Statement,
  faults = "errors",
): Statement | undefined {
  const counts = gate.body!.filter((statement) =>
    statement.kind === "if" &&
    script.textOf(statement).split(/\bthen\b/)[0]!.includes(`\${#${faults}[@]}`)
  );
  return counts.findLast(({ from }) => canFail(script, { from, to: gate.to })) ?? counts.at(-1);
}

/** Whether a stretch of a function has a way to return something other than 0. */
export function canFail(script: LoopScript, span: Span): boolean {
  return /^[^#\n]*\breturn +[^0\s]/m.test(script.textOf(span).replaceAll("${#", ""));
}

/** Where a block goes to run first in a function. */
export function placeAtStart(script: LoopScript, owner: Statement): number {
  return startOfOwnLine(script, owner, owner.body![0]!.from);
}

/** Where a block goes to run last in a function. */
export function placeAtEnd(script: LoopScript, owner: Statement): number {
  const last = owner.body!.at(-1)!;
  const returns = /^return\b/.test(script.textOf(last));
  return startOfOwnLine(script, owner, returns ? last.from : owner.to - 1);
}

function startOfOwnLine(script: LoopScript, owner: Statement, offset: number): number {
  const isBraced = /\n\s*[})]$/.test(script.textOf(owner));
  if (isBraced && !leadOf(script.source, offset).trim()) return lineStart(script.source, offset);
  throw script.refusal(
    `${owner.name}(), at line ${owner.start}, has no room for more lines. ` +
      "Start its body on a new line, and give its closing } a line of its own.",
  );
}
