// The words that the merge uses, and the shape of `merged.json`.
// That file also has a `fingerprint`: a hash of the rest, which tells whether a person has edited it.
import type { Idea } from "../round/round_files.ts";
import type { Mode } from "../terms.ts";

/** What a cluster can be called, in the order shown: the lone, grounded idea comes first. */
export const LABELS = ["VERIFIED-DIVERGENT", "CANDIDATE", "LIKELY", "UNIVERSAL"] as const;

/** Ideas that make the same move in the same mode. Its id is its first idea's. */
export interface Cluster {
  id: string;
  mode: Mode;
  label: typeof LABELS[number] | "NEEDS-INFO";
  /** Who had it, as in `[agy-verified]`, `[agy-unverified]` or `[agy+claude]`. */
  tag: string;
  engines: string[];
  /** Each may have `citations`, as they were looked up, and `paths`: whether each other path in it exists. */
  ideas: Idea[];
  question: string;
  /** What the judge said of it, if anything. */
  reason?: string;
  /** The mode it was written in, if the judge moved it. */
  moved_from?: Mode;
}

/** An idea that is not shown, and why. */
export interface Rejection {
  id: string;
  /** `SUGARCOAT` is for the judge's `cheerleading`, and `TRIMMED` for an engine's surplus of ideas. */
  verdict:
    | "REJECTED-HALLUCINATION"
    | "REJECTED-DUPLICATE"
    | "REJECTED-SUGARCOAT"
    | "REJECTED-MODE"
    | "TRIMMED";
  reason: string;
}

/** A round's result. Every idea is in exactly one of `clusters`, `tangents` and `rejected`. */
export interface Merged {
  /** The engines that gave ideas. */
  engines: string[];
  /** Whether there was only one. */
  degraded: boolean;
  /** Without a judgement, ideas cluster only if their words are the same but for an added one or two. */
  judged: boolean;
  clusters: Cluster[];
  /** Lone ideas that failed the judge's `theme` check. Their label is `NEEDS-INFO`. */
  tangents: Cluster[];
  rejected: Rejection[];
  /** The mode that would help most now, and why. */
  next_mode: Mode;
  reading: string;
  /** The id of the best `VERIFIED-DIVERGENT` cluster, if there is one. */
  breakthrough: string | null;
  /** Ideas that could not be read, and ids in the judgement that no idea has. */
  warnings: string[];
}
