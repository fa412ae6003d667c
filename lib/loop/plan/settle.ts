// A call may do anything to the plan's file. This works out how much of that stands.
import { bothEnds } from "../../text/excerpt.ts";
import { checkOf, type Plan, RETIRED, type Task, taskName } from "./parse_plan.ts";

/** What a call was for: building a task, or looking again at a task's check. */
export interface Purpose {
  task?: Task;
  disputed?: Task;
}

/** What a call did to the plan. */
export interface Settled {
  /** Whether it marked its own task. */
  isMarked: boolean;
  /** The other tasks that it marked. Those with a check are left to that, and the rest are open again. */
  alsoMarked: Task[];
  takenBack: Task[];
  damage?: string;
}

/** The plan that stands after a call. It is the one `written` itself, if nothing has to be undone. */
export function settle(
  { before, written }: { before: Plan; written: Plan },
  { task: own, disputed, isPart }: Purpose & { isPart?: boolean },
): Settled & { plan: Plan } {
  const old = new Map(before.tasks.map((task) => [task.id, task]));
  const passes = new Map(written.tasks.map((task) => [task.id, task.passes]));
  // Deleting a task does not finish it, or do away with its check.
  const dropped = before.tasks.filter((it) => !passes.has(it.id) && (!it.passes || checkOf(it)));

  const isFree = (task: Task): boolean =>
    task.id === disputed?.id ? checkOf(task) !== undefined : task.id === own?.id && !checkOf(own);
  const isAltered = (task: Task): boolean =>
    old.has(task.id) && checkOf(task) !== checkOf(old.get(task.id)) && !isFree(task);
  const retired = before.rest?.[RETIRED];
  const altered = [
    ...written.tasks.filter(isAltered).map((it) => `${it.id} had become: ${checkOf(it) ?? "none"}`),
    ...JSON.stringify(retired) === JSON.stringify(written.rest?.[RETIRED]) ? [] : [RETIRED],
  ];

  // A lane's marks on other tasks never reach the run's plan.
  const strays = (own && !isPart) || disputed
    ? written.tasks.filter(({ id, passes }) => passes && id !== own?.id && !old.get(id)?.passes)
    : [];
  const { alsoMarked = [], takenBack = [] } = Object.groupBy(
    strays,
    ({ id }) => own && checkOf(old.get(id)) ? "alsoMarked" : "takenBack",
  );

  const damage = [
    dropped.length > 0 && `Put back in the plan: ${dropped.map(taskName).join("; ")}`,
    altered.length > 0 &&
    `A check in the plan was changed, and is put back. ${bothEnds(altered.join("\n"), 2000)}`,
  ].filter(Boolean).join("\n") || undefined;
  const settled = { isMarked: !!own && passes.get(own.id) === true, alsoMarked, takenBack, damage };
  if (!damage && takenBack.length === 0) return { ...settled, plan: written };
  const reopened = new Set(takenBack);
  const tasks = written.tasks.map((task) => ({
    ...task,
    ...isAltered(task) && { check_command: old.get(task.id)!.check_command },
    ...reopened.has(task) && { passes: false },
  }));
  const rest = { ...written.rest, [RETIRED]: retired };
  return { ...settled, plan: { ...written, tasks: [...tasks, ...dropped], rest } };
}
