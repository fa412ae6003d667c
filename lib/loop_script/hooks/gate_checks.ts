// A gate that an interview wrote runs all of its checks, and then lists those that failed. So each can
// be judged by itself. Any other gate is one check.
import { isClipped } from "../../text/excerpt.ts";
import { unquoted } from "../bash/quoting.ts";
import { COMMAND_DEMAND, GAP_HEADING, LINES_DEMAND } from "../regions.ts";

/** The word that a check adds to a list if it fails. */
const GAP = /\b(gaps|errors)\+=\(((?:"(?:\\[^]|[^"\\])*"|'[^']*')+)/g;

/** What the checks on a file say of it. They ask for a file to be delivered, and test nothing. */
const FILE_GAP =
  /^.* (is missing|is not executable; chmod \+x it|(lacks this text|has no line that matches): .*|must be valid (shell|Python|JSON.*)|needs at least \d.*)$/gm;

/** Stands for all the checks that a person wrote as bash, since their words can vary. */
const CUSTOM = "custom";

/** The checks that failed in one run of a gate. Null if they cannot be told apart. */
export type FailedChecks = string[] | null;

/** The one-line commands that an interview put in a gate. */
export function commandsIn(code: string): string[] {
  return gapsIn(code).filter((gap) => gap.startsWith(`${COMMAND_DEMAND}: `))
    .map((gap) => gap.slice(`${COMMAND_DEMAND}: `.length));
}

/** Which checks of the gate `code` have failed, less those that only ask for a file. */
export function failedChecks(
  code: string,
  { outcome, reason, output }: { outcome: string; reason: string; output: string },
): FailedChecks {
  if (outcome === "passed") return [];
  const gaps = gapsIn(code);
  // A line that a person has added may have ended the gate before some of its checks.
  if (gaps.length === 0 || !output.includes(gapHeadingFor(reason))) return null;
  const commands = gaps.filter((gap) => [COMMAND_DEMAND, LINES_DEMAND].includes(gap.split(":")[0]!))
    .filter((gap) => `\n${reason}\n`.includes(`\n${gap}\n`))
    .sort((a, b) => b.length - a.length);
  const rest = commands.reduce((text, gap) => text.replace(gap, ""), reason).replace(FILE_GAP, "");
  return rest.trim() ? [...commands, CUSTOM] : commands;
}

/** Whether a recorded reason is the whole list of the checks that failed, so that any other passed. */
export function listsAll(code: string, { reason }: { reason: string }): boolean {
  return gapsIn(code).includes(reason.split("\n")[0]!) && !isClipped(reason);
}

/** Whether one and the same check has failed in two runs, or may have. */
export function shareFailure(a: FailedChecks, b: FailedChecks): boolean {
  if (a?.length === 0 || b?.length === 0) return false;
  return !a || !b || a.some((check) => b.includes(check));
}

/** The messages that the checks in `code` add to a list. */
export function gapsIn(code: string, list = "gaps"): string[] {
  return [...code.matchAll(GAP)].filter(([, name]) => name === list)
    .map(([, , word]) => unquoted(word!));
}

/** The line with which such a gate begins to print its `reason`. */
export function gapHeadingFor(reason: string): string {
  return `${GAP_HEADING} ${reason.split("\n")[0]}`;
}
