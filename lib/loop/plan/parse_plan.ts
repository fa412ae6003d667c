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
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "../../text/jsonc.ts";
import { lineAt } from "../../text/line_at.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { asTasks, inPriorityOrder, listIn } from "./lists/json_lists.ts";
import { orderProblems } from "./task_order.ts";

/** The fault of a file that is JSON, but holds no list of tasks. */
export const NO_LIST = 'it must be an object with a "tasks" list';

const NEEDS: Record<string, string> = {
  id: 'needs "id", a non-empty string',
  title: 'needs "title", a non-empty string',
  passes: 'needs "passes", true or false',
  after: 'has an "after" that is not a list of ids',
};

/** The key of a plan that lists the checks of earlier cycles which no longer hold. */
export const RETIRED = "retired_checks";

/** A longer `check_command` is no command, and could not be handed to a shell. */
const LONGEST_CHECK = 16_000;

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

/** What is wrong with the task at `index` of a list. */
export interface Problem {
  index: number;
  what: string;
}

const originSchema = z.object({ from: z.string(), id: z.string() });

/** Where a plan was imported from. It says so only until a run takes it up. */
export function originOf({ rest }: Plan): z.output<typeof originSchema> | undefined {
  return originSchema.safeParse(rest?.imported).data;
}

/**
 * Parses `source`, which is undefined if the file is missing. With `isPart`, as in a lane, `after` may
 * name tasks that are not in the plan.
 */
export function parsePlan(source: string | undefined, { isPart = false } = {}): Plan {
  if (source === undefined) return { tasks: [], faults: [`${PLAN} was not written`] };
  try {
    const plan = planIn(source, { isPart });
    // One that overflows the stack here could not be written again.
    formatJson(plan);
    return plan;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { tasks: [], faults: [`${PLAN}: it is nested too deeply`] };
  }
}

function planIn(source: string, { isPart }: { isPart: boolean }): Plan {
  const parsed = parseLoosely(source, PLAN);
  if ("fault" in parsed) return { tasks: [], faults: [parsed.fault] };
  const found = listIn(parsed.value);
  if (!found) return { tasks: [], faults: [`${PLAN}, line 1: ${NO_LIST}`] };

  const { key, items, rest } = found;
  const { tasks: inFile, problems } = readTasks(asTasks(found));
  const tasks = key === "tasks" ? inFile : inPriorityOrder(inFile);
  if (problems.length === 0 && !isPart) {
    problems.push(
      ...orderProblems(tasks).map((it) => ({ ...it, index: inFile.indexOf(tasks[it.index]!) })),
    );
  }
  const faults = faultsFrom(problems, (index) => parsed.placeOf(key ? [key, index] : [index]));
  if (faults.length > 0) return { tasks: [], faults };
  const isAsWritten = (task: Task, index: number): boolean => {
    const written = items[index] as Task;
    return ["id", "title", "passes", "notes"].every((key) => task[key] === written[key]) &&
      JSON.stringify(task.after) === JSON.stringify(written.after);
  };
  const wasLoose = parsed.wasLoose || key !== "tasks" || !tasks.every(isAsWritten);
  return { tasks, faults: [], rest, wasLoose };
}

/** The first few problems, each after the place of its task. */
export function faultsFrom(problems: Problem[], placeOf: (index: number) => string): string[] {
  return problems.slice(0, 20).map(({ index, what }) =>
    `${placeOf(index)}: task ${index + 1} ${what}`
  );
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

/** A task's `check_command`, which fails until the task is done. A builder may not change it. */
export function checkOf(task?: Task): string | undefined {
  const command = task?.check_command;
  const isFit = typeof command === "string" && command.length <= LONGEST_CHECK &&
    !command.includes("\0");
  return isFit && command.replaceAll("\r\n", "\n").trim() || undefined;
}

/** Whether a task is right as written. That skips the schema, as a long plan is read after every call. */
function isTidy(item: Record<string, unknown>): item is Task {
  const isText = (value: unknown): boolean =>
    typeof value === "string" && /^\S(.*\S)?$/.test(value);
  return isText(item.id) && isText(item.title) && typeof item.passes === "boolean" &&
    item.notes !== null && item.after === undefined;
}

/** Checks items that are spelt as tasks, and gives each an id and a title. */
export function readTasks(written: unknown[]): { tasks: Task[]; problems: Problem[] } {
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

/** The value in a file. */
export interface Parsed {
  value: unknown;
  /** Set if a slip was forgiven. */
  wasLoose?: boolean;
  /** Where a part of the value is, as in "plan.json, line 3". */
  placeOf(path: (string | number)[]): string;
}

/** Parses JSON that may have a trailing comma or a Markdown fence round it, or says where it is wrong. */
export function parseLoosely(source: string, file: string): Parsed | { fault: string } {
  const strict = jsonIn(source, z.unknown());
  const wasLoose = strict === undefined;
  const json = wasLoose ? withoutFence(source) : source;
  const errors: ParseError[] = [];
  let root: Node | undefined;
  const tree = () =>
    root ??= parseTree(json, errors, { allowTrailingComma: true, disallowComments: true });
  const placeAt = (offset = 0): string => `${file}, line ${lineAt(json, offset)}`;

  if (wasLoose) tree();
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    return { fault: `${placeAt(errors[0].offset)}: it is not valid JSON (${cause})` };
  }
  const value = root ? getNodeValue(root) : strict;
  return { value, wasLoose, placeOf: (path) => placeAt(findNodeAtLocation(tree()!, path)?.offset) };
}

/** Blanks a Markdown fence and any words around it, so that every line keeps its number. */
function withoutFence(source: string): string {
  const [opening, closing] = [/^ *```\w* *$/gm, /^ *``` *$/gm];
  const from = closing.lastIndex = opening.test(source) ? opening.lastIndex : source.length;
  const to = closing.exec(source)?.index;
  return to ? source.slice(0, from).replace(/[^\n]/g, "") + source.slice(from, to) : source;
}
