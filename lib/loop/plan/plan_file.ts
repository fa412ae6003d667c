import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import { LIMITS } from "../../files/limits.ts";
import { move } from "../../files/move.ts";
import { readText } from "../../files/read_text.ts";
import { trackedFiles } from "../../git/repository.ts";
import { PLAN, PROGRESS } from "../../loop_script/paths.ts";
import type { HandOff } from "../run/hand_off.ts";
import { faultsOf, originOf, parsePlan, type Plan, type Task } from "./parse_plan.ts";
import { type Purpose, settle, type Settled } from "./settle.ts";
import { spelledOut } from "./task_order.ts";

/** The plan in the file at `path`. `last` saves parsing a text that has not changed. */
export function readPlan(
  path: string,
  { last, isPart }: { last?: Plan & { text?: string }; isPart?: boolean } = {},
): Plan & { text?: string } {
  try {
    const text = exists(path) ? readText(path, { limit: LIMITS.json }) : undefined;
    return text !== undefined && text === last?.text
      ? last
      : { ...parsePlan(text, { isPart }), text };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { tasks: [], faults: [error.message] };
  }
}

/** output/plan.json during a run. The agent edits it, so the run's folder keeps the last that was usable. */
export class PlanFile {
  #last?: ReturnType<typeof readPlan>;
  #onChange?: (tasks: Task[]) => void;

  readonly #path: string;

  /** `isPart` is for a lane's plan, which has one task of the whole. */
  constructor(
    private readonly handOff: HandOff,
    private readonly options: { say?(message: string): void; isPart?: boolean } = {},
  ) {
    this.#path = join(handOff.dir, PLAN);
  }

  get exists(): boolean {
    return exists(this.#path);
  }

  /** Whether there is a plan that a run has, or may have, worked on. One just imported is for the next. */
  get isTakenUp(): boolean {
    return this.exists && !originOf(readPlan(this.#path));
  }

  get isUsable(): boolean {
    return this.read().faults.length === 0;
  }

  /** What is wrong with it, in lines. */
  get faults(): string {
    return faultsOf(this.read());
  }

  get tasks(): Task[] {
    return this.read().tasks;
  }

  /** The unfinished tasks, in order. */
  get open(): Task[] {
    return this.tasks.filter((task) => !task.passes);
  }

  task(id: string): Task | undefined {
    return this.tasks.find((task) => task.id === id);
  }

  /** Reads the plan. One with slips is written again without them, for the agent and the gates. */
  read(): Plan {
    const plan = readPlan(this.#path, { ...this.options, last: this.#last });
    if (plan.wasLoose) return this.#write(plan);
    if (plan !== this.#last && plan.faults.length === 0) {
      this.handOff.folder.write(PLAN, plan.text!);
    }
    return this.#remember(plan);
  }

  /** Tells `listener` of the tasks now, and whenever they are found to have changed. */
  follow(listener: (tasks: Task[]) => void): void {
    listener(this.tasks);
    this.#onChange = listener;
  }

  /** Undoes what a call may not do to the plan that was there `before` it. */
  settle(before: Plan, purpose: Purpose): Settled {
    const untouched = { isMarked: false, alsoMarked: [], takenBack: [] };
    if (before.faults.length > 0) return untouched;
    if (!this.isUsable) return { ...untouched, damage: this.#replaceBroken() };
    const written = this.read();
    const { plan, ...settled } = settle({ before, written }, { ...purpose, ...this.options });
    if (plan !== written) this.#write(plan);
    return settled;
  }

  /** Sets a broken plan aside, and says so. The last one that was usable takes its place. */
  repair(): void {
    if (!this.exists || this.isUsable) return;
    const account = this.#replaceBroken();
    this.options.say?.(account);
  }

  /** The plan, repaired if a person has just broken it. */
  usable(): Plan {
    this.repair();
    return this.read();
  }

  /** Changes some fields of a task. */
  update(id: string, changes: Partial<Task>): void {
    const plan = this.usable();
    const tasks = plan.tasks.map((task) => task.id === id ? { ...task, ...changes } : task);
    if (this.exists) this.#write({ ...plan, tasks });
  }

  /** Adds a task at the end, under another id if its own is taken, and returns it. */
  add(task: Task): Task {
    const plan = this.usable();
    let { id } = task;
    for (let n = 2; plan.tasks.some((other) => other.id === id); n++) id = `${task.id}.${n}`;
    this.#write({ ...plan, tasks: [...plan.tasks, { ...task, id }] });
    return { ...task, id };
  }

  /** Makes a task the first that is unfinished, which is the one that an agent is told to take. */
  putFirst({ id }: Task): void {
    const plan = this.read();
    const first = plan.tasks.findIndex((task) => !task.passes);
    if (plan.tasks[first]!.id === id) return;
    const tasks = spelledOut(plan.tasks);
    tasks.splice(first, 0, ...tasks.splice(tasks.findIndex((task) => task.id === id), 1));
    this.#write({ ...plan, tasks });
  }

  /** Puts another plan in this one's place. */
  replace({ tasks, rest }: Pick<Plan, "tasks" | "rest">): void {
    this.#write({ tasks, rest, faults: [] });
  }

  /** Makes it a lane's plan, which has one task. */
  holdOnly(task: Task): void {
    this.replace({ tasks: [{ ...task, after: undefined }] });
  }

  /** verify() asks for progress notes, and with an empty plan no call will write any. */
  noteIfEmpty(): void {
    if (!this.isUsable || this.tasks.length > 0 || this.handOff.read(PROGRESS)) return;
    this.handOff.addProgress("The plan had no tasks.\n");
  }

  /** Leaves the plan and the progress notes only in the run's folder, so that another run can have output/. */
  putAway(): void {
    const files = this.isTakenUp ? [PLAN, PROGRESS] : [PROGRESS];
    for (const file of files) move(join(this.handOff.dir, file), this.handOff.folder.path(file));
  }

  /** Moves the plan to `file` in the run's folder. Says whether there was one. */
  archiveAs(file: string): boolean {
    const { folder } = this.handOff;
    const hasPlan = this.exists;
    if (hasPlan) move(this.#path, folder.path(file));
    folder.remove(PLAN);
    this.handOff.sync();
    return hasPlan;
  }

  /** Undoes `archiveAs`. */
  takeBack(file: string): void {
    move(this.handOff.folder.path(file), this.#path);
    this.read();
  }

  /** Returns an account of what was wrong and what was done. */
  #replaceBroken(): string {
    const { folder } = this.handOff;
    const account = [`${this.read().faults[0]}.`];
    const aside = this.exists && folder.rescue(this.#path, "broken-plan.json");
    const earlier = readPlan(folder.path(PLAN), this.options);
    if (earlier.faults.length === 0) {
      this.#write(earlier);
      account.push("The plan was put back as it was before.");
    }
    if (aside) account.push(`The broken one is ${aside}`);
    return account.join(" ");
  }

  #write({ rest, tasks }: Plan): Plan {
    this.handOff.write(PLAN, formatJson({ ...rest, tasks }));
    return this.#remember(readPlan(this.#path, this.options));
  }

  #remember(plan: ReturnType<typeof readPlan>): Plan {
    const isNew = plan.text !== this.#last?.text;
    this.#last = plan;
    if (isNew) this.#onChange?.(plan.tasks);
    return plan;
  }
}

/** A project may have a plan.json of its own, which must not be read as tasks and rewritten. */
export async function refuseForeignPlan(dir: string, action: string): Promise<void> {
  const { faults, wasLoose } = readPlan(join(dir, PLAN));
  if (!exists(join(dir, PLAN)) || (faults.length === 0 && !wasLoose)) return;
  if ((await trackedFiles(dir, PLAN)).length === 0) return;
  throw new InputError(
    `Cannot ${action}: ${faults.join("\n") || `${PLAN} is not a plan as the loop writes one`}\n` +
      "Git tracks that file, and the loop needs its name. Rename it, or move the script to another folder.",
  );
}

/** No run leaves a broken plan behind. So this one is a person's, and re-planning would discard it. */
export function refuseBrokenPlan(dir: string, action: string): void {
  const { faults } = readPlan(join(dir, PLAN));
  if (!exists(join(dir, PLAN)) || faults.length === 0) return;
  throw new InputError(
    `Cannot ${action}: ${faults.join("\n")}\nFix it, or delete it to have a new plan made.`,
  );
}
