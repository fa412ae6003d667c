// Questions on a terminal. Ctrl-C at any of them stops the command, and so does Escape unless it is steered.
import * as clack from "npm:@clack/prompts@1.9.0";
import { validate } from "../../files/validate.ts";
import type * as z from "../../files/zod.ts";
import type { Line } from "../../text/document.ts";
import { printable } from "../../text/printable.ts";
import { fitted, wrap } from "../../text/terminal.ts";
import { Interrupted } from "../interruption.ts";
import { folded, PastingInput, unfolded } from "./pasting.ts";
import { screenOf } from "./screen.ts";

/** The columns that a menu's own marks take. */
const MARGIN = 16;

const [ESCAPE, TAB, ENTER] = ["\x1b", "\t", "\r"];

/** What the keys mean for the questions that are being asked, and the last that was pressed. */
let steering: { maySkip: boolean; key?: string } | undefined;

/**
 * Runs `ask`, and says where to go next. Escape abandons it, and gives "back". With `maySkip`, Tab
 * answers as Enter does, and gives "skip".
 */
export async function steered(
  ask: () => Promise<void>,
  { maySkip }: { maySkip: boolean },
): Promise<"on" | "back" | "skip"> {
  const outer = steering;
  steering = { maySkip };
  try {
    await ask();
    return steering.key === TAB && maySkip ? "skip" : "on";
  } catch (error) {
    if (error instanceof Interrupted && steering.key === ESCAPE) return "back";
    throw error;
  } finally {
    steering = outer;
  }
}

/** One entry of a menu. */
interface Choice<Value> {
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

/** Asks for text, until it passes `check`. It has several lines only if they are pasted. */
export async function askText(message: string, options: TextOptions = {}): Promise<string> {
  const { initial, example, optional, check } = options;
  const answer = await answerTo((input) =>
    clack.text({
      message,
      input,
      initialValue: initial && folded(printable(initial)),
      placeholder: example,
      validate(typed = "") {
        const text = unfolded(typed).trim();
        if (!text) return optional ? undefined : "An answer is needed.";
        try {
          check?.(text);
        } catch (error) {
          return (error as Error).message;
        }
      },
    })
  );
  return unfolded(answer ?? "").trim();
}

interface ValueOptions<T> extends TextOptions {
  schema: z.ZodType<T>;
  build(text: string): unknown;
  /** A warning about a valid answer. The person is asked once more, and that answer is final. */
  doubt?(value: T): string | undefined;
}

/** Asks for text that `build` makes into a value that `schema` accepts. */
export async function askValue<T>(message: string, options: ValueOptions<T>): Promise<T> {
  const { schema, build } = options;
  const check = (text: string): T => validate(build(text), { schema, action: "use that" });
  const initial = await askText(message, { ...options, check });
  const doubt = options.doubt?.(check(initial));
  if (!doubt) return check(initial);
  remark(doubt, "warn");
  return check(
    await askText("Change it, or press Enter to keep it.", { ...options, initial, check }),
  );
}

/** Asks for one entry of a menu. */
export async function askOne<const Value>(
  message: string,
  choices: Choice<Value>[],
  initialValue?: Value,
): Promise<Value> {
  const options = optionsOf(choices);
  return await answerTo((input) => clack.select({ message, input, options, initialValue }));
}

/** Asks for any number of entries of a menu. */
export async function askMany<Value>(
  message: string,
  choices: Choice<Value>[],
  { initialValues, required = false }: { initialValues?: Value[]; required?: boolean },
): Promise<Value[]> {
  const options = optionsOf(choices);
  return await answerTo((input) =>
    clack.multiselect({ message, input, options, initialValues, required })
  );
}

/** Asks for a yes or a no. */
export async function askYes(message: string, initialValue = true): Promise<boolean> {
  return await answerTo((input) => clack.confirm({ message, input, initialValue }));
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

async function answerTo<T>(
  ask: (input: PastingInput) => Promise<T | typeof clack.CANCEL_SYMBOL>,
): Promise<T> {
  using input = new PastingInput(Deno.stdout, (keys) => {
    if (steering) steering.key = keys.at(-1);
    return steering?.maySkip && keys.endsWith(TAB) ? keys.slice(0, -1) + ENTER : keys;
  });
  const answer = await ask(input);
  if (clack.isCancel(answer)) throw new Interrupted();
  return answer as T;
}
