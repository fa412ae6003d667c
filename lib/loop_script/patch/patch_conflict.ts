import { RiffloopError } from "../../errors.ts";

/**
 * A patch would overwrite a hand edit. `force` goes ahead, and the old script is backed up.
 *
 * @example
 * ```ts
 * import { applyPatch, PatchConflict, planPatch } from "@riffloop/riffloop";
 * import { rejects } from "node:assert/strict";
 *
 * const file = `${Deno.makeTempDirSync()}/loop.sh`;
 * const answers = { objective: "Ship", objective_checks: [{ file: "a" }] };
 * await applyPatch(await planPatch(file, answers));
 * Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replace('"Ship"', '"Mine"'));
 * await rejects(planPatch(file, { ...answers, objective: "Ship twice" }), PatchConflict);
 * ```
 */
export class PatchConflict extends RiffloopError {
  override name = "PatchConflict";

  /** `diff` is the change that `force` would make. */
  constructor(message: string, readonly diff: string) {
    super(message);
  }
}
