// Where a loop keeps its files, from the script's folder.
import { homedir } from "node:os";
import { join } from "node:path";

/** What a project's loop is called, unless `--file` names another. */
export const LOOP_SH = "loop.sh";

/** The name to suggest where loop.sh is somebody else's. */
export const OTHER_LOOP_SH = "agent-loop.sh";

/** The folder that holds the current run. */
export const OUTPUT = "output";
export const PLAN = `${OUTPUT}/plan.json`;
export const PROGRESS = `${OUTPUT}/progress.txt`;
export const STATE = `${OUTPUT}/loop-state.json`;
export const NOTES = `${OUTPUT}/NOTES.md`;
export const STOP = `${OUTPUT}/STOP`;

/** The loop's own files in output/. Any other file there may be the project's. */
export const RUN_FILES: string[] = [PLAN, PROGRESS, STATE, NOTES, STOP];

/** The folder that outlasts a run. */
export const RECORDS = "working-records";
export const RECORDS_IGNORE = `${RECORDS}/.gitignore`;
export const RECORD = `${RECORDS}/loop.jsonl`;
export const JOURNAL = `${RECORDS}/journal.jsonl`;
export const LOGS = `${RECORDS}/logs`;
export const LOCK = `${RECORDS}/loop.lock`;
export const BACKUPS = `${RECORDS}/backups`;

/** The digests of all protected files during a run, and afterwards of those that it changed. */
export const PROTECTED = `${RECORDS}/protected.json`;

/** The project and its objective gate, as they were before the first call. */
export const BASELINE = `${RECORDS}/baseline.json`;

/** The content of the baseline's files, where there is no .git to keep it in. */
export const COPIES = `${RECORDS}/baseline`;

/** The reviewer's prompts and replies. */
export const REVIEWS = `${RECORDS}/reviews`;

/** Says which riffloop wrote the script. */
export const POINTER = `${RECORDS}/engine.sh`;

/** The copy of riffloop that `loop vendor` writes. */
export const VENDORED = ".riffloop";

/** Where a run keeps its script as it was at the start, given that text's digest. */
export function scriptCopyPath(digest: string): string {
  return `${RECORDS}/scripts/${digest.slice(0, 12)}.txt`;
}

/** The folder for what riffloop keeps on this machine, outside any project. */
export function stateFolder(env: Record<string, string> = Deno.env.toObject()): string {
  return join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local/state"), "riffloop");
}
