// What became of each comment of a request. A planner either gives it to a task, or answers it.
import type { Comment } from "../run/requests.ts";
import type { Plan } from "./parse_plan.ts";

/** A comment, with what the run did about it. */
export interface CommentFate extends Omit<Comment, "key"> {
  /** It is `open` until a task for it is finished, or the planner has said why it needs none. */
  fate: "changed" | "answered" | "open";
  /** The finished tasks that name it. */
  tasks: { cycle: number; task: string }[];
  reply: string | null;
}

/** `plans` are those of every cycle, in order. The last that names a comment decides its fate. */
export function fateOf({ key: _, ...comment }: Comment, plans: Plan[]): CommentFate {
  const isIt = (id: unknown): boolean => String(id).trim().toUpperCase() === comment.id;
  const mentions = plans.map(({ tasks, rest }, index) => ({
    cycle: index + 1,
    tasks: tasks.filter((task) => String(task.comments).split(",").some(isIt)),
    reply: Object.entries(Object(rest?.replies)).find(([id]) => isIt(id))?.[1],
  })).filter(({ tasks, reply }) => tasks.length > 0 || reply);
  const tasks = mentions.flatMap(({ cycle, tasks }) =>
    tasks.filter(({ passes }) => passes).map(({ id }) => ({ cycle, task: id }))
  );
  const last = mentions.at(-1);
  const reply = typeof last?.reply === "string" ? last.reply : null;
  const isChanged = last?.tasks.length && last.tasks.every(({ passes }) => passes);
  const isAnswered = last?.tasks.length === 0 && reply;
  return {
    ...comment,
    fate: isChanged ? "changed" : isAnswered ? "answered" : "open",
    tasks,
    reply,
  };
}
