import { playSession } from "../../project/sessions.ts";
import type { StartOptions } from "../../session/options.ts";
import type { Played } from "../../session/play.ts";
import type { RunMode } from "../../session/step_control.ts";
import type { PlayOptions } from "../../session/tool_context.ts";
import type { Invocation, Output } from "../command.ts";
import { mentionProject } from "./locate.ts";
import { awaitsReplies, sessionOutput } from "./session_output.ts";

/** The options for starting a session, from the flags. */
export function startOptions(call: Invocation): StartOptions {
  mentionProject(call);
  return { name: call.value("name"), onEvent: call.progress.onEvent };
}

/** The options for playing a session, from the flags. */
export function playOptions({ has, signal, progress }: Invocation, runMode: RunMode): PlayOptions {
  const { onEvent, onTurn } = progress;
  const flags = { retry: has("retry"), refresh: has("refresh") };
  return { dir: Deno.cwd(), runMode, ...flags, signal, onEvent, onTurn };
}

/** Plays a session as the flags ask. With `--wait`, that goes on for as long as replies are given. */
export async function playAsAsked(
  call: Invocation,
  folder: string,
  runMode: RunMode = "run",
): Promise<Played> {
  call.session = folder;
  const consent = call.has("dry-run") ? {} : { yes: call.has("yes"), force: call.has("force") };
  const far = call.has("start-only") ? "read" : runMode;
  const options = { ...playOptions(call, far), ...consent };
  let played = await playSession(folder, options);
  while (call.has("wait") && far !== "read" && awaitsReplies(played.state)) {
    const { takeReplies } = await import("./take_replies.ts");
    if (!await takeReplies(call, played.state)) break;
    const known = played.state.failures.map((failure) => failure.call);
    // A second retry would ask again for the very reply that was just given, were it unusable.
    played = await playSession(folder, { ...options, retry: false });
    for (const { call: name, message } of played.state.failures) {
      if (!known.includes(name)) call.progress.say(`✗ ${name}: ${message}`);
    }
  }
  return played;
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
