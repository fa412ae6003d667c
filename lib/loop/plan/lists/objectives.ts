import { readText } from "../../../files/read_text.ts";
import { shownPath } from "../../../files/shown_path.ts";
import { refuseConflictMarkers } from "../../../files/text_mistakes.ts";
import { notesOn } from "./left_out.ts";
import { readMarkdown, refuseIfMarked } from "./markdown.ts";
import { refusal, refuseIfOver } from "./refusal.ts";

/**
 * One objective for each top-level list item of a Markdown file, with all that is nested in it.
 * The `notes` say which were left out: those that are ticked, optional, not for now, or repeats.
 */
export function readObjectives(
  path: string,
  { keepsTicked }: { keepsTicked?(text: string): unknown } = {},
): { objectives: string[]; notes: string[] } {
  const [file, source] = [shownPath(path), readText(path)];
  refuseConflictMarkers(source, file);
  const action = `read ${file}`;
  const markdown = readMarkdown(
    source.split("\n").map((line) => line.trimEnd()).join("\n"),
    action,
  );
  const items = markdown.items.filter(({ text, parent, isHeading }) =>
    text && !parent && !isHeading
  );
  if (items.length === 0) {
    throw refusal(action, 'it has no list items, such as "- Parse the dates".');
  }

  const objectives = new Set<string>();
  const leftOut = items.flatMap(({ text, box, whyLeftOut }) => {
    const why = whyLeftOut ??
      (box === "ticked" && !keepsTicked?.(text)
        ? "as ticked"
        : objectives.has(text)
        ? "as a repeat"
        : undefined);
    if (why) return { name: text, why };
    if (!box) refuseIfMarked(text, action);
    objectives.add(text);
    return [];
  });
  refuseIfOver(action, "objectives", objectives.size);
  return { objectives: [...objectives], notes: [...markdown.notes, ...notesOn(leftOut)] };
}
