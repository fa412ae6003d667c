// Reads the boxes of a Markdown checklist as tasks. spec-kit's tasks.md is one, with ids and [P] marks.
import { stripVTControlCharacters } from "node:util";
import { Lexer, type Token, type Tokens } from "npm:marked@18.4.2";
import { InputError } from "../../errors.ts";
import { clipped, counted, oneLine } from "../../text/phrases.ts";
import type { Task } from "../state/parse_plan.ts";

/** A line that starts with a box, or a list item with something much like one. A link is not. */
const BOX =
  /^([ \t>]*)(?:([-*+]|\d{1,9}[.)])|[•–—]|(?=\[[ x]\] ))[ \t]*\[ *(?:([^\s\]\d]) *)?\](?![(\[])[ \t]*/gim;
const ID =
  /^[[*_`]{0,3}(T-?\d+[a-z]?(?:\.\d+)*(?!\w)|[A-Z]+-\d+[a-z]?(?=[\]*_`]{0,3}:))[\]*_`:.]{0,4}\s*/i;
const MARKS = /^(\[\w+\]\s+)*/;
const TITLE_LENGTH = 120;
const CONTEXT_LENGTH = 2000;
/** Past these, the Markdown reader would take minutes, or run out of stack. */
const [MOST_LINES, DEEPEST_INDENT] = [20_000, 200];

interface Box {
  isTicked: boolean;
  /** All of its text, with the lines that are nested in it. */
  text: string;
  section: Section;
  parent?: Box;
}

/** What stands under one heading. `prose` is all that is not a box. */
interface Section {
  depth: number;
  heading: string;
  prose: string;
  above?: Section;
}

/** The tasks of a checklist, and a note if some boxes were not taken for tasks. */
export function readChecklist(source: string, file: string): { tasks: Task[]; notes: string[] } {
  refuseIfTooLarge(source, file);
  const text = withPlainBoxes(source);
  const boxes = boxesIn(blocksOf(text), file);
  const leftOut = (text.match(BOX)?.length ?? 0) - boxes.length;
  const note = `Left out: ${counted(leftOut, "box", "boxes")} in code blocks or comments.`;
  return { tasks: ordered(boxes, tasksOf(boxes)), notes: leftOut > 0 ? [note] : [] };
}

function refuseIfTooLarge(source: string, file: string): void {
  const lines = source.split("\n");
  if (lines.length > MOST_LINES) {
    throw new InputError(`Cannot import ${file}: it has over ${MOST_LINES} lines. Split it.`);
  }
  const deep = lines.findIndex((line) =>
    /^(?:[\s>]|[-*+] |\d+[.)] )*/.exec(line)![0].length > DEEPEST_INDENT && line.trim()
  );
  if (deep >= 0) {
    throw new InputError(`Cannot import ${file}: line ${deep + 1} is nested too deeply.`);
  }
}

/** People type `-[ ]` and `- []`, and paste `• [ ]`, all of which Markdown would take for prose. */
function withPlainBoxes(source: string): string {
  return stripVTControlCharacters(source).replaceAll("\u00a0", " ")
    .replace(BOX, (_, indent, bullet = "-", mark = " ") => `${indent}${bullet} [${mark}] `);
}

function blocksOf(text: string): Token[] {
  return new Lexer({ gfm: false }).blockTokens(text, []);
}

function boxesIn(blocks: Token[], file: string): Box[] {
  const boxes: Box[] = [];
  let section: Section = { depth: 0, heading: "", prose: "" };

  function visit(token: Token, parent?: Box): void {
    if (token.type === "heading" && !parent) {
      let above = section;
      while (above.depth >= token.depth) above = above.above!;
      section = { depth: token.depth, heading: token.text, prose: "", above };
    } else if (token.type === "list") {
      for (const item of token.items) visitItem(item, parent);
    } else if (token.type === "blockquote") {
      for (const inner of token.tokens!) visit(inner, parent);
    } else if (token.type === "html" && !token.raw.trimStart().startsWith("<!--")) {
      // A list straight after <details> is part of that block.
      for (const inner of blocksOf(token.raw.replace(/^\s*<.*/gm, ""))) visit(inner, parent);
    } else if (!parent && /^(paragraph|text|code)$/.test(token.type)) {
      section.prose = clipped(`${section.prose}\n${token.raw}`.trim(), CONTEXT_LENGTH);
    }
  }

  function visitItem(item: Tokens.ListItem, parent?: Box): void {
    const [, mark, text] = /^\[([^\]\d])\] (.*)/s.exec(`${item.text} `) ?? [];
    if (mark !== undefined && !/[ x]/i.test(mark)) {
      throw new InputError(
        `Cannot import ${file}: it is not clear whether "${clipped(oneLine(item.raw), 60)}" is ` +
          "finished. Make its box [ ] or [x].",
      );
    }
    const box = mark ? { isTicked: mark !== " ", text: text!.trim(), section, parent } : undefined;
    if (box && !box.text) {
      throw new InputError(`Cannot import ${file}: a box has no text. Fill it in, or delete it.`);
    }
    if (box) boxes.push(box);
    for (const inner of item.tokens) visit(inner, box ?? parent);
  }

  for (const block of blocks) visit(block);
  return boxes;
}

function tasksOf(boxes: Box[]): Task[] {
  const written = boxes.map(({ text }) => ID.exec(text)?.[1]);
  const [reserved, taken] = [new Set(written), new Set<string>()];
  return boxes.map((box, index) => {
    const wanted = written[index] ?? `T-${String(index + 1).padStart(3, "0")}`;
    const isFree = !taken.has(wanted) && (written[index] || !reserved.has(wanted));
    const id = isFree ? wanted : `${wanted}.${index + 1}`;
    taken.add(id);
    const sections = sectionsOf(box);
    // What stands under the document's title is the same for all, and the agent is told of the file.
    const context = sections.filter(({ depth, prose }) => depth > 1 && prose).map((it) => it.prose);
    return {
      id,
      title: titleOf(box),
      description: box.text,
      part_of: box.parent && titleOf(box.parent),
      section: sections.map(({ heading }) => heading).join(" > ") || undefined,
      context: context.join("\n") || undefined,
      passes: box.isTicked,
    };
  });
}

function titleOf({ text }: Box): string {
  const line = text.split("\n", 1)[0]!;
  return clipped(line.replace(ID, "").replace(MARKS, "").trim() || line, TITLE_LENGTH);
}

function sectionsOf({ section }: Box): Section[] {
  const sections: Section[] = [];
  for (let it = section; it.above; it = it.above) sections.unshift(it);
  return sections;
}

/**
 * Tasks run in the file's order, but neighbours under one heading that are all marked [P] may run
 * together, unless one names another. Each such group comes after the whole of the group before it.
 */
function ordered(boxes: Box[], tasks: Task[]): Task[] {
  const isParallel = boxes.map(({ text }) => /\[P\]/i.test(MARKS.exec(text.replace(ID, ""))![0]));
  if (!isParallel.includes(true)) return tasks;
  let [before, group]: [string[], string[]] = [[], []];
  return tasks.map((task, index) => {
    const { section, text } = boxes[index]!;
    const joins = isParallel[index] && isParallel[index - 1] &&
      section === boxes[index - 1]!.section &&
      !text.match(/[\w-]+/g)?.some((word) => group.includes(word));
    if (!joins) [before, group] = [group, []];
    group.push(task.id);
    return { ...task, after: before };
  });
}
