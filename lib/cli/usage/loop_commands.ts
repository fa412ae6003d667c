import { MAX_CALLS, SETTINGS } from "../../loop_script/hooks/settings.ts";
import type { Command } from "../command.ts";
import { PR, RESUME, RUN, START } from "./loop_flags.ts";
import { DRY_RUN, FILE, FORCE, HTML } from "./shared_flags.ts";

const LOOP_DETAILS = `./loop.sh [AGENT] [N] is the same run.
AGENT is claude (the default), codex, gemini, agy, opencode, copilot, pi,
custom, or one in riffloop.yaml. AGENT@MODEL picks a model. With a list, such
as claude,codex, the next carries on while the first is at a limit.
N is max_calls: by default ${MAX_CALLS}, plus the open tasks of an imported list.
0 lifts the limit.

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
      4 calls, budget or time spent, 5 stalled, 6 a protected file changed,
      7 finished, but not proven`;

const loop = () => import("../commands/loop.ts");
const loopWatch = () => import("../commands/loop_watch.ts");
const loopStart = () => import("../commands/loop_start.ts");
const loopFollowUp = () => import("../commands/loop_follow_up.ts");
const loopGit = () => import("../commands/loop_git.ts");

/** The commands under `riffloop loop`. */
export const LOOP_COMMANDS: Record<string, Command> = {
  "loop start": {
    about: "set up a safe loop for an objective, and run it",
    job: "Run a loop",
    args: ["[OBJECTIVE…]"],
    flags: {
      from: {
        value: "SOURCE",
        takes: "files",
        about: "take the objective from a file, or from sessions",
      },
      issue: { value: "N", about: "take it from this GitHub issue" },
      name: { value: "NAME", about: "call the run this, and its branch riffloop/NAME" },
      tasks: { value: "FILE", about: "take this task list for the plan" },
      ...START,
    },
    details: `It shows its choices, asks once, and writes them into loop.sh. With no terminal
and no --yes, it changes nothing and exits 3. The same line carries on.
A new objective replaces the old one and its checks. Protected paths, your own
constraints, the agent, --setup and --writable stay. --setup auto goes back to
the lock files. --plan-only, --max-time and --budget hold for one start.
A file for --from may have 128 KiB. Of several sessions, one must be a concluded
riff or an interview. NAME has up to 60 letters, digits, - and _.`,
    load: async () => (await loopStart()).start,
  },
  "loop queue": {
    about: "have one run for each of several objectives",
    job: "Run a loop",
    args: ["[FILE]"],
    flags: {
      label: { value: "LABEL", about: "take the open GitHub issues that have this label" },
      parallel: { value: "N", about: "runs to have under way at once" },
      stack: { about: "start each run from the one before" },
      "dry-run": { about: "list the objectives, and start nothing" },
      name: { value: "NAME", about: "call the runs NAME-1, NAME-2 and so on" },
      ...START,
    },
    details: `FILE is Markdown, and each top-level item of its lists is one objective.
Items that are ticked, optional or under a heading such as "Future" are left
out. There may be 200. Issues are taken oldest first.
The budget and the time are for the whole queue. The same line carries on.`,
    load: async () => (await import("../commands/loop_queue.ts")).queue,
  },
  "loop import": {
    about: "make a task list the plan of the next run",
    job: "Run a loop",
    args: ["FILE"],
    details: `FILE is a Markdown checklist or plan, user stories, a feature list, or the tasks
of spec-kit, Kiro, ralphy, ralphex, task-master or beads.

It leaves out optional tasks, those under a heading such as "Future work", and
those that are cancelled, deferred, blocked, pinned or in review, or that wait
for one of those. It reads only task-master's current tag.

It refuses an unclear mark or status, a circle of dependencies, and a list of
over 2,000 tasks or, except in JSON, 20,000 lines.`,
    load: async () => (await loopStart()).importList,
  },
  "loop run": {
    about: "run loop.sh until both gates pass",
    job: "Run a loop",
    args: ["[AGENT]", "[N]"],
    flags: {
      ...FILE,
      branch: { value: "NAME", about: "work on this branch, whatever the script says" },
      run: { value: "RUN", about: "carry on with this run, which must have this objective" },
    },
    details: LOOP_DETAILS,
    load: async () => (await import("../commands/loop_run.ts")).run,
  },
  "loop resume": {
    about: "carry on with a run, whatever loop.sh says now",
    job: "Run a loop",
    args: ["[RUN]"],
    flags: RESUME,
    details: `The run keeps the script that it last had, and its agents, jobs, audit, need
for proof and reviewer. Give other settings, such as LOOP_AGENT, again.
To change its script, edit loop.sh and run that.`,
    load: async () => (await import("../commands/loop_run.ts")).resume,
  },
  "loop revise": {
    about: "ask a run for a change, during its work or after",
    job: "Finish a run",
    args: ["[RUN]", "[TEXT]"],
    flags: {
      "from-pr": { about: "ask for what its pull request's comments and checks do" },
      "no-proof": { about: "no check has to show this change" },
      ...PR,
      ...RESUME,
    },
    details: `TEXT joins the objective, and the run plans again. It may have 32,000
characters. If the run is under way, this returns at once. On a branch, a task
that was left half done is first undone, and kept as a patch.`,
    load: async () => (await loopFollowUp()).revise,
  },
  "loop pr": {
    about: "push a run, and open or update its pull request",
    job: "Finish a run",
    args: ["[RUN]"],
    details: `It pushes to the remote that git would, which may be a fork. The draft is into
the branch that the run began on, or else the default one. Its body is the
report, cut at 60,000 characters. What you write above or below that stays.`,
    load: async () => (await loopFollowUp()).pr,
  },
  "loop merge": {
    about: "merge a run's branch into HEAD, and remove it",
    job: "Finish a run",
    args: ["[RUN]"],
    flags: { force: { about: "merge it even if the run has not finished" } },
    load: async () => (await loopGit()).merge,
  },
  "loop discard": {
    about: "remove a run's branch, without merging it",
    job: "Finish a run",
    args: ["RUN"],
    load: async () => (await loopGit()).discard,
  },
  "loop list": {
    about: "list the runs, and how each stands",
    job: "Follow a loop",
    load: async () => (await loopWatch()).list,
  },
  "loop status": {
    about: "show how the last run went",
    job: "Follow a loop",
    flags: RUN,
    load: async () => (await loopWatch()).status,
  },
  "loop logs": {
    about: "show what the agent did and said",
    job: "Follow a loop",
    flags: { follow: { short: "f", about: "go on until the run ends" }, ...RUN },
    load: async () => (await loopWatch()).logs,
  },
  "loop note": {
    about: "tell every later call something",
    job: "Follow a loop",
    args: ["TEXT…"],
    flags: RUN,
    load: async () => (await loopWatch()).note,
  },
  "loop stop": {
    about: "end the run after the calls under way",
    job: "Follow a loop",
    flags: RUN,
    load: async () => (await loopWatch()).stop,
  },
  "loop report": {
    about: "print the run's report, as Markdown",
    job: "Follow a loop",
    flags: { ...HTML, ...RUN },
    load: async () => (await loopWatch()).report,
  },
  "loop undo": {
    about: "revert a task's commit, and reopen the task",
    job: "Finish a run",
    args: ["TASK"],
    flags: RUN,
    details: `If several cycles had that id, it takes the latest commit. No git hook runs.`,
    load: async () => (await loopGit()).undo,
  },
  "loop clean": {
    about: "remove the worktrees of runs that have ended",
    job: "Finish a run",
    flags: {
      run: { value: "RUN", about: "only those of this run" },
      branch: { value: "NAME", about: "only those of the run on this branch" },
    },
    details: `It keeps a worktree that has unsaved work or a stash. Ignored files count,
except logs, installed packages and what a gate or an install wrote.`,
    load: async () => (await loopGit()).clean,
  },
  "loop check": {
    about: "look for problems in loop.sh",
    job: "Maintain loop.sh",
    flags: { ...FILE, gates: { about: "also run both gates once" } },
    details: `A problem is bad syntax, a missing or repeated definition, or a gate that runs
a model. It also warns of a blank gate, and of a line that cannot fail one.
Without --gates, it runs none of the script.`,
    load: async () => (await loop()).check,
  },
  "loop validate": {
    about: "check that the plan is valid and finished",
    job: "Follow a loop",
    flags: RUN,
    load: async () => (await loop()).validate,
  },
  "loop outline": {
    about: "list the functions of any bash file",
    job: "Maintain loop.sh",
    args: ["[FILE]"],
    load: async () => (await loop()).outline,
  },
  "loop set": {
    about: "replace one editable symbol",
    job: "Maintain loop.sh",
    args: ["SYMBOL"],
    flags: {
      from: { value: "FILE", about: "the file that holds the new definition" },
      ...FILE,
      ...FORCE,
      ...DRY_RUN,
    },
    details: `SYMBOL is a function or variable above # SETUP. The file holds its definition
and no other code. Later interviews treat the result as your own edit.`,
    load: async () => (await loop()).set,
  },
  "loop upgrade": {
    about: "bring an older loop.sh up to date",
    job: "Maintain loop.sh",
    flags: { ...FILE, ...DRY_RUN },
    details: `It replaces everything from # SETUP down, so edits there survive only in the
backup. An agent's model or command in riffloop.yaml then applies to the loop.`,
    load: async () => (await loop()).upgrade,
  },
  "loop vendor": {
    about: "copy riffloop into the project, for loop.sh",
    job: "Maintain loop.sh",
    flags: FILE,
    load: async () => (await loop()).vendor,
  },
};
