import { InputError } from "../../errors.ts";
import type { StartOptions } from "../../loop/prepare_run.ts";
import { EXIT } from "../../loop/run/ending.ts";
import type { LoopResult } from "../../loop/run/events.ts";
import { runLoop } from "../../loop/run_loop.ts";
import { assignments } from "../../loop_script/hooks/hooks.ts";
import type { Launcher } from "../../loop_script/hooks/open_script.ts";
import { checkedNumber } from "../../loop_script/hooks/settings.ts";
import { isAlive } from "../../process/reaper.ts";
import type { Invocation, Output, Typed } from "../command.ts";
import { chosenRun, settingsIn } from "../loop_options.ts";
import { LoopScreen } from "../terminal/loop_screen.ts";
import { streamOf } from "../terminal/print.ts";

/** loop.sh sets this to its pid and then its settings, with the unit separator between them. */
const LAUNCHER = "RIFFLOOP_LAUNCHER";
const SIGPIPE_EXIT = 141;

/** `riffloop loop run`, which is also what loop.sh starts. */
export async function run(invocation: Invocation): Promise<Output> {
  const options = { file: invocation.value("file"), ...chosenRun(invocation) };
  return await runOnScreen(invocation, { ...options, ...agentAndLimit(invocation.args) });
}

/** `riffloop loop resume` */
export async function resume(invocation: Invocation): Promise<Output> {
  const { resumption } = await import("../../project/runs/resume_run.ts");
  const options = { ...resumeOptionsIn(invocation), run: invocation.args[0] };
  return await runOnScreen(invocation, await resumption(options));
}

/** What the flags say of how a run is to carry on. */
export function resumeOptionsIn(
  typed: Typed,
): Pick<StartOptions, "agent" | "maxCalls" | "settings"> {
  const { value } = typed;
  return {
    agent: value("agent"),
    maxCalls: callLimitIn(value("max-calls")),
    settings: settingsIn(typed),
  };
}

/** Runs a loop to its end, and shows it as it goes. */
export async function runOnScreen(
  invocation: Invocation,
  options: StartOptions,
): Promise<Output & { json: LoopResult }> {
  const launcher = takeLauncher();
  const stop = new AbortController();
  using screen = new LoopScreen(streamOf(invocation), () => stop.abort({ exitCode: SIGPIPE_EXIT }));
  using _watch = launcher && whenKilled(launcher, () => stop.abort({ exitCode: EXIT.killed }));
  const result = await runLoop({
    ...options,
    launcher,
    clock: invocation.clock,
    signal: AbortSignal.any([invocation.signal, stop.signal]),
    onEvent: screen.onEvent,
  });
  return { json: result, blocks: [], exitCode: result.exit };
}

function agentAndLimit(args: string[]): { agent?: string; maxCalls?: number } {
  // A shell splits `claude, codex` in two.
  if (args[0]?.endsWith(",") && /^[a-z]/i.test(args[1] ?? "")) return { agent: args.join("") };
  const [agent, limit, extra] = /^(-?\d|$)/.test(args[0] ?? "") ? [undefined, ...args] : args;
  if (extra !== undefined) {
    throw new InputError(
      "Cannot start: too many arguments. Give the agent, then max_calls, or see --help.",
    );
  }
  return { agent, maxCalls: callLimitIn(limit) };
}

function callLimitIn(text?: string): number | undefined {
  return text ? checkedNumber(text, { name: "max_calls", kind: "a whole number" }) : undefined;
}

function takeLauncher(): Launcher | undefined {
  const [pid, ...settings] = Deno.env.get(LAUNCHER)?.split("\x1f") ?? [];
  // An agent or a gate may start a loop of its own.
  Deno.env.delete(LAUNCHER);
  return pid ? { pid: Number(pid), variables: assignments(settings) } : undefined;
}

/** A `kill -9` of loop.sh sends the engine no signal, so it has to look. */
function whenKilled({ pid }: Launcher, act: () => void): Disposable {
  const parent = Deno.ppid;
  // The id of a dead process lives on until it is collected, but its children get a new parent.
  const timer = setInterval(() => (Deno.ppid !== parent || !isAlive(pid)) && act(), 100);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}
