import { EngineError } from "../errors.ts";
import { type Clock, SYSTEM_CLOCK } from "./clock.ts";

// Long enough for the reaper to ask, wait and kill; after that the work is left behind.
const WIND_DOWN_MS = 3500;

interface Limit {
  /** 0 is no limit. */
  seconds: number;
  signal?: AbortSignal;
  clock?: Clock;
}

/** A time limit. Disposing of it lifts the limit. */
export interface Deadline extends Disposable {
  signal: AbortSignal;
}

/** Aborts with `reason` after `seconds`, or when `signal` does. */
export function deadline(
  { seconds, signal, reason, clock = SYSTEM_CLOCK }: Limit & { reason: Error },
): Deadline {
  const expiry = new AbortController();
  const alarm = seconds > 0 ? clock.alarm(seconds * 1000, () => expiry.abort(reason)) : undefined;
  return {
    signal: signal ? AbortSignal.any([expiry.signal, signal]) : expiry.signal,
    [Symbol.dispose]: () => alarm?.[Symbol.dispose](),
  };
}

/**
 * Runs `work` with a signal that aborts after `seconds` or when `signal` does, and then throws the
 * reason, even if the work ignores it.
 */
export async function withinDeadline<T>(
  work: (signal: AbortSignal) => Promise<T>,
  options: Limit,
): Promise<T> {
  options.signal?.throwIfAborted();
  const reason = new EngineError("timed out", `no reply within ${options.seconds} s`);
  using limit = deadline({ ...options, reason });
  const { signal } = limit;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const abandoned = Promise.withResolvers<never>();
  const windDown = (): void => void (timer = setTimeout(abandoned.reject, WIND_DOWN_MS));
  signal.addEventListener("abort", windDown);
  try {
    // A reply that arrives while winding down has been paid for, so it is kept.
    return await Promise.race([work(signal), abandoned.promise]);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener("abort", windDown);
    clearTimeout(timer);
  }
}
