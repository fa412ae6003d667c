import { findProgram } from "./find_program.ts";
import { readOutput, readTail } from "./read_output.ts";
import { startReaper } from "./reaper.ts";

// A daemon that the program started may hold its pipes open for ever.
const DRAIN_MS = 1000;

interface RunOptions {
  signal: AbortSignal;
  input?: string;
  cwd?: string;
  env?: Record<string, string>;
  /** Sees each line of stdout as it arrives, and may throw to end the run early. */
  onLine?: (line: string) => void;
}

/** How a program ended. `stderr` is only the last part of it. */
export interface Run {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end, or until `signal` aborts. None of its processes outlives the call. */
export async function runProgram(command: string[], options: RunOptions): Promise<Run> {
  const [program = "", ...args] = command;
  const { signal, input = "", cwd, env, onLine } = options;
  signal.throwIfAborted();
  const path = findProgram(program, cwd);
  const reaper = startReaper();
  const pipes = new AbortController();
  let drain: ReturnType<typeof setTimeout> | undefined;
  signal.addEventListener("abort", reaper.reap);
  try {
    const child = new Deno.Command(path, {
      args,
      cwd,
      env: { ...env, ...(cwd && { PWD: cwd }), RIFFLOOP_DEPTH: "1" },
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    child.ref();
    // It gets no work until the reaper knows of it, in case riffloop is killed in between. It may
    // also exit without reading its input; its exit code then tells the story.
    reaper.watch(child.pid).then(() => new Blob([input]).stream().pipeTo(child.stdin))
      .catch(() => {});

    const exited = child.status.then(async ({ code }) => {
      await reaper.reap();
      if (!pipes.signal.aborted) drain = setTimeout(() => pipes.abort(), DRAIN_MS);
      return code;
    });
    const [code, stdout, stderr] = await Promise.all([
      exited,
      readOutput(child.stdout, { onLine, signal: pipes.signal }),
      readTail(child.stderr, pipes.signal),
    ]);
    signal.throwIfAborted();
    return { code, stdout, stderr };
  } finally {
    signal.removeEventListener("abort", reaper.reap);
    pipes.abort();
    clearTimeout(drain);
    await reaper.reap();
  }
}

/** The exit code and the last words on stderr, for a program that gave no better account. */
export function exitCause({ code, stderr }: Run): string {
  const lines = stderr.split("\n").filter((line) => line.trim() && !/^\s+at /.test(line));
  const last = lines.slice(-3);
  while (last.length > 1 && last.join(" ").length > 250) last.shift();
  return [`it exited with code ${code}`, last.join(" ")].filter(Boolean).join(": ");
}
