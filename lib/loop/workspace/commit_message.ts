import { bothEnds } from "../../text/excerpt.ts";
import { oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { wrap } from "../../text/terminal.ts";

const BODY_COLUMNS = 72;

/** A subject, the agent's closing words, and trailers that name the cycle and any task. */
export function commitMessage(
  { title, words, task }: { title: string; words: string; task?: string },
  { prefix, cycle }: { prefix: string; cycle: number },
): string {
  const body = printable(bothEnds(words, 2000)).split("\n")
    .flatMap((line) => line.length > BODY_COLUMNS ? wrap(line, BODY_COLUMNS) : line)
    // Git takes a line of three dashes for the end of a message that is sent as a patch.
    .map((line) => line.replace(/^---/, " ---"));
  const trailers = [
    `Riffloop-Cycle: ${cycle}`,
    ...task ? [`Riffloop-Task: ${oneLine(printable(task))}`] : [],
  ];
  return [oneLine(`${prefix} ${title}`), body.join("\n").trim(), trailers.join("\n")]
    .filter(Boolean).join("\n\n");
}
