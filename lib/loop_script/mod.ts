// The public functions of this folder. Each loads the bash parser only when it is called.
import type { FunctionLines } from "./bash/outline.ts";
import type { Patch } from "./patch/patch.ts";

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
  const { functionsOf, outline } = await import("./bash/outline.ts");
  const { readScript } = await import("./bash/read_script.ts");
  return functionsOf(outline(readScript(file)));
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
  return await (await import("./patch/plan_symbol.ts")).planSymbol(file, options);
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
  return await (await import("./patch/plan_upgrade.ts")).planUpgrade(file);
}
