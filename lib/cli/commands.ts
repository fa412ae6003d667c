// Every command and flag. It imports no command's code, so `--help` loads none.
import { MAX_CALLS, SETTINGS } from "../loop/script/settings.ts";
import type { Command, Flag } from "./command.ts";

type Flags = Record<string, Flag>;

/** The flags that every command takes. */
export const COMMON_FLAGS: Flags = {
  dir: { value: "DIR", about: "work in this folder; other paths are relative to it" },
  json: { about: "print one JSON value" },
  help: { about: "show this help" },
};

const START: Flags = {
  name: { value: "NAME", about: "name the session's folder" },
  "start-only": { about: "create the session without running it" },
};
const GROUNDING: Flags = {
  context: { value: "FILE", takes: "many", about: "put this file in the prompts" },
  repo: { about: "let the engines read the project" },
};
const MODE: Flags = {
  mode: { value: "MODE", about: "expand, propose, evaluate or subtract" },
  "all-modes": { about: "all four modes at once, shown as a matrix" },
};
const CONSENT: Flags = {
  yes: { about: "patch loop.sh without asking" },
  force: { about: "overwrite a conflicting hand edit; a backup is kept" },
};
const ADVANCE: Flags = {
  retry: { about: "ask failed calls again" },
  refresh: { about: "ask stale calls again" },
  ...CONSENT,
};
const FILE: Flags = { file: { value: "FILE", about: "the script (default: loop.sh)" } };
const BRANCH: Flags = {
  branch: { value: "NAME", about: "the run on this branch (default: the latest run)" },
};
const HTML: Flags = { html: { value: "FILE", about: "write it as one self-contained page" } };
const DRY_RUN: Flags = { "dry-run": { about: "show the change, and write nothing" } };

const LOOP_DETAILS = `./loop.sh [AGENT] [N] is the same run.
AGENT is claude (the default), codex, gemini, agy, opencode, copilot, pi,
custom, or one in riffloop.yaml. AGENT@MODEL picks a model. With a list, such
as claude,codex, the next carries on while the first is at a limit.
N is max_calls: the default is ${MAX_CALLS}, and 0 lifts the limit.

Settings come from the environment, or from the top of the script:

${
  Object.entries(SETTINGS).map(([name, setting]) => {
    const usual = "default" in setting && Number.isFinite(setting.default) && setting.default;
    return `  ${name.padEnd(19)}  ${setting.about}${usual ? ` (${usual})` : ""}`;
  }).join("\n")
}

To watch or steer it: riffloop loop status, logs, note, stop and report.
Text in output/NOTES.md joins the next prompt, and output/STOP ends the run.

Exit: 0 done, 1 error, 2 bad usage, 3 blocked, stopped or objected to,
      4 calls, budget or time spent, 5 stalled, 6 a protected file changed`;

const sessions = () => import("./commands/sessions.ts");
const riff = () => import("./commands/riff.ts");
const loop = () => import("./commands/loop.ts");
const loopWatch = () => import("./commands/loop_watch.ts");
const loopStart = () => import("./commands/loop_start.ts");
const loopGit = () => import("./commands/loop_git.ts");

/** The commands, in the order that help lists them. */
export const COMMANDS: Record<string, Command> = {
  init: {
    about: "add loop.sh, sessions/ and .gitignore lines",
    flags: { skills: { about: "also add three skills, in .claude/ and .agents/" } },
    load: async () => (await import("./commands/init.ts")).init,
  },
  rally: {
    about: "two models question each other",
    flags: {
      topic: { value: "TEXT", takes: "words", about: "what to talk about" },
      rounds: { value: "N", about: "from 1 to 6 (default: 3)" },
      backend: { value: "ENGINE", about: "who is questioned (default: codex)" },
      host: { value: "ENGINE", about: "who serves and sums up (default: claude)" },
      ...GROUNDING,
      relay: { value: "phone-a-friend", about: "call the backend through that relay" },
      ...START,
    },
    load: async () => (await import("./commands/rally.ts")).rally,
  },
  riff: {
    about: "several models brainstorm in parallel",
    flags: {
      theme: { value: "TEXT", takes: "words", about: "what to brainstorm" },
      ...MODE,
      engines: {
        value: "A,B",
        takes: "many",
        about: "default: claude, codex and agy, if installed",
      },
      judge: { value: "ENGINE", about: "or none (default: the first usable engine)" },
      persona: { value: "TEXT", takes: "many", about: "a point of view to take" },
      ...GROUNDING,
      from: { value: "SESSION", about: "start from a rally's topic and open threads" },
      ...START,
    },
    load: async () => (await riff()).riff,
  },
  "riff pick": {
    about: "take ideas deeper",
    args: ["SESSION", "ID…"],
    load: async () => (await riff()).pick,
  },
  "riff reply": {
    about: "answer in your own words",
    args: ["SESSION", "TEXT…"],
    load: async () => (await riff()).reply,
  },
  "riff again": {
    about: "ask for another round",
    args: ["SESSION"],
    flags: { ...MODE, theme: { value: "TEXT", takes: "words", about: "reframe the theme" } },
    load: async () => (await riff()).again,
  },
  "riff reject": {
    about: "turn down the whole round",
    args: ["SESSION"],
    load: async () => (await riff()).reject,
  },
  "riff merge": {
    about: "merge a folder of <engine>.json files",
    args: ["DIR"],
    flags: {
      judge: { value: "ENGINE", about: "have this engine judge them (default: no call)" },
      theme: { value: "TEXT", takes: "words", about: "the theme, for the judge" },
    },
    load: async () => (await import("./commands/merge.ts")).merge,
  },
  interview: {
    about: 'write what "done" means into loop.sh',
    flags: {
      ...FILE,
      answers: { value: "FILE", about: "take the answers from this YAML file" },
      draft: { value: "ENGINE", about: "have it read the project and draft the answers" },
      objective: { value: "TEXT", takes: "words", about: "start from this objective" },
      from: {
        value: "SOURCE",
        about: "start from a riff's pick; with --draft, any session or file",
      },
      ...CONSENT,
      ...DRY_RUN,
      ...START,
    },
    load: async () => (await import("./commands/interview.ts")).interview,
  },
  step: {
    about: "take one step in a session",
    args: ["SESSION"],
    flags: ADVANCE,
    load: async () => (await sessions()).step,
  },
  run: {
    about: "carry on until finished or waiting",
    args: ["SESSION"],
    flags: ADVANCE,
    load: async () => (await sessions()).run,
  },
  list: { about: "list the sessions", load: async () => (await sessions()).list },
  show: {
    about: "print a session's report",
    args: ["SESSION"],
    flags: HTML,
    load: async () => (await sessions()).show,
  },
  "loop start": {
    about: "set up a safe loop for an objective, and run it",
    args: ["OBJECTIVE…"],
    flags: {
      check: {
        value: "COMMAND",
        takes: "many",
        about: "must exit 0 (default: the project's tests)",
      },
      tasks: { value: "FILE", about: "take this task list for the plan" },
      agent: { value: "AGENT", about: "default: the first that is installed" },
      review: { value: "ENGINE", about: "have this engine review the diff" },
      jobs: { value: "N", about: "tasks to do at once" },
      ...FILE,
      yes: { about: "start without asking" },
      force: CONSENT.force!,
    },
    load: async () => (await loopStart()).start,
  },
  "loop import": {
    about: "make a task list the plan of the next run",
    args: ["FILE"],
    details: "FILE is a Markdown checklist, spec-kit's tasks, user stories or a feature list.",
    load: async () => (await loopStart()).importList,
  },
  "loop run": {
    about: "run loop.sh until both gates pass",
    args: ["[AGENT]", "[N]"],
    flags: {
      ...FILE,
      branch: { value: "NAME", about: "work on this branch, whatever the script says" },
    },
    details: LOOP_DETAILS,
    load: async () => (await import("./commands/loop_run.ts")).run,
  },
  "loop status": {
    about: "show how the last run went",
    flags: BRANCH,
    load: async () => (await loopWatch()).status,
  },
  "loop logs": {
    about: "show what the agent did and said",
    flags: { follow: { short: "f", about: "go on until the run ends" }, ...BRANCH },
    load: async () => (await loopWatch()).logs,
  },
  "loop note": {
    about: "tell every later call something",
    args: ["TEXT…"],
    flags: BRANCH,
    load: async () => (await loopWatch()).note,
  },
  "loop stop": {
    about: "end the run after the calls under way",
    flags: BRANCH,
    load: async () => (await loopWatch()).stop,
  },
  "loop report": {
    about: "print the run's report, as Markdown",
    flags: { ...HTML, ...BRANCH },
    load: async () => (await loopWatch()).report,
  },
  "loop undo": {
    about: "revert a task's commit, and reopen the task",
    args: ["TASK"],
    flags: BRANCH,
    load: async () => (await loopGit()).undo,
  },
  "loop clean": {
    about: "remove the worktrees of runs that have ended",
    flags: { branch: { value: "NAME", about: "only those of the run on this branch" } },
    load: async () => (await loopGit()).clean,
  },
  "loop check": {
    about: "look for problems in loop.sh",
    flags: { ...FILE, gates: { about: "also run both gates once" } },
    load: async () => (await loop()).check,
  },
  "loop validate": {
    about: "check that the plan is valid and finished",
    flags: BRANCH,
    load: async () => (await loop()).validate,
  },
  "loop outline": {
    about: "list the functions of any bash file",
    args: ["[FILE]"],
    load: async () => (await loop()).outline,
  },
  "loop set": {
    about: "replace one editable symbol",
    args: ["SYMBOL"],
    flags: {
      from: { value: "FILE", about: "the file that holds the new definition" },
      ...FILE,
      force: CONSENT.force!,
      ...DRY_RUN,
    },
    load: async () => (await loop()).set,
  },
  "loop upgrade": {
    about: "take the current engine, and keep your edits",
    flags: { ...FILE, ...DRY_RUN },
    load: async () => (await loop()).upgrade,
  },
  "loop vendor": {
    about: "copy riffloop into the project, for loop.sh",
    flags: FILE,
    load: async () => (await loop()).vendor,
  },
  doctor: {
    about: "check the engines and the configuration",
    load: async () => (await import("./commands/doctor.ts")).doctor,
  },
};
