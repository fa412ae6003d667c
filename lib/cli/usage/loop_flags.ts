// The flags that several loop commands take.
import type { Flags } from "../command.ts";
import { FILE, FORCE } from "./shared_flags.ts";

/** Picking a run. */
export const RUN: Flags = {
  run: { value: "RUN", about: "this run (default: the latest); HEAD is your checkout's" },
  branch: { value: "NAME", about: "the run on exactly this branch" },
};

const LIMITS: Flags = {
  "plan-only": { about: "stop once there is a plan" },
  "max-time": { value: "TIME", about: "stop after this long, as in 8h or 90m" },
  budget: { value: "USD", about: "the most to spend (claude, opencode and pi)" },
};

/** `--pr` */
export const PR: Flags = { pr: { about: "push finished work, for a draft pull request" } };

/** Setting up a run, or those of a queue. */
export const START: Flags = {
  check: { value: "COMMAND", takes: "many", about: "must exit 0 (default: the project's tests)" },
  "task-check": { value: "COMMAND", takes: "many", about: "each task must pass this" },
  protect: { value: "PATH", takes: "many", about: "the agent may not change this" },
  "may-change": { value: "PATH", takes: "many", about: "a test or setting that is to change" },
  writable: { value: "PATH", takes: "many", about: "a place outside that may be written" },
  "no-proof": { about: "the checks only have to keep passing" },
  setup: { value: "COMMAND", about: "installs dependencies (default: by lock files)" },
  agent: { value: "AGENT", about: "default: the last used, or the first installed" },
  review: { value: "ENGINE", about: "or none (default: the next agent, or the same)" },
  jobs: { value: "N", about: "tasks to do at once" },
  ...LIMITS,
  ...PR,
  ...FILE,
  yes: { about: "start without asking" },
  ...FORCE,
};

/** Carrying on with a run. */
export const RESUME: Flags = {
  agent: { value: "AGENT", about: "default: the one that it last had" },
  "max-calls": { value: "N", about: "the limit on calls; 0 lifts it" },
  ...LIMITS,
};
