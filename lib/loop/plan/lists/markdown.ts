// Finds the boxes of a Markdown checklist, and the text around them.
import { Lexer, type Token, type Tokens } from "npm:marked@18.4.2";
import { InputError } from "../../../errors.ts";
import { clipped, counted, oneLine } from "../../../text/phrases.ts";
import { printable } from "../../../text/printable.ts";

/** A line that starts with a box, or a list item with something much like one. A link is not. */
const BOX =
  /^([ \t>]*)(?:([-*+]|\d{1,9}[.)])|[•–—]|(?=\[[ x]\] ))[ \t]*\[ *(?:(x|[^\s\]\w]) *)?\](?!(?<=\S\])[(\[])[ \t]*/gim;
const FENCED = /(^[ \t>]*(?:```|~~~)[^`\n]*$[^]*?(?:^[ \t>]*(?:```|~~~)|$(?![^])))/m;
/** The same box, once it is tidy. A letter other than x, as in [P], is a label. */
const TIDY_BOX = /^\[(x|[^\]\w])\] (.*)/is;
/** Past these, the Markdown reader would take minutes, or run out of stack. */
const [MOST_LINES, DEEPEST_INDENT] = [20_000, 200];

/** A line with a box. */
export interface Box {
  isTicked: boolean;
  /** All of its text, with the lines that are nested in it. */
  text: string;
  section: Section;
  /** The text of the list item that it is nested in. */
  parent?: string;
}

/** What stands under one heading. `prose` is all that is not in a box's text. */
export interface Section {
  depth: number;
  heading: string;
  prose: string;
  above?: Section;
}

/** The boxes and sections of `file`, and a note on each kind of line that looks like a task and is none. */
export function boxesIn(
  source: string,
  file: string,
): { boxes: Box[]; sections: Section[]; notes: string[] } {
  refuseIfTooLarge(source, file);
  const text = withTidyBoxes(source);
  const boxes: Box[] = [];
  const sections: Section[] = [{ depth: 0, heading: "", prose: "" }];
  let [hidden, boxless] = [text.match(BOX)?.length ?? 0, 0];

  /** `parent` is the list item that holds the token. `isKept` says that an item's text has it already. */
  function visit(token: Token, within: { parent?: string; isKept?: boolean } = {}): void {
    const visitAll = (tokens: Token[]): void => tokens.forEach((inner) => visit(inner, within));
    if (token.type === "heading" && !within.parent) {
      let above = sections.at(-1)!;
      while (above.depth >= token.depth) above = above.above!;
      sections.push({ depth: token.depth, heading: token.text, prose: "", above });
      addBox(token.text);
    } else if (token.type === "list") {
      visitList(token.items, within);
    } else if (token.type === "blockquote") {
      visitAll(token.tokens!);
    } else if (token.type === "html" && !token.raw.trimStart().startsWith("<!--")) {
      // A list straight after <details> is part of that block.
      visitAll(blocksOf(token.raw.replace(/^[ \t]*<.*/gm, "")));
    } else if (!within.isKept && /^(paragraph|text|code)$/.test(token.type)) {
      sections.at(-1)!.prose += `${token.raw.trim()}\n`;
    }
  }

  function visitList(
    items: Tokens.ListItem[],
    within: { parent?: string; isKept?: boolean },
  ): void {
    const hasBoxes = items.some(({ text }) => TIDY_BOX.test(text));
    for (const { text, tokens } of items) {
      const isBox = addBox(text, within.parent);
      if (isBox) hidden--;
      else if (hasBoxes && !within.isKept) boxless++;
      const parent = isBox ? boxes.at(-1)!.text : text;
      for (const inner of tokens) visit(inner, { parent, isKept: isBox || within.isKept });
    }
  }

  /** Says whether `line` starts with a box. */
  function addBox(line: string, parent?: string): boolean {
    const [, mark, words = ""] = TIDY_BOX.exec(`${line} `) ?? [];
    if (!mark) return false;
    const box = { isTicked: mark !== " ", text: words.trim(), section: sections.at(-1)!, parent };
    if (!box.text) {
      throw refusal(file, `box ${boxes.length + 1} has no text. Fill it in, or delete it.`);
    }
    if (!/[ x]/i.test(mark) || (!box.isTicked && /^~~.*~~$/.test(box.text))) {
      const quoted = clipped(oneLine(line), 60);
      throw refusal(
        file,
        `it is not clear whether "${quoted}" is finished. Leave it open with [ ], tick it with [x], or delete it.`,
      );
    }
    boxes.push(box);
    return true;
  }

  for (const block of blocksOf(text)) visit(block);
  const notes = [
    hidden > 0 && `Left out: ${counted(hidden, "box", "boxes")} in code blocks or comments.`,
    boxless > 0 && `No task was made of ${counted(boxless, "list item")} with no box.`,
  ];
  return { boxes, sections, notes: notes.flatMap((note) => note || []) };
}

function refuseIfTooLarge(source: string, file: string): void {
  const lines = source.split("\n");
  if (lines.length > MOST_LINES) throw refusal(file, `it has over ${MOST_LINES} lines. Split it.`);
  const deep = lines.findIndex((line) =>
    /^(?:[\s>]|[-*+] |\d+[.)] )*/.exec(line)![0].length > DEEPEST_INDENT && line.trim()
  );
  if (deep >= 0) throw refusal(file, `line ${deep + 1} is nested too deeply.`);
}

/** People type `-[ ]` and `- []`, and paste `• [ ]`, all of which Markdown would take for prose. */
function withTidyBoxes(source: string): string {
  const tidy = (_: string, indent: string, bullet = "-", mark = " "): string =>
    // Only after a blank line does a list start with a number other than 1.
    `${indent || "\n"}${bullet} [${mark}] `;
  return printable(source).replaceAll("\u00a0", " ").split(FENCED)
    .map((piece, index) => index % 2 ? piece : piece.replace(BOX, tidy)).join("");
}

function blocksOf(text: string): Token[] {
  return new Lexer({ gfm: false }).blockTokens(text, []);
}

function refusal(file: string, cause: string): InputError {
  return new InputError(`Cannot import ${file}: ${cause}`);
}
