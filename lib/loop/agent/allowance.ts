// What a run may spend: calls, money and time spent waiting. A call begins only once it is admitted.
import { reached, type Settings } from "../../loop_script/hooks/settings.ts";
import { STOP } from "../../loop_script/paths.ts";
import { type Clock, SYSTEM_CLOCK } from "../../process/clock.ts";
import { AGAIN, Ending } from "../run/ending.ts";
import type { LoopEvent } from "../run/events.ts";
import type { Inbox } from "../run/inbox.ts";
import { Revised, waitingRequests } from "../run/requests.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { type Agents, pauseAfter, type Wait } from "./agents.ts";

/** Permission for one call. Disposing of it frees whatever part of its budget is not spent. */
export interface Admission extends Disposable {
  /** The dollars that it may spend, if there is a budget. */
  budgetUsd?: number;
  /** Whether it may spend more than `dollars`. It gets more if other calls have left some over. */
  covers(dollars: number): boolean;
}

/** The money that calls may spend. All lanes of a run draw on the same one, as do all runs of a queue. */
export class Budget {
  /** How many calls may be under way at once, and so share what is left. */
  callers: number;
  #spent = 0;
  readonly #admitted = new Set<Admission>();

  /** `limit` is in dollars, and may be infinite. */
  constructor(private readonly limit: number, { callers = 1 } = {}) {
    this.callers = callers;
  }

  /** How a run ends, once nothing is left. */
  get ending(): Ending | undefined {
    if (this.#admitted.size > 0 || this.#share() !== 0) return undefined;
    return new Ending("out of budget", `Out of budget: LOOP_BUDGET_USD is ${this.limit}. ${AGAIN}`);
  }

  /** Whether all that is left is with calls that are under way, which may not spend it. */
  get isTiedUp(): boolean {
    return this.#admitted.size > 0 && this.#share() === 0;
  }

  /** Sets a share aside for one call. */
  admit(): Admission {
    const admission: Admission = {
      budgetUsd: this.#share(),
      covers: (dollars) => {
        while (dollars >= (admission.budgetUsd ?? Infinity) && this.#share()) {
          admission.budgetUsd! += this.#share()!;
        }
        return dollars < (admission.budgetUsd ?? Infinity);
      },
      [Symbol.dispose]: () => void this.#admitted.delete(admission),
    };
    this.#admitted.add(admission);
    return admission;
  }

  charge(dollars: number): void {
    this.#spent += dollars;
  }

  /** The dollars for one more call, if there is a limit. Calls that are under way keep theirs. */
  #share(): number | undefined {
    const held = [...this.#admitted].reduce((sum, { budgetUsd = 0 }) => sum + budgetUsd, 0);
    const free = this.limit - this.#spent - held;
    const share = free / Math.max(this.callers - this.#admitted.size, 1);
    if (!Number.isFinite(share)) return undefined;
    return Math.max(0, Number(share.toFixed(4)) || Number(free.toFixed(4)));
  }
}

interface AllowanceOptions {
  inbox: Pick<Inbox, "isAskedToStop">;
  folder: RunFiles;
  agents: Agents;
  budget: Budget;
  maxCalls: number;
  settings: Settings;
  clock: Clock;
  signal?: AbortSignal;
  emit(event: LoopEvent): void;
}

/** The calls, money and waiting that a run may spend. All of its lanes draw on the same one. */
export class Allowance {
  /** The calls that have begun, less those that the service turned away. */
  calls = 0;
  /** Null until a call reports one. */
  cost: number | null = null;
  #callers = 1;
  #closed?: Ending;
  #failuresInARow = 0;
  #waited = 0;
  /** The seconds to pause before the next call, after one that failed at once. */
  #pause = 0;
  /** When the present wait ends, by the run's clock. */
  #waitEnds = 0;

  constructor(private readonly options: AllowanceOptions) {}

  /** Says how many tasks are under way, and so share what is left of the budget. */
  expectCallers(count: number): void {
    this.options.budget.callers += count - this.#callers;
    this.#callers = count;
  }

  /** Throws `Revised` if a request is waiting, since the plan may no longer be wanted. */
  yieldToRequests(): void {
    if (waitingRequests(this.options.folder).length > 0) throw new Revised();
  }

  /** Waits out any pause, and for an agent of `phase` to be free, unless no other call may follow. */
  async ready(phase?: string): Promise<void> {
    this.#stopIfSpent();
    const { agents, clock } = this.options;
    const wait = phase === undefined ? undefined : agents.takeWait(phase);
    this.#beginWait(wait ?? { seconds: this.#pause });
    await this.#waitWhile(() => clock.now() < this.#waitEnds, clock);
  }

  /** Waits until a call may begin, and counts it. Ends the run if none may. */
  async admit(phase?: string): Promise<Admission> {
    await this.ready(phase);
    // This waits for other calls to end, which no clock can hurry.
    await this.#waitWhile(() => this.options.budget.isTiedUp, SYSTEM_CLOCK);
    this.options.signal?.throwIfAborted();
    if (this.options.inbox.isAskedToStop) {
      throw new Ending("stopped", `Stopped by ${STOP} or loop stop. ${AGAIN}`);
    }
    this.#stopIfSpent();
    this.yieldToRequests();
    this.calls++;
    return this.options.budget.admit();
  }

  /** One lane has met an ending, so no other may begin a call. */
  close(ending: Ending): void {
    this.#closed ??= ending;
  }

  charge(cost?: number): void {
    if (cost === undefined) return;
    this.cost = Number(((this.cost ?? 0) + cost).toFixed(6));
    this.options.budget.charge(cost);
  }

  /** A service turned a call away, so it is not counted. */
  refund(): void {
    this.calls--;
  }

  /** A call failed at once. The cause may pass, so the next one waits a little. */
  backOff(): void {
    this.#pause = pauseAfter(++this.#failuresInARow);
  }

  /** A call went through, so the trouble is over. */
  recover(): void {
    [this.#failuresInARow, this.#waited, this.#pause] = [0, 0, 0];
  }

  #stopIfSpent(): void {
    const { maxCalls, budget } = this.options;
    if (this.#closed) throw this.#closed;
    if (reached(this.calls, maxCalls)) {
      throw new Ending("out of calls", `Out of calls: the limit is ${maxCalls}. ${AGAIN}`);
    }
    if (budget.ending) throw budget.ending;
  }

  /** Lanes that meet the same limit share one wait, which counts once. */
  #beginWait({ seconds, agent, said }: Partial<Wait> & { seconds: number }): void {
    const { settings, clock, emit } = this.options;
    this.#pause = 0;
    const more = seconds - Math.max(this.#waitEnds - clock.now(), 0) / 1000;
    if (more < 1) return;
    if (this.#waited + more > settings.LOOP_MAX_WAIT) {
      // Only a wait for an agent cannot be skipped.
      if (agent === undefined) return;
      const reason = `Out of time: the wait for ${agent} would pass LOOP_MAX_WAIT. Try later.`;
      throw new Ending("out of time", reason, said);
    }
    this.#waited += more;
    this.#waitEnds = clock.now() + seconds * 1000;
    emit({ type: "wait", seconds });
  }

  async #waitWhile(mustWait: () => boolean, clock: Clock): Promise<void> {
    const { signal, inbox } = this.options;
    while (mustWait() && !inbox.isAskedToStop && !signal?.aborted && !this.#closed) {
      await clock.sleep(100);
    }
  }
}
