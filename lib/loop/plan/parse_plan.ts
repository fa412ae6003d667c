// Reads output/plan.json as models write it. Only slips whose meaning is plain are forgiven: a plan
// that is cut short is a fault, because repairing it would drop tasks.
import { flag, isMapping, list, text } from "../../files/fields.ts";
import { formatJson, jsonIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { PLAN } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import {
  findNodeAtLocation,
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "../../text/jsonc.ts";
import { lineAt } from "../../text/line_at.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { inPriorityOrder, listIn } from "./lists/json_lists.ts";
import { orderProblems } from "./task_order.ts";

/** The fault of a file that is JSON, but holds no list of tasks. */
export const NO_LIST = 'it must be an object with a "tasks" list';

const NEEDS: Record<string, string> = {
  id: 'needs "id", a non-empty string',
  title: 'needs "title", a non-empty string',
  passes: 'needs "passes", true or false',
  after: 'has an "after" that is not a list of ids',
};

// Any other key, `targetFile` included, may hold anything, and is kept as it is.
const taskSchema = z.looseObject({
  id: text(),
  title: text(),
  passes: flag(),
  after: list(text()).optional(),
});

/** One task of a plan. */
export type Task = z.output<typeof taskSchema>;

/** A plan's tasks, or else its faults. */
export interface Plan {
  tasks: Task[];
  faults: string[];
  /** The plan's other keys. */
  rest?: Record<string, unknown>;
  /** Set if a slip was forgiven, so that the file should be written again for stricter readers. */
  wasLoose?: boolean;
}

const originSchema = z.object({ from: z.string(), id: z.string() });

/** Where a plan was imported from. It says so only until a run takes it up. */
export function originOf({ rest }: Plan): z.output<typeof originSchema> | undefined {
  return originSchema.safeParse(rest?.imported).data;
}

/**
 * Parses `source`, which is undefined if `file` is missing. With `isPart`, as in a lane, `after` may
 * name tasks that are not in the plan.
 */
export function parsePlan(source: string | undefined, { isPart = false, file = PLAN } = {}): Plan {
  if (source === undefined) return { tasks: [], faults: [`${file} was not written`] };
  try {
    const plan = planIn(source, { isPart, file });
    // One that overflows the stack here could not be written again.
    formatJson(plan);
    return plan;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { tasks: [], faults: [`${file}: it is nested too deeply`] };
  }
}

function planIn(source: string, { isPart, file }: { isPart: boolean; file: string }): Plan {
  const strict = jsonIn(source, z.unknown());
  const json = strict === undefined ? withoutFence(source) : source;
  const errors: ParseError[] = [];
  const tree = () => parseTree(json, errors, { allowTrailingComma: true, disallowComments: true });
  const fault = (offset = 0, what: string): string =>
    `${file}, line ${lineAt(json, offset)}: ${what}`;

  const root = strict === undefined ? tree() : undefined;
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    return { tasks: [], faults: [fault(errors[0].offset, `it is not valid JSON (${cause})`)] };
  }
  const value = root ? getNodeValue(root) : strict;
  const found = listIn(value);
  if (!found) return { tasks: [], faults: [fault(0, NO_LIST)] };

  const { key, items: written, rest } = found;
  const { tasks: inFile, problems } = readTasks(written);
  const tasks = key === "tasks" ? inFile : inPriorityOrder(inFile);
  if (problems.length === 0 && !isPart) {
    problems.push(
      ...orderProblems(tasks).map((it) => ({ ...it, index: inFile.indexOf(tasks[it.index]!) })),
    );
  }
  if (problems.length > 0) {
    const list = findNodeAtLocation(root ?? tree()!, key ? [key] : []);
    const faults = problems.slice(0, 20).map(({ index, what }) =>
      fault(list?.children?.[index]?.offset, `task ${index + 1} ${what}`)
    );
    return { tasks: [], faults };
  }
  const isAsWritten = (task: Task, index: number): boolean =>
    ["id", "title", "passes", "notes"].every((key) => task[key] === value.tasks[index][key]) &&
    JSON.stringify(task.after) === JSON.stringify(value.tasks[index].after);
  const wasLoose = strict === undefined || key !== "tasks" || !tasks.every(isAsWritten);
  return { tasks, faults: [], rest, wasLoose };
}

/** What `validate_plan` prints: the faults, and each unfinished task. Empty if there is none. */
export function faultsOf({ tasks, faults }: Plan): string {
  const open = tasks.filter((task) => !task.passes);
  const lines = [...faults, ...open.map((task) => `Unfinished task ${taskName(task)}`)];
  return bothEnds(lines.join("\n"), 8000);
}

/** The id of a task that was written without one. */
export function idAt(index: number): string {
  return `T-${String(index + 1).padStart(3, "0")}`;
}

/** "T-001: Parse the regions" */
export function taskName({ id, title }: Task): string {
  return clipped(oneLine(printable(`${id}: ${title}`)), 200);
}

/** Blanks a Markdown fence and any words around it, so that every line keeps its number. */
function withoutFence(source: string): string {
  const [opening, closing] = [/^ *```\w* *$/gm, /^ *``` *$/gm];
  const from = closing.lastIndex = opening.test(source) ? opening.lastIndex : source.length;
  const to = closing.exec(source)?.index;
  return to ? source.slice(0, from).replace(/[^\n]/g, "") + source.slice(from, to) : source;
}

/** A long plan is read after every call, and nearly all of its tasks need no forgiving. */
function isTidy(item: Record<string, unknown>): item is Task {
  const isText = (value: unknown): boolean =>
    typeof value === "string" && /^\S(.*\S)?$/.test(value);
  return isText(item.id) && isText(item.title) && typeof item.passes === "boolean" &&
    item.notes !== null && item.after === undefined;
}

function readTasks(
  written: unknown[],
): { tasks: Task[]; problems: { index: number; what: string }[] } {
  const tasks = new Map<string, Task>();
  const problems = written.flatMap((item, index) => {
    if (!isMapping(item)) return { index, what: "must be an object" };
    const { data: task, error } = isTidy(item) ? { data: item } : taskSchema.safeParse({
      ...item,
      id: item.id ?? idAt(index),
      title: item.title || item.description,
      passes: item.passes ?? false,
      ...item.notes === null && { notes: "" },
      ...(item.after === null || item.after === "") && { after: undefined },
    });
    if (error) return error.issues.map(({ path }) => ({ index, what: NEEDS[String(path[0])]! }));
    if (tasks.has(task.id)) return { index, what: `has the duplicate id ${task.id}` };
    tasks.set(task.id, task);
    return [];
  });
  return { tasks: [...tasks.values()], problems };
}
