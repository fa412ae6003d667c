// The public functions of this folder. Each loads its code only when it is called.
import type { LoopCheck } from "./check_loop.ts";
import type { LoopOptions } from "./prepare_run.ts";
import type { LoopResult } from "./run/events.ts";

/**
 * Runs a loop.sh to its end, as `./loop.sh` does, and says how it ended. It throws only if the run
 * cannot begin: for a bad setting, a missing agent, or another loop in the same folder. An error
 * thrown by `onEvent` is passed on too.
 *
 * @example
 * ```ts
 * import { applyPatch, planPatch, runLoop } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const file = `${Deno.makeTempDirSync()}/loop.sh`;
 * await applyPatch(await planPatch(file, { objective: "Ship", objective_checks: [{ file: "a" }] }));
 * const env = { LOOP_AGENT: "echo 'Which a?'; echo '<promise>BLOCKED</promise>'" };
 * equal((await runLoop({ file, agent: "custom", env })).exit, 3);
 * ```
 */
export async function runLoop(options: LoopOptions = {}): Promise<LoopResult> {
  return await (await import("./run_loop.ts")).runLoop(options);
}

/**
 * Looks for problems in a loop.sh. It runs none of the script unless `gates` is set.
 *
 * @example
 * ```ts
 * import { applyPatch, checkLoop, planPatch } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const file = `${Deno.makeTempDirSync()}/loop.sh`;
 * await applyPatch(await planPatch(file, { objective: "Ship", objective_checks: [{ file: "a" }] }));
 * equal((await checkLoop(file)).sound, true);
 * ```
 */
export async function checkLoop(
  file: string,
  options: { gates?: boolean; signal?: AbortSignal } = {},
): Promise<LoopCheck> {
  return await (await import("./check_loop.ts")).checkLoop(file, options);
}
