// What can be told from the code of a script's gates.
import { GUARD } from "../regions.ts";
import type { Definitions } from "./hooks.ts";
import type { Settings } from "./settings.ts";

/** What a run says while nothing checks its objective. */
export const UNCHECKED =
  "WARNING: THE OBJECTIVE IS NOT CHECKED. verify_objective() still holds the\n" +
  `${GUARD} guard. Write its checks, or run: riffloop interview`;

/** Whether `verify_objective` still holds the guard, and so passes whatever was done. */
export function isUnchecked({ functions }: Definitions): boolean {
  return functions.get("verify_objective")?.includes(GUARD) ?? false;
}

/** Whether a run is "Done" only if some check fails without its work. */
export function wantsProof(
  { script, settings }: { script: Definitions; settings: Settings },
): boolean {
  return settings.LOOP_PROOF === 1 && settings.LOOP_AUDIT !== "0" && !isUnchecked(script);
}

/** The code of some gates, and of each of the person's functions that they call. */
export function codeOf({ functions }: Definitions, gates: readonly string[]): string {
  const names = new Set(gates.filter((name) => functions.has(name)));
  for (const name of names) {
    for (const word of functions.get(name)?.match(/[\w-]+/g) ?? []) {
      if (functions.has(word) && word !== "validate_plan") names.add(word);
    }
  }
  return [...names].map((name) => functions.get(name)).join("\n");
}

/** Some code, followed by the lines of `source` that assign the variables which it reads. */
export function withVariables(code: string, source: string): string {
  const texts = new Set([code]);
  for (const text of texts) {
    for (const [, name] of text.matchAll(/\$\{?([a-z_]\w*)/gi)) {
      const assignment = new RegExp(`^(export |readonly )?${name}=.*`, "gm");
      for (const line of source.match(assignment) ?? []) texts.add(line);
    }
  }
  return [...texts].join("\n");
}
