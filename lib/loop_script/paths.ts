/** What a project's loop is called, unless `--file` names another. */
export const LOOP_SH = "loop.sh";

/** The folder beside the script that outlasts a run. */
export const RECORDS = "working-records";

/** The file in it that a running loop holds a lock on. */
export const LOCK = "loop.lock";
