import { InputError } from "../../errors.ts";
import { checkSyntax } from "../../loop_script/bash/read_script.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import type { GateCheck } from "./check.ts";
import { isPlain } from "./to_bash.ts";

/** A command is quoted in the script, so `bash -n` of the whole would not see a slip inside it. */
export async function checkGivenCode({ command, custom }: GateCheck): Promise<void> {
  const code = command ?? custom;
  if (code && !isPlain(code)) await checkSyntax(code, { action: using(code), name: "it" });
}

/** A plain command runs in the script's own shell, where a function would take a program's place. */
export function isShadowed(command: string | undefined, script: LoopScript): boolean {
  return script.definitionsOf(command?.split(" ")[0] ?? "").some(({ kind }) => kind === "function");
}

/** Refuses a check whose command would call one of the script's functions. */
export function refuseIfShadowed({ command = "" }: GateCheck, script: LoopScript): void {
  const [program] = command.split(" ");
  if (!isShadowed(command, script)) return;
  throw new InputError(
    `Cannot ${using(command)}: ${program} is a function in ${script.shown}. ` +
      `For a program, give its path, as in ./${program}. To call the function, use custom.`,
  );
}

function using(code: string): string {
  return `use the check ${JSON.stringify(code)}`;
}
