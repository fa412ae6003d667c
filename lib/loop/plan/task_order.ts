// A task comes after those that its `after` lists or, without that key, after the task before it.

/** Each task names all of the group before it, so larger groups would swell the plan. */
const LARGEST_GROUP = 50;

interface Ordered {
  id: string;
  passes: boolean;
  after?: string[];
}

/** The unfinished tasks that wait for no other, in the plan's order. */
export function readyTasks<Task extends Ordered>(tasks: Task[]): Task[] {
  if (isChain(tasks)) return tasks.filter((task) => !task.passes).slice(0, 1);
  const reached = reachable(tasks, (task) => task.passes);
  return tasks.filter((task) => !task.passes && reached.has(task.id));
}

/** The tasks whose `after` can never be met, by their place in the list. */
export function orderProblems(tasks: Ordered[]): { index: number; what: string }[] {
  if (isChain(tasks)) return [];
  const ids = new Set(tasks.map(({ id }) => id));
  const unknown = tasks.flatMap(({ after = [] }, index) =>
    after.filter((id) => !ids.has(id))
      .map((id) => ({ index, what: `comes after ${id}, which is not in this plan` }))
  );
  if (unknown.length > 0) return unknown;

  const reached = reachable(tasks, () => true);
  const stuck = new Map(
    spelledOut(tasks).filter(({ id }) => !reached.has(id)).map(({ id, after }) => [id, after]),
  );
  if (stuck.size === 0) return [];
  // Each of these waits for another of them, so following one leads round a circle.
  const trail = new Set<string>();
  let id = [...stuck.keys()][0]!;
  for (; !trail.has(id); id = stuck.get(id)!.find((other) => stuck.has(other))!) trail.add(id);
  const circle = [...trail, id].slice([...trail].indexOf(id));
  const what = `waits for itself: ${circle.join(" after ")}. ` +
    'A task with no "after" comes after the one before it';
  return [{ index: tasks.findIndex((task) => task.id === id), what }];
}

/** The same tasks with every `after` written, so that their order in the list no longer matters. */
export function spelledOut<Task extends Ordered>(tasks: Task[]): (Task & { after: string[] })[] {
  return tasks.map((task, index) => (
    { ...task, after: task.after ?? (index > 0 ? [tasks[index - 1]!.id] : []) }
  ));
}

/**
 * Keeps the tasks in order, but lets neighbours run together. `joins` says whether the task at `index`
 * may run with the `group` of ids just before it. Each group comes after the whole of the one before.
 */
export function inGroups<Task extends Ordered>(
  tasks: Task[],
  joins: (index: number, group: string[]) => boolean,
): Task[] {
  let [before, group]: [string[], string[]] = [[], []];
  return tasks.map((task, index) => {
    const isJoined = index > 0 && group.length < LARGEST_GROUP && joins(index, group);
    if (!isJoined) [before, group] = [group, []];
    group.push(task.id);
    return { ...task, after: before };
  });
}

/** Whether no task has an `after`. That is usual, and spares a search of a long plan after every call. */
function isChain(tasks: Ordered[]): boolean {
  return tasks.every(({ after }) => !after);
}

/** The ids of the tasks that come, directly or not, only after tasks that are `isDone`. */
function reachable(tasks: Ordered[], isDone: (task: Ordered) => boolean): Set<string> {
  const waiting = spelledOut(tasks).map((task) => ({ task, awaits: new Set(task.after) }));
  const edges = waiting.flatMap((entry) => [...entry.awaits].map((id) => ({ id, entry })));
  const followers = Map.groupBy(edges, ({ id }) => id);
  const reached = waiting.filter(({ awaits }) => awaits.size === 0);
  for (const { task } of reached) {
    if (!isDone(task)) continue;
    for (const { entry } of followers.get(task.id) ?? []) {
      entry.awaits.delete(task.id);
      if (entry.awaits.size === 0) reached.push(entry);
    }
  }
  return new Set(reached.map(({ task }) => task.id));
}
