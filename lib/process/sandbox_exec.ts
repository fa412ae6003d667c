// Confinement on macOS: sandbox-exec starts each program under a profile.
import { findProgram, type SearchPlace } from "./find_program.ts";
import { exitCause, runProgram } from "./run_program.ts";
import { type Confiner, spawnFreely } from "./spawn.ts";

/** Throws if it cannot start a program, as inside another sandbox. */
export async function openSandboxExec(place: SearchPlace): Promise<Confiner> {
  const program = findProgram("sandbox-exec", place);
  const confiner: Confiner = {
    name: "sandbox-exec",
    allowing: (writable) => (command, options) =>
      spawnFreely([program, "-p", profileFor(writable), ...command], options),
    [Symbol.dispose]() {},
  };
  const trial = await runProgram(["/bin/sh", "-c", ":"], { spawn: confiner.allowing(["/dev"]) });
  if (trial.code !== 0) throw new Error(`sandbox-exec does not start: ${exitCause(trial)}`);
  return confiner;
}

/** The profile that allows everything but writes elsewhere. Of two rules, the later one counts. */
export function profileFor(writable: string[]): string {
  const places = writable.map((path) => `  (subpath "${path.replace(/["\\]/g, "\\$&")}")\n`);
  return `(version 1)\n(allow default)\n(deny file-write*)\n(allow file-write*\n${
    places.join("")
  })\n`;
}
