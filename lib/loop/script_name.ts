/** What a project's loop is called, unless `--file` names another. */
export const LOOP_SH = "loop.sh";
