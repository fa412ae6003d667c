import { InputError } from "../../errors.ts";
import type { Invocation } from "../command.ts";

/** The `--topic` or `--theme`. If it was left out, a person at a terminal is asked for it. */
export async function subjectOf(invocation: Invocation, flag: "topic" | "theme"): Promise<string> {
  const given = invocation.value(flag);
  if (given !== undefined) return given;
  if (invocation.interactive) {
    return await (await import("../terminal/ask.ts")).askText(`What is the ${flag}?`);
  }
  throw new InputError(`Cannot start: there is no ${flag}. Give one with --${flag} TEXT`);
}
