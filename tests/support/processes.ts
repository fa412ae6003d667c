import { setTimeout as sleep } from "node:timers/promises";
import { readFileSync } from "node:fs";

/** Whether a process is running. A zombie that nobody has collected yet is not. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return Deno.build.os !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Waits for `condition`. The limit only turns a hang into a failure. */
export async function until(condition) {
  for (let tries = 0; !await condition(); tries++) {
    if (tries > 6000) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(20);
  }
}
