import { LIMITS } from "../files/limits.ts";
import { findProgram } from "./find_program.ts";
import { readOutput } from "./read_output.ts";
import { ProcessTree } from "./reaper.ts";
import type { Spawn } from "./spawn.ts";

// A process that the reaper could not find may hold the pipes open for ever.
const DRAIN_MS = 1000;

/** One of a program's two outputs. */
export type Channel = "stdout" | "stderr";

/** How to run a program. */
export interface ProgramOptions {
  signal?: AbortSignal;
  input?: string;
  cwd?: string;
  /** The environment to start from, in place of riffloop's own. */
  baseEnv?: Record<string, string>;
  env?: Record<string, string>;
  /** Whose program it is, for `endLeftovers`. */
  owner?: string;
  /** How to start it, if it is to be confined. */
  spawn?: Spawn;
  /** Changes each of its outputs, before anything else sees that. */
  filter?(output: ReadableStream<Uint8Array>): ReadableStream<Uint8Array>;
  /** The most bytes to accept on stdout. */
  outputLimit?: number;
  /** Sees the output as it arrives. */
  onOutput?(bytes: Uint8Array, channel: Channel): void;
  /** If set, stdout goes only to `onOutput`, and the result has none of it. */
  streamsStdout?: boolean;
  /** Sees each line as it arrives, and may throw to end the run early. */
  onLine?(line: string, channel: Channel): void;
  /** Whether the program has done its job. If so, an abort ends it as a success. */
  hasFinished?(): boolean;
}

/** How a program ended. */
export interface ProgramResult extends Record<Channel, string> {
  code: number;
}

/** Runs a program to its end, or until `signal` aborts. None of its processes outlives the call. */
export async function runProgram(
  command: string[],
  options: ProgramOptions,
): Promise<ProgramResult> {
  const { signal, input = "", cwd, baseEnv, spawn, filter, onOutput, onLine } = options;
  signal?.throwIfAborted();
  const path = findProgram(command[0]!, { cwd, baseEnv });
  await using tree = new ProcessTree(options.owner);
  const pipes = new AbortController();
  let drain: ReturnType<typeof setTimeout> | undefined;
  try {
    const { child, watched } = await tree.start([path, ...command.slice(1)], {
      spawn,
      cwd,
      clearEnv: baseEnv !== undefined,
      env: { ...baseEnv, ...options.env, ...(cwd && { PWD: cwd }) },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    });
    signal?.addEventListener("abort", tree.end);
    if (signal?.aborted) tree.end();
    // It gets no work until the reaper knows of it, in case riffloop is killed in between. It may
    // also exit without reading its input; its exit code then tells the story.
    watched.then(() => new Blob([input]).stream().pipeTo(child.stdin))
      .catch(() => {});

    const exited = child.status.then(async ({ code }) => {
      await tree.end();
      if (!pipes.signal.aborted) drain = setTimeout(() => pipes.abort(), DRAIN_MS);
      return code;
    });
    const read = (channel: Channel, limit?: number): Promise<string> =>
      readOutput(filter?.(child[channel]) ?? child[channel], {
        limit,
        isStreamed: channel === "stdout" && options.streamsStdout,
        signal: pipes.signal,
        onBytes: (bytes) => onOutput?.(bytes, channel),
        onLine: onLine && ((line) => onLine(line, channel)),
      });
    const [code, stdout, stderr] = await Promise.all([
      exited,
      read("stdout", options.outputLimit),
      read("stderr", LIMITS.log),
    ]);
    if (!signal?.aborted) return { code, stdout, stderr };
    if (options.hasFinished?.()) return { code: 0, stdout, stderr };
    throw signal.reason;
  } finally {
    signal?.removeEventListener("abort", tree.end);
    pipes.abort();
    clearTimeout(drain);
  }
}

/** The exit code and the last words on stderr, for a program that gave no better account. */
export function exitCause({ code, stderr }: ProgramResult): string {
  const lines = stderr.slice(-64 * 1024).split("\n");
  const said = lines.filter((line) => line.trim() && !/^\s+at /.test(line));
  const last = said.slice(-3);
  while (last.length > 1 && last.join(" ").length > 250) last.shift();
  // A crash may name its error first, and then print much else.
  const error = said.findLast((line) => /^\w*(error|exception)\b/i.test(line));
  if (error && !last.includes(error)) last.splice(0, last.length, error);
  return [`it exited with code ${code}`, last.join(" ")].filter(Boolean).join(": ");
}
