// A `command` check fails if any command in it fails. Bash has to be told so.
import { type Chain, controlFlow } from "./control_flow.ts";
import { splice, type TextEdit } from "../patch/splice.ts";

/** A command that says `set +e`, or that looks at `$?` on its one line, decides for itself. */
const OPTS_OUT = /^set \+e *(;|$)|(?<![^])[^\n]*;[^\n]*\$\?[^\n]*(?![^])/m;
/** A pipeline in a condition or a `$(…)`. It gets no pipefail: `grep x | wc -l` may find nothing. */
const ASKS_A_PIPE = /(^|[\s;&(])(!\s|(if|while|until)\s[^;\n]*\|)|\$\([^)]*\||`/;
/** In `a && exit` or `a && x=1`, `a` is a condition, so its failure must not fail the check. */
const GUARDED = /^((exit|return|continue|break)( |$)|\w+\+?=(\S*|\$?\(.*\)|".*")$)/s;

/** The script that runs a command check. */
export function scriptOf(command: string): string {
  if (OPTS_OUT.test(command) || !/[\n;|]/.test(command)) return command;
  const isPiped = /(?<!\|)\|(?!\|)/.test(command) && !ASKS_A_PIPE.test(command) &&
    !cutsPipeShort(command);
  const edits = (controlFlow(command)?.chains ?? []).flatMap((chain) => repairsOf(chain, command));
  const options = isPiped ? "set -eo pipefail" : "set -e";
  return `${options}${command.includes("\n") ? "\n" : "; "}${splice(command, edits)}`;
}

/** `set -e` overlooks the failure of `! a`, and of anything to the left of `&&`. These edits show it. */
function repairsOf({ starts, operators, end, isOutermost }: Chain, command: string): TextEdit[] {
  const isNegated = starts.some((start) => start && command[start.from] === "!");
  const last = operators.at(-1)?.text;
  if (last === "&&" ? GUARDED.test(end.words?.join(" ") ?? "") : last || !isNegated) return [];
  const hidesLoop = starts.slice(0, -1).some((start) =>
    /^([({]|while|until)$/.test(start?.text ?? "")
  );
  if (hidesLoop && isOutermost && !isNegated && operators.every(({ text }) => text === "&&")) {
    return operators.map(({ from }) => ({ from, to: from + "&&".length, text: ";" }));
  }
  const to = end.from + end.text.length;
  return to < command.length ? [{ from: to, to, text: " || false" }] : [];
}

/** Whether a command has several lines, of which each must succeed. */
export function runsLineByLine(command: string): boolean {
  return command.includes("\n") && !OPTS_OUT.test(command);
}

/** Whether a pipe's reader may stop early. Under pipefail, that would count as the writer's failure. */
export function cutsPipeShort(code: string): boolean {
  return /(?<!\|)\|\s*(head\b|[ef]?grep\b[^|;&\n]*\s(-[a-zA-Z]*[qm]|--quiet))/.test(code);
}
