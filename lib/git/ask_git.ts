import { RiffloopError } from "../errors.ts";
import { exitCause, type ProgramResult } from "../process/run_program.ts";

/** How a git command ended. `bytes` is its output, undecoded. */
export interface GitAnswer extends ProgramResult {
  bytes: Uint8Array;
}

/** Runs a git command that is safe to repeat. `env` is all of its environment, if it is given. */
export async function askGit(
  dir: string,
  args: string[],
  { input, env }: { input?: string; env?: Record<string, string> } = {},
): Promise<GitAnswer> {
  const child = new Deno.Command("git", {
    args: ["-C", dir, ...args],
    env,
    clearEnv: env !== undefined,
    stdin: input === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  // Outside a repository, git exits without reading its input.
  const feeding = input !== undefined &&
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, signal, stdout, stderr }] = await Promise.all([child.output(), feeding]);
  // A Ctrl-C reaches git too, and must not pass for its answer.
  if (signal === "SIGINT" || signal === "SIGHUP") return await askGit(dir, args, { input, env });
  const decoder = new TextDecoder();
  return { code, bytes: stdout, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** The result of a command that had to succeed. */
export function succeeded<Result extends ProgramResult>(
  result: Result,
  { args, dir }: { args: string[]; dir: string },
): Result {
  if (result.code === 0) return result;
  throw new RiffloopError(`Cannot run git ${commandIn(args)} in ${dir}: ${exitCause(result)}`);
}

/** The name of the command among git's arguments, such as "status". */
export function commandIn(args: string[]): string {
  return args.find((arg) => /^\w[\w-]*$/.test(arg))!;
}

/** The entries in the output of a command that was given `-z`. */
export function entriesOf(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** Entries as the input of a command that is given `-z`. */
export function asInput(entries: string[]): string {
  return entries.map((entry) => `${entry}\0`).join("");
}

/** A text in the quotes that git reads in its settings, and in a list of paths. */
export function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
