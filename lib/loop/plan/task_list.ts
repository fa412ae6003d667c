import { Buffer } from "node:buffer";
import { InputError } from "../../errors.ts";
import { formatJson } from "../../files/json.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { refuseConflictMarkers } from "../../files/text_mistakes.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { shellWord } from "../../text/phrases.ts";
import { readChecklist } from "./lists/checklist.ts";
import { startsAsJson } from "./lists/json_lists.ts";
import { NO_LIST, parsePlan, type Plan } from "./parse_plan.ts";
import { withoutChecks } from "./task_checks.ts";

/** The most tasks that are imported. */
const MOST_TASKS = 2000;

/** A person's own list of tasks, as a plan. */
export interface TaskList extends Pick<Plan, "tasks" | "rest"> {
  file: string;
  /** The same for any file with the same tasks. */
  id: string;
  notes: string[];
}

/** Reads user stories, a feature list, a plan, a checklist or spec-kit's tasks. Refuses a file with no task. */
export function readTaskList(path: string): TaskList {
  const [file, text] = [shownPath(path), readText(path)];
  refuseConflictMarkers(text, file);
  const isJson = /\.jsonc?$/i.test(path) || startsAsJson(text);
  const list = isJson ? readJsonList(text, file) : readChecklist(text, file);
  if (list.tasks.length === 0) {
    throw new InputError(
      `Cannot import ${file}: it has no tasks, such as "- [ ] Parse the dates" or a "userStories" list. ` +
        "To have a model draft an objective from it, run:\n" +
        `  riffloop interview --draft claude --from ${shellWord(file)}`,
    );
  }
  if (list.tasks.length > MOST_TASKS) {
    throw new InputError(`Cannot import ${file}: it has over ${MOST_TASKS} tasks. Split it.`);
  }
  if (Buffer.byteLength(formatJson(list)) > LIMITS.json / 2) {
    throw new InputError(`Cannot import ${file}: its plan would be too large. Split it.`);
  }
  return { ...list, file, id: fingerprint(list.tasks) };
}

function readJsonList(text: string, file: string): Pick<TaskList, "tasks" | "rest" | "notes"> {
  const plan = parsePlan(text, { file });
  const { faults } = plan;
  if (faults.some((fault) => !fault.endsWith(NO_LIST))) {
    throw new InputError(`Cannot import ${faults.join("\n")}`);
  }
  return { ...withoutChecks(plan), notes: [] };
}
