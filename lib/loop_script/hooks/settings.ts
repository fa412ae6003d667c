// It imports no package, so that `--help` can list the settings.
import { InputError } from "../../errors.ts";

const KINDS = {
  "a whole number": /^\d{1,9}$/,
  "a whole number above 0": /^0*[1-9]\d{0,8}$/,
  "a number": /^\d{0,9}\.?\d{1,9}$/,
  "0 or 1": /^[01]$/,
};

interface Setting {
  about: string;
  /** Without a kind, the value is text. */
  kind?: keyof typeof KINDS;
  /** The only texts that it may be. */
  choices?: readonly string[];
  default?: number;
}

/** The agent of a run that names none, and has no `LOOP_DEFAULT_AGENT`. */
export const USUAL_AGENT = "claude";

/** The call limit of a run that is given none. Each open task of an imported list adds one. */
export const MAX_CALLS = 50;

/** Every setting of a loop. Each comes from the environment, or is assigned above `# SETUP`. */
export const SETTINGS = {
  LOOP_DEFAULT_AGENT: { about: "the agent, if the command names none" },
  LOOP_PLAN_AGENT: { about: "the agent that plans, if it is not the one that builds" },
  LOOP_AGENT: { about: 'the command behind "custom"; the prompt is on stdin' },
  LOOP_MODEL: { about: "the model" },
  LOOP_AGENT_ARGS: { about: "more flags for the agent" },
  LOOP_SANDBOX: {
    about: "confine writes: auto where it can be done, 1 or 0",
    choices: ["auto", "1", "0"],
  },
  LOOP_WRITABLE: { about: "more paths that may be written, with colons between" },
  LOOP_NETWORK: { about: "1 opens the network in Codex's sandbox", kind: "0 or 1", default: 0 },
  LOOP_COMMIT: { about: "1 commits after each finished task", kind: "0 or 1", default: 0 },
  LOOP_COMMIT_PREFIX: { about: 'what each commit\'s subject starts with, such as "feat:"' },
  LOOP_BRANCH: { about: 'work and commit on this branch, in a worktree; or "auto"' },
  LOOP_JOBS: {
    about: "tasks to do at once, on a branch",
    kind: "a whole number above 0",
    default: 0,
  },
  LOOP_PLAN_ONLY: { about: "1 stops once there is a plan", kind: "0 or 1", default: 0 },
  LOOP_TIMEOUT: { about: "seconds for one call", kind: "a number", default: 1800 },
  LOOP_GATE_TIMEOUT: { about: "seconds for one gate", kind: "a number", default: 600 },
  LOOP_MAX_TIME: { about: "seconds for the whole run", kind: "a number", default: 0 },
  LOOP_MAX_WAIT: {
    about: "seconds to wait out a rate limit or an outage",
    kind: "a whole number",
    default: 21600,
  },
  LOOP_BUDGET_USD: {
    about: "the most to spend (claude, opencode and pi)",
    kind: "a number",
    default: Infinity,
  },
  LOOP_STALL: {
    about: "fruitless build calls, or cycles, in a row",
    kind: "a whole number",
    default: 3,
  },
  LOOP_ATTEMPTS: {
    about: "failed attempts before a task is set aside",
    kind: "a whole number",
    default: 3,
  },
  LOOP_POST_STEPS: { about: "calls for each post phase", kind: "a whole number", default: 10 },
  LOOP_PROOF: { about: "0: the checks only have to keep passing", kind: "0 or 1", default: 1 },
  LOOP_ACCEPT_CHANGES: {
    about: "1 accepts the changes that ended the last run",
    kind: "0 or 1",
    default: 0,
  },
  LOOP_RESTORE: { about: "1 puts a protected file back and goes on", kind: "0 or 1", default: 0 },
  LOOP_AUDIT: {
    about: "strict: every old test must pass as it was; 0: no audit",
    choices: ["0", "1", "strict"],
  },
  LOOP_REVIEW: { about: 'an engine that reviews the work, or "auto" or "none"' },
} as const satisfies Record<string, Setting>;

/** The value of each setting. */
export type Settings = {
  [Name in keyof typeof SETTINGS]: typeof SETTINGS[Name] extends { kind: string } ? number : string;
};

/** Checks the settings among a script's variables, and fills in the defaults. */
export function readSettings(variables: Record<string, string>): Settings {
  const values = Object.entries<Setting>(SETTINGS).map(([name, setting]) => {
    const [{ kind, choices, default: usual }, text] = [setting, variables[name] ?? ""];
    if (choices && text && !choices.includes(text.toLowerCase())) {
      throw new InputError(
        `Cannot start: ${name} must be one of ${choices.join(", ")}, not "${text}".`,
      );
    }
    if (choices) return [name, text.toLowerCase()];
    return [name, !kind ? text : text ? checkedNumber(text, { name, kind }) : usual];
  });
  return Object.fromEntries(values);
}

/** The number that `text` spells. `name` is what a refusal calls it. */
export function checkedNumber(
  text: string,
  { name, kind }: { name: string; kind: keyof typeof KINDS },
): number {
  if (KINDS[kind].test(text)) return Number(text);
  throw new InputError(`Cannot start: ${name} must be ${kind}, not "${text}".`);
}

/** Whether `count` has reached a limit, where a limit of 0 is no limit. */
export function reached(count: number, limit: number): boolean {
  return limit > 0 && count >= limit;
}

/** The agent, if the command line names none. `TOOL` counts only beside `MAX_ITERATIONS`. */
export function defaultAgent(variables: Record<string, string>): string {
  const { TOOL, MAX_ITERATIONS } = variables;
  const own = MAX_ITERATIONS !== undefined && TOOL;
  return readSettings(variables).LOOP_DEFAULT_AGENT || own || USUAL_AGENT;
}

/** The call limit that was `given`, or else the script's own, if it has one. */
export function callLimit(
  { MAX_ITERATIONS = "" }: Record<string, string>,
  given?: number,
): number | undefined {
  if (given === undefined && !/^[1-9]/.test(MAX_ITERATIONS)) return undefined;
  return checkedNumber(String(given ?? MAX_ITERATIONS), {
    name: "max_calls",
    kind: "a whole number",
  });
}

/** The branch that some settings ask for. It is "auto" for any, and "" for none. */
export function branchAskedBy({ LOOP_BRANCH, LOOP_JOBS }: Settings): string {
  return LOOP_BRANCH || (LOOP_JOBS ? "auto" : "");
}
