// The checks that the interview offers, each with its follow-up questions.
import { InputError } from "../../errors.ts";
import type * as z from "../../files/zod.ts";
import { doubtOnCheck } from "../../interview/answers/doubts.ts";
import {
  cycleCheckSchema,
  type GateCheck,
  objectiveCheckSchema,
} from "../../interview/checks/check.ts";
import { checkGivenCode } from "../../interview/checks/given_code.ts";
import { type KeyQuestion, KINDS, type MenuEntry } from "../../interview/checks/kinds.ts";
import { askValue, remark } from "../terminal/ask.ts";
import type { ItemKind } from "./ask_list.ts";

/** A question, perhaps with an answer to start from. */
type Field = KeyQuestion & { initial?: string };

/** The ways for a script to tell that the objective is met. A command comes first. */
export function objectiveCheckKinds(): ItemKind<GateCheck>[] {
  const { command, ...others } = KINDS;
  return [command, ...Object.values(others)].flatMap(({ menus }) => menus.objective ?? [])
    .map(kindsOf(objectiveCheckSchema));
}

/** The quick checks on a cycle's work. */
export function cycleCheckKinds(): ItemKind<GateCheck>[] {
  return Object.values(KINDS).flatMap(({ menus }) => menus.cycle ?? []).map(
    kindsOf(cycleCheckSchema),
  );
}

/** Each answer is checked as it is typed, along with the ones before it and any in `start`. */
function kindsOf(
  schema: z.ZodType<GateCheck>,
): (entry: MenuEntry) => ItemKind<GateCheck> {
  async function askFor(fields: Field[], start: GateCheck): Promise<GateCheck> {
    let check = start;
    for (const { key, question, ...options } of fields) {
      const build = (text: string) => text ? { ...check, [key]: text } : check;
      check = await askValue(question, { ...options, schema, build, doubt: doubtOnCheck });
    }
    try {
      await checkGivenCode(check);
      return check;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      remark(error.message, "warn");
      const initial = check.command ?? check.custom;
      return await askFor(fields.map((field) => ({ ...field, initial })), start);
    }
  }
  return ({ label, questions, start = {} }) => ({ label, ask: () => askFor(questions, start) });
}
