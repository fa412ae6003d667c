// Questions on a terminal. Ctrl-C or Escape at any of them stops the command.
import * as clack from "npm:@clack/prompts@1.9.0";
import { validate } from "../../files/validate.ts";
import type * as z from "../../files/zod.ts";
import type { Line } from "../../text/document.ts";
import { printable } from "../../text/printable.ts";
import { fitted, wrap } from "../../text/terminal.ts";
import { Interrupted } from "../interruption.ts";
import { screenOf } from "./screen.ts";

/** The columns that a menu's own marks take. */
const MARGIN = 16;

/** One entry of a menu. */
export interface Choice<Value> {
  value: Value;
  label: Line;
  hint?: string;
}

interface TextOptions {
  initial?: string;
  example?: string;
  /** Accept a blank, which comes back as "". */
  optional?: boolean;
  /** Says what is wrong with an answer by throwing. */
  check?(text: string): unknown;
}

/** Asks for a line of text, until it passes `check`. */
export async function askText(message: string, options: TextOptions = {}): Promise<string> {
  const { initial, example, optional, check } = options;
  const answer = await clack.text({
    message,
    initialValue: initial && printable(initial),
    placeholder: example,
    validate(typed = "") {
      if (!typed.trim()) return optional ? undefined : "An answer is needed.";
      try {
        check?.(typed.trim());
      } catch (error) {
        return (error as Error).message;
      }
    },
  });
  return (answered(answer) ?? "").trim();
}

/** Asks for a line of text that `build` makes into a value that `schema` accepts. */
export async function askValue<T>(
  message: string,
  options: TextOptions & { schema: z.ZodType<T>; build(text: string): unknown },
): Promise<T> {
  const { schema, build } = options;
  const check = (text: string): T => validate(build(text), { schema, action: "use that" });
  return check(await askText(message, { ...options, check }));
}

/** Asks for one entry of a menu. */
export async function askOne<const Value>(
  message: string,
  choices: Choice<Value>[],
  initialValue?: Value,
): Promise<Value> {
  return answered(await clack.select({ message, options: optionsOf(choices), initialValue }));
}

/** Asks for any number of entries of a menu. */
export async function askMany<Value>(
  message: string,
  choices: Choice<Value>[],
  { initialValues, required = false }: { initialValues?: Value[]; required?: boolean },
): Promise<Value[]> {
  const options = optionsOf(choices);
  return answered(await clack.multiselect({ message, options, initialValues, required }));
}

/** Asks for a yes or a no. */
export async function askYes(message: string, initialValue = true): Promise<boolean> {
  return answered(await clack.confirm({ message, initialValue }));
}

/** Says something between two questions. */
export function remark(message: string, kind: "step" | "info" | "warn" = "info"): void {
  const room = screenOf(Deno.stdout).columns - "│  ".length;
  clack.log[kind](wrap(printable(message), room).join("\n"));
}

function optionsOf<Value>(choices: Choice<Value>[]): clack.Option<Value>[] {
  const room = screenOf(Deno.stdout).columns - MARGIN;
  const options = choices.map((choice) => ({ ...choice, label: fitted(choice.label, room) }));
  return options as clack.Option<Value>[];
}

function answered<T>(answer: T | typeof clack.CANCEL_SYMBOL): T {
  if (clack.isCancel(answer)) throw new Interrupted();
  return answer as T;
}
