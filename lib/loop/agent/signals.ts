// What the loop listens for in an agent's final message.
import { clipped, oneLine } from "../../text/phrases.ts";

const SIGNAL = /<promise>([\w-]+)<\/promise>/g;
const ON_ITS_OWN_LINE = new RegExp(String.raw`^[ \t]*${SIGNAL.source}[ \t\r]*$`, "gm");

/** "Caveat:", perhaps as a heading, in bold or in a list, and the rest of its paragraph. */
const CAVEAT =
  /^[-*_#> \t]{0,12}caveats?[*_]{0,2}(?::[*_]{0,2}|[ \t]*$)\s*(.+(?:\n(?![-*_#> \t]{0,12}caveat)[ \t]*\S.*)*)/gim;
const MOST_CAVEATS = 10;

/** The signal that a final message gives. One counts only on a line of its own, outside code. */
export function signalIn(message: string): string | undefined {
  const prose = message.split(/^[ \t]*```[^`\n]*$/m).filter((_, index) => index % 2 === 0);
  const signals = [...prose.join("\n").matchAll(ON_ITS_OWN_LINE)].map(([, name]) => name!);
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
  return [...withoutSignals(message.replaceAll("\r", "")).matchAll(CAVEAT)]
    .flatMap(([, text]) => text!.split(/^ {0,3}(?:[-*]|\d+\.) /m))
    .map((text) => clipped(oneLine(text), 600))
    .filter((text) => !/^(none|n\/a|)\.?$/i.test(text)).slice(0, MOST_CAVEATS);
}

/** A message without the lines that are signals. */
export function withoutSignals(message: string): string {
  return message.replace(ON_ITS_OWN_LINE, "").trim();
}
