import { AGAIN, Ending } from "../run/ending.ts";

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
