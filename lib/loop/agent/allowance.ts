import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { exists } from "../../files/exists.ts";
import { STOP } from "../../loop_script/paths.ts";
import { AGAIN, Ending, EXIT } from "../ending.ts";
import type { LoopEvent } from "../events.ts";
import { reached, type Settings } from "../script/settings.ts";

const LONGEST_PAUSE = 512;

/** The seconds to wait after so many failures in a row. */
export function pauseAfter(setbacks: number): number {
  return Math.min(2 ** setbacks, LONGEST_PAUSE);
}

interface Options {
  dir: string;
  maxCalls: number;
  settings: Settings;
  signal?: AbortSignal;
  emit(event: LoopEvent): void;
}

/** The pause before the next call. */
interface Pause {
  seconds: number;
  /** Set if a service turned the last call away. Then the pause cannot be skipped. */
  refusal?: { agent: string; said: string };
}

/** Leave to make one call. Disposing of it frees whatever part of its budget is not spent. */
export interface Admission extends Disposable {
  /** The dollars that it may spend, if there is a budget. */
  budgetUsd?: number;
}

/** The calls, money and waiting that a run may spend. All of its lanes draw on the same one. */
export class Allowance {
  /** The calls that have begun, less those that the service turned away. */
  calls = 0;
  /** Null until a call reports one. */
  cost: number | null = null;
  /** How many times protected files have had to be restored. */
  restores = 0;
  /** How many tasks are under way, and so share what is left of the budget. */
  callers = 1;
  readonly #admitted = new Set<Admission>();
  #closed?: Ending;
  #setbacks = 0;
  #waited = 0;
  #pause?: Pause;
  /** When the present wait ends. This clock never goes back, whatever happens to the time of day. */
  #waitEnds = 0;

  constructor(private readonly options: Options) {}

  /** Waits out any pause that a call made necessary, unless no other call may follow. */
  async ready(): Promise<void> {
    this.#stopIfSpent();
    if (this.#pause) this.#beginWait(this.#pause);
    await this.#waitWhile(() => performance.now() < this.#waitEnds);
  }

  /** Waits until a call may begin, and counts it. Ends the run if none may. */
  async admit(): Promise<Admission> {
    await this.ready();
    await this.#waitWhile(() => this.#admitted.size > 0 && this.#share() === 0);
    this.options.signal?.throwIfAborted();
    if (this.#isAskedToStop()) throw new Ending(EXIT.needsPerson, `Stopped by ${STOP}. ${AGAIN}`);
    this.#stopIfSpent();
    this.calls++;
    const admission: Admission = {
      budgetUsd: this.#share(),
      [Symbol.dispose]: () => void this.#admitted.delete(admission),
    };
    this.#admitted.add(admission);
    return admission;
  }

  /** One lane has met an ending, so no other may begin a call. */
  close(ending: Ending): void {
    this.#closed ??= ending;
  }

  charge(cost?: number): void {
    if (cost !== undefined) this.cost = Number(((this.cost ?? 0) + cost).toFixed(6));
  }

  /** A service turned a call away, so it is not counted. There is no pause if another agent is free. */
  refund(pause?: Required<Pause>): void {
    this.calls--;
    this.#pause = pause ?? this.#pause;
  }

  /** A call failed at once. The cause may pass, so the next one waits a little. */
  backOff(): void {
    this.#pause = { seconds: pauseAfter(++this.#setbacks) };
  }

  /** A call went through, so the trouble is over. */
  recover(): void {
    [this.#setbacks, this.#waited, this.#pause] = [0, 0, undefined];
  }

  #stopIfSpent(): void {
    const { maxCalls, settings } = this.options;
    if (this.#closed) throw this.#closed;
    if (reached(this.calls, maxCalls)) {
      throw new Ending(EXIT.spent, `Out of calls: the limit is ${maxCalls}. ${AGAIN}`);
    }
    if (this.#admitted.size > 0 || this.#share() !== 0) return;
    throw new Ending(
      EXIT.spent,
      `Out of budget: LOOP_BUDGET_USD is ${settings.LOOP_BUDGET_USD}. ${AGAIN}`,
    );
  }

  #isAskedToStop(): boolean {
    return exists(join(this.options.dir, STOP));
  }

  /** The dollars for one more call, if there is a budget. Calls that are under way keep theirs. */
  #share(): number | undefined {
    const held = [...this.#admitted].reduce((sum, { budgetUsd = 0 }) => sum + budgetUsd, 0);
    const free = this.options.settings.LOOP_BUDGET_USD - (this.cost ?? 0) - held;
    const share = free / Math.max(this.callers - this.#admitted.size, 1);
    if (!Number.isFinite(share)) return undefined;
    return Math.max(0, Number(share.toFixed(4)) || Number(free.toFixed(4)));
  }

  /** Lanes that meet the same limit share one wait, which counts once. */
  #beginWait({ seconds, refusal }: Pause): void {
    const { settings, emit } = this.options;
    this.#pause = undefined;
    const more = seconds - Math.max(this.#waitEnds - performance.now(), 0) / 1000;
    if (more < 1) return;
    if (this.#waited + more > settings.LOOP_MAX_WAIT) {
      if (!refusal) return;
      const { agent, said } = refusal;
      const reason = `Out of time: the wait for ${agent} would pass LOOP_MAX_WAIT. Try later.`;
      throw new Ending(EXIT.spent, reason, said);
    }
    this.#waited += more;
    this.#waitEnds = performance.now() + seconds * 1000;
    emit({ type: "wait", seconds });
  }

  async #waitWhile(mustWait: () => boolean): Promise<void> {
    const { signal } = this.options;
    while (mustWait() && !this.#isAskedToStop() && !signal?.aborted && !this.#closed) {
      await sleep(100);
    }
  }
}
