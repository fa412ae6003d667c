// What a list holds and does not ask for, and how to tell the person of it.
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

/** Something in a list. If it is left out, `why` follows "Left out, ", as in "as optional". */
export interface LeftOut {
  name: string;
  why?: string;
}

/** A note for each reason, which names what was left out for it. */
export function notesOn(leftOut: LeftOut[]): string[] {
  return [...Map.groupBy(leftOut.filter(({ why }) => why), ({ why }) => why)].map(([why, all]) =>
    `Left out, ${why}: ${listed(all.map(({ name }) => quoted(name)))}.`
  );
}

/** Why all that stands under a heading is left out, if it is one like "Phase 4: Future work". */
export function whyUnder(heading: string): string | undefined {
  const isLabel = (words: string): boolean => NOT_NOW.test(words.replace(/\P{L}+/gu, " ").trim());
  // "Out of scope / Future" counts, but not "Goals and non-goals".
  const isNotNow = heading.toLowerCase().split(BETWEEN_PARTS)
    .some((part) => part.split(/[/&,]| and | or /).every(isLabel));
  return isNotNow ? `under ${quoted(heading)}` : undefined;
}

/** Why an item is left out, if its first line starts or ends with a label such as "(optional)". */
export function whyOptional(text: string): string | undefined {
  return OPTIONAL.test(firstLine(text)) ? "as optional" : undefined;
}

/** The start of a text, as a message quotes it. */
export function quoted(text: string): string {
  return `"${clipped(oneLine(printable(firstLine(text))), 60)}"`;
}
