// A rally's record, and its settings.
import { engineSetting } from "../engines/engine_name.ts";
import { choice, flag, mapping, number, text } from "../files/fields.ts";
import * as z from "../files/zod.ts";
import type { CallFailure } from "../session/flow.ts";
import { contextSetting } from "../session/folder/context_files.ts";
import type { RallyTurn } from "./parse_turn.ts";

/** The host serves and sums up; a reply from the backend completes a round. */
export type Side = "host" | "backend";

/** A turn, and who took it when. */
export interface PlayedTurn extends RallyTurn {
  round: number;
  side: Side;
  engine: string;
}

/** A question and the answer that it got. */
export interface Exchange {
  asked: PlayedTurn;
  answered: PlayedTurn;
}

/** The host's closing words. `exchange` counts from 1: the answer is `turns[exchange]`. */
export interface Summary {
  exchange: number;
  why: string;
  openThreads: string[];
  /** What the person should take from the rally. */
  takeaway?: string;
}

/** A rally, as far as it has got. */
export interface Rally {
  topic: string;
  rounds: number;
  roundsCompleted: number;
  turns: PlayedTurn[];
  /** Who ended it early. */
  brokenBy?: { side: Side; round: number; failure: CallFailure };
  summary?: Summary;
  summaryFailure?: CallFailure;
}

/** Every question that was answered, in order. */
export function exchangesOf({ turns }: Rally): Exchange[] {
  return turns.slice(1).map((answered, index) => ({ asked: turns[index]!, answered }));
}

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
