// Starting and playing a session as its flags ask.
import { InputError } from "../../errors.ts";
import { playSession } from "../../project/sessions.ts";
import type { Played, PlayOptions } from "../../session/play.ts";
import type { NewSessionOptions } from "../../session/session_state.ts";
import type { RunMode } from "../../session/step_control.ts";
import type { Invocation, Output } from "../command.ts";
import { mentionProject } from "./locate.ts";
import { awaitsReplies, sessionOutput } from "./session_output.ts";

/** The `--topic` or `--theme`. If it was left out, a person at a terminal is asked for it. */
export async function subjectOf(invocation: Invocation, flag: "topic" | "theme"): Promise<string> {
  const given = invocation.value(flag);
  if (given !== undefined) return given;
  if (invocation.interactive) {
    return await (await import("../terminal/ask.ts")).askText(`What is the ${flag}?`);
  }
  throw new InputError(`Cannot start: there is no ${flag}. Give one with --${flag} TEXT`);
}

/** The options for starting a session, from the flags. */
export function startOptions(invocation: Invocation): NewSessionOptions {
  mentionProject(invocation);
  return { name: invocation.value("name"), onEvent: invocation.progress.onEvent };
}

/** The options for playing a session, from the flags. */
export function playOptions({ has, signal, progress }: Invocation, runMode: RunMode): PlayOptions {
  const { onEvent, onTurn } = progress;
  const flags = { retry: has("retry"), refresh: has("refresh") };
  return { dir: Deno.cwd(), runMode, ...flags, signal, onEvent, onTurn };
}

/** Plays a session as the flags ask. With `--wait`, that goes on for as long as replies are given. */
export async function playAsAsked(
  invocation: Invocation,
  folder: string,
  runMode: RunMode = "run",
): Promise<Played> {
  invocation.session = folder;
  const consent = invocation.has("dry-run")
    ? {}
    : { yes: invocation.has("yes"), force: invocation.has("force") };
  const mode = invocation.has("start-only") ? "read" : runMode;
  const options = { ...playOptions(invocation, mode), ...consent };
  let played = await playSession(folder, options);
  while (invocation.has("wait") && mode !== "read" && awaitsReplies(played.state)) {
    const { takeReplies } = await import("./take_replies.ts");
    if (!await takeReplies(invocation, played.state)) break;
    const known = played.state.failures.map((failure) => failure.call);
    // A second retry would ask again for the very reply that was just given, were it unusable.
    played = await playSession(folder, { ...options, retry: false });
    for (const { call, message } of played.state.failures) {
      if (!known.includes(call)) invocation.progress.say(`✗ ${call}: ${message}`);
    }
  }
  return played;
}

/** Plays a session as the flags ask, and says how it stands. */
export async function advance(
  invocation: Invocation,
  folder: string,
  runMode?: RunMode,
): Promise<Output> {
  const output = sessionOutput(invocation, await playAsAsked(invocation, folder, runMode));
  return invocation.has("start-only") ? { ...output, exitCode: 0 } : output;
}
