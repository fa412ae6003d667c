import { join } from "node:path";
import { type Clock, stopwatch } from "../engines/process/clock.ts";
import type { Agents } from "./agent/agents.ts";
import type { Allowance } from "./agent/allowance.ts";
import type { Baseline } from "./baseline/baseline.ts";
import type { Copies } from "./baseline/copies.ts";
import type { Shelf } from "./baseline/shelf.ts";
import type { Branch } from "./branch/branch.ts";
import type { LoopEvent } from "./run/events.ts";
import type { Work } from "./git/work.ts";
import type { Definitions, Hooks } from "./script/hooks.ts";
import type { Settings } from "./script/settings.ts";
import type { LoopState } from "./run/state.ts";
import type { PlanFile } from "./plan/plan_file.ts";
import type { RunFiles } from "./run/run_folder.ts";
import type { ProtectedPaths } from "./watch/patterns.ts";
import type { Progress } from "./watch/progress.ts";
import type { Protection } from "./watch/protection.ts";

/** The parts of a run. None of them knows of a current task: a call carries its own. */
export interface Run {
  hooks: Hooks;
  script: Definitions;
  settings: Settings;
  agents: Agents;
  allowance: Allowance;
  /** The record, the logs and the notes. */
  files: RunFiles;
  /** The loop's files in the folder where calls work. Only in a lane are they other than `files`. */
  localFiles: RunFiles;
  branch?: Branch;
  /** The lane's number, for the part of a run that works in one. */
  lane?: number;
  /** Set if the run commits. */
  work?: Work;
  state: LoopState;
  plan: PlanFile;
  /** Set if this start took up an imported plan: what a person should be told. */
  imported?: string;
  protection: Protection;
  protectedPaths: ProtectedPaths;
  progress: Progress;
  baseline: Baseline;
  copies: Copies;
  shelf: Shelf;
  /** What has been noticed so far. Emit a `warning` to add to it. */
  warnings: ReadonlySet<string>;
  signal?: AbortSignal;
  clock: Clock;
  emit(event: LoopEvent): void;
}

/** The path of a log, as it can be opened from a lane or from the person's checkout. */
export function shownIn({ branch, files }: Run, path: string): string {
  return branch && path ? join(files.dir, path) : path;
}

/** A call, a gate or a commit that is under way. */
export interface Step extends Disposable {
  /** The path of its logs, without an extension. */
  base: string;
  /** The path of its main log. */
  log: string;
  write(bytes: Uint8Array): void;
  seconds(): number;
}

/** Announces a step, and opens its log. Disposing of it puts back any file that the step removed. */
export function beginStep(
  { files, localFiles, clock, emit }: Run,
  phase: string,
  { task = null, agent }: { task?: string | null; agent?: string } = {},
): Step {
  const base = files.nextLogBase(phase);
  const log = `${base}.log`;
  const output = files.openLog(log);
  const seconds = stopwatch(clock);
  emit({ type: "step", phase, task, log, agent });
  return {
    base,
    log,
    write: output.write,
    seconds,
    [Symbol.dispose]() {
      output[Symbol.dispose]();
      localFiles.putBack();
    },
  };
}
