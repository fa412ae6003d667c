/** What a run measures and waits by. Its tests bring one that skips the waiting. */
export interface Clock {
  /** In milliseconds. It never goes back, whatever happens to the time of day. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Calls `ring` after so long, unless the alarm is disposed of first. */
  alarm(milliseconds: number, ring: () => void): Disposable;
}

// A timer that is set for longer fires at once.
const LONGEST_MS = 2 ** 31 - 1;

export const SYSTEM_CLOCK: Clock = {
  now: () => performance.now(),
  sleep: (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds)),
  alarm(milliseconds, ring) {
    const timer = setTimeout(ring, Math.min(milliseconds, LONGEST_MS));
    return { [Symbol.dispose]: () => clearTimeout(timer) };
  },
};

/** A function that gives the seconds since this call, to the millisecond. */
export function stopwatch(clock: Clock): () => number {
  const started = clock.now();
  return () => Math.round(clock.now() - started) / 1000;
}
