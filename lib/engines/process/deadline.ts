import { CallError } from "../failure.ts";

// Long enough for the reaper to ask, wait and kill; after that the work is left behind.
const WIND_DOWN_MS = 3500;
// A timer that is set for longer fires at once.
const LONGEST_MS = 2 ** 31 - 1;

/**
 * Runs `work` with a signal that aborts after `seconds` or when `signal` does, and then throws the
 * reason, even if the work ignores it. 0 seconds is no limit.
 */
export async function withinDeadline<T>(
  work: (signal: AbortSignal) => Promise<T>,
  options: { seconds: number; signal?: AbortSignal },
): Promise<T> {
  options.signal?.throwIfAborted();
  const deadline = new AbortController();
  const signal = options.signal
    ? AbortSignal.any([deadline.signal, options.signal])
    : deadline.signal;
  const expired = new CallError("timed out", `no reply within ${options.seconds} s`);
  const limit = Math.min(options.seconds * 1000, LONGEST_MS);
  const timers = limit > 0 ? [setTimeout(() => deadline.abort(expired), limit)] : [];
  const abandoned = Promise.withResolvers<never>();
  const windDown = (): void => void timers.push(setTimeout(abandoned.reject, WIND_DOWN_MS));
  signal.addEventListener("abort", windDown);
  try {
    // A reply that arrives while winding down has been paid for, so it is kept.
    return await Promise.race([work(signal), abandoned.promise]);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener("abort", windDown);
    timers.forEach(clearTimeout);
  }
}
