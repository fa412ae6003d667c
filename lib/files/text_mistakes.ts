// What git and the clipboard leave in a file: conflict markers, code fences and no-break spaces.
import { InputError } from "../errors.ts";

/** The line, from 1, at which git has marked a conflict in a file. It is 0 if there is none. */
export function conflictLine(text: string): number {
  if (!text.includes("<<<<<<< ")) return 0;
  const lines = text.split("\n");
  const start = lines.findIndex((line) => line.startsWith("<<<<<<< "));
  return lines.slice(start).some((line) => line.startsWith(">>>>>>> ")) ? start + 1 : 0;
}

/** Refuses a file that git left half-merged, which would otherwise be misread or misreported. */
export function refuseConflictMarkers(text: string, file: string): void {
  const line = conflictLine(text);
  if (!line) return;
  throw new InputError(
    `Cannot read ${file}: line ${line} starts a git merge conflict. ` +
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
