import type { Driver } from "./driver.ts";
import { EngineError } from "./engine.ts";
import { findProgram } from "./find_program.ts";
import { exitCause, type Run, runProgram } from "./run_program.ts";

/** The part of a driver that every program on PATH has in common. */
export function onPath(
  program: string,
  env: Record<string, string> = {},
): Required<Pick<Driver, "preflight" | "version">> {
  return {
    preflight: () => Promise.try(() => void findProgram(program)),
    async version(signal) {
      const run = await runProgram([program, "--version"], { signal, env, cwd: "/" });
      if (run.code !== 0) throw new EngineError("failed", exitCause(run));
      return /\d+(\.\d+)+/.exec(run.stdout + run.stderr)?.[0];
    },
  };
}

/** The failure of a run that printed neither a result nor an error in its usual form. */
export function noResult(run: Run): EngineError {
  if (run.code !== 0) return new EngineError("failed", exitCause(run));
  if (!run.stdout.trim()) return new EngineError("empty", "it printed nothing");
  return new EngineError("malformed", "its output held no result");
}
