// How a task in JSON or YAML says whether it is still to be done.
import { isMapping } from "../../../files/fields.ts";
import { quoted } from "./left_out.ts";

/** A task that is `dropped` will never be done. One that is `held` is not for an agent to take now. */
type Standing = "open" | "finished" | "dropped" | "held";

const WORDS: Record<Standing, RegExp> = {
  open:
    /^(open|pending|todo|new|ready|backlog|planned|queued|notstarted|started|inprogress|doing|wip|active|hooked|reopened|incomplete|fail(ed|ing))$/,
  finished: /^(done|completed?|finished|pass(es|ed|ing)|closed|resolved|implemented|checked)$/,
  dropped: /^(cancell?ed|skip(ped)?|wont(do|fix)|obsolete|duplicate|deleted|tombstone|optional)$/,
  held: /^(deferred|blocked|onhold|paused|(in)?review|pinned|draft)$/,
};
const STATUS_KEY = /^(task|current)?(status|state)$/;
/** Keys that may tell of a status, where a task has no other. */
const DOUBTFUL_KEY = /^(done|completed|finished|closed|resolved)(at|on|date)$|^progress$|status$/;
const FLAGS = new Map([
  ["true", true],
  ["yes", true],
  ["on", true],
  ["1", true],
  ["false", false],
  ["no", false],
  ["off", false],
  ["0", false],
]);

/** What a task's keys say of it. `word` is the status, or the key and value that are not understood. */
export interface Status {
  standing: Standing | "unclear";
  word: string;
}

/**
 * Reads `"status": "done"` and `"done": true` alike. Tools set their own flag and leave the other keys
 * as they were, so a flag for being finished prevails: if it is true, over all else.
 */
export function statusOf(task: unknown): Status {
  const entries = Object.entries(isMapping(task) ? task : {})
    .filter(([, value]) => value !== null && value !== "")
    .map(([key, value]) => ({ key, value, name: bare(key).replace(/^is/, "") }));
  const flags = entries.filter(({ name }) => WORDS.finished.test(name));
  if (flags.some(({ value }) => FLAGS.get(bare(value)))) return { standing: "finished", word: "" };

  const said = entries.flatMap(({ key, value, name }): Status | [] => {
    if (STATUS_KEY.test(name)) return meaningOf(bare(value)) ?? unclear(key, value);
    if (WORDS.finished.test(name)) return FLAGS.has(bare(value)) ? OPEN : unclear(key, value);
    return FLAGS.get(bare(value)) && meaningOf(name) || [];
  });
  const doubt = entries.find(({ name, value }) => value && DOUBTFUL_KEY.test(name));
  if (said.length === 0 && doubt) return unclear(doubt.key, doubt.value);
  const order = ["unclear", "dropped", "held", "open", "finished"];
  return said.toSorted((a, b) => order.indexOf(a.standing) - order.indexOf(b.standing))[0] ?? OPEN;
}

const OPEN: Status = { standing: "open", word: "" };

function meaningOf(word: string): Status | undefined {
  const standing = (Object.keys(WORDS) as Standing[]).find((it) => WORDS[it].test(word));
  return standing && { standing, word };
}

function unclear(key: string, value: unknown): Status {
  const shown = typeof value === "string" ? value : JSON.stringify(value);
  return { standing: "unclear", word: `${quoted(key)}: ${quoted(shown)}` };
}

/** A key or a word, in lower case and without punctuation. */
function bare(value: unknown): string {
  return typeof value === "object" ? "" : String(value).toLowerCase().replace(/[-_'\s]/g, "");
}
