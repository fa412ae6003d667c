import { InputError } from "../../../errors.ts";

/** The most that a list may have of each. More lines of Markdown or YAML would be slow to read. */
const MOST = { tasks: 2000, objectives: 200, lines: 20_000 };

/** "Cannot import todo.md: …", for the `action` "import todo.md". */
export function refusal(action: string, cause: string): InputError {
  return new InputError(`Cannot ${action}: ${cause}`);
}

/** Refuses a list that has too many of a `kind`. */
export function refuseIfOver(action: string, kind: keyof typeof MOST, count: number): void {
  if (count > MOST[kind]) throw refusal(action, `it has over ${MOST[kind]} ${kind}. Split it.`);
}
