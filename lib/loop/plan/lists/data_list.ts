// Reads a person's list in JSON, JSON Lines or YAML. Unlike a plan that an agent wrote, it is refused
// if any status in it is unclear.
import { dirname, join } from "node:path";
import { InputError } from "../../../errors.ts";
import { isMapping } from "../../../files/fields.ts";
import { formatJson, jsonIn } from "../../../files/json.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { parseYaml } from "../../../files/yaml.ts";
import * as z from "../../../files/zod.ts";
import { listed } from "../../../text/phrases.ts";
import { type Parsed, parseLoosely } from "../loose_json.ts";
import { faultsFrom, type Plan, type Problem, readTasks, type Task } from "../parse_plan.ts";
import { orderProblems } from "../task_order.ts";
import { linesAsArray, withPlainDependencies } from "./beads.ts";
import { inGroups } from "./groups.ts";
import { asTasks, inPriorityOrder, listIn, startsAsJson } from "./json_lists.ts";
import { type LeftOut, notesOn, quoted } from "./left_out.ts";
import { type Status, statusOf } from "./status.ts";

type Syntax = "json" | "lines" | "yaml";

/** What a file is written in, by its name or else by how it starts. Undefined for Markdown. */
export function syntaxOf(file: string, text: string): Syntax | undefined {
  if (/\.(jsonl|ndjson)$/i.test(file) || /^\s*\{.*\}\s*\n *\{/.test(text)) return "lines";
  if (/\.jsonc?$/i.test(file) || startsAsJson(text)) return "json";
  if (/\.(md|markdown)$/i.test(file)) return;
  if (/\.ya?ml$/i.test(file) || /^tasks:\s+- +(id|title): /im.test(text)) return "yaml";
}

/** The tasks of `file`, if it has a list. `tag` names the one that was read, of task-master's several. */
export function readDataList(
  text: string,
  { file, syntax, refuseIfOver }: {
    file: string;
    syntax: Syntax;
    refuseIfOver(count: number): void;
  },
): Pick<Plan, "tasks" | "rest"> & { notes: string[]; tag?: string } {
  const { value, placeOf } = parsed(text, { file, syntax });
  const { tag, otherTags } = tagIn(value, file);
  const list = listIn(tag === undefined ? value : Object(value)[tag]);
  if (!list) return { tasks: [], notes: [] };
  refuseIfOver(list.items.length);
  const refuseAny = (problems: Problem[]): void => {
    const path = [tag, list.key].filter((key) => key !== undefined);
    const faults = faultsFrom(problems, (index) => placeOf([...path, index]));
    if (faults.length > 0) throw new InputError(`Cannot import ${faults.join("\n")}`);
  };

  const statuses = list.items.map(statusOf);
  refuseAny(list.items.flatMap(unclearIn));
  const items = asTasks({ ...list, items: withPlainDependencies(list.items) });
  const { tasks: all, problems } = readTasks(
    items.map((it, index) =>
      isMapping(it) ? { ...it, passes: statuses[index]!.standing === "finished" } : it
    ),
  );
  refuseAny(problems);

  const { wanted, leftOut } = sifted(all, statuses);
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
    throw new InputError(`Cannot import ${file}: it is nested too deeply`);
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
    throw new InputError(
      `Cannot import ${file}: it has the tags ${listed(tags.map(quoted))}, and none is in use. ` +
        "Choose one with `task-master use-tag`, or import a copy that has only one.",
    );
  }
  if (tag === undefined) return { tag: tags[0], otherTags: [] };
  const why = `as tags other than ${quoted(tag)}`;
  return { tag, otherTags: tags.filter((it) => it !== tag).map((name) => ({ name, why })) };
}

function unclearIn(item: unknown, index: number): Problem[] {
  const own = statusOf(item);
  const steps = own.standing === "open" ? subtasksOf(item).map(statusOf) : [];
  return [own, ...steps].filter(({ standing }) => standing === "unclear").map((status) => ({
    index,
    what: `has ${status === own ? "" : "a subtask with "}${status.word}, so it is not clear ` +
      'whether that is finished. Write "status": "pending", "done" or "cancelled"',
  }));
}

function subtasksOf(task: unknown): unknown[] {
  const { subtasks } = Object(task);
  return Array.isArray(subtasks) ? subtasks : [];
}

function whyLeftOut({ standing, word }: Status): string | undefined {
  return standing === "dropped" || standing === "held" ? `as ${quoted(word)}` : undefined;
}

/** Leaves out the tasks and subtasks that are dropped or held, and the tasks that wait for a held one. */
function sifted(all: Task[], statuses: Status[]): { wanted: Task[]; leftOut: LeftOut[] } {
  const ids = new Set(all.map(({ id }) => id));
  // A dependency on the subtask 3.2 is one on task 3.
  const awaitedBy = ({ id: own, after = [] }: Task): string[] =>
    after.flatMap((id) => {
      const holder = id.split(".")[0]!;
      return ids.has(id) || !ids.has(holder) ? id : holder === own ? [] : holder;
    });
  const whys = new Map(all.map(({ id }, index) => [id, whyLeftOut(statuses[index]!)]));
  const waits = all.flatMap((task) =>
    task.passes ? [] : awaitedBy(task).map((on) => ({ task, on }))
  );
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
    // A finished task holds nothing up, whatever it once waited for.
    const after = task.after && (task.passes ? [] : awaitedBy(task).filter((id) => !whys.get(id)));
    const subtasks = subtasksOf(task).filter((subtask) => {
      const why = task.passes ? undefined : whyLeftOut(statusOf(subtask));
      leftOut.push({
        name: `${task.id}: ${Object(subtask).title}`,
        why: why && `of a task's subtasks, ${why}`,
      });
      return !why;
    });
    return { ...task, ...after && { after }, ...Array.isArray(task.subtasks) && { subtasks } };
  });
  return { wanted, leftOut };
}

/** In ralphy's lists, neighbours with the same `parallel_group` above 0 may run together. */
function withParallelGroups(tasks: Task[]): Task[] {
  const groups = tasks.map(({ parallel_group }) => parseInt(JSON.stringify(parallel_group)) || 0);
  if (tasks.some(({ after }) => after) || !groups.some((group) => group > 0)) return tasks;
  return inGroups(tasks, (index) => groups[index]! > 0 && groups[index] === groups[index - 1]);
}
