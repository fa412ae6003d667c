import { setImmediate as nextTurn } from "node:timers/promises";
import type { Waiting } from "./session_state.ts";

/**
 * How far one play of a flow may go. `read` changes nothing, and `redraw` only writes the report.
 * `step` makes one batch of calls that go together, and `run` makes them all.
 */
export type RunMode = "read" | "redraw" | "step" | "run";

/**
 * Decides when a play is over. A flow is paused by a promise that never settles, not by an
 * exception, so no `catch` or `Promise.all` in it can swallow a pause or abandon a call in flight.
 */
export class StepControl {
  readonly waiting: Waiting[] = [];
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #paused = Promise.withResolvers<void>();
  #open: boolean;

  constructor(private readonly runMode: RunMode) {
    this.#open = runMode === "step" || runMode === "run";
  }

  pause(waiting?: Waiting): Promise<never> {
    if (waiting) this.waiting.push(waiting);
    this.#paused.resolve();
    return new Promise(() => {});
  }

  /** Makes a call, or pauses if this play may make no more. */
  async call<T>(make: () => Promise<T>): Promise<T> {
    if (!this.#open) return await this.pause();
    const call = make();
    this.#inFlight.add(call);
    try {
      return await call;
    } finally {
      this.#inFlight.delete(call);
      if (this.runMode === "step") this.#open = false;
    }
  }

  /** The flow's result, or nothing if it paused. Calls in flight finish first, come what may. */
  async follow<T>(flow: Promise<T>): Promise<{ result: T } | undefined> {
    try {
      const paused = this.#paused.promise.then(() => this.#idle()).then(() => undefined);
      return await Promise.race([flow.then((result) => ({ result })), paused]);
    } finally {
      this.#open = false;
      await Promise.allSettled(this.#inFlight);
    }
  }

  /** Resolves once every branch of the flow has gone as far as it can. */
  async #idle(): Promise<void> {
    do {
      await Promise.allSettled(this.#inFlight);
      await nextTurn();
    } while (this.#inFlight.size > 0);
  }
}
