// What is not taken from a person's list, and how they are told: a part that the list does not ask
// for is left out with a note, and a list that is unclear or too long is refused.
import { InputError } from "../../../errors.ts";
import { clipped, firstLine, listed, oneLine } from "../../../text/phrases.ts";
import { printable } from "../../../text/printable.ts";

const OPTIONAL = /^[*_]*(optional[*_]*:|[(\[]optional[)\]])|[(\[]optional[)\]][*_.:]*$/i;
const THINGS = "work|tasks|items|ideas|plans|features|goals|steps|scope|roadmap|phases?|" +
  "releases?|versions?|enhancements?|improvements?|extensions?|considerations?|follow ups?";
const NOT_NOW = new RegExp(
  "^(explicitly )?(out of scope|not in scope|non goals?|not planned|won t (do|fix|have)|nice to haves?|someday|" +
    `stretch goals?|post mvp|(future|later|deferred|optional)(( \\w+)? (${THINGS}))?)` +
    "( (for|in|of) .*)?$",
);
/** A dash in brackets divides nothing, so spec-kit's "(OPTIONAL - only if …)" is no label. */
const BETWEEN_PARTS = /[:()[\]]|(?:[–—]| - )(?![^(]{0,80}\))/;

/** The most that a list may have of each. More lines of Markdown or YAML would be slow to read. */
const MOST = { tasks: 2000, objectives: 200, lines: 20_000 };

/** Something in a list. If it is left out, `why` follows "Left out, ", as in "as optional". */
export interface LeftOut {
  name: string;
  why?: string;
}

/** A note for each reason, which names what was left out for it. */
export function notesOn(leftOut: LeftOut[]): string[] {
  return [...Map.groupBy(leftOut.filter(({ why }) => why), ({ why }) => why)].map(([why, all]) =>
    `Left out, ${why}: ${listed(all.map(({ name }) => quotedStart(name)))}.`
  );
}

/** Why all that stands under a heading is left out, if it is one like "Phase 4: Future work". */
export function whyUnder(heading: string): string | undefined {
  const isLabel = (words: string): boolean => NOT_NOW.test(words.replace(/\P{L}+/gu, " ").trim());
  // "Out of scope / Future" counts, but not "Goals and non-goals".
  const isNotNow = heading.toLowerCase().split(BETWEEN_PARTS)
    .some((part) => part.split(/[/&,]| and | or /).every(isLabel));
  return isNotNow ? `under ${quotedStart(heading)}` : undefined;
}

/** Why an item is left out, if its first line starts or ends with a label such as "(optional)". */
export function whyOptional(text: string): string | undefined {
  return OPTIONAL.test(firstLine(text)) ? "as optional" : undefined;
}

/** The start of a text, as a message quotes it. */
export function quotedStart(text: string): string {
  return `"${clipped(oneLine(printable(firstLine(text))), 60)}"`;
}

/** "Cannot import todo.md: …", for the `action` "import todo.md". */
export function refusal(action: string, cause: string): InputError {
  return new InputError(`Cannot ${action}: ${cause}`);
}

/** Refuses a list that has too many of a `kind`. */
export function refuseIfOver(action: string, kind: keyof typeof MOST, count: number): void {
  if (count > MOST[kind]) throw refusal(action, `it has over ${MOST[kind]} ${kind}. Split it.`);
}
