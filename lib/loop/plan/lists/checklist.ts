// Reads the boxes of a Markdown checklist as tasks. spec-kit's tasks.md is one, with ids and [P] marks.
import { clipped } from "../../../text/phrases.ts";
import { type Box, boxesIn, type Section } from "./markdown.ts";
import { idAt, type Plan, type Task } from "../parse_plan.ts";

const ID =
  /^[[*_`]{0,3}(T-?\d+[a-z]?(?:\.\d+)*(?!\w)|[A-Z]+-\d+[a-z]?(?=[\]*_`]{0,3}:))[\]*_`:.]{0,4}\s*/i;
const MARKS = /^(\[\w+\]\s+)*/;
const [TITLE_LENGTH, CONTEXT_LENGTH] = [120, 1000];
/** Each task names all of the group before it, so larger groups would swell the plan. */
const LARGEST_GROUP = 50;

/** The tasks of a checklist. All its other text goes under the plan's key `about`. */
export function readChecklist(
  source: string,
  file: string,
): Pick<Plan, "tasks" | "rest"> & { notes: string[] } {
  const { boxes, sections, notes } = boxesIn(source, file);
  const about = sections.filter(({ prose }) => prose)
    .map(({ heading, prose }) => `${heading && `# ${heading}\n`}${prose}`).join("\n");
  return { tasks: ordered(boxes, tasksOf(boxes)), rest: about ? { about } : {}, notes };
}

function tasksOf(boxes: Box[]): Task[] {
  const written = boxes.map(({ text }) => ID.exec(text)?.[1]);
  const [reserved, taken] = [new Set(written), new Set<string>()];
  return boxes.map(({ text, parent, section, isTicked }, index) => {
    const wanted = written[index] ?? idAt(index);
    const isFree = !taken.has(wanted) && (written[index] || !reserved.has(wanted));
    const id = isFree ? wanted : `${wanted}.${index + 1}`;
    taken.add(id);
    const path = pathTo(section);
    return {
      id,
      title: titleOf(text),
      description: text,
      part_of: parent && titleOf(parent),
      section: path.flatMap(({ heading }) => heading || []).join(" > ") || undefined,
      context: path.map(({ prose }) => clipped(prose, CONTEXT_LENGTH)).join("").trim() || undefined,
      passes: isTicked,
    };
  });
}

function titleOf(text: string): string {
  const line = text.split("\n", 1)[0]!;
  return clipped(line.replace(ID, "").replace(MARKS, "").trim() || line, TITLE_LENGTH);
}

/** A section, after all those that hold it. */
function pathTo(section?: Section): Section[] {
  return section ? [...pathTo(section.above), section] : [];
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
    const joins = isParallel[index] && isParallel[index - 1] && group.length < LARGEST_GROUP &&
      section === boxes[index - 1]!.section &&
      !text.match(/[\w-]+/g)?.some((word) => group.includes(word));
    if (!joins) [before, group] = [group, []];
    group.push(task.id);
    return { ...task, after: before };
  });
}
