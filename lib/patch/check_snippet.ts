import { InputError } from "../errors.ts";
import { checkSyntax } from "../shell/check_syntax.ts";

/** `bash -n` for code that is not in loop.sh yet, so that a slip is named by its own line. */
export async function checkSnippet(
  code: string,
  words: { action: string; name: string },
): Promise<void> {
  try {
    await checkSyntax(code);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const cause = error.message.replace(/^Cannot \w+ (.*?) the script/, `$1 ${words.name}`);
    throw new InputError(`Cannot ${words.action}: ${cause}`);
  }
}
