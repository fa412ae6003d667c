// The public function of this folder. It loads the bash parser only when it is called.
import type { Patch } from "../loop_script/patch/patch.ts";
import type { Answers } from "./answers/answers.ts";

/**
 * Works out how `answers` change a loop.sh, starting from the template if there is none. Hand edits
 * stay. One in a symbol whose answers changed too is a `PatchConflict`, unless `force` is set.
 *
 * @example
 * ```ts
 * import { planPatch } from "@riffloop/riffloop";
 * import { match } from "node:assert/strict";
 *
 * const answers = { objective: "The tests pass", objective_checks: [{ command: "npm test" }] };
 * const patch = await planPatch(`${Deno.makeTempDirSync()}/loop.sh`, answers);
 * match(patch.diff, /^\+KEY_OBJECTIVE=.The tests pass.$/m);
 * ```
 */
export async function planPatch(
  file: string,
  answers: Answers,
  options: { force?: boolean } = {},
): Promise<Patch> {
  return await (await import("./patch/plan_patch.ts")).planPatch(file, answers, options);
}
