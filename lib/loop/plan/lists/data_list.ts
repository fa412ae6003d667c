// Reads a person's list in JSON, JSON Lines or YAML. Unlike a plan that an agent wrote, it is refused
// if any status in it is unclear.
import { dirname, join } from "node:path";
import { InputError } from "../../../errors.ts";
import { isMapping, number, tidyKeys } from "../../../files/fields.ts";
import { formatJson, jsonIn } from "../../../files/json.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { parseYaml } from "../../../files/yaml.ts";
import * as z from "../../../files/zod.ts";
import { listed } from "../../../text/phrases.ts";
import {
  faultsFrom,
  type Parsed,
  parseLoosely,
  type Plan,
  type Problem,
  readTasks,
  type Task,
} from "../parse_plan.ts";
import { inGroups, orderProblems } from "../task_order.ts";
import { asTasks, inPriorityOrder, listIn, startsAsJson } from "./json_lists.ts";
import { type LeftOut, notesOn, quotedStart, refusal, refuseIfOver } from "./not_taken.ts";
import { statusOf, type TaskStatus } from "./status.ts";

/** The types that beads gives to dependencies. */
const BLOCKS = /^(blocks|conditional-blocks|waits-for)$/i;
const PARENT = /^parent-child$/i;
/** Parents are followed no further than this, which also ends a circle of them. */
const MOST_ANCESTORS = 10;

type Syntax = "json" | "lines" | "yaml";

/** What a file is written in, by its name or else by how it starts. Undefined for Markdown. */
export function syntaxOf(file: string, text: string): Syntax | undefined {
  const isLines = /\.(jsonl|ndjson)$/i.test(file)
    ? !/^\s*\[/.test(text)
    : /^\s*\{.*\}\s*\n *\{/.test(text);
  if (isLines) return "lines";
  if (/\.jsonc?$/i.test(file) || startsAsJson(text)) return "json";
  if (/\.(md|markdown)$/i.test(file)) return;
  if (/\.ya?ml$/i.test(file) || /^tasks:\s+- +(id|title): /im.test(text)) return "yaml";
}

/** The tasks of `file`, if it has a list. `tag` names the one that was read, of task-master's several. */
export function readDataList(
  text: string,
  { file, syntax }: { file: string; syntax: Syntax },
): Pick<Plan, "tasks" | "rest"> & { notes: string[]; tag?: string } {
  const action = `import ${file}`;
  if (syntax !== "json") refuseIfOver(action, "lines", text.split("\n").length);
  const { value, placeOf } = parsed(text, { file, syntax });
  const { tag, otherTags } = tagIn(value, file);
  const list = listIn(tag === undefined ? value : Object(value)[tag]);
  if (!list) return { tasks: [], notes: [] };
  refuseIfOver(action, "tasks", list.items.length);
  const refuseAny = (problems: Problem[]): void => {
    const path = [tag, list.key].filter((key) => key !== undefined);
    const faults = faultsFrom(problems, (index) => placeOf([...path, index]));
    if (faults.length > 0) throw new InputError(`Cannot import ${faults.join("\n")}`);
  };

  const statuses = list.items.map(statusOf);
  refuseAny(unclearIn(list.items));
  const items = asTasks({ ...list, items: withPlainDependencies(list.items) });
  const { tasks: all, problems } = readTasks(
    items.map((it, index) =>
      isMapping(it) ? { ...it, passes: statuses[index]!.standing === "finished" } : it
    ),
  );
  refuseAny(problems);

  const { wanted, leftOut } = wantedAmong(all, statuses);
  // ralphy and riffloop go by the order of the file, and the other tools by priority.
  const tasks = list.key === "tasks" && tag === undefined ? wanted : inPriorityOrder(wanted);
  const indexOf = (index: number): number => all.findIndex(({ id }) => id === tasks[index]!.id);
  refuseAny(
    orderProblems(tasks).slice(0, 20).map(({ index, what }) => ({ index: indexOf(index), what })),
  );
  const notes = notesOn([...otherTags, ...leftOut]);
  return { tasks: withParallelGroups(tasks), rest: list.rest, notes, tag };
}

function parsed(text: string, { file, syntax }: { file: string; syntax: Syntax }): Parsed {
  try {
    const result = syntax === "yaml"
      ? { value: parseYaml(text, file, { typed: true }), placeOf: () => file }
      : parseLoosely(syntax === "lines" ? linesAsArray(text) : text, file);
    if ("fault" in result) throw new InputError(`Cannot import ${result.fault}`);
    // What is too deep to be written, or holds itself through a YAML alias, fails here.
    formatJson(result.value);
    return result;
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw refusal(`import ${file}`, "it is nested too deeply");
  }
}

/** task-master keeps a list under each tag, and names the tag in use in a file one folder up. */
function tagIn(value: unknown, file: string): { tag?: string; otherTags: LeftOut[] } {
  if (!isMapping(value) || listIn(value)) return { otherTags: [] };
  const tags = Object.keys(value).filter((key) => listIn(value[key])?.key);
  const state = textIfAny(join(dirname(file), "../state.json"));
  const inUse = jsonIn(state, z.object({ currentTag: z.string() }))?.currentTag;
  const tag = tags.find((it) => it === inUse) ?? tags.find((it) => /^master$/i.test(it));
  if (tag === undefined && tags.length > 1) {
    throw refusal(
      `import ${file}`,
      `it has the tags ${listed(tags.map(quotedStart))}, and none is in use. ` +
        "Choose one with `task-master use-tag`, or import a copy that has only one.",
    );
  }
  if (tag === undefined) return { tag: tags[0], otherTags: [] };
  const why = `as tags other than ${quotedStart(tag)}`;
  return { tag, otherTags: tags.filter((it) => it !== tag).map((name) => ({ name, why })) };
}

/** In ralphy's lists, neighbours with the same `parallel_group` above 0 may run together. */
function withParallelGroups(tasks: Task[]): Task[] {
  const groups = tasks.map(({ parallel_group }) => number().safeParse(parallel_group).data ?? 0);
  if (tasks.some(({ after }) => after) || !groups.some((group) => group > 0)) return tasks;
  return inGroups(tasks, (index) => groups[index]! > 0 && groups[index] === groups[index - 1]);
}

/** The items with a status that is not understood, be it their own or that of a subtask. */
function unclearIn(items: unknown[]): Problem[] {
  return items.flatMap((item, index) => {
    const own = statusOf(item);
    const all = [own, ...own.standing === "open" ? subtasksOf(item).map(statusOf) : []];
    const unclear = all.find(({ standing }) => standing === "unclear");
    if (!unclear) return [];
    const what = `has ${unclear === own ? "" : "a subtask with "}${unclear.word}, which is not ` +
      'understood. In its place, write "status" as "pending", "done" or "cancelled"';
    return { index, what };
  });
}

/** Leaves out the tasks and subtasks that are dropped or held, and the tasks that wait for a held one. */
function wantedAmong(
  listed: Task[],
  statuses: TaskStatus[],
): { wanted: Task[]; leftOut: LeftOut[] } {
  const all = withIdsInAfter(listed);
  const whys = new Map(all.map(({ id }, index) => [id, whyLeftOut(statuses[index]!)]));
  const waits = all.flatMap((task) => task.after?.map((on) => ({ task, on })) ?? []);
  const followers = Map.groupBy(waits, ({ on }) => on);
  const held = all.filter((_, index) => statuses[index]!.standing === "held");
  for (const { id } of held) {
    for (const { task } of followers.get(id) ?? []) {
      if (whys.get(task.id)) continue;
      whys.set(task.id, "as waiting for a task that is left out");
      held.push(task);
    }
  }

  const leftOut = all.map(({ id, title }) => ({ name: `${id}: ${title}`, why: whys.get(id) }));
  const wanted = all.filter(({ id }) => !whys.get(id)).map((task) => {
    const after = task.after?.filter((id) => !whys.get(id));
    const subtasks = subtasksOf(task).filter((subtask) => {
      const why = !task.passes && whyLeftOut(statusOf(subtask));
      if (why) leftOut.push({ name: `Subtask of ${task.id}: ${Object(subtask).title}`, why });
      return !why;
    });
    return { ...task, ...after && { after }, ...Array.isArray(task.subtasks) && { subtasks } };
  });
  return { wanted, leftOut };
}

/** A list may name a task by its title, or by a subtask such as 3.2. A finished task waits for none. */
function withIdsInAfter(tasks: Task[]): Task[] {
  const ids = new Map(
    ["name", "title", "id"].flatMap((key) => tasks.map((task) => [task[key], task.id] as const)),
  );
  const idOf = (name: string): string => ids.get(name) ?? ids.get(name.split(".")[0]) ?? name;
  return tasks.map((task) =>
    task.after ? { ...task, after: task.passes ? [] : task.after.map(idOf) } : task
  );
}

function subtasksOf(task: unknown): unknown[] {
  const { subtasks } = Object(task);
  return Array.isArray(subtasks) ? subtasks : [];
}

function whyLeftOut({ standing, word }: TaskStatus): string | undefined {
  return standing === "dropped" || standing === "held" ? `as ${quotedStart(word!)}` : undefined;
}

/** JSON Lines as a JSON array in which every line keeps its number. beads' memories are no issues. */
function linesAsArray(text: string): string {
  const lines = text.split("\n").map((line) =>
    line.trim() && !/[{,] ?"_type": ?"memory"/.test(line) ? `${line},` : ""
  );
  return `[${lines.join("\n").trimEnd().slice(0, -1)}]`;
}

/**
 * Turns beads' typed dependencies into ids. An issue waits for those in the file that block it or
 * a parent of it, for a parent that is deferred, and for its own children. Other items stay as they are.
 */
function withPlainDependencies(items: unknown[]): unknown[] {
  const issues = items.map((it) => Object(tidyKeys(it, ["id", "status", "dependencies"])));
  const links = issues.flatMap(({ id, dependencies }) =>
    [dependencies].flat().map((it) => Object(tidyKeys(it, ["depends_on_id", "type"])))
      .map(({ depends_on_id: to, type = "blocks" }) => ({ from: id, to, type: `${type}`.trim() }))
  ).filter(({ to }) => to);
  if (links.length === 0) return items;

  const statuses = new Map(issues.map(({ id, status }) => [id, status]));
  const ofType = (pattern: RegExp) =>
    links.filter(({ to, type }) => statuses.has(to) && pattern.test(type));
  const blockers = Map.groupBy(ofType(BLOCKS), ({ from }) => from);
  const children = Map.groupBy(ofType(PARENT), ({ to }) => to);
  const parents = new Map(ofType(PARENT).map(({ from, to }) => [from, to]));
  return issues.map((issue, index) => {
    if (!isMapping(items[index])) return items[index];
    const line = [issue.id];
    while (parents.has(line.at(-1)) && line.length <= MOST_ANCESTORS) {
      line.push(parents.get(line.at(-1)));
    }
    const awaited = [
      ...line.flatMap((id) => blockers.get(id) ?? []).map(({ to }) => to),
      ...line.slice(1).filter((id) => statuses.get(id) === "deferred"),
      ...children.get(issue.id)?.map(({ from }) => from) ?? [],
    ];
    return { ...issue, dependencies: [...new Set(awaited)] };
  });
}
