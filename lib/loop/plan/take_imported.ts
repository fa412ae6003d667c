// How a run starts on a person's own list of tasks.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import type { Repository } from "../../git/repository.ts";
import { PLAN, PROGRESS } from "../../loop_script/paths.ts";
import { counted } from "../../text/phrases.ts";
import { cannotStart } from "../run/ending.ts";
import { type HandOff, isHandedOut } from "../run/hand_off.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { archiveOf, type RunState } from "../run/state.ts";
import { placeAt, runIn } from "../workspace/find_run.ts";
import { startsAsJson } from "./lists/json_lists.ts";
import { NO_LIST, originOf, type Task } from "./parse_plan.ts";
import { type PlanFile, readPlan } from "./plan_file.ts";

/** The keys that say what a task is. A checklist's ids shift when a line is added. */
const TASK_WORDS = [
  "title",
  "description",
  "part_of",
  "section",
  "acceptanceCriteria",
  "steps",
  "details",
  "subtasks",
];

/** Makes a plan that was imported in `checkout` this run's own, and returns what to tell the person. */
export function takeImported(
  checkout: string,
  { handOff, plan, state }: { handOff: HandOff; plan: PlanFile; state: RunState },
): string | undefined {
  const offered = readPlan(join(checkout, PLAN));
  const origin = originOf(offered);
  const isElsewhere = checkout !== handOff.dir;
  if (isElsewhere && offered.faults.length > 0 && offered.text?.includes('"imported"')) {
    throw cannotStart(`${offered.faults.join("\n")}\nFix it, or import it again.`);
  }
  if (!origin) return;

  const old = isElsewhere && plan.exists ? state.endCycle(plan, "_replaced") : "";
  const tasks = isSameFile(origin.id, state.now.imported)
    ? withProgress(offered.tasks, { run: handOff.folder, state })
    : offered.tasks;
  const afresh = { marks: {}, lanes: {}, attempts: {}, phases_done: [] };
  state.update({ ...afresh, imported: origin.id, imported_cycle: state.now.cycle });
  // The note also satisfies verify(), if every task is finished already.
  handOff.addProgress(
    `The plan was imported from ${origin.from}. Read that file for what else it says, and leave it as it is.\n`,
  );
  plan.replace({ tasks, rest: { ...offered.rest, imported: undefined } });
  if (isElsewhere) rmSync(join(checkout, PLAN));
  const left = `${counted(plan.open.length, "task")} to do`;
  return `The plan is from ${origin.from}: ${left}.${old && ` The old plan is ${old}`}`;
}

/** A plan that no run in the `checkout` has taken up is one that the person wrote for the run in `dir`. */
export function adoptPlan(
  checkout: string,
  { dir, repository, say }: { dir: string; repository: Repository; say(message: string): void },
): void {
  const plan = readPlan(join(checkout, PLAN));
  // Every run takes up an imported plan by itself. A file with no tasks is the project's own.
  if (!exists(join(checkout, PLAN)) || originOf(plan) || plan.faults[0]?.endsWith(NO_LIST)) return;
  const theirs = runIn(placeAt(checkout, { repository }));
  if (theirs && isHandedOut(theirs, checkout)) return;
  for (const path of [PLAN, PROGRESS].filter((path) => exists(join(checkout, path)))) {
    cpSync(join(checkout, path), join(dir, path), { dereference: true });
  }
  say(`The plan is a copy of your ${PLAN}`);
}

/** The id of a list ends in a colon and a hash of its path. One with no such end may be from any file. */
function isSameFile(id: string, lastId: string): boolean {
  const [file, lastFile] = [id, lastId].map((it) => it.split(":")[1]);
  return lastId !== "" && (!lastFile || file === lastFile);
}

/** A person's file is never ticked. So what was finished since it was last imported stays finished. */
function withProgress(
  tasks: Task[],
  { run, state }: { run: RunFiles; state: RunState },
): Task[] {
  const last = readPlan(run.path(archiveOf(run, state.now.imported_cycle)));
  const wordsOf = (task: Task): string => JSON.stringify(task, TASK_WORDS);
  // Tasks with the same words are paired in order, so that one does not finish the others.
  const earlier = Map.groupBy(last.tasks, wordsOf);
  return tasks.map((task) => {
    const same = earlier.get(wordsOf(task))?.shift();
    return { ...task, passes: task.passes || !!same?.passes };
  });
}

/** Turns a Markdown checklist that was saved as output/plan.json into a plan. The original is kept. */
export async function readChecklistAtPlan(
  plan: PlanFile,
  { handOff, say }: { handOff: HandOff; say(message: string): void },
): Promise<void> {
  const path = join(handOff.dir, PLAN);
  const { text } = readPlan(path);
  if (!text || startsAsJson(text)) return;
  const { readChecklist } = await import("./lists/checklist.ts");
  const { tasks, rest, notes } = readChecklist(text, PLAN);
  if (tasks.length === 0) return;
  const kept = handOff.folder.rescue(path, "checklist.md");
  plan.replace({ tasks, rest });
  say([`${PLAN} was a checklist, and is now a plan. The original is ${kept}`, ...notes].join("\n"));
}
