import { engineSetting } from "../engines/engine_name.ts";
import { choice, flag, mapping, number, text } from "../files/fields.ts";
import * as z from "../files/zod.ts";
import { contextSetting } from "../session/folder/context_files.ts";

const MOST_ROUNDS = 6;

/** A rally's settings in session.md. */
export const rallySettings = mapping({
  topic: text(),
  rounds: number(z.number().int()).default(3),
  host: engineSetting.default("claude"),
  backend: engineSetting.default("codex"),
  context: contextSetting,
  repo: flag().default(false),
  relay: choice(["phone-a-friend"]).optional(),
});

/** A rally's settings. */
export type RallySettings = z.output<typeof rallySettings>;

/** The rounds to play, whatever was asked for, and a notice if that is not the same. */
export function clampRounds(asked: number): { rounds: number; notice?: string } {
  const rounds = Math.min(Math.max(asked, 1), MOST_ROUNDS);
  if (rounds === asked) return { rounds };
  return {
    rounds,
    notice: `A rally has 1 to ${MOST_ROUNDS} rounds: playing ${rounds}, not ${asked}.`,
  };
}
