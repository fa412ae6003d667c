import { join } from "node:path";
import { type Clock, stopwatch } from "../engines/process/clock.ts";
import type { Agents } from "./agent/agents.ts";
import type { Allowance } from "./agent/allowance.ts";
import type { Baseline } from "./baseline/baseline.ts";
import type { Copies } from "./baseline/copies.ts";
import type { Shelf } from "./baseline/shelf.ts";
import type { Branch } from "./branch/branch.ts";
import type { Work } from "./git/work.ts";
import type { PlanFile } from "./plan/plan_file.ts";
import type { HandOff } from "./run/hand_off.ts";
import type { Inbox } from "./run/inbox.ts";
import type { Recorder } from "./run/record.ts";
import type { RunFolder } from "./run/run_folder.ts";
import type { RunState } from "./run/state.ts";
import type { Definitions, Hooks } from "./script/hooks.ts";
import type { Settings } from "./script/settings.ts";
import type { ProtectedPaths } from "./watch/patterns.ts";
import type { Progress } from "./watch/progress.ts";
import type { Protection } from "./watch/protection.ts";

/** The parts of a run. None of them knows of a current task: a call carries its own. */
export interface Run extends Recorder {
  hooks: Hooks;
  script: Definitions;
  settings: Settings;
  agents: Agents;
  allowance: Allowance;
  folder: RunFolder;
  /** The output/ where calls work. */
  handOff: HandOff;
  inbox: Inbox;
  branch?: Branch;
  /** The lane's number, for the part of a run that works in one. */
  lane?: number;
  /** Set if the run commits. */
  work?: Work;
  state: RunState;
  plan: PlanFile;
  /** How this start found things. If it left an earlier run behind, or took up an imported plan, it says so. */
  opening: { resumed: boolean; superseded?: string; imported?: string };
  protection: Protection;
  protectedPaths: ProtectedPaths;
  progress: Progress;
  baseline: Baseline;
  copies: Copies;
  shelf: Shelf;
  signal?: AbortSignal;
  clock: Clock;
}

/** The path of a log, as it can be opened from a lane or from the person's checkout. */
export function shownIn({ branch }: Run, path: string): string {
  return branch && path ? join(branch.dir, path) : path;
}

/** Reads output/ back, and hands out again what has been deleted there, which it returns. */
export function syncOutput({ handOff, emit }: Run): string[] {
  const gone = handOff.sync();
  const message = "The loop's own files had been removed, and are put back.";
  if (gone.length > 0) emit({ type: "notice", message });
  return gone;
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

/** Announces a step, and opens its log. Disposing of it reads back what the step did to output/. */
export function beginStep(
  run: Run,
  phase: string,
  { task = null, agent }: { task?: string | null; agent?: string } = {},
): Step {
  const { folder, clock, emit } = run;
  const base = folder.nextLog(phase);
  const log = `${base}.log`;
  const output = folder.openLog(log);
  syncOutput(run);
  const seconds = stopwatch(clock);
  emit({ type: "step", phase, task, log, agent });
  const guard = run.handOff.guardSteering();
  return {
    base,
    log,
    write: output.write,
    seconds,
    [Symbol.dispose]() {
      using _guarded = guard;
      output[Symbol.dispose]();
      syncOutput(run);
    },
  };
}
