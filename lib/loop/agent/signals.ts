// What the loop listens for in an agent's final message.
import { clipped, oneLine } from "../../text/phrases.ts";

const SIGNAL = /<promise>([\w-]+)<\/promise>/g;
const ON_ITS_OWN_LINE = new RegExp(String.raw`^[ \t]*${SIGNAL.source}[ \t\r]*$`, "gm");
/** From a fence to one of the same kind that is at least as long, or else to the end. */
const CODE_BLOCK = /^[ \t]*(`{3,}(?!.*`)|~{3,}(?!~))[^]*?(^[ \t]*\1[`~]*[ \t]*$|(?![^]))/gm;

/** "Caveat:", perhaps numbered, as a heading, in bold or in a list. */
const CAVEAT = /^[-*_#>\d.) \t]{0,12}caveats?(?: \d+)?[*_]{0,2}(?::[*_]{0,2}|[ \t]*$)/i;
const BULLET = /^ {0,3}(?:[-*+]|\d+[.)]) /;
const NOTHING = /^\s*(none|n\/a)\.?\s*$/i;
const MOST_CAVEATS = 20;

/** The signal that a final message gives. One counts only on a line of its own, outside code. */
export function signalIn(message: string): string | undefined {
  const signals = [...message.replace(CODE_BLOCK, "").matchAll(ON_ITS_OWN_LINE)].map(([, name]) =>
    name!
  );
  return signals.includes("BLOCKED") ? "BLOCKED" : signals.at(-1);
}

/** Why a signal that is in `message` did not count, if that is so. */
export function straySignalIn(message: string): string | undefined {
  const stray = signalIn(message) === undefined && message.match(SIGNAL)?.at(-1);
  if (!stray) return undefined;
  return `Its ${stray} did not count: a signal must be on a line of its own, in plain text, outside any code block.`;
}

/** What a final message says that a person should know. The briefing asks for these. */
export function caveatsIn(message: string): string[] {
  const caveats: string[] = [];
  // A caveat lasts to the end of its paragraph. A label with no words is followed by a list of them.
  let [isOpen, isList, isAwaited] = [false, false, false];
  for (const line of withoutSignals(message).split(/\r?\n/)) {
    const isLabel = CAVEAT.test(line);
    const words = line.replace(isLabel ? CAVEAT : BULLET, "").trim();
    if (isLabel) isList = isAwaited = !words;
    if (!words || NOTHING.test(words)) {
      [isOpen, isAwaited] = [false, isAwaited && !words];
    } else if (isLabel || isAwaited || (BULLET.test(line) && (isList || isOpen))) {
      caveats.push(words);
      [isOpen, isAwaited] = [true, false];
    } else if (isOpen) caveats.push(`${caveats.pop()} ${words}`);
    else isList = false;
  }
  const shown = caveats.slice(0, MOST_CAVEATS).map((text) => clipped(oneLine(text), 600));
  const more = caveats.length - shown.length;
  return more > 0 ? [...shown, `${more} more are in its log.`] : shown;
}

/** A message without the lines that are signals. */
export function withoutSignals(message: string): string {
  return message.replace(ON_ITS_OWN_LINE, "").trim();
}
