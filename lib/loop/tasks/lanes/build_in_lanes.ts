// Starts each task the moment that a lane is free and the tasks before it have landed.
import type { Task } from "../../plan/parse_plan.ts";
import { Ending } from "../../run/ending.ts";
import { Revised } from "../../run/requests.ts";
import type { Worktree } from "../../workspace/branch/worktree.ts";
import { setUpWorktree } from "../../workspace/set_up/set_up.ts";
import { type Attempts, undoAttempt } from "../attempts.ts";
import type { BuildContext } from "../build_context.ts";
import { land } from "./land.ts";
import { type Lane, openLane } from "./lane.ts";

/** Works through the plan with up to `LOOP_JOBS` tasks under way. */
export async function buildInLanes(run: BuildContext<Worktree>, attempts: Attempts): Promise<void> {
  const { allowance, plan, settings } = run;
  const halt = new AbortController();
  const signal = AbortSignal.any([halt.signal, ...run.signal ? [run.signal] : []]);
  using lanes = new Lanes({ ...run, signal }, attempts);
  await lanes.freeUnwanted();
  // A start with one job may have left a task half done, where no lane can see it.
  for (const task of plan.open) await undoAttempt(run, task);

  const running = new Map<string, Promise<unknown>>();
  let failure: unknown;
  let isRevised = false;
  const fail = (error: unknown): void => {
    // The lanes finish their calls and land, and then the run plans again.
    if (error instanceof Revised) return void (isRevised = true);
    // After a limit or a question, calls that are under way have been paid for, and may still land.
    const mayDrain = error instanceof Ending && error.kind !== "tampered";
    // A second agent that is blocked brings the questions of both.
    const isSame = [error, failure].every((it) => it instanceof Ending && it.kind === "blocked");
    if (!failure || isSame || (!mayDrain && !signal.aborted)) failure = error;
    if (mayDrain) allowance.close(error);
    else halt.abort(error);
  };
  while (true) {
    const { tasks } = plan.usable();
    const ready = failure || isRevised
      ? []
      : attempts.next(tasks).filter(({ id }) => !running.has(id));
    const free = Math.max(settings.LOOP_JOBS, 1) - running.size;
    const starting = lanes.heldFirst(ready).slice(0, free);
    allowance.expectCallers(Math.max(running.size + starting.length, 1));
    for (const task of starting) {
      running.set(task.id, lanes.finish(task).catch(fail).finally(() => running.delete(task.id)));
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  if (failure) throw failure;
  await run.workspace.uncommitted.refresh();
  await setUpWorktree(run);
}

/** The lanes of a run. One is made only when a task finds none free. */
class Lanes implements Disposable {
  readonly #held = new DisposableStack();
  readonly #open = new Map<number, Lane>();
  readonly #busy = new Set<number>();
  #lastLanding: Promise<unknown> = Promise.resolve();

  constructor(private readonly run: BuildContext<Worktree>, private readonly attempts: Attempts) {}

  /** Clears the lanes that hold a task which the plan no longer has open. */
  async freeUnwanted(): Promise<void> {
    const { state, plan } = this.run;
    for (const [number, { task }] of Object.entries(state.now.lanes)) {
      if (!plan.open.some(({ id }) => id === task)) await (await this.#lane(+number)).clear();
    }
  }

  /** The same tasks, led by those that an earlier start left in a lane. */
  heldFirst(tasks: Task[]): Task[] {
    return tasks.toSorted((a, b) => Number(!this.#holderOf(a)) - Number(!this.#holderOf(b)));
  }

  /** Does a task in a lane, until it has landed or is set aside. */
  async finish(task: Task): Promise<void> {
    const holder = this.#holderOf(task);
    const number = holder ?? this.#firstFree();
    this.#busy.add(number);
    try {
      // A new lane may take minutes to set up, which is wasted if no call may follow.
      if (!holder) await this.run.allowance.ready("build");
      const lane = await this.#lane(number);
      while (await lane.carryOut(task, this.attempts)) {
        const landing = this.#lastLanding.then(() => land(lane, task));
        this.#lastLanding = landing.catch(() => {});
        const obstacle = await landing;
        if (!obstacle) return;
        await lane.redo(task, obstacle);
      }
    } finally {
      this.#busy.delete(number);
    }
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
  }

  #holderOf({ id }: Task): number | undefined {
    const found = Object.entries(this.run.state.now.lanes).find(([, { task }]) => task === id);
    return found && Number(found[0]);
  }

  #firstFree(): number {
    let number = 1;
    while (this.#busy.has(number) || this.run.state.now.lanes[number]) number++;
    return number;
  }

  async #lane(number: number): Promise<Lane> {
    const lane = this.#open.get(number) ?? await openLane(this.run, { number, held: this.#held });
    this.#open.set(number, lane);
    return lane;
  }
}
