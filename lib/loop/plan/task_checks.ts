// A task's `check_command` fails until that task is done. A planner writes it, and a builder may not
// change it.
import { readRecord } from "../run/record.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { archiveOf, type RunState } from "../run/state.ts";
import { parsePlan, type Plan, type Task } from "./parse_plan.ts";

/** The key of a plan that lists the checks of earlier cycles which no longer hold. */
export const RETIRED = "retired_checks";

/** A longer one is no command, and could not be handed to a shell. */
const LONGEST_CHECK = 16_000;

/** A task that has been finished in some cycle of a run. */
export interface FinishedTask {
  cycle: number;
  id: string;
  title: string;
  command?: string;
  /** Whether a later planner has given its check up. */
  isRetired: boolean;
}

/** A task's check, if it has one. */
export function checkOf(task?: Task): string | undefined {
  const command = task?.check_command;
  const isFit = typeof command === "string" && command.length <= LONGEST_CHECK &&
    !command.includes("\0");
  return isFit && command.replaceAll("\r\n", "\n").trim() || undefined;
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

/** A person's list, less any commands in it. A list may come from anywhere, so nothing in it is run. */
export function withoutChecks({ tasks, rest }: Plan): Pick<Plan, "tasks" | "rest"> {
  const { [RETIRED]: _, ...others } = rest ?? {};
  return { tasks: tasks.map(({ check_command: _, ...task }) => task as Task), rest: others };
}
