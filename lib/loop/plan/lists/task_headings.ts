// In ralphex's plans, and in many of Claude's, a heading such as "Task 3: Parse dates" is the task.
import {
  type Item,
  type Markdown,
  pathTo,
  refuseIfMarked,
  type Section,
  unclear,
} from "./markdown.ts";
import { statusOf } from "./status.ts";

const TASK =
  /^(?:\[.\] )?\P{L}{0,9}?(?:task|iteration) +(?:#?\d[\w.]*|[a-z](?:[a-z]*-?\d[\w.]*)?(?=[*_]*:))/iu;
const STATUS_LINE = /^(?:[-*] )?[*_]*Status[*_]*:(.+)/m;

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
  const boxesUnder = Map.groupBy(items.filter(({ box }) => box), ({ section }) => section);
  const found = sections.filter(({ heading }) => TASK.test(heading));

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
    const goesOn = owner && it.depth > 2 && it.depth >= owner.depth && !TASK.test(it.heading);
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
export function textOf(sections: Section[]): string {
  const written = ({ depth, heading, text }: Section): string =>
    `${"#".repeat(depth)} ${heading}\n\n${text.trim()}`.trim();
  return sections.map(written).join("\n\n").trim();
}
