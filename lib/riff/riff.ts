import type { CallFailure } from "../session/flow.ts";
import type { Moment } from "../session/moment.ts";
import { isOneModel } from "../session/seats.ts";
import type { Citation } from "./evidence/citation.ts";
import type { QuotedEvidence } from "./evidence/claims.ts";
import type { Cluster, Merged } from "./merge/result.ts";
import type { Idea } from "./round/round_files.ts";
import { MODES, type RoundMode } from "./terms.ts";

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
  broken: CallFailure[];
  /** Why the judge gave no judgement, if it was asked. */
  judgeFailure?: CallFailure;
  /** Whether the judge had more than the theme to check ideas against. */
  grounded: boolean;
  /** The model that answered for each engine or seat, and the one that judged. */
  models: Record<string, string>;
  judgeModel?: string;
  moment?: Moment;
}

/** An idea with its cluster's tag, or with its verdict if it was rejected. */
export type TaggedIdea = Idea & {
  tag: string;
  /** How the other ideas on its card put it. */
  wordings?: string[];
};

/** The person picked ideas or said something, and one engine answered, or all did. */
export interface Talk {
  type: "talk";
  picked: TaggedIdea[];
  said?: string;
  /** `seat` tells apart the answers of one engine. */
  answers: { engine: string; text: string; seat?: string }[];
  failures: CallFailure[];
  /** The first answer. */
  answer?: { engine: string; text: string };
  /** The first failure, if nobody answered. */
  failure?: CallFailure;
}

/** What to do, and why. */
export interface Conclusion extends Partial<Moment> {
  recommendation: string;
  why?: string;
  /** The ids of the ideas that it rests on. */
  ideas: string[];
  /** The strongest case against it. */
  dissent?: string;
  would_change_it?: string;
  next_steps: string[];
  /** What the person ruled in or out. */
  constraints: string[];
  /** One observable sentence, if there is work to do. */
  objective?: string;
  /** What it quotes, and what came of looking up that and any `path:line` in its text. */
  evidence?: QuotedEvidence;
  citations?: Citation[];
  engine: string;
  challenge?: Challenge;
}

/** An attack on a conclusion, and what came of it. After a `failure`, the conclusion stands as it was. */
export interface Challenge {
  engine: string;
  objection?: string;
  citations?: Citation[];
  /** The model that took both sides, if one did. */
  one_model?: string;
  outcome?: "kept" | "changed";
  response?: string;
  /** The recommendation before it was changed. */
  before?: string;
  /** The constraints that it had until then, and no longer has in those words. */
  dropped?: string[];
  failure?: CallFailure;
}

/** The person asked for a conclusion. */
export interface Concluding {
  type: "conclusion";
  conclusion?: Conclusion;
  failure?: CallFailure;
}

/** One turn of the dialogue. `context` names the files that the person added with their move. */
export type RiffTurn =
  & (Round | Talk | Concluding | { type: "reject"; reason?: string })
  & { context?: string[] };

/** A riff, as far as it has got. */
export interface Riff {
  /** The theme, as last framed. */
  theme: string;
  /** The names of the context files so far. */
  context: string[];
  turns: RiffTurn[];
  /** The latest conclusion. It is `overtaken` once a later move follows. */
  conclusion?: Conclusion & { turn: number; overtaken: boolean };
}

/** The rounds so far. */
export function roundsOf({ turns }: Pick<Riff, "turns">): Round[] {
  return turns.filter((turn) => turn.type === "round");
}

/** A round's cards, in the order that they are numbered: a matrix goes by mode. */
export function cardsOf({ mode, merged: { clusters, tangents } }: Round): Cluster[] {
  const byMode = MODES.flatMap((mode) => clusters.filter((cluster) => cluster.mode === mode));
  return [...mode === "all" ? byMode : clusters, ...tangents];
}

/** The model that answered for all of a card's engines, if it has several and one did. */
export function oneModelBehind({ engines }: Cluster, { models }: Round): string | undefined {
  const all = engines.map((name) => models[name] ?? name);
  return isOneModel(...all) ? all[0] : undefined;
}

/** The idea with this id, in any round. */
export function findIdea(riff: Riff, wanted: string): TaggedIdea | undefined {
  for (const { ideas, merged } of roundsOf(riff)) {
    const idea = ideas.find(({ id }) => id.toLowerCase() === wanted.toLowerCase());
    if (!idea) continue;
    const isIt = ({ id }: { id: string }): boolean => id === idea.id;
    const cluster = [...merged.clusters, ...merged.tangents].find((it) => it.ideas.some(isIt));
    const tag = cluster?.tag ?? `[${merged.rejected.find(isIt)?.verdict}]`;
    const wordings = otherWordings(idea, cluster);
    return { ...idea, tag, ...wordings.length > 0 && { wordings } };
  }
}

/** The different words that the other ideas in a cluster have for this one. */
export function otherWordings({ idea_text }: Idea, cluster?: Cluster): string[] {
  return [...new Set(cluster?.ideas.map((it) => it.idea_text))].filter((it) => it !== idea_text);
}

/** The numbers of the rounds that the person turned down. */
export function rejectedRounds({ turns }: Riff): Set<number> {
  let round = 0;
  return new Set(turns.flatMap((turn) => {
    if (turn.type === "round") round = turn.round;
    return turn.type === "reject" ? round : [];
  }));
}

/** Every idea that the person has picked, in order. */
export function picksOf({ turns }: Riff): TaggedIdea[] {
  return turns.flatMap((turn) => turn.type === "talk" ? turn.picked : []);
}

/** The ideas that the person picked last. */
export function lastPick({ turns }: Pick<Riff, "turns">): TaggedIdea[] {
  return turns.map((turn) => turn.type === "talk" ? turn.picked : [])
    .findLast((picked) => picked.length > 0) ?? [];
}

/** Why a turn came to nothing, if it did. */
export function failureOf(turn: RiffTurn): string | undefined {
  if (turn.type === "talk" && turn.failure) return `${turn.failure.engine} gave no answer.`;
  if (turn.type === "conclusion" && turn.failure) {
    return `${turn.failure.engine} gave no usable conclusion.`;
  }
  if (turn.type === "round" && turn.merged.engines.length === 0) {
    return `No engine gave a usable idea in round ${turn.round}.`;
  }
}
