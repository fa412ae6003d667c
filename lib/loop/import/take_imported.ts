// How a run starts on a person's own list of tasks.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { PLAN, PROGRESS } from "../../loop_script/paths.ts";
import { counted } from "../../text/phrases.ts";
import type { LoopState } from "../state/loop_state.ts";
import { originOf } from "../state/parse_plan.ts";
import { type PlanFile, readPlan } from "../state/plan_file.ts";
import type { RunFiles } from "../state/run_files.ts";

/** Makes a plan that was imported in `checkout` this run's own, and returns what to tell the person. */
export function takeImported(
  checkout: string,
  { files, plan, state }: { files: RunFiles; plan: PlanFile; state: LoopState },
): string | undefined {
  const offered = readPlan(checkout);
  const origin = originOf(offered);
  const isElsewhere = checkout !== files.dir;
  if (isElsewhere && offered.faults.length > 0 && offered.text?.includes('"imported"')) {
    throw new InputError(`Cannot start: ${offered.faults.join("\n")}\nFix it, or import it again.`);
  }
  if (!origin) return;

  const old = isElsewhere && plan.exists ? state.archiveCycle("_replaced") : "";
  state.update({ imported: origin.id, marks: {}, lanes: {}, attempts: {}, phases_done: "" });
  // The note also satisfies verify(), if every task is finished already.
  files.append(PROGRESS, `The plan was imported from ${origin.from}. Leave that file as it is.\n`);
  plan.replace({ tasks: offered.tasks, rest: { ...offered.rest, imported: undefined } });
  if (isElsewhere) rmSync(join(checkout, PLAN));
  const tasks = `${counted(plan.open.length, "task")} to do`;
  return `The plan is from ${origin.from}: ${tasks}.${old && ` The old plan is ${old}`}`;
}

/** Turns a Markdown checklist that was saved as output/plan.json into a plan. The original is kept. */
export async function readChecklistAtPlan(
  plan: PlanFile,
  { files, say }: { files: RunFiles; say(message: string): void },
): Promise<void> {
  if (!plan.exists || plan.isUsable) return;
  const { readChecklist } = await import("./checklist.ts");
  const { tasks, notes } = readChecklist(readPlan(files.dir).text ?? "", PLAN);
  if (tasks.length === 0) return;
  const kept = files.rescue(join(files.dir, PLAN), "checklist.md");
  plan.replace({ tasks });
  say([`${PLAN} was a checklist, and is now a plan. The original is ${kept}`, ...notes].join("\n"));
}
