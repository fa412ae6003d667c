import { findProgram } from "../../process/find_program.ts";
import {
  exitCause,
  type ProgramOptions,
  type ProgramResult,
  runProgram,
} from "../../process/run_program.ts";
import type { Worker } from "../adapter.ts";
import type { EngineReply } from "../engine.ts";
import { CallError } from "../failure.ts";
import { ANSWERING, noResult } from "./common/agent_cli.ts";

/** EX_TEMPFAIL, with which a command says that it has met a rate limit. */
const TRY_LATER = 75;

/** A program of the person's own, run in the project folder: prompt on stdin, reply on stdout. */
export function commandAdapter(command: string[], dir: string): Worker {
  const [program = ""] = command;
  const find = (baseEnv?: Record<string, string>): void => {
    try {
      findProgram(program, { cwd: dir, baseEnv });
    } catch (error) {
      if (!program.includes(" ")) throw error;
      const advice = "In riffloop.yaml, give its command as a list, like [python3, my_model.py].";
      throw new CallError("not installed", (error as Error).message, { advice });
    }
  };
  return {
    program,
    isCommand: true,
    preflight: () => Promise.try(find),
    async ask({ prompt, model = "", baseEnv, signal }) {
      find(baseEnv);
      const env = { ...ANSWERING, RIFFLOOP_MODEL: model };
      const run = await runProgram(command, { cwd: dir, input: prompt, baseEnv, env, signal });
      const reason = run.code === TRY_LATER ? "rate limited" : "failed";
      if (run.code !== 0) throw new CallError(reason, exitCause(run));
      return { text: run.stdout };
    },
    async work(request) {
      const { prompt: input, model = "", args } = request;
      const env = { ...request.env, RIFFLOOP_MODEL: model };
      const decoder = new TextDecoder();
      const onOutput: ProgramOptions["onOutput"] = (bytes, channel) => {
        request.onOutput?.(bytes, channel);
        const text = channel === "stdout" ? decoder.decode(bytes, { stream: true }) : "";
        if (text.trim()) request.onActivity({ type: "said", text });
      };
      const options = { ...request, input, env, onOutput };
      return workReplyOf(await runProgram([...command, ...args], options));
    },
  };
}

function workReplyOf(run: ProgramResult): EngineReply {
  if (run.code === 0) return { text: run.stdout };
  // A command may give its cause on either stream.
  const cause = exitCause({ ...run, stderr: run.stderr.trim() || run.stdout });
  throw new CallError(run.code === TRY_LATER ? "rate limited" : noResult(run).reason, cause);
}
