// merged.json ends with a fingerprint of the rest, to tell whether a person has edited it.
import { LIMITS } from "../files/limits.ts";
import type { ToolContext } from "../session/tool.ts";
import { fingerprint } from "../text/fingerprint.ts";
import type { Merged } from "./merged.ts";

/** Writes a round's merge, or removes it if no engine gave ideas. An edited one is kept aside. */
export function saveMerged(
  { files, say }: Pick<ToolContext<unknown>, "files" | "say">,
  { folder, merged }: { folder: string; merged: Merged },
): void {
  const file = `${folder}/merged.json`;
  const old = files.has(file) ? files.read(file, LIMITS.json) : "";
  if (isEdited(old)) {
    say(
      `Each merge rewrites merged.json, so your edited one is kept as ${files.keep(file, old)}\n` +
        "To change the merge, edit an engine's file or judgement.json.",
    );
  }
  if (merged.engines.length === 0) files.remove(file);
  else files.writeJson(file, { ...merged, fingerprint: fingerprint(merged) });
}

function isEdited(text: string): boolean {
  try {
    const { fingerprint: written, ...merged } = JSON.parse(text);
    return fingerprint(merged) !== written;
  } catch {
    return text.trim() !== "";
  }
}
