import type { Check } from "../answers/check.ts";
import { InputError } from "../errors.ts";
import { isPlain } from "./check_code.ts";
import { checkSnippet } from "./check_snippet.ts";
import type { Harness } from "./harness.ts";

/** A command is quoted in the script, so `bash -n` of the whole would not see a slip inside it. */
export async function checkGivenCode({ command, custom }: Check): Promise<void> {
  const code = command ?? custom;
  if (code && !isPlain(code)) await checkSnippet(code, { action: using(code), name: "it" });
}

/** A plain command runs in the script's own shell, where a function would take a program's place. */
export function refuseIfShadowed({ command = "" }: Check, harness: Harness): void {
  const [program = ""] = command.split(" ");
  if (!harness.definitionsOf(program).some(({ kind }) => kind === "function")) return;
  throw new InputError(
    `Cannot ${using(command)}: ${program} is a function in ${harness.shown}. ` +
      `For a program, give its path, as in ./${program}. To call the function, use custom.`,
  );
}

function using(code: string): string {
  return `use the check ${JSON.stringify(code)}`;
}
