// The functions of loop.sh that riffloop calls by name.

/** The two gates, in the order in which they run. */
export const GATES = ["verify", "verify_objective"] as const;

/** One of the gates. */
export type Gate = typeof GATES[number];

/** The hook that checks a task when it is marked finished. A script need not have it. */
export const TASK_CHECK = "verify_task";

/** The hook that installs a worktree's dependencies, in place of the commands that riffloop would pick. */
export const SET_UP_HOOK = "setup_worktree";

/** The prompts that every script must have. */
export const PROMPTS = ["gen_plan_prompt", "gen_build_prompt", "gen_replan_prompt"];
