import { InputError } from "../../errors.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { lineAt } from "../../text/line_at.ts";

/** Ways of saving a file that bash cannot run, each with its cause and fix. */
const UNRUNNABLE: [RegExp, string][] = [
  [/^\ufeff/, "starts with a byte order mark (BOM); save it as UTF-8 without a BOM"],
  [/\r\n/, "has a Windows line end (CRLF); save the file with LF line ends"],
  [/^[^\n\r]*\r[^\n]*$/, "has an old Mac line end (CR); save the file with LF line ends"],
  [/\0/, "holds a NUL byte; save the file as UTF-8 text"],
];

/** Reads a bash script exactly as it is saved, so that writing it back changes no byte. */
export function readScript(path: string): string {
  const source = readText(path, { limit: LIMITS.script, verbatim: true });
  const causes = UNRUNNABLE.flatMap(([pattern, cause]) => {
    const at = source.search(pattern);
    return at < 0 ? [] : `line ${lineAt(source, at)} ${cause}`;
  });
  if (causes.length === 0) return source;
  throw new InputError(`Cannot read ${shownPath(path)} as bash: ${causes.join(". Also, ")}`);
}
