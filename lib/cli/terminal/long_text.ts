// Takes a text of many lines from standard input, such as a model's reply.
import { on } from "node:events";
import process from "node:process";
import { InputError } from "../../errors.ts";
import { inMebibytes } from "../../files/limits.ts";
import { counted } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { fitted } from "../../text/terminal.ts";
import { Interrupted } from "../interruption.ts";
import { PastingInput, unfolded } from "./pasting.ts";
import { print } from "./print.ts";
import { screenOf } from "./screen.ts";

const [CTRL_C, CTRL_D, ENTER, BACKSPACE] = ["\x03", "\x04", "\r", "\x7f"];
const CLEAR_LINE = "\r\x1b[K";

/** A paste that the terminal does not mark may pause at a line's end, but not for this long. */
const QUIET_MILLISECONDS = 150;

/** What is pasted or typed before Enter, or else all that is piped in. It is "" if the input ended. */
export function readLongText(options: { signal: AbortSignal; limit: number }): Promise<string> {
  return Deno.stdin.isTerminal() ? typed(options.signal) : piped(options);
}

async function piped({ signal, limit }: { signal: AbortSignal; limit: number }): Promise<string> {
  if (process.stdin.readableEnded) return "";
  let text = "";
  try {
    const input = process.stdin.setEncoding("utf8").resume();
    for await (const [chunk] of on(input, "data", { signal, close: ["end"] })) {
      if ((text += chunk).length <= limit) continue;
      throw new InputError(`Cannot take the reply: it is over the limit of ${inMebibytes(limit)}`);
    }
    return text;
  } finally {
    process.stdin.pause();
  }
}

async function typed(signal: AbortSignal): Promise<string> {
  using input = new PastingInput(Deno.stderr);
  let text = "";
  let sending: ReturnType<typeof setTimeout> | undefined;
  try {
    input.setRawMode(true);
    showProgress(text);
    for await (const [keys] of on(input.setEncoding("utf8"), "data", { signal, close: ["end"] })) {
      clearTimeout(sending);
      if (keys.includes(CTRL_C)) throw new Interrupted();
      text = edited(text, keys);
      if (keys.includes(CTRL_D)) break;
      if (keys.endsWith(ENTER) && text) sending = setTimeout(() => input.end(), QUIET_MILLISECONDS);
      showProgress(text);
    }
    return text;
  } finally {
    clearTimeout(sending);
    input.setRawMode(false);
    print(Deno.stderr, CLEAR_LINE);
  }
}

function edited(text: string, keys: string): string {
  return unfolded(keys).replace(/\r\n?/g, "\n").split(BACKSPACE).map(printable)
    .reduce((soFar, more, at) => (at > 0 ? soFar.replace(/.$/su, "") : soFar) + more, text)
    .trimStart();
}

function showProgress(text: string): void {
  const lines = text.trimEnd().split("\n");
  const state = text
    ? `${counted(lines.length, "line")}; Enter sends`
    : "Enter sends, Ctrl-J starts a line, Ctrl-D stops";
  const line = `(${state}) › ${lines.at(-1)!.slice(-40)}`;
  print(Deno.stderr, CLEAR_LINE + fitted(line, screenOf(Deno.stderr).columns));
}
