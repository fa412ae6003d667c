import { InputError, RiffloopError } from "../errors.ts";
import { PatchConflict } from "../loop_script/patch/patch_conflict.ts";
import type { Clock } from "../process/clock.ts";
import { COMMANDS } from "./commands.ts";
import { help } from "./help.ts";
import { print, printJson } from "./terminal/print.ts";

/** Runs a command line, and returns the exit code. A loop that it runs goes by `clock`. */
export async function main(args: string[], { clock }: { clock?: Clock } = {}): Promise<number> {
  const json = hasFlag(args, "--json");
  const tell = (text: string, value: unknown): number => {
    if (json) printJson(value);
    else print(Deno.stdout, text);
    return 0;
  };
  try {
    const { name, rest, wantsHelp } = await findCommand(args);
    if (wantsHelp) return tell(help(name), { help: help(name) });
    if (!name && hasFlag(args, "--version")) {
      const { default: { version } } = await import("../../deno.json", { with: { type: "json" } });
      return tell(`riffloop ${version}\n`, { version });
    }
    if (!COMMANDS[name]) throw new InputError(`Cannot run: a command is needed.\n\n${help(name)}`);
    const { runCliCommand } = await import("./run_command.ts");
    return await runCliCommand(name, rest, { clock });
  } catch (error) {
    if (!(error instanceof RiffloopError)) throw error;
    const { message } = error;
    const diff = error instanceof PatchConflict ? error.diff : undefined;
    (await import("./terminal/screen.ts")).complain(message, diff);
    try {
      if (json) printJson({ error: message, diff });
    } catch {
      // Standard output is full, and the cause is on standard error already.
    }
    return error instanceof InputError ? 2 : 1;
  }
}

/** Splits a command line into the command's name and the rest. The name may be a group, or "". */
export async function findCommand(
  args: readonly string[],
): Promise<{ name: string; rest: string[]; wantsHelp: boolean }> {
  const rest = [...args];
  let at = 0;
  while (rest[at]?.startsWith("-")) at += rest[at] === "--dir" ? 2 : 1;
  const saidHelp = rest[at] === "help";
  if (saidHelp) rest.splice(at, 1);

  let name = "";
  while (rest[at] !== undefined && !rest[at]!.startsWith("-")) {
    const prefix = name && `${name} `;
    const choices = Object.keys(COMMANDS).filter((other) => other.startsWith(prefix))
      .map((other) => other.slice(prefix.length).split(" ")[0]!);
    if (choices.length === 0) break;
    const word = rest.splice(at, 1)[0]!;
    if (!choices.includes(word)) {
      // It needs a package, and `--help` loads none.
      const { didYouMean } = await import("../text/did_you_mean.ts");
      const theme = name === "riff" ? " A theme goes after --theme." : "";
      throw new InputError(
        `Cannot run "riffloop ${prefix}${word}": there is no such command.` +
          `${didYouMean(word, choices) || theme} See: riffloop ${prefix}--help`,
      );
    }
    name = prefix + word;
  }
  const wantsHelp = saidHelp || !args.length || hasFlag(rest, "--help") || rest[0] === "-h";
  return { name, rest, wantsHelp };
}

/** Whether a flag is there, before any `--`. It is for the few that matter before parsing. */
function hasFlag(args: readonly string[], flag: string): boolean {
  return args.find((arg) => arg === flag || arg === "--") === flag;
}
