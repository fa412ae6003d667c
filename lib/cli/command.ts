import type { Clock } from "../process/clock.ts";
import type { Block } from "../text/document.ts";
import type { Progress } from "./terminal/progress.ts";

/** A flag. It takes a value if it names one. */
export interface Flag {
  about: string;
  value?: string;
  /** A letter that stands for it, as in `-f`. */
  short?: string;
  /** `words`: it takes every word up to the next flag. `many`: it may be repeated. `files`: both. */
  takes?: "words" | "many" | "files";
}

/** Flags, by name. */
export type Flags = Record<string, Flag>;

/** What people come to do, in the order in which `--help` groups the commands by it. */
export const JOBS = [
  "Set up",
  "Decide",
  "Answer a riff",
  "Use a session",
  "Run a loop",
  "Follow a loop",
  "Finish a run",
  "Maintain loop.sh",
] as const;

/** A command: how it is typed, and how to load the code that does it. */
export interface Command {
  about: string;
  job: typeof JOBS[number];
  /** Its arguments. One in brackets is optional, and one that has `…` takes the rest. */
  args?: string[];
  flags?: Flags;
  /** What its help says after the flags. */
  details?: string;
  load(): Promise<(invocation: Invocation) => Output | Promise<Output>>;
}

/** A command as it was typed. */
export interface Typed {
  args: string[];
  /** Whether a flag was given. */
  has(flag: string): boolean;
  value(flag: string): string | undefined;
  values(flag: string): string[];
}

/** All that a command's code is given. The current folder is the project folder. */
export interface Invocation extends Typed {
  /** Whether there is a person at a terminal to ask. */
  interactive: boolean;
  progress: Progress;
  signal: AbortSignal;
  clock?: Clock;
  /** The session that the command is working on, once it has one. */
  session?: string;
}

/** What a command ends with. `--json` prints `json`; otherwise `blocks` are drawn. */
export interface Output {
  json: unknown;
  blocks: Block[];
  exitCode?: number;
}
