// How a task's keys say whether it is still to be done.
import { flag, isMapping } from "../../../files/fields.ts";
import { quotedStart } from "./not_taken.ts";

/**
 * A task that is `dropped` will never be done, and one that is `held` is not for an agent to take now.
 * Where a task's keys disagree, the earliest of these prevails.
 */
const STANDINGS = ["unclear", "dropped", "held", "open", "finished"] as const;

/** What a task's keys say of it. `word` is the status, or the key and value that are unclear. */
export interface TaskStatus {
  standing: (typeof STANDINGS)[number];
  word?: string;
}

const WORDS: Partial<Record<TaskStatus["standing"], RegExp>> = {
  dropped: /^(cancell?ed|skip(ped)?|wont(do|fix)|obsolete|duplicate|deleted|tombstone|optional)$/,
  held: /^(deferred|blocked|onhold|paused|(in)?review|pinned|draft)$/,
  open:
    /^(open|pending|todo|new|ready|backlog|planned|queued|(not)?started|inprogress|doing|wip|active|hooked|reopened|incomplete|fail(ed|ing))$/,
  finished: /^(done|completed?|finished|pass(es|ed|ing)|closed|resolved|implemented|checked)$/,
};
/** Keys whose value has to be understood, whatever other keys there are. */
const STATUS_KEY = /^((task|current)?(status|state)|passes|completed)$/;
/** Keys that may tell of a status, in a task with no other. */
const DOUBTFUL_KEY = /^(done|completed|finished|closed|resolved)(at|on|date)$|^progress$|status$/;
const FLAG = flag();

/**
 * Reads `"status": "done"` and `"done": true` alike. A tool sets its own flag for a finished task and
 * leaves the other keys as they were, so such a flag prevails over them.
 */
export function statusOf(task: unknown): TaskStatus {
  const said: TaskStatus[] = [];
  let doubt: TaskStatus | undefined;
  for (const [key, value] of Object.entries(isMapping(task) ? task : {})) {
    const name = bare(key).replace(/^is/, "");
    // As a key, "review" asks for one.
    const standing = name === "review" ? undefined : meaningOf(name)?.standing;
    const isTelling = standing || STATUS_KEY.test(name) || DOUBTFUL_KEY.test(name);
    if (!isTelling || (value ?? "") === "") continue;
    const isSet = FLAG.safeParse(value).data;
    const shown = typeof value === "string" ? value : JSON.stringify(value);
    const unclear: TaskStatus = {
      standing: "unclear",
      word: `${quotedStart(key)}: ${quotedStart(shown)}`,
    };

    if (standing === "finished" && isSet) return { standing };
    if (standing === "finished" && isSet === false) said.push({ standing: "open" });
    else if (STATUS_KEY.test(name)) {
      said.push(typeof value === "string" && meaningOf(bare(value)) || unclear);
    } else if (standing === "open") doubt ??= isSet === false ? unclear : undefined;
    else if (standing && isSet) said.push({ standing, word: name });
    else if (value && isSet !== false) doubt ??= unclear;
  }
  said.sort((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));
  return said[0] ?? doubt ?? { standing: "open" };
}

function meaningOf(word: string): TaskStatus | undefined {
  const standing = STANDINGS.find((it) => WORDS[it]?.test(word));
  return standing && { standing, word };
}

/** Only the letters, in lower case. */
function bare(text: string): string {
  return text.toLowerCase().replace(/\P{L}/gu, "");
}
