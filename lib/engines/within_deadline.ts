import { EngineError } from "./engine.ts";

// Long enough for the reaper to ask, wait and kill; after that the work is left behind.
const WIND_DOWN_MS = 2000;

/**
 * Runs `work` with a signal that aborts after `seconds` or when `signal` does, and then throws the
 * reason, even if the work ignores it.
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
  const expired = new EngineError("timed out", `no reply within ${options.seconds} s`);
  const timers = [setTimeout(() => deadline.abort(expired), options.seconds * 1000)];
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
