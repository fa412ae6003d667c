// Reads a person's list in JSON, JSON Lines or YAML. Unlike a plan that an agent wrote, it is refused
// if any status in it is unclear.
import { dirname, join } from "node:path";
import { InputError } from "../../../errors.ts";
import { isMapping, number } from "../../../files/fields.ts";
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
import { refusal, refuseIfOver } from "./refusal.ts";
import { sift, unclearIn } from "./sift.ts";
import { statusOf } from "./status.ts";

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

  const { wanted, leftOut } = sift(all, statuses);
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
      `it has the tags ${listed(tags.map(quoted))}, and none is in use. ` +
        "Choose one with `task-master use-tag`, or import a copy that has only one.",
    );
  }
  if (tag === undefined) return { tag: tags[0], otherTags: [] };
  const why = `as tags other than ${quoted(tag)}`;
  return { tag, otherTags: tags.filter((it) => it !== tag).map((name) => ({ name, why })) };
}

/** In ralphy's lists, neighbours with the same `parallel_group` above 0 may run together. */
function withParallelGroups(tasks: Task[]): Task[] {
  const groups = tasks.map(({ parallel_group }) => number().safeParse(parallel_group).data ?? 0);
  if (tasks.some(({ after }) => after) || !groups.some((group) => group > 0)) return tasks;
  return inGroups(tasks, (index) => groups[index]! > 0 && groups[index] === groups[index - 1]);
}
