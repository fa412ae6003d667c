// A loop.sh holds no path of any machine. Its launcher finds riffloop through small engine.sh files.
import { join, resolve } from "node:path";
import engineSh from "../../../templates/loop/engine.sh" with { type: "text" };
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { readText } from "../../files/read_text.ts";
import { writeText } from "../../files/write_text.ts";
import { isOnPath } from "../../process/find_program.ts";
import { shellWord } from "../../text/phrases.ts";
import { POINTER, RECORDS_IGNORE, stateFolder } from "../paths.ts";

/** What a person is told, once, when a script first needs riffloop. */
export const NEEDS_RIFFLOOP = "The script runs on riffloop. On another machine it needs riffloop " +
  "installed, or the copy that `riffloop loop vendor` writes.";

/** How to run a bundle: ignoring the project's own deno.json, and loading only what it uses. */
export const BUNDLE_FLAGS = [
  "run",
  "-A",
  "--no-config",
  "--no-lock",
  "--unstable-lazy-dynamic-imports",
];

/** Where this riffloop is: its mod.ts, or the mod.js of a bundle. Undefined if it is not on disk. */
export function ownEntry(): { path: string; isBundle: boolean } | undefined {
  const { dirname: here, url } = import.meta;
  if (!here) return undefined;
  const isBundle = !url.endsWith(".ts");
  return { path: join(here, isBundle ? "mod.js" : "../../../mod.ts"), isBundle };
}

/** The text of an engine.sh. Without `deno`, it looks for one when it runs. */
export function engineScript(entry: { path: string; isBundle: boolean }, deno = ""): string {
  const values: Record<string, string> = {
    '"{{entry}}"': shellWord(entry.path),
    '"{{deno}}"': shellWord(deno),
    '"{{flags}}"': entry.isBundle ? BUNDLE_FLAGS.join(" ") : "run -A",
    "{{version}}": Deno.version.deno,
  };
  return engineSh.replace(/"\{\{\w+\}\}"|\{\{\w+\}\}/g, (placeholder) => values[placeholder]!);
}

/** Whether the engine.sh at `file` leads to a riffloop that is still there. It runs nothing. */
export function leadsToEngine(file: string, dir: string): boolean {
  const word = exists(file) && /^_loop_entry=(.+)/m.exec(readText(file))?.[1];
  return Boolean(word && exists(resolve(dir, word.replace(/'([^']*)'|\\(')/g, "$1$2"))));
}

/** Lets the script in `dir` find this riffloop, and likewise a copy of it in any other folder. */
export function leavePointers(dir: string): void {
  const entry = ownEntry();
  if (!entry) return;
  const text = engineScript(entry, Deno.execPath());
  writeText(join(dir, RECORDS_IGNORE), "*\n");
  writeText(join(dir, POINTER), text);
  if (isOnPath("riffloop")) return;
  try {
    writeText(join(stateFolder(), "engine.sh"), text);
  } catch (error) {
    // The home folder may be read-only, and the script in `dir` runs all the same.
    if (!(error instanceof RiffloopError)) throw error;
  }
}
