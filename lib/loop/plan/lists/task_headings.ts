// In ralphex's plans, and in many of Claude's, a heading such as "Task 3: Parse dates" is the task.
import { firstLine } from "./left_out.ts";
import { type Item, type Markdown, pathTo, refuseIfMarked, type Section } from "./markdown.ts";

const TASK =
  /^(?:\[.\] )?\P{L}{0,9}?(?:task|iteration) +(?:#?\d[\w.]*|[a-z]{1,3}-?[\d.]*\w?(?=[*_]*:))/iu;
const STEP = /^\P{L}{0,9}?step +\d/iu;

/** A heading that is a task. */
export interface HeadingTask {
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
export function taskHeadingsIn(
  { sections, items }: Markdown,
  action: string,
): { tasks: HeadingTask[]; others: Section[] } {
  const boxes = items.filter(({ box }) => box);
  const boxesUnder = Map.groupBy(boxes, ({ section }) => section);
  const matching = (pattern: RegExp): Section[] =>
    sections.filter((it) => pattern.test(it.heading));
  let found = matching(TASK);
  if (found.length === 0 && boxes.length === 0) found = matching(STEP);

  // Neither the file's title is a task, nor a heading that only gathers other tasks.
  const tops = sections.filter(({ depth }) => depth === 1);
  const holders = new Set(found.flatMap(({ above }) => pathTo(above)));
  const headings = new Set(
    found.filter((it) =>
      (it.depth > 1 || tops.length > 1) && (!holders.has(it) || boxesUnder.has(it))
    ),
  );
  const parts = Map.groupBy(sections, (it) => pathTo(it).findLast((one) => headings.has(one)));

  const tasks = [...headings].map((section) => {
    const own = parts.get(section)!.flatMap((it) => boxesUnder.get(it) ?? []);
    const headingBox = own.find((it) => it.isHeading && it.section === section);
    const steps = own.filter((it) => it !== headingBox && !it.whyLeftOut);
    const deciding = headingBox ? [headingBox] : steps;
    const isFinished = deciding.length > 0 && deciding.every(({ box }) => box === "ticked");
    const title = headingBox?.text ?? section.heading;
    if (!isFinished && !section.whyLeftOut) {
      refuseIfMarked(title, action);
      const status = /^\W*status\W(.*)/i.exec(firstLine(section.text.trim()))?.[1];
      if (status) refuseIfMarked(`${title}: ${status.replace(/^[*_: ]+/, "")}`, action);
    }
    return { section, title, text: textOf(parts.get(section)!), steps, isFinished };
  });
  return { tasks, others: parts.get(undefined)! };
}

/** Sections as they were written. */
export function textOf(sections: Section[]): string {
  return sections.map(({ depth, heading, text }) =>
    `${"#".repeat(depth)} ${heading}\n\n${text.trim()}`.trim()
  )
    .join("\n\n").trim();
}
