// What became of each comment of a request. A planner either gives it to a task, or answers it.
import type { TaskEvent } from "../run/events.ts";
import { commitsIn, readRecord } from "../run/record.ts";
import type { Comment } from "../run/requests.ts";
import type { Plan } from "./parse_plan.ts";
import { everyPlan, type Planning } from "./task_checks.ts";

/** A comment, with what the run did about it. */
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
