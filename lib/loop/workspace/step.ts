import { type Clock, stopwatch } from "../../process/clock.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import type { HandOff } from "../run/hand_off.ts";
import type { Recorder } from "../run/record.ts";
import type { RunFolder } from "../run/run_folder.ts";

/** What a step needs of its run. */
export interface StepContext extends Recorder {
  folder: RunFolder;
  /** The output/ where the step works. */
  handOff: HandOff;
  secrets: Secrets;
  clock: Clock;
  signal?: AbortSignal;
}

/** A call, a gate or a commit that is under way. */
export interface Step extends Disposable {
  /** The path of its logs, without an extension. */
  base: string;
  /** The path of its main log. */
  log: string;
  write(bytes: Uint8Array): void;
  /** Marks in the log that its check runs again, and how. */
  again(how: string): void;
  seconds(): number;
  /** Reads output/ back, and hands out again what has been deleted there, which it returns. */
  readBack(): string[];
}

/** Announces a step, and opens its log. Disposing of it reads output/ back, unless that has been done. */
export function beginStep(
  { folder, handOff, clock, emit }: StepContext,
  phase: string,
  { task = null, agent }: { task?: string | null; agent?: string } = {},
): Step {
  function sync(): string[] {
    const gone = handOff.sync();
    const message = "The loop's own files had been removed, and are put back.";
    if (gone.length > 0) emit({ type: "notice", message });
    return gone;
  }

  const base = folder.nextLog(phase);
  const log = `${base}.log`;
  const output = folder.openLog(log);
  sync();
  const seconds = stopwatch(clock);
  emit({ type: "step", phase, task, log, agent });
  const guard = handOff.guardSteering();
  let isReadBack = false;
  return {
    base,
    log,
    write: output.write,
    again: (how) => output.write(new TextEncoder().encode(`\n--- Once more, ${how} ---\n`)),
    seconds,
    readBack() {
      isReadBack = true;
      return sync();
    },
    [Symbol.dispose]() {
      using _guarded = guard;
      output[Symbol.dispose]();
      if (!isReadBack) sync();
    },
  };
}
