import { InputError, RiffloopError } from "../errors.ts";
import { PatchConflict } from "../loop_script/patch/patch_conflict.ts";
import { COMMANDS } from "./commands.ts";
import { findCommand, hasFlag } from "./find_command.ts";
import { help } from "./help.ts";
import { print, printJson } from "./print.ts";

/** Runs a command line, and returns the exit code. */
export async function main(args: string[]): Promise<number> {
  const json = hasFlag(args, "--json");
  const tell = (text: string, value: unknown): number => {
    if (json) printJson(value);
    else print(Deno.stdout, text);
    return 0;
  };
  try {
    const { name, rest, wantsHelp } = findCommand(args);
    if (wantsHelp) return tell(help(name), { help: help(name) });
    if (!name && hasFlag(args, "--version")) {
      const { default: { version } } = await import("../../deno.json", { with: { type: "json" } });
      return tell(`riffloop ${version}\n`, { version });
    }
    if (!COMMANDS[name]) throw new InputError(`Cannot run: a command is needed.\n\n${help(name)}`);
    const { runCommand } = await import("./run_command.ts");
    return await runCommand(name, rest);
  } catch (error) {
    if (!(error instanceof RiffloopError)) throw error;
    const { message } = error;
    const diff = error instanceof PatchConflict ? error.diff : undefined;
    (await import("./screen.ts")).complain(message, diff);
    if (json) printJson({ error: message, diff });
    return error instanceof InputError ? 2 : 1;
  }
}
