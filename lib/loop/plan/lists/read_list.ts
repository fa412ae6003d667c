// Reads a person's own list: as the tasks of a plan, or as the objectives of a queue.
import { Buffer } from "node:buffer";
import { relative } from "node:path";
import { formatJson } from "../../../files/json.ts";
import { LIMITS } from "../../../files/limits.ts";
import { readText } from "../../../files/read_text.ts";
import { shownPath } from "../../../files/shown_path.ts";
import { refuseConflictMarkers } from "../../../files/text_mistakes.ts";
import { fingerprint } from "../../../text/fingerprint.ts";
import { shellWord } from "../../../text/phrases.ts";
import { loopFolder } from "../../workspace/find_run.ts";
import { readChecklist } from "./checklist.ts";
import { readDataList, syntaxOf } from "./data_list.ts";
import { readMarkdown, refuseIfMarked } from "./markdown.ts";
import { notesOn, refusal, refuseIfOver } from "./not_taken.ts";
import { type Plan, RETIRED, type Task } from "../parse_plan.ts";

/** A person's own list of tasks, as a plan. */
export interface TaskList extends Pick<Plan, "tasks" | "rest"> {
  file: string;
  /** A hash of its tasks, a colon, and a hash of its path in the project. */
  id: string;
  notes: string[];
}

/** Reads a list in Markdown, JSON, JSON Lines or YAML. Refuses a file with no task. */
export function readTaskList(path: string): TaskList {
  const file = shownPath(path);
  // Trackers keep their whole history in these, and JSON is quick to read.
  const text = readText(path, { limit: /\.jsonl?$/i.test(path) ? LIMITS.json : LIMITS.data });
  refuseConflictMarkers(text, file);
  const action = `import ${file}`;
  const syntax = syntaxOf(file, text);
  const { tag, notes, ...plan } = syntax
    ? readDataList(text, { file, syntax })
    : { ...readChecklist(text, file), tag: undefined };
  if (plan.tasks.length === 0) {
    throw refusal(
      action,
      [
        'it has no tasks, such as "- [ ] Parse the dates" or a "userStories" list.',
        ...notes,
        "To have a model draft an objective from it, run:\n",
      ].join(" ") + `  riffloop interview --draft claude --from ${shellWord(file)}`,
    );
  }
  refuseIfOver(action, "tasks", plan.tasks.length);
  const list = withoutChecks({ ...plan, faults: [] });
  if (Buffer.byteLength(formatJson(list)) > LIMITS.json / 2) {
    throw refusal(action, "its plan would be too large. Split it.");
  }
  const id = `${fingerprint(list.tasks)}:${fingerprint([relative(loopFolder("."), path), tag])}`;
  return { ...list, file, id, notes };
}

/** A person's list, less any commands in it. A list may come from anywhere, so nothing in it is run. */
function withoutChecks({ tasks, rest }: Plan): Pick<Plan, "tasks" | "rest"> {
  const { [RETIRED]: _, ...others } = rest ?? {};
  return { tasks: tasks.map(({ check_command: _, ...task }) => task as Task), rest: others };
}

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
