// A `command` check fails if any command in it fails. Bash has to be told so.
import { controlFlow } from "../../loop_script/bash/control_flow.ts";
import { splice } from "../../loop_script/patch/splice.ts";

const OPTS_OUT = /^set \+e *(;|$)/m;
/** Where a pipeline is a question, or its output is used, its writer may well fail: `grep | wc -l`. */
const ASKS_A_PIPE = /(^|[\s;&(])(!|if|while|until)\s|\$\(|`/;

/** The script that runs a command check. One that says `set +e` decides for itself what fails. */
export function scriptOf(command: string): string {
  if (OPTS_OUT.test(command) || !/[\n;|]/.test(command)) return command;
  const isPiped = /(?<!\|)\|(?!\|)/.test(command) && !ASKS_A_PIPE.test(command) &&
    !cutsPipeShort(command);
  const edits = (controlFlow(command)?.overlooked ?? []).filter((end) => end < command.length)
    .map((end) => ({ from: end, to: end, text: " || false" }));
  const options = isPiped ? "set -eo pipefail" : "set -e";
  return `${options}${command.includes("\n") ? "\n" : "; "}${splice(command, edits)}`;
}

/** Whether a command has several lines, of which each must succeed. */
export function runsLineByLine(command: string): boolean {
  return command.includes("\n") && !OPTS_OUT.test(command);
}

/** Whether a pipe's reader may stop early. Under pipefail, that would count as the writer's failure. */
export function cutsPipeShort(code: string): boolean {
  return /(?<!\|)\|\s*(head\b|[ef]?grep\b[^|;&\n]*\s(-[a-zA-Z]*[qm]|--quiet))/.test(code);
}
