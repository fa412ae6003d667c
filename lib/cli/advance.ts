import { playSession } from "../project/sessions.ts";
import type { StartOptions } from "../session/options.ts";
import type { Played } from "../session/play.ts";
import type { RunMode } from "../session/step_control.ts";
import type { PlayOptions } from "../session/tool_context.ts";
import type { Invocation, Output } from "./command.ts";
import { sessionOutput } from "./session_output.ts";

/** The options for starting a session, from the flags. */
export function startOptions(call: Invocation): StartOptions {
  return { name: call.value("name"), onEvent: call.progress.onEvent };
}

/** The options for playing a session, from the flags. */
export function playOptions({ has, signal, progress }: Invocation, runMode: RunMode): PlayOptions {
  const { onEvent, onTurn } = progress;
  const flags = { retry: has("retry"), refresh: has("refresh") };
  return { dir: Deno.cwd(), runMode, ...flags, signal, onEvent, onTurn };
}

/** Plays a session as the flags ask. */
export function playAsAsked(
  call: Invocation,
  folder: string,
  runMode: RunMode = "run",
): Promise<Played> {
  call.session = folder;
  const consent = call.has("dry-run") ? {} : { yes: call.has("yes"), force: call.has("force") };
  const far = call.has("start-only") ? "read" : runMode;
  return playSession(folder, { ...playOptions(call, far), ...consent });
}

/** Plays a session as the flags ask, and says how it stands. */
export async function advance(
  call: Invocation,
  folder: string,
  runMode?: RunMode,
): Promise<Output> {
  const output = sessionOutput(call, await playAsAsked(call, folder, runMode));
  return call.has("start-only") ? { ...output, exitCode: 0 } : output;
}
