import type { Command, Flags } from "../command.ts";
import { DRY_RUN, FILE, FORCE, HTML } from "./shared_flags.ts";

const WAIT: Flags = { wait: { about: "wait for each manual reply to be pasted or saved" } };
const START: Flags = {
  name: { value: "NAME", about: "name the session's folder" },
  "start-only": { about: "create the session without running it" },
  ...WAIT,
};
const CONTEXT: Flags = {
  context: { value: "FILE", takes: "files", about: "put these files or folders in the prompts" },
};
const GROUNDING: Flags = { ...CONTEXT, repo: { about: "let the engines read the project" } };
const MOVE: Flags = { ...CONTEXT, ...WAIT };
const MODE: Flags = {
  mode: { value: "MODE", about: "expand, propose, evaluate or subtract" },
  "all-modes": { about: "all four modes at once, shown as a matrix" },
};
const CONSENT: Flags = { yes: { about: "patch loop.sh without asking" }, ...FORCE };
const ADVANCE: Flags = {
  retry: { about: "ask failed calls again" },
  refresh: { about: "ask stale calls again" },
  ...CONSENT,
};

const sessions = () => import("../commands/sessions.ts");
const riff = () => import("../commands/riff.ts");

/** The commands that make sessions, or work on them. */
export const SESSION_COMMANDS: Record<string, Command> = {
  rally: {
    about: "two models question each other",
    job: "Decide",
    flags: {
      topic: { value: "TEXT", takes: "words", about: "what to talk about" },
      rounds: { value: "N", about: "from 1 to 6 (default: 3)" },
      backend: { value: "ENGINE", about: "who is questioned (default: codex, if installed)" },
      host: { value: "ENGINE", about: "who serves and sums up (default: claude, if installed)" },
      ...GROUNDING,
      relay: { value: "phone-a-friend", about: "call the backend through that relay" },
      ...START,
    },
    load: async () => (await import("../commands/rally.ts")).rally,
  },
  riff: {
    about: "several models brainstorm in parallel",
    job: "Decide",
    flags: {
      theme: { value: "TEXT", takes: "words", about: "what to brainstorm" },
      ...MODE,
      engines: {
        value: "A,B",
        takes: "many",
        about: "one may be repeated (default: those installed)",
      },
      judge: { value: "ENGINE", about: "or none (default: the first usable engine)" },
      persona: { value: "TEXT", takes: "many", about: "a point of view to take" },
      ...GROUNDING,
      from: { value: "SESSION", takes: "files", about: "go on from these sessions" },
      ...START,
    },
    load: async () => (await riff()).riff,
  },
  "riff pick": {
    about: "take ideas deeper",
    job: "Answer a riff",
    args: ["SESSION", "ID…"],
    flags: MOVE,
    details: "ID is an idea's id, a unique end of one, or a card's number in the last round.",
    load: async () => (await riff()).pick,
  },
  "riff reply": {
    about: "answer in your own words",
    job: "Answer a riff",
    args: ["SESSION", "TEXT…"],
    flags: { all: { about: "have every engine answer" }, ...MOVE },
    load: async () => (await riff()).reply,
  },
  "riff again": {
    about: "ask for another round",
    job: "Answer a riff",
    args: ["SESSION"],
    flags: {
      ...MODE,
      theme: { value: "TEXT", takes: "words", about: "reframe the theme" },
      ...MOVE,
    },
    load: async () => (await riff()).again,
  },
  "riff reject": {
    about: "turn down the whole round",
    job: "Answer a riff",
    args: ["SESSION", "[REASON…]"],
    flags: MOVE,
    load: async () => (await riff()).reject,
  },
  "riff conclude": {
    about: "ask what to do, and why",
    job: "Answer a riff",
    args: ["SESSION"],
    flags: { challenge: { about: "have another engine or seat attack it: 3 calls" }, ...MOVE },
    load: async () => (await riff()).conclude,
  },
  "riff undo": {
    about: "take back the last move",
    job: "Answer a riff",
    args: ["SESSION"],
    load: async () => (await riff()).undo,
  },
  "riff merge": {
    about: "merge a folder of <engine>.json files",
    job: "Answer a riff",
    args: ["DIR"],
    flags: {
      judge: { value: "ENGINE", about: "have this engine judge them (default: no call)" },
      theme: { value: "TEXT", takes: "words", about: "the theme, for the judge" },
    },
    details: `It writes merged.json in DIR, using any judgement.json there. A judge's call is
saved in DIR/calls. With --json, it adds status, waiting and failures.`,
    load: async () => (await import("../commands/riff.ts")).merge,
  },
  interview: {
    about: 'write what "done" means into loop.sh',
    job: "Decide",
    flags: {
      ...FILE,
      answers: { value: "FILE", about: "take all the answers from this YAML file" },
      draft: { value: "ENGINE", about: "have it read the project and draft the answers" },
      objective: { value: "TEXT", takes: "words", about: "start from this objective" },
      from: {
        value: "SOURCE",
        takes: "files",
        about: "start from these sessions; with --draft, files too",
      },
      ...CONSENT,
      ...DRY_RUN,
      ...START,
    },
    load: async () => (await import("../commands/interview.ts")).interview,
  },
  step: {
    about: "take one step in a session",
    job: "Use a session",
    args: ["SESSION"],
    flags: ADVANCE,
    load: async () => (await sessions()).step,
  },
  run: {
    about: "carry on until finished or waiting",
    job: "Use a session",
    args: ["SESSION"],
    flags: { ...ADVANCE, ...WAIT },
    load: async () => (await sessions()).run,
  },
  fork: {
    about: "copy a rally or a riff, to go another way",
    job: "Use a session",
    args: ["SESSION"],
    flags: {
      at: { value: "N", about: "keep only the first N turns" },
      name: START.name!,
    },
    load: async () => (await sessions()).fork,
  },
  list: {
    about: "list the sessions, or those that hold TEXT",
    job: "Use a session",
    args: ["[TEXT…]"],
    load: async () => (await sessions()).list,
  },
  show: {
    about: "print a session's report",
    job: "Use a session",
    args: ["SESSION"],
    flags: { round: { value: "N", about: "only this round" }, ...HTML },
    load: async () => (await sessions()).show,
  },
};
