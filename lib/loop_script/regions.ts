import type { ScriptComment } from "./bash/outline.ts";
import { OTHER_LOOP_SH } from "./paths.ts";

/** The regions of a loop.sh, in order. Those before SETUP are the editable ones. */
export const REGIONS = [
  "KEY OBJECTIVE",
  "PROMPTS",
  "POST PHASES",
  "VERIFY",
  "VERIFY OBJECTIVE",
  "SETUP",
  "ENGINE",
] as const;

/** A region's name. */
export type Region = typeof REGIONS[number];

const MARKER = new RegExp(
  `^#[\\s═=]*(${REGIONS.join("|")})(?:[\\s═=]*|\\s*[—–].*|\\s+-+(?:\\s.*)?)$`,
  "s",
);

/** While this is in `verify_objective()`, nothing checks the objective. */
export const GUARD = "LOOPRINTER_OBJECTIVE_TODO";

/** How a gate that an interview wrote names a command that failed, before a colon. */
export const COMMAND_DEMAND = "This command must exit 0";

/** How a gate that an interview wrote names a failed command of several lines, before a colon. */
export const LINES_DEMAND = "Each line must exit 0";

/** What a gate that an interview wrote prints before its reason for failing. */
export const GAP_HEADING = "GAP:";

/** Whether a script has any region marker. Without one it is somebody else's, and is left alone. */
export function isLoopScript(source: string): boolean {
  return source.split("\n").some((line) => MARKER.test(line.trim()));
}

/** Why a script with no region markers is refused. */
export const NOT_A_LOOP_SCRIPT =
  `it has no region markers, such as "# ${REGIONS[0]}", so it is not ` +
  `one of riffloop's scripts. Give riffloop's another name, as in --file ${OTHER_LOOP_SH}`;

/** The comment that starts each region. Refuses, by line, a missing, repeated or misplaced one. */
export function findMarkers(
  comments: ScriptComment[],
  refuse: (state: string) => Error,
): Record<Region, ScriptComment> {
  const markers: Partial<Record<Region, ScriptComment>> = {};
  for (const comment of comments) {
    const name = comment.within ? undefined : MARKER.exec(comment.text)?.[1] as Region | undefined;
    if (name && markers[name]) {
      throw refuse(
        `line ${comment.start} repeats the "# ${name}" marker of line ${markers[name].start}. ` +
          "Reword or delete one of them.",
      );
    }
    if (name) markers[name] = comment;
  }
  if (Object.keys(markers).length === 0) throw refuse(NOT_A_LOOP_SCRIPT);
  let previous = { line: 1, name: "" };
  for (const name of REGIONS) {
    const line = markers[name]?.start;
    if (line === undefined) {
      throw refuse(
        `the "# ${name}" marker is missing after line ${previous.line}. ` +
          "Put that comment back, on its own line and outside any function.",
      );
    }
    if (line < previous.line) {
      throw refuse(
        `the "# ${name}" marker on line ${line} must come after "# ${previous.name}" on line ` +
          `${previous.line}. Move its region there.`,
      );
    }
    previous = { line, name };
  }
  return markers as Record<Region, ScriptComment>;
}

/** The format of the loop.sh that this release writes, and the newest that it knows. */
export const LOOP_FORMAT = 2;
