// The words that the merge uses, and the shape of `merged.json`.
import type { Idea } from "../round/round_files.ts";
import type { Mode } from "../terms.ts";

/** What a cluster can be called, in the order shown: the lone, grounded idea comes first. */
export const LABELS = ["VERIFIED-DIVERGENT", "CANDIDATE", "LIKELY", "UNIVERSAL"] as const;

/** Ideas that make the same move in the same mode. Its id is its first idea's. */
export interface Cluster {
  id: string;
  mode: Mode;
  label: typeof LABELS[number] | "NEEDS-INFO";
  tag: string;
  engines: string[];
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
  judged: boolean;
  clusters: Cluster[];
  tangents: Cluster[];
  rejected: Rejection[];
  /** The mode that would help most now, and why. */
  next_mode: Mode;
  reading: string;
  /** The id of the best `VERIFIED-DIVERGENT` cluster, if there is one. */
  breakthrough: string | null;
  warnings: string[];
}
