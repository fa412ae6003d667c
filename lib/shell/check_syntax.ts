import { RiffloopError } from "../errors.ts";
import { changeDisk } from "../files/write_text.ts";
import { refusal, unendedHeredoc } from "./refusal.ts";

/** `bash -n` runs no `shopt`, so it must be told that the script turns extended patterns on. */
const EXTGLOB = /^[^#\n]*\bshopt -s [\w ]*\bextglob\b/m;

/** Has bash parse a script without running any of it, and throws its first complaint, by line. */
export async function checkSyntax(source: string): Promise<void> {
  const { success, stderr } = await parseWithBash(source);
  // An unended heredoc, and a fault inside `[[ ]]`, get a complaint but exit 0.
  const complaint = new TextDecoder().decode(stderr);
  if (success && !complaint) return;

  const heredoc = /here-document at line (\d+) .*wanted `(.*)'/.exec(complaint);
  if (heredoc) throw refusal(Number(heredoc[1]), unendedHeredoc(heredoc[2]!));
  const [, line, cause] = /line (\d+): (.*)/.exec(complaint) ?? [];
  if (line) throw refusal(Number(line), `bash says "${cause}"; correct the syntax there`);
  throw new RiffloopError(`Cannot check the script: bash -n failed. ${complaint}`.trim());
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
