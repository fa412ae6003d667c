// The public functions of this folder. Each loads its code only when it is called.
import type { LoopCheck } from "./check_loop.ts";

/**
 * Tells whether a loop.sh is sound. It runs none of the script unless `gates` is set.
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
