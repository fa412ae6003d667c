// The public functions of this folder. Each loads its code only when it is called.
import type { Patch } from "../loop_script/patch/patch.ts";
import type { Answers } from "./answers/answers.ts";

/**
 * Works out how `answers` change a loop.sh, starting from the template if there is none. Hand edits
 * are merged with them. Where both change one thing it is a `PatchConflict`, unless `force` is set.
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

/**
 * Backs up the old script and writes a planned patch. It refuses while a loop is running, or if
 * the script has changed since the plan. `cleanRecords` deletes the records of earlier runs, and
 * `keepOutput` leaves the last run's files in output/.
 *
 * @example
 * ```ts
 * import { applyPatch, planPatch } from "@riffloop/riffloop";
 * import { match } from "node:assert/strict";
 *
 * const file = `${Deno.makeTempDirSync()}/loop.sh`;
 * await applyPatch(await planPatch(file, { objective: "Ship", objective_checks: [{ file: "a" }] }));
 * match(Deno.readTextFileSync(file), /^KEY_OBJECTIVE=.Ship.$/m);
 * ```
 */
export async function applyPatch(
  patch: Patch,
  options: { cleanRecords?: boolean; keepOutput?: boolean } = {},
): Promise<{ backup?: string; notes: string[] }> {
  const { writePatch } = await import("../loop_script/patch/write_patch.ts");
  const earlier = () => import("./patch/earlier_runs.ts");
  // Only an interview's patch has `untracked`.
  const movesOutput = patch.untracked && patch.changed && !options.keepOutput;
  const stale = movesOutput ? await (await earlier()).leftInOutput(patch.file) : [];
  const { backup, notes } = writePatch(patch, { stale });
  if (options.cleanRecords) notes.push(...await (await earlier()).cleanRecords(patch.file));
  return { backup, notes };
}
