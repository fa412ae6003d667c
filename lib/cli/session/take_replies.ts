// `--wait`: the manual engine offers each prompt, and takes its reply as a paste or as a file.
import { Buffer } from "node:buffer";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../files/limits.ts";
import { readOptionalText } from "../../files/read_text.ts";
import { writeText } from "../../files/write_text.ts";
import { secretFinderFor } from "../../secrets/find_secrets.ts";
import { reveal } from "../../session/folder/private_context.ts";
import { SessionFiles } from "../../session/folder/session_files.ts";
import { maskReply } from "../../session/replies/mask_reply.ts";
import type { SessionState } from "../../session/session_state.ts";
import { counted, oneLine } from "../../text/phrases.ts";
import type { Invocation } from "../command.ts";
import { readLongText } from "../terminal/long_text.ts";
import { print } from "../terminal/print.ts";
import { byPrompt } from "./session_output.ts";

const POLL_MILLISECONDS = 200;

/** Takes the replies that a session waits for, until the input ends. Returns whether it took any. */
export async function takeReplies(
  invocation: Invocation,
  { waiting }: SessionState,
): Promise<boolean> {
  let hasTaken = false;
  const find = secretFinderFor(Deno.cwd());
  for (const { prompt, text: saved, replies } of byPrompt(waiting)) {
    const { prompt: text, held } = reveal(
      saved,
      new SessionFiles(dirname(dirname(prompt)), false),
    );
    const mask = (reply: string): Promise<string> =>
      maskReply(reply, { dir: Deno.cwd(), held, find });
    const copied = offerToClipboard(text) ? ", and on your clipboard if the terminal allows" : "";
    const takers = replies.length > 1
      ? ` It needs ${counted(replies.length, "reply", "replies")}.`
      : "";
    if (prompt.endsWith(".correction.prompt.md")) {
      invocation.progress.say(
        "That reply could not be used. The next prompt says why, and asks again.",
      );
    }
    invocation.progress.say(`\nThe prompt is in this file${copied}.${takers}\n  ${prompt}`);
    for (const file of replies) {
      if (!await takeReply(invocation, { file, prompt: text, mask })) return hasTaken;
      invocation.progress.say(`✓ ${basename(file, ".reply.md")}`);
      hasTaken = true;
    }
  }
  return hasTaken;
}

/** OSC 52 asks the terminal to copy, which works over ssh too. No terminal says whether it did. */
function offerToClipboard(text: string): boolean {
  return Deno.stderr.isTerminal() &&
    print(Deno.stderr, `\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
}

async function takeReply(
  { progress, signal }: Invocation,
  { file, prompt, mask }: { file: string; prompt: string; mask(reply: string): Promise<string> },
): Promise<boolean> {
  while (!savedIn(file)) {
    progress.say(`Paste the reply, or save it as:\n  ${file}`);
    const pasted = (await untilPastedOrSaved(file, signal))?.trim();
    if (!pasted) break;
    if (oneLine(pasted) !== oneLine(prompt)) writeText(file, `${await mask(pasted)}\n`);
    else progress.say("That is the prompt itself, so it was not saved.");
  }
  return savedIn(file) !== "";
}

/** What is pasted, unless the file is saved first. */
async function untilPastedOrSaved(file: string, signal: AbortSignal): Promise<string | undefined> {
  const over = new AbortController();
  const either = AbortSignal.any([signal, over.signal]);
  const reading = readLongText({ signal: either, limit: LIMITS.reply });
  try {
    return await Promise.race([reading, untilSaved(file, either)]);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    over.abort();
    await reading.catch(() => {});
  }
}

/** Resolves once the file has text that has stopped changing. */
async function untilSaved(file: string, signal: AbortSignal): Promise<undefined> {
  for (let before = "";;) {
    await sleep(POLL_MILLISECONDS, undefined, { signal });
    const now = savedIn(file);
    if (now && now === before) return;
    before = now;
  }
}

function savedIn(file: string): string {
  return readOptionalText(file, { limit: LIMITS.reply })?.trim() ?? "";
}
