import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { exists } from "../../files/exists.ts";
import { STOP } from "../../loop_script/paths.ts";
import { AGAIN, Ending, EXIT } from "../ending.ts";
import type { LoopEvent } from "../events.ts";
import { reached, type Settings } from "../script/settings.ts";

const LONGEST_PAUSE = 512;

interface Options {
  dir: string;
  /** The agent's name. */
  agent: string;
  maxCalls: number;
  settings: Settings;
  signal?: AbortSignal;
  emit(event: LoopEvent): void;
}

/** The pause before the next call. */
interface Pause {
  seconds: number;
  /** The service's words, if it turned the last call away. Then the pause cannot be skipped. */
  serviceSaid?: string;
}

/** The calls, money and waiting that a run may spend. */
export class Allowance {
  /** The calls that have begun, less those that the service turned away. */
  calls = 0;
  /** Null until a call reports one. */
  cost: number | null = null;
  #setbacks = 0;
  #waited = 0;
  #pause?: Pause;

  constructor(private readonly options: Options) {}

  /** The dollars that are left, if there is a budget. */
  get budgetLeft(): number | undefined {
    const left = this.options.settings.LOOP_BUDGET_USD - (this.cost ?? 0);
    return Number.isFinite(left) ? Math.max(0, Number(left.toFixed(4))) : undefined;
  }

  /** Waits out any pause that the last call made necessary, unless no other call may follow. */
  async ready(): Promise<void> {
    this.#stopIfSpent();
    if (this.#pause) await this.#wait(this.#pause);
  }

  /** Waits until a call may begin, and counts it. Ends the run if none may. */
  async admit(): Promise<void> {
    await this.ready();
    this.options.signal?.throwIfAborted();
    if (this.#isAskedToStop()) throw new Ending(EXIT.needsPerson, `Stopped by ${STOP}. ${AGAIN}`);
    this.#stopIfSpent();
    this.calls++;
  }

  charge(cost?: number): void {
    if (cost !== undefined) this.cost = Number(((this.cost ?? 0) + cost).toFixed(6));
  }

  /** The service turned a call away. It is not counted, and the next waits for the reset if known. */
  refund(serviceSaid: string, resetsAt = 0): void {
    this.calls--;
    const untilReset = Math.ceil(resetsAt - Date.now() / 1000);
    const usual = this.#nextPause();
    this.#pause = { seconds: untilReset > 0 ? untilReset : usual, serviceSaid };
  }

  /** A call failed at once. The cause may pass, so the next one waits a little. */
  backOff(): void {
    this.#pause = { seconds: this.#nextPause() };
  }

  /** A call went through, so the trouble is over. */
  recover(): void {
    [this.#setbacks, this.#waited, this.#pause] = [0, 0, undefined];
  }

  #nextPause(): number {
    return Math.min(2 ** ++this.#setbacks, LONGEST_PAUSE);
  }

  #stopIfSpent(): void {
    const { maxCalls, settings } = this.options;
    if (reached(this.calls, maxCalls)) {
      throw new Ending(EXIT.spent, `Out of calls: the limit is ${maxCalls}. ${AGAIN}`);
    }
    if (this.budgetLeft !== 0) return;
    throw new Ending(
      EXIT.spent,
      `Out of budget: LOOP_BUDGET_USD is ${settings.LOOP_BUDGET_USD}. ${AGAIN}`,
    );
  }

  #isAskedToStop(): boolean {
    return exists(join(this.options.dir, STOP));
  }

  async #wait({ seconds, serviceSaid }: Pause): Promise<void> {
    const { agent, settings, signal, emit } = this.options;
    this.#pause = undefined;
    if (this.#waited + seconds > settings.LOOP_MAX_WAIT) {
      if (serviceSaid === undefined) return;
      const reason = `Out of time: the wait for ${agent} would pass LOOP_MAX_WAIT. Try later.`;
      throw new Ending(EXIT.spent, reason, serviceSaid);
    }
    this.#waited += seconds;
    emit({ type: "wait", seconds });
    // This clock never goes back, whatever happens to the time of day.
    const until = performance.now() + seconds * 1000;
    while (performance.now() < until && !this.#isAskedToStop() && !signal?.aborted) {
      await sleep(100);
    }
  }
}
