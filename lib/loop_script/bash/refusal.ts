import { InputError } from "../../errors.ts";
import { clipped } from "../../text/phrases.ts";

/** The error for a script that cannot be read with certainty on a line. */
export function unreadableLine(line: number, cause: string): InputError {
  return new InputError(`Cannot read line ${line} of the script: ${cause}`);
}

/** The cause to give when a heredoc runs to the end of the script. */
export function unendedHeredoc(delimiter: string): string {
  return `the heredoc there never ends; put ${clipped(delimiter, 40)} alone on a line after it`;
}
