// What git and the clipboard leave in a file: conflict markers, code fences and no-break spaces.
import { InputError } from "../errors.ts";

/** Refuses a file that git left half-merged, which would otherwise be misread or misreported. */
export function refuseConflictMarkers(text: string, file: string): void {
  const lines = text.split("\n");
  const start = lines.findIndex((line) => line.startsWith("<<<<<<< "));
  if (start === -1 || !lines.slice(start).some((line) => line.startsWith(">>>>>>> "))) return;
  throw new InputError(
    `Cannot read ${file}: line ${start + 1} starts a git merge conflict. ` +
      "Keep the side you want and delete the <<<<<<<, ======= and >>>>>>> lines.",
  );
}

/** For a file that will not parse: the cause, if it is one that a parser's own words would hide. */
export function pasteMistake(text: string): string | undefined {
  if (!text.trim()) return "it is empty. Fill it in, or delete it.";
  if (text.trimStart().startsWith("```")) {
    return "it is inside a Markdown code fence. Delete the ``` lines.";
  }
  const line = text.split("\n").findIndex((line) => /^ *\u00a0|[-:]\u00a0/.test(line));
  if (line !== -1) return `line ${line + 1} has a no-break space. Type a plain space in its place.`;
}
