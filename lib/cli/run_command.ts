import { diskCause, InputError } from "../errors.ts";
import { runLine } from "../session/command_line.ts";
import { type Block, paragraph } from "../text/document.ts";
import type { Invocation } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { Interrupted, interruption } from "./interruption.ts";
import { parseFlags } from "./parse_flags.ts";
import { printJson } from "./terminal/print.ts";
import { Progress } from "./terminal/progress.ts";
import { draw } from "./terminal/screen.ts";

/** Runs one command in the project folder, prints its output, and returns its exit code. */
export async function runCliCommand(
  name: string,
  args: string[],
  { clock }: Pick<Invocation, "clock">,
): Promise<number> {
  const typed = parseFlags(name, args);
  const json = typed.has("json");
  enter(typed.value("dir") ?? ".", { create: name === "init" });
  const interactive = !json && [Deno.stdin, Deno.stdout].every((stream) => stream.isTerminal());
  const command = await COMMANDS[name]!.load();

  using progress = new Progress();
  const invocation: Invocation = { ...typed, interactive, progress, clock, signal: interruption() };
  try {
    const output = await command(invocation);
    if (json) printJson(output.json);
    else draw(Deno.stdout, [...output.blocks, ...whereToRun(output.blocks, typed.value("dir"))]);
    return output.exitCode ?? 0;
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    const resume = invocation.session
      ? ` What was finished is saved. To go on:\n  ${runLine(invocation.session)}`
      : "";
    progress.say(error.message + resume);
    if (json) printJson({ error: error.message });
    return error.exitCode;
  }
}

/** The paths and commands that are shown hold in the project folder, which `--dir` moves. */
function whereToRun(shown: Block[], dir?: string): Block[] {
  const hasCommand = shown.some((block) => "language" in block && block.language === "sh");
  return dir && hasCommand ? [paragraph({ quiet: `These paths and commands are for ${dir}` })] : [];
}

function enter(dir: string, { create }: { create: boolean }): void {
  try {
    if (create) Deno.mkdirSync(dir, { recursive: true });
    Deno.chdir(dir);
  } catch (error) {
    throw new InputError(`Cannot work in ${dir}: ${diskCause(error)}. Check --dir.`);
  }
}
