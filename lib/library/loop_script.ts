// Each function loads the bash parser when it is first called, as that takes longer than Deno's start.
import type { Answers } from "../answers/answers.ts";
import type { LoopCheck } from "../patch/check_loop.ts";
import type { Patch } from "../patch/patch.ts";
import type { FunctionLines } from "../shell/functions_of.ts";

/**
 * The top-level functions of any bash file, with their first and last lines. It runs nothing.
 *
 * @example
 * ```ts
 * import { outlineScript } from "@riffloop/riffloop";
 * import { deepEqual } from "node:assert/strict";
 *
 * const file = Deno.makeTempFileSync();
 * Deno.writeTextFileSync(file, "greet() {\n  echo hello\n}\n");
 * deepEqual(await outlineScript(file), [{ name: "greet", start: 1, end: 3 }]);
 * ```
 */
export async function outlineScript(file: string): Promise<FunctionLines[]> {
  const { functionsOf } = await import("../shell/functions_of.ts");
  const { outline } = await import("../shell/outline.ts");
  const { readScript } = await import("../shell/read_script.ts");
  return functionsOf(outline(readScript(file)));
}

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
  return await (await import("../patch/plan_patch.ts")).planPatch(file, answers, options);
}

/**
 * Works out the replacement of one function or variable in a loop.sh's editable regions.
 *
 * @example
 * ```ts
 * import { applyPatch, planPatch, planSymbol } from "@riffloop/riffloop";
 * import { match } from "node:assert/strict";
 *
 * const file = `${Deno.makeTempDirSync()}/loop.sh`;
 * await applyPatch(await planPatch(file, { objective: "Ship", objective_checks: [{ file: "a" }] }));
 * const definition = "PROTECTED_PATHS=(docs/)";
 * match((await planSymbol(file, { symbol: "PROTECTED_PATHS", definition })).diff, /docs/);
 * ```
 */
export async function planSymbol(
  file: string,
  options: { symbol: string; definition: string; force?: boolean },
): Promise<Patch> {
  return await (await import("../patch/plan_symbol.ts")).planSymbol(file, options);
}

/**
 * Works out how a loop.sh takes this release's engine. Every byte above its SETUP marker stays.
 *
 * @example
 * ```ts
 * import { applyPatch, planPatch, planUpgrade } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const file = `${Deno.makeTempDirSync()}/loop.sh`;
 * await applyPatch(await planPatch(file, { objective: "Ship", objective_checks: [{ file: "a" }] }));
 * equal((await planUpgrade(file)).changed, false);
 * ```
 */
export async function planUpgrade(file: string): Promise<Patch> {
  return await (await import("../patch/plan_upgrade.ts")).planUpgrade(file);
}

/**
 * Backs up the old script and writes a planned patch. It refuses while a loop is running, or if
 * the script has changed since the plan. `cleanRecords` deletes the records of earlier runs.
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
  options: { cleanRecords?: boolean } = {},
): Promise<{ backup?: string; notes: string[] }> {
  return await (await import("../patch/apply_patch.ts")).applyPatch(patch, options);
}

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
  return await (await import("../patch/check_loop.ts")).checkLoop(file, options);
}
