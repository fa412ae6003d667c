import { join } from "node:path";
import { textIfAny } from "../../files/read_text.ts";
import { leadsToEngine } from "../../loop_script/launcher/pointers.ts";
import { LOOP_SH, POINTER, stateFolder, VENDORED } from "../../loop_script/paths.ts";
import { isLoopScript } from "../../loop_script/regions.ts";
import { hasOwnEngine } from "../../migrate/own_engine.ts";
import { isOnPath } from "../../process/find_program.ts";

/** Where a project's loop.sh will find its engine. */
export type ScriptEngine =
  | "no script"
  | "built in"
  | "variable"
  | "vendored"
  | "pointer"
  | "path"
  | "last used"
  | "missing";

/** Looks where the script's launcher does, in the same order, and runs nothing. */
export function engineOfScript(dir: string): ScriptEngine {
  const source = textIfAny(join(dir, LOOP_SH));
  if (!isLoopScript(source)) return "no script";
  if (hasOwnEngine(source)) return "built in";
  if (Deno.env.get("RIFFLOOP")) return "variable";
  if (leadsToEngine(join(dir, VENDORED, "engine.sh"), dir)) return "vendored";
  if (leadsToEngine(join(dir, POINTER), dir)) return "pointer";
  if (isOnPath("riffloop")) return "path";
  return leadsToEngine(join(stateFolder(), "engine.sh"), dir) ? "last used" : "missing";
}
