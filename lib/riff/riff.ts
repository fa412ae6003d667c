import type { Failure } from "../session/flow.ts";
import type { Merged } from "./merge/result.ts";
import type { Idea } from "./round/round_files.ts";
import type { RoundMode } from "./terms.ts";

/** A fan-out and its merge. With no usable engine, `merged.engines` is empty. */
export interface Round {
  type: "round";
  round: number;
  theme: string;
  mode: RoundMode;
  /** Every idea, rejected ones included. */
  ideas: Idea[];
  merged: Merged;
  /** What engines said of their own bias. */
  notes: { engine: string; text: string }[];
  /** The engines that gave nothing usable. */
  broken: Failure[];
  /** Why the judge gave no judgement, if it was asked. */
  judgeFailure?: Failure;
  /** Whether the judge had more than the theme to check ideas against. */
  grounded: boolean;
}

/** An idea with its cluster's tag, or with its verdict if it was rejected. */
export type TaggedIdea = Idea & { tag: string };

/** The person picked ideas or said something, and one engine answered. */
export interface Talk {
  type: "talk";
  picked: TaggedIdea[];
  said?: string;
  answer?: { engine: string; text: string };
  failure?: Failure;
}

/** One turn of the dialogue. */
export type RiffTurn = Round | Talk | { type: "reject" };

/** A riff, as far as it has got. */
export interface Riff {
  /** The theme, as last framed. */
  theme: string;
  turns: RiffTurn[];
}

/** The rounds so far. */
export function roundsOf({ turns }: Pick<Riff, "turns">): Round[] {
  return turns.filter((turn) => turn.type === "round");
}

/** The idea with this id, in any round. */
export function findIdea(riff: Riff, wanted: string): TaggedIdea | undefined {
  for (const { ideas, merged } of roundsOf(riff)) {
    const idea = ideas.find(({ id }) => id.toLowerCase() === wanted.toLowerCase());
    if (!idea) continue;
    const isIt = ({ id }: { id: string }): boolean => id === idea.id;
    const cluster = [...merged.clusters, ...merged.tangents].find((it) => it.ideas.some(isIt));
    return { ...idea, tag: cluster?.tag ?? `[${merged.rejected.find(isIt)?.verdict}]` };
  }
}

/** The ideas that the person picked last. */
export function lastPick({ turns }: Riff): TaggedIdea[] {
  return turns.map((turn) => turn.type === "talk" ? turn.picked : [])
    .findLast((picked) => picked.length > 0) ?? [];
}

/** Why a turn came to nothing, if it did. */
export function failureOf(turn: RiffTurn): string | undefined {
  if (turn.type === "talk" && turn.failure) return `${turn.failure.engine} gave no answer.`;
  if (turn.type === "round" && turn.merged.engines.length === 0) {
    return `No engine gave a usable idea in round ${turn.round}.`;
  }
}
