import type { Driver } from "./driver.ts";
import { EngineError } from "./engine.ts";
import { AdvisedError } from "./failure.ts";
import { findProgram } from "./find_program.ts";
import { exitCause, runProgram } from "./run_program.ts";

/** A program from riffloop.yaml, run in the project folder: prompt on stdin, reply on stdout. */
export function commandDriver(command: string[], dir: string): Driver {
  const [program = ""] = command;
  const find = (): void => {
    try {
      findProgram(program, dir);
    } catch (error) {
      if (!program.includes(" ")) throw error;
      const advice = "In riffloop.yaml, give its command as a list, like [python3, my_model.py].";
      throw new AdvisedError("not installed", (error as Error).message, advice);
    }
  };
  return {
    preflight: () => Promise.try(find),
    async ask({ prompt, model = "", signal }) {
      find();
      const env = { RIFFLOOP_MODEL: model };
      const run = await runProgram(command, { cwd: dir, input: prompt, env, signal });
      if (run.code !== 0) throw new EngineError("failed", exitCause(run));
      return { text: run.stdout };
    },
  };
}
