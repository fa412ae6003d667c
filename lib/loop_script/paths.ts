// Where a loop keeps its files, from the script's folder.
import { join } from "node:path";
import { environmentFrom } from "../process/environment.ts";

/** What a project's loop is called, unless `--file` names another. */
export const LOOP_SH = "loop.sh";

/** The name to suggest where loop.sh is somebody else's. */
export const OTHER_LOOP_SH = "agent-loop.sh";

/** The folder in which a run hands its plan and notes to the agent, and a person steers it. */
export const OUTPUT = "output";
export const PLAN = `${OUTPUT}/plan.json`;
export const PROGRESS = `${OUTPUT}/progress.txt`;
export const NOTES = `${OUTPUT}/NOTES.md`;
export const STOP = `${OUTPUT}/STOP`;
export const OUTPUT_IGNORE = `${OUTPUT}/.gitignore`;

/** The loop's own files in output/. Any other file there may be the project's. */
export const RUN_FILES: string[] = [PLAN, PROGRESS, NOTES, STOP];

/** The folder that has a link to each of the latest run's records. */
export const RECORDS = "working-records";
export const RECORDS_IGNORE = `${RECORDS}/.gitignore`;
export const RECORD = `${RECORDS}/loop.jsonl`;
export const JOURNAL = `${RECORDS}/journal.jsonl`;
export const LOGS = `${RECORDS}/logs`;
export const LOCK = `${RECORDS}/loop.lock`;

/** The digests of all protected files during a run, and afterwards of those that it changed. */
export const PROTECTED = `${RECORDS}/protected.json`;

/** The project and its objective gate, as they were before the first call. */
export const BASELINE = `${RECORDS}/baseline.json`;

/** The reviewer's prompts and replies. */
export const REVIEWS = `${RECORDS}/reviews`;

/** Files in a run's own folder that have no link in working-records/. */
export const RUN_INFO = "run.json";
export const RUN_STATE = "state.json";
export const LANES = "lanes";
export const STEERING = "steering";
export const SNAPSHOTS = "snapshots";
export const SHELF = "shelf";
export const UNCOMMITTED = "uncommitted.json";
export const CARRIED = "carried.json";
/** The carried files themselves, while the run is without its worktree. */
export const PUT_AWAY = "carried";
export const SET_UP = "set-up";

/** What `loop revise` has asked of a run, and what `loop pr` last did with it. These have no link either. */
export const REQUESTS = `${RECORDS}/requests.json`;
export const PULL_REQUEST = `${RECORDS}/pull-request.json`;
export const REQUEST_BASELINES = `${RECORDS}/request-baselines`;

/** The files from the worktrees of a merged or discarded run that no commit has. */
export const LEFT = "left";

/** Those of the files above that say how a worktree stands, and so are void once it is removed. */
export const WORKTREE_FILES: string[] = [UNCOMMITTED, CARRIED, SET_UP];

/** Copies of the logs that the latest prompt named. */
export const ATTACHED = `${RECORDS}/attached`;

/** Where the plan is while a check must not see it. */
export const WITHHELD = `${RECORDS}/withheld-plan`;

/** The scripts that patches have replaced. */
export const BACKUPS = `${RECORDS}/backups`;

/** Says which riffloop wrote the script. */
export const POINTER = `${RECORDS}/engine.sh`;

/** Lists the ignored files that a worktree is to have, as for Claude Code and Codex. It is at the top. */
export const INCLUDE_LIST = ".worktreeinclude";

/** The copy of riffloop that `loop vendor` writes. */
export const VENDORED = ".riffloop";

/** Where a run keeps its script as it was at the start, given that text's digest. */
export function scriptCopyPath(digest: string): string {
  return `${RECORDS}/scripts/${digest.slice(0, 12)}.txt`;
}

/** The folder for what riffloop keeps on this machine, outside any project. */
export function stateFolder(env?: Record<string, string>): string {
  return join(environmentFrom(env).xdg.state, "riffloop");
}
