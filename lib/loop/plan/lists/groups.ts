import type { Task } from "../parse_plan.ts";

/** Each task names all of the group before it, so larger groups would swell the plan. */
const LARGEST_GROUP = 50;

/**
 * Keeps the tasks in order, but lets neighbours run together. `joins` says whether the task at `index`
 * may run with the `group` of ids just before it. Each group comes after the whole of the one before.
 */
export function inGroups(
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
