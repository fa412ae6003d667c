import { existsSync } from "node:fs";

const POLL_MS = 10;

/**
 * A clock that stands still, however busy the machine is. A sleep moves it on at once. So does a
 * test's script, by adding a line with a number of seconds to `file`.
 */
export function skippingClock(file) {
  let slept = 0;
  const lines = () => file && existsSync(file) ? Deno.readTextFileSync(file).split("\n") : [];
  const now = () => lines().reduce((sum, seconds) => sum + seconds * 1000, slept);
  return {
    now,
    sleep(milliseconds) {
      slept += milliseconds;
      return new Promise((wake) => setImmediate(wake));
    },
    alarm(milliseconds, ring) {
      const due = now() + milliseconds;
      const poll = setInterval(() => now() >= due && (clearInterval(poll), ring()), POLL_MS);
      return { [Symbol.dispose]: () => clearInterval(poll) };
    },
  };
}
