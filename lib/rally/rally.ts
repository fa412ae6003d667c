import type { CallFailure } from "../session/flow.ts";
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
