// Commands for a person to type.
import { basename } from "node:path";
import type { Block } from "../text/document.ts";
import { shellWord } from "../text/phrases.ts";

/** The command that carries on with a session, given by its name or its path. */
export function runLine(session: string, ...flags: string[]): string {
  return ["riffloop run", shellWord(basename(session)), ...flags].join(" ");
}

/** Commands, as a block to copy from. */
export function command(...lines: string[]): Block {
  return { verbatim: lines.join("\n"), language: "sh" };
}
