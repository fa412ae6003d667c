// Finds the list items and boxes of a Markdown file, and the text around them.
import { Lexer, type Token, type Tokens } from "npm:marked@18.4.2";
import type { InputError } from "../../../errors.ts";
import { counted, firstLine } from "../../../text/phrases.ts";
import { printable } from "../../../text/printable.ts";
import { quotedStart, refusal, refuseIfOver, whyOptional, whyUnder } from "./not_taken.ts";

/** A line that starts with a box, or a list item with something much like one. A link is not. */
const BOX =
  /^([ \t>]*)(?:([-*+]|\d{1,9}[.)])|[•–—]|(?=\[[ x]\] ))[ \t]*\[ *(?:(x|[^\s\]\w]) *)?\](?!(?<=\S\])[(\[])(\\?\*(?=\s))?[ \t]*/gim;
/** A box once `tidied` has respelt it. A letter other than x, as in [P], is a label. */
const TIDY_BOX = /^\[(x|[^\]\w])\] (.*)/is;
const FENCED = /^[ \t>]*(`{3,}|~{3,}(?!~))[^`\n]*$[^]*?(?:^[ \t>]*\1[`~]*[ \t]*$|$(?![^]))/;
const FENCED_OR_BOX = new RegExp(`${FENCED.source}|${BOX.source}`, "gim");
/** Settings at the top of a file. With a box between them, the two lines of dashes are rules. */
const FRONT_MATTER = /^---\n([\w-]+:.*\n(?:(?!.*\[[ x]\]).+\n)*?)---(?=\n)/i;
/** A short line that is in bold, or ends in a colon, such as "**Out of scope**". It serves as a heading. */
const LABEL = /^(\*\*.{1,60}\*\*|.{1,60}:)$/;
/** How people say without a box that something is not to be done: ✅, ~~this~~, "(done)" or "- DONE". */
const STATUS_MARK =
  /(?<![a-z] )[✅✔✓☑❌]|[✅✔✓☑❌](?!\ufe0f? [a-z])|^~~.*~~$|(^|[(\[]|[-–—:✅] )[*_]{0,2}(done|completed?|finished|skipped|cancell?ed|deferred|blocked)[*_]{0,2}([)\]:]|$)/i;
/** Past this, the Markdown reader would run out of stack. */
const DEEPEST_INDENT = 200;

/** A list item, or a heading with a box. */
export interface Item {
  /** All of its text but the box, with the lines that are nested in it. */
  text: string;
  /** Only an item that is left out may have a box that is unclear. */
  box?: "open" | "begun" | "ticked" | "unclear";
  isHeading: boolean;
  section: Section;
  /** The list item that it is nested in. */
  parent?: Item;
  /** Set if it is optional, or stands under a heading such as "Out of scope". */
  whyLeftOut?: string;
}

/** What stands under one heading, up to the next. `prose` is the part of its `text` that is in no box. */
export interface Section {
  depth: number;
  heading: string;
  text: string;
  prose: string;
  above?: Section;
  whyLeftOut?: string;
}

/** A Markdown file. Its `notes` tell of boxes that may have been meant otherwise. */
export interface Markdown {
  items: Item[];
  sections: Section[];
  /** How many items have no box, in lists where others have one. */
  boxless: number;
  notes: string[];
}

/** Where a token stands. `isInBox` says that the text of an item with a box has it already. */
type Within = Pick<Item, "parent" | "whyLeftOut"> & { isInBox?: boolean };

const BOXES: Record<string, Item["box"]> = { " ": "open", "-": "begun", x: "ticked", X: "ticked" };

/** Reads `source`. A refusal starts "Cannot", and then the `action`. */
export function readMarkdown(source: string, action: string): Markdown {
  refuseIfTooLarge(source, action);
  const tidy = tidied(source);
  const items: Item[] = [];
  const sections: Section[] = [{ depth: 0, heading: "", text: "", prose: "" }];
  let [boxes, boxless, hidden] = [0, 0, tidy.match(BOX)?.length ?? 0];

  function visitAll(tokens: Token[], within: Within): void {
    let whyLeftOut = within.whyLeftOut;
    for (const token of tokens) {
      visit(token, { ...within, whyLeftOut });
      if (tokens === blocks && token.type !== "heading") sections.at(-1)!.text += token.raw;
      if (token.type === "space") continue;
      whyLeftOut = within.whyLeftOut ??
        (token.type === "paragraph" ? whyAfter(token.text) : undefined);
    }
  }

  function visit(token: Token, within: Within): void {
    if (token.type === "heading" && !within.parent) {
      addSection(token as Tokens.Heading);
    } else if (token.type === "list") {
      visitList(token.items, within);
    } else if (token.type === "blockquote") {
      visitAll(token.tokens!, within);
    } else if (token.type === "html" && !token.raw.trimStart().startsWith("<!--")) {
      // A list straight after <details> is part of that block.
      const inner = token.raw.replace(/<!--[^]*?(-->|$)/g, "").replace(/^[ \t]*<.*/gm, "");
      visitAll(blocksOf(inner), within);
    } else if (!within.isInBox && /^(paragraph|text|code)$/.test(token.type)) {
      sections.at(-1)!.prose += `${token.raw.trim()}\n`;
    }
  }

  function addSection({ depth, text: heading }: Tokens.Heading): void {
    let above = sections.at(-1)!;
    while (above.depth >= depth) above = above.above!;
    const whyLeftOut = above.whyLeftOut ?? whyUnder(heading);
    sections.push({ depth, heading, text: "", prose: "", above, whyLeftOut });
    if (TIDY_BOX.test(`${heading} `)) addItem(heading, {}).isHeading = true;
  }

  function visitList(list: Tokens.ListItem[], within: Within): void {
    const hasBoxes = list.some(({ text }) => TIDY_BOX.test(text));
    for (const { text, tokens } of list) {
      const parent = addItem(text, within);
      if (parent.box) hidden--;
      else if (hasBoxes && !within.isInBox) boxless++;
      const isInBox = within.isInBox || !!parent.box;
      visitAll(tokens, { parent, whyLeftOut: parent.whyLeftOut, isInBox });
    }
  }

  function addItem(line: string, { parent, whyLeftOut }: Within): Item {
    const [, mark = "", words = line] = TIDY_BOX.exec(`${line} `) ?? [];
    const [text, section] = [words.trim(), sections.at(-1)!];
    const box = mark ? BOXES[mark] ?? "unclear" : undefined;
    whyLeftOut = section.whyLeftOut ?? whyLeftOut ?? whyOptional(text) ?? whyAfter(firstLine(text));
    if (box) boxes++;
    if (box && !whyLeftOut) {
      if (!text) throw refusal(action, `box ${boxes} has no text. Fill it in, or delete it.`);
      const isStruckOut = box !== "ticked" && /^~~.*~~$/.test(text);
      if (box === "unclear" || isStruckOut) throw unclear(action, line);
    }
    items.push({ text, box, isHeading: false, section, parent, whyLeftOut });
    return items.at(-1)!;
  }

  const blocks = blocksOf(tidy);
  visitAll(blocks, {});
  const begun = items.filter(({ box, whyLeftOut }) => box === "begun" && !whyLeftOut).length;
  const notes = [
    hidden > 0 && `Left out: ${counted(hidden, "box", "boxes")} in code blocks or comments.`,
    begun > 0 && `Taken as begun, and still to do: ${counted(begun, "box", "boxes")} marked [-].`,
  ];
  return { items, sections, boxless, notes: notes.flatMap((note) => note || []) };
}

/** A section, after all those that hold it. */
export function pathTo(section?: Section): Section[] {
  return section ? [...pathTo(section.above), section] : [];
}

/** Refuses to take `text` as still to do, if its first line says otherwise in words or signs. */
export function refuseIfMarked(text: string, action: string): void {
  if (STATUS_MARK.test(firstLine(text))) throw unclear(action, text);
}

function whyAfter(line: string): string | undefined {
  return LABEL.test(line.trim()) ? whyUnder(line) : undefined;
}

/** The refusal of a `line` that may be finished, or not. */
export function unclear(action: string, line: string): InputError {
  return refusal(
    action,
    `it is not clear whether ${quotedStart(line)} is finished. ` +
      "Leave it open with [ ] and no other mark, tick it with [x], or delete it.",
  );
}

function refuseIfTooLarge(source: string, action: string): void {
  const lines = source.split("\n");
  refuseIfOver(action, "lines", lines.length);
  const deep = lines.findIndex((line) =>
    /^(?:[\s>]|[-*+] |\d+[.)] )*/.exec(line)![0].length > DEEPEST_INDENT && line.trim()
  );
  if (deep >= 0) throw refusal(action, `line ${deep + 1} is nested too deeply.`);
}

/**
 * People type `-[ ]` and `- []`, and paste `• [ ]`, all of which Markdown would take for prose.
 * Kiro's `[ ]*` is put in words, and front matter becomes code.
 */
function tidied(source: string): string {
  return printable(source).replaceAll("\u00a0", " ").replace(FRONT_MATTER, "```\n$1```")
    .replace(FENCED_OR_BOX, (code, fence, indent, bullet = "-", mark = " ", star) => {
      if (fence) return code;
      // Only after a blank line does a list start with a number other than 1.
      const before = indent || (/\d/.test(bullet) ? "\n" : "");
      return `${before}${bullet} [${mark}] ${star ? "(optional) " : ""}`;
    });
}

function blocksOf(text: string): Token[] {
  return new Lexer({ gfm: false }).blockTokens(text, []);
}
