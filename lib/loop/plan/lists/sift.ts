// Which tasks of a list in JSON or YAML are wanted, going by their statuses and by what they wait for.
import type { Problem, Task } from "../parse_plan.ts";
import { type LeftOut, quoted } from "./left_out.ts";
import { type Status, statusOf } from "./status.ts";

/** The items with a status that is not understood, be it their own or that of a subtask. */
export function unclearIn(items: unknown[]): Problem[] {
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
export function sift(listed: Task[], statuses: Status[]): { wanted: Task[]; leftOut: LeftOut[] } {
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

function whyLeftOut({ standing, word }: Status): string | undefined {
  return standing === "dropped" || standing === "held" ? `as ${quoted(word!)}` : undefined;
}
