import { Buffer } from "node:buffer";
import { relative } from "node:path";
import { formatJson } from "../../files/json.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { refuseConflictMarkers } from "../../files/text_mistakes.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { shellWord } from "../../text/phrases.ts";
import { loopFolder } from "../workspace/find_run.ts";
import { readChecklist } from "./lists/checklist.ts";
import { readDataList, syntaxOf } from "./lists/data_list.ts";
import { refusal, refuseIfOver } from "./lists/refusal.ts";
import type { Plan } from "./parse_plan.ts";
import { withoutChecks } from "./task_checks.ts";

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
