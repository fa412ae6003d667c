// Reads a script, and refuses one that bash could not run.
import { InputError, RiffloopError } from "../../errors.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { changeDisk } from "../../files/write_text.ts";
import { lineAt } from "../../text/line_at.ts";
import { unendedHeredoc, unreadableLine } from "./refusal.ts";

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

/** `bash -n` runs no `shopt`, so it must be told that the script turns extended patterns on. */
const EXTGLOB = /^[^#\n]*\bshopt -s [\w ]*\bextglob\b/m;

/**
 * Has bash parse code without running any of it, and throws its first complaint, by line. For code
 * that is not the script, `subject` gives its name and what it was meant for.
 */
export async function checkSyntax(
  source: string,
  subject?: { action: string; name: string },
): Promise<void> {
  const { success, stderr } = await parseWithBash(source);
  // An unended heredoc, and a fault inside `[[ ]]`, get a complaint but exit 0.
  const complaint = new TextDecoder().decode(stderr);
  if (success && !complaint) return;

  const heredoc = /here-document at line (\d+) .*wanted `(.*)'/.exec(complaint);
  const [, line, said] = heredoc ?? /line (\d+): (.*)/.exec(complaint) ?? [];
  if (!line) {
    throw new RiffloopError(`Cannot check the script: bash -n failed. ${complaint}`.trim());
  }
  const cause = heredoc ? unendedHeredoc(said!) : `bash says "${said}"; correct the syntax there`;
  throw subject
    ? new InputError(`Cannot ${subject.action}: line ${line} of ${subject.name}: ${cause}`)
    : unreadableLine(Number(line), cause);
}

async function parseWithBash(source: string): Promise<Deno.CommandOutput> {
  // Bash reads a pipe one byte at a time, which takes many times longer than reading a file.
  const file = Deno.makeTempFileSync({ prefix: "riffloop-" });
  try {
    changeDisk(file, () => Deno.writeFileSync(file, new TextEncoder().encode(source)));
    return await new Deno.Command("bash", {
      args: ["--norc", ...EXTGLOB.test(source) ? ["-O", "extglob"] : [], "-n", file],
      // This keeps out BASH_ENV and SHELLOPTS, and keeps the messages in English.
      clearEnv: true,
      env: { PATH: Deno.env.get("PATH") ?? "" },
    }).output();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new RiffloopError("Cannot check the script: bash is not on PATH; install it");
  } finally {
    Deno.removeSync(file);
  }
}
