/** The ways to brainstorm, in the order that they are shown. */
export const MODES = ["expand", "propose", "evaluate", "subtract"] as const;

/** One way to brainstorm. */
export type Mode = typeof MODES[number];

/** The mode of a round: one, or all at once. */
export type RoundMode = Mode | "all";

/** The modes that a round asks for. */
export function modesOf(mode: RoundMode): Mode[] {
  return mode === "all" ? [...MODES] : [mode];
}

/** The checks that a judge can fail a cluster on, most damning first. The last says that it could not tell. */
export const CHECKS = [
  "hallucination",
  "duplicate",
  "cheerleading",
  "mode",
  "theme",
  "unchecked",
] as const;
