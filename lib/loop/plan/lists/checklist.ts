// Reads a Markdown file as tasks: its task headings if it has any, or else its boxes.
// spec-kit's tasks.md is a file of boxes, with ids and [P] marks.
import { clipped, counted, firstLine } from "../../../text/phrases.ts";
import { idAt, type Plan, type Task } from "../parse_plan.ts";
import { inGroups } from "../task_order.ts";
import { notesOn } from "./not_taken.ts";
import {
  type Item,
  type Markdown,
  pathTo,
  readMarkdown,
  refuseIfMarked,
  type Section,
  unclear,
} from "./markdown.ts";
import { statusOf } from "./status.ts";

const ID =
  /^[[*_`]{0,3}(T-?\d+[a-z]?(?:\.\d+)*(?!\w)|[A-Z]+-\d+[a-z]?(?=[\]*_`]{0,3}:))[\]*_`:.]{0,4}\s*/i;
const MARKS = /^(\[\w+\]\s+)*/;
const [TITLE_LENGTH, CONTEXT_LENGTH] = [120, 1000];

/** In ralphex's plans, and in many of Claude's, a heading such as "Task 3: Parse dates" is the task. */
const TASK_HEADING =
  /^(?:\[.\] )?\P{L}{0,9}?(?:task|iteration) +(?:#?\d[\w.]*|[a-z](?:[a-z]*-?\d[\w.]*)?(?=[*_]*:))/iu;
const STATUS_LINE = /^(?:[-*] )?[*_]*Status[*_]*:(.+)/m;

/** Tasks, all the text that is in none of them, and what to tell the person. */
interface FoundTasks {
  tasks: Task[];
  about: string;
  notes: string[];
}

/** The tasks of a Markdown file. All its other text goes under the plan's key `about`. */
export function readChecklist(
  source: string,
  file: string,
): Pick<Plan, "tasks" | "rest"> & { notes: string[] } {
  const markdown = readMarkdown(source, `import ${file}`);
  const headings = taskHeadingsIn(markdown, `import ${file}`);
  const { tasks, about, notes } = headings.tasks.length > 0
    ? fromHeadings(headings, markdown)
    : fromBoxes(markdown);
  return { tasks, rest: about ? { about } : {}, notes: [...markdown.notes, ...notes] };
}

/** A heading that is a task. */
interface HeadingTask {
  section: Section;
  /** The heading, less any box. */
  title: string;
  /** All that stands under it, smaller headings included. */
  text: string;
  /** Its boxes, less those that are left out. */
  steps: Item[];
  isFinished: boolean;
}

/** The headings that are tasks, if any are, and the sections that are part of none. */
function taskHeadingsIn(
  { sections, items }: Markdown,
  action: string,
): { tasks: HeadingTask[]; others: Section[] } {
  const boxesUnder = Map.groupBy(items.filter(({ box }) => box), ({ section }) => section);
  const found = sections.filter(({ heading }) => TASK_HEADING.test(heading));

  // Neither the file's title is a task, nor a heading that only gathers other tasks.
  const tops = sections.filter(({ depth }) => depth === 1);
  const holders = new Set(found.flatMap(({ above }) => pathTo(above)));
  const headings = new Set(
    found.filter((it) =>
      (it.depth > 1 || tops.length > 1) && (!holders.has(it) || boxesUnder.has(it))
    ),
  );
  let owner: Section | undefined;
  const parts = Map.groupBy(sections, (it) => {
    // As in ralphex, "### Notes" after "### Task 1" is still part of that task.
    const goesOn = owner && it.depth > 2 && it.depth >= owner.depth &&
      !TASK_HEADING.test(it.heading);
    if (!goesOn) owner = pathTo(it).findLast((one) => headings.has(one));
    return owner;
  });

  const tasks = [...headings].map((section) => {
    const own = parts.get(section)!.flatMap((it) => boxesUnder.get(it) ?? []);
    const headingBox = own.find((it) => it.isHeading && it.section === section);
    const steps = own.filter((it) => it !== headingBox && !it.whyLeftOut);
    const deciding = headingBox ? [headingBox] : steps;
    const isFinished = deciding.length > 0 && deciding.every(({ box }) => box === "ticked");
    const title = headingBox?.text ?? section.heading;
    if (!isFinished && !section.whyLeftOut) {
      refuseIfMarked(title, action);
      const [line, status] = STATUS_LINE.exec(section.prose) ?? [];
      if (statusOf({ status }).standing !== "open") throw unclear(action, `${line}, in ${title}`);
    }
    return { section, title, text: textOf(parts.get(section)!), steps, isFinished };
  });
  return { tasks, others: parts.get(undefined)! };
}

/** Sections as they were written. */
function textOf(sections: Section[]): string {
  const written = ({ depth, heading, text }: Section): string =>
    `${"#".repeat(depth)} ${heading}\n\n${text.trim()}`.trim();
  return sections.map(written).join("\n\n").trim();
}

function fromHeadings(
  { tasks: headings, others }: { tasks: HeadingTask[]; others: Section[] },
  { items }: Markdown,
): FoundTasks {
  const wanted = headings.filter(({ section }) => !section.whyLeftOut);
  const tasks = wanted.map(({ title, text, steps, section, isFinished }, index) => ({
    id: idAt(index),
    title: clipped(title, TITLE_LENGTH),
    description: text,
    steps: steps.map(({ text }) => firstLine(text)),
    ...placeOf(section.above!),
    passes: isFinished,
  }));
  const outside = new Set(others);
  const leftOut = [
    ...headings.map(({ title, section }) => ({ name: title, why: section.whyLeftOut })),
    ...items.filter(({ box }) => box).map(({ text, section, whyLeftOut }) => ({
      name: text,
      why: whyLeftOut ?? (outside.has(section) ? "as boxes under no task's heading" : undefined),
    })),
  ];
  return { tasks, about: textOf(others), notes: notesOn(leftOut) };
}

function fromBoxes({ items, sections, boxless }: Markdown): FoundTasks {
  const boxes = items.filter(({ box }) => box);
  const wanted = boxes.filter(({ whyLeftOut }) => !whyLeftOut);
  const about = sections.filter(({ prose }) => prose)
    .map(({ heading, prose }) => `${heading && `# ${heading}\n`}${prose}`).join("\n");
  const notes = notesOn(boxes.map(({ text, whyLeftOut }) => ({ name: text, why: whyLeftOut })));
  if (boxless > 0) notes.push(`No task was made of ${counted(boxless, "list item")} with no box.`);
  return { tasks: ordered(wanted, tasksOf(wanted)), about, notes };
}

function tasksOf(boxes: Item[]): Task[] {
  const written = boxes.map(({ text }) => ID.exec(text)?.[1]);
  const [reserved, taken] = [new Set(written), new Set<string>()];
  return boxes.map(({ text, parent, section, box }, index) => {
    const wanted = written[index] ?? idAt(index);
    const isFree = !taken.has(wanted) && (written[index] || !reserved.has(wanted));
    const id = isFree ? wanted : `${wanted}.${index + 1}`;
    taken.add(id);
    return {
      id,
      title: titleOf(text),
      description: text,
      part_of: parent && titleOf(parent.text),
      ...placeOf(section),
      passes: box === "ticked",
    };
  });
}

function titleOf(text: string): string {
  const line = firstLine(text);
  return clipped(line.replace(ID, "").replace(MARKS, "").trim() || line, TITLE_LENGTH);
}

/** The headings that a task stands under, and the start of what each says. */
function placeOf(section: Section): { section?: string; context?: string } {
  const path = pathTo(section);
  return {
    section: path.flatMap(({ heading }) => heading || []).join(" > ") || undefined,
    context: path.map(({ prose }) => clipped(prose, CONTEXT_LENGTH)).join("").trim() || undefined,
  };
}

/** Neighbours under one heading that are all marked [P] may run together, unless one names another. */
function ordered(boxes: Item[], tasks: Task[]): Task[] {
  const isParallel = boxes.map(({ text }) => /\[P\]/i.test(MARKS.exec(text.replace(ID, ""))![0]));
  if (!isParallel.includes(true)) return tasks;
  return inGroups(tasks, (index, group) => {
    const { section, text } = boxes[index]!;
    return isParallel[index]! && isParallel[index - 1]! && section === boxes[index - 1]!.section &&
      !text.match(/[\w-]+/g)?.some((word) => group.includes(word));
  });
}
