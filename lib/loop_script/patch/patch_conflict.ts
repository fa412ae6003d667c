import { RiffloopError } from "../../errors.ts";

/** A place where a hand edit and the answers both change the same thing. */
export interface Conflict {
  /** Names this very conflict, for as long as neither side changes. */
  id: string;
  symbol: string;
  /** The code of each side. It is "" for a side that deletes it. */
  mine: string;
  answers: string;
  /** Whether it is about one item of a list, which could hold both. */
  isItem: boolean;
}

/** What stands, once a conflict is settled. */
export type ConflictSide = "mine" | "answers" | "both";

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
  constructor(message: string, readonly diff: string, readonly conflicts: Conflict[] = []) {
    super(message);
  }
}
