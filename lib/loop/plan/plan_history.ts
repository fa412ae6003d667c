// What the plans of all of a run's cycles say: which tasks are finished, and what became of each
// comment of a request.
import type { TaskEvent } from "../run/events.ts";
import { commitsIn, readRecord } from "../run/record.ts";
import type { Comment } from "../run/requests.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { archiveOf, type RunState } from "../run/state.ts";
import { checkOf, parsePlan, type Plan, RETIRED } from "./parse_plan.ts";

/** A task that has been finished in some cycle of a run. */
export interface FinishedTask {
  cycle: number;
  id: string;
  title: string;
  command?: string;
  /** Whether a later planner has given its check up. */
  isRetired: boolean;
}

/** The parts of a run that say what was planned. */
export interface Planning {
  folder: RunFiles;
  state: Pick<RunState, "now">;
  plan: { read(): Plan };
}

/** The plan of each cycle of a run, in order. */
export function everyPlan({ folder, state, plan }: Planning): Plan[] {
  const earlier = Array.from(
    { length: state.now.cycle - 1 },
    (_, index) => parsePlan(folder.read(archiveOf(folder, index + 1))),
  );
  return [...earlier, plan.read()];
}

/** The finished tasks of every plan of a run, oldest first. */
export function finishedTasks(run: Planning): FinishedTask[] {
  const plans = everyPlan(run);
  // An earlier plan still has a task as finished after the person has undone it.
  const fates = new Map(
    (plans.length > 1 ? readRecord(run.folder) : []).filter((event) => event.type === "task")
      .map(({ cycle, task, outcome }) => [`${cycle} ${task}`, outcome]),
  );
  return plans.flatMap(({ tasks }, index) => {
    const retired = plans.slice(index + 1).flatMap(({ rest }) => rest?.[RETIRED]);
    const isUndone = (id: string): boolean =>
      index < plans.length - 1 && fates.get(`${index + 1} ${id}`) === "undone";
    return tasks.filter(({ id, passes }) => passes && !isUndone(id)).map((task) => {
      const [{ id, title }, command] = [task, checkOf(task)];
      const isRetired = retired.some((it) => typeof it === "string" && it.trim() === command);
      return { cycle: index + 1, id, title, command, isRetired };
    });
  });
}

/** A comment, with what the run did about it. A planner either gives it to a task, or answers it. */
export interface CommentFate extends Omit<Comment, "key"> {
  /** It is `open` until its tasks have made a commit, or the planner has said why it needs none. */
  fate: "changed" | "answered" | "open";
  /** The tasks that name it, and have a commit. */
  tasks: { task: string; commit: string }[];
  reply: string | null;
}

/** The fate of each of a run's comments. The last plan that names one decides it. */
export function fatesOf(comments: Comment[], run: Planning): CommentFate[] {
  if (comments.length === 0) return [];
  const work = { plans: everyPlan(run), commits: commitsIn(readRecord(run.folder)) };
  return comments.map((comment) => fateOf(comment, work));
}

function fateOf(
  { key: _, ...comment }: Comment,
  { plans, commits }: { plans: Plan[]; commits: TaskEvent[] },
): CommentFate {
  const isIt = (id: string): boolean => id.trim().toUpperCase() === comment.id;
  const mentions = plans.map(({ tasks, rest }, index) => ({
    cycle: index + 1,
    planned: tasks.filter((task) => String(task.comments).split(",").some(isIt)),
    reply: Object.entries(Object(rest?.replies)).find(([id]) => isIt(id))?.[1],
  })).filter(({ planned, reply }) => planned.length > 0 || reply);
  const tasks = commits.filter(({ cycle, task }) =>
    mentions.some((it) => it.cycle === cycle && it.planned.some(({ id }) => id === task))
  ).map(({ task, commit }) => ({ task, commit: commit! }));

  const { planned = [], reply: words } = mentions.at(-1) ?? {};
  const reply = typeof words === "string" ? words : null;
  const isFinished = planned.every(({ passes }) => passes);
  const fate = isFinished && tasks.length > 0
    ? "changed"
    : isFinished && reply
    ? "answered"
    : "open";
  return { ...comment, fate, tasks, reply };
}
