import { InputError } from "../../errors.ts";
import { byText } from "../../text/by_text.ts";
import type { Idea, IdeaSet, Judgement } from "../round/round_files.ts";
import { CHECKS, type Mode, MODES } from "../terms.ts";
import { byIdea, idKey, inDisplayOrder } from "./order.ts";
import type { Cluster, Merged, Rejection } from "./result.ts";
import { type EarlierIdea, groupByWording, type Screened, screenIdeas } from "./screen_ideas.ts";

const STOCK_QUESTIONS: Record<Mode, string> = {
  expand: "If this were true, what would you do differently?",
  propose: "What is the smallest version of this that you could try?",
  evaluate: "Which end of this axis matters more to you?",
  subtract: "Who would miss this if it went?",
};

/**
 * Merges the ideas of several engines, putting a lone, grounded idea first. It is pure, and holds
 * to its rules whatever the judgement says. Without one it goes by wording and verifies nothing.
 * It looks nothing up, so it does not verify an idea that has `evidence` either.
 * `earlier` holds the ideas of earlier rounds, whose near-verbatim repeats are rejected.
 *
 * @example
 * ```ts
 * import { mergeIdeas } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const merged = mergeIdeas([
 *   { engine: "ann", ideas: [{ mode: "propose", idea_text: "Cache the build." }] },
 *   { engine: "bo", ideas: [{ mode: "propose", idea_text: "Cache the build!" }] },
 * ]);
 * equal(merged.clusters[0]?.tag, "[ann+bo]");
 * ```
 */
export function mergeIdeas(
  sets: readonly IdeaSet[],
  options: { judgement?: Judgement; earlier?: readonly EarlierIdea[] } = {},
): Merged {
  const { judgement, earlier } = options;
  if (judgement) checkVocabulary(judgement);
  return mergeScreened(screenIdeas(sets, earlier), judgement);
}

/** A script's judgement is unvalidated. With a misspelt check, a failed idea would show as verified. */
function checkVocabulary({ clusters, next_mode }: Judgement): void {
  const demand = (key: string, value: unknown, words: readonly unknown[]): void => {
    if (value === undefined || words.includes(value)) return;
    throw new InputError(
      `Cannot use the judgement: ${key} has ${JSON.stringify(value)}, but takes ${
        words.join(", ")
      }`,
    );
  };
  demand("next_mode", next_mode, MODES);
  for (const { failed = [], retag } of clusters) {
    if (!Array.isArray(failed)) {
      throw new InputError("Cannot use the judgement: failed must be a list");
    }
    for (const check of failed) demand("failed", check, CHECKS);
    demand("retag", retag, MODES);
  }
}

/** The merge, for ideas that were already screened on their way to the judge. */
export function mergeScreened(screened: Screened, judgement?: Judgement): Merged {
  const { engines } = screened;
  const { groups, warnings } = judgement
    ? groupAsJudged(screened, judgement)
    : { groups: groupByWording(screened.kept).map((ideas): Group => ({ ideas })), warnings: [] };

  const rejected = [...screened.rejected];
  const shown: Cluster[] = [];
  for (const group of groups) {
    const rejection = rejectionOf(group);
    if (rejection) rejected.push(...group.ideas.map(({ id }) => ({ id, ...rejection })));
    else shown.push(clusterOf(group, engines.length));
  }
  shown.sort(inDisplayOrder([judgement?.breakthrough ?? [], judgement?.ranking ?? []].flat()));
  const clusters = shown.filter(({ label }) => label !== "NEEDS-INFO");
  return {
    engines,
    degraded: engines.length === 1,
    judged: judgement !== undefined,
    clusters,
    tangents: shown.filter(({ label }) => label === "NEEDS-INFO"),
    rejected: rejected.sort((a, b) => byText(a.id, b.id)),
    ...outlook(clusters, judgement),
    warnings: [...screened.warnings, ...warnings],
  };
}

/** The checks that a group failed. Only two of them apply where engines agree. */
function failedChecks({ ideas, ruling }: Group): Set<string> {
  const lone = ideas.every(({ engine }) => engine === ideas[0]!.engine);
  const applies = (check: string): boolean =>
    lone || ["hallucination", "duplicate"].includes(check);
  return new Set(ruling?.failed?.filter(applies));
}

/** The mode that the judge moved a group to. */
function retagOf(group: Group): Mode | undefined {
  const retag = failedChecks(group).has("mode") ? group.ruling?.retag : undefined;
  return retag === group.ideas[0]!.mode ? undefined : retag;
}

function rejectionOf(group: Group): Omit<Rejection, "id"> | undefined {
  const failed = failedChecks(group);
  const reject = (verdict: Rejection["verdict"], stock: string): Omit<Rejection, "id"> => (
    { verdict, reason: group.ruling?.reason ?? stock }
  );
  if (failed.has("hallucination")) {
    return reject("REJECTED-HALLUCINATION", "cites something that the system lacks");
  }
  if (failed.has("duplicate")) return reject("REJECTED-DUPLICATE", "an earlier turn covered it");
  if (failed.has("cheerleading")) return reject("REJECTED-SUGARCOAT", "praise without a challenge");
  if (failed.has("mode") && !retagOf(group)) {
    return reject("REJECTED-MODE", "does not do what its mode demands");
  }
}

function clusterOf(group: Group, usableEngines: number): Cluster {
  const first = group.ideas[0]!;
  const retag = retagOf(group);
  const mode = retag ?? first.mode;
  const engines = [...new Set(group.ideas.map(({ engine }) => engine))];
  const { ruling } = group;
  const isUnchecked = ruling?.failed?.includes("unchecked");
  const isVerified = ruling && !isUnchecked && group.ideas.every(holdsUp);
  const reason = ruling?.reason ?? (isUnchecked ? "It could not check this." : undefined);
  let label: Cluster["label"] = isVerified ? "VERIFIED-DIVERGENT" : "CANDIDATE";
  if (engines.length > 1) label = engines.length === usableEngines ? "UNIVERSAL" : "LIKELY";
  if (failedChecks(group).has("theme")) label = "NEEDS-INFO";
  const lone = `${first.engine}-${label === "VERIFIED-DIVERGENT" ? "verified" : "unverified"}`;
  const stock = label === "NEEDS-INFO" ? "How does this bear on the theme?" : STOCK_QUESTIONS[mode];
  return {
    id: first.id,
    mode,
    label,
    tag: `[${engines.length > 1 ? engines.join("+") : lone}]`,
    engines,
    ideas: group.ideas.map((idea) => ({ ...idea, mode })),
    question: ruling?.question ?? stock,
    ...reason && { reason },
    ...retag && { moved_from: first.mode },
  };
}

/** Whether all that an idea cites was looked up and found. */
function holdsUp({ evidence = [], citations }: Idea): boolean {
  return citations ? citations.every(({ found }) => found) : evidence.length === 0;
}

/** Where to go next: the judge's view, or a plain one where it gave none that holds. */
function outlook(
  clusters: Cluster[],
  judgement?: Judgement,
): Pick<Merged, "next_mode" | "reading" | "breakthrough"> {
  const size = (mode: Mode): number => clusters.filter((cluster) => cluster.mode === mode).length;
  const thinnest = MODES.reduce((least, mode) => size(mode) < size(least) ? mode : least);
  const next_mode = judgement?.next_mode ?? thinnest;
  const why = next_mode === thinnest ? "It is the thinnest mode so far." : "The judge advises it.";
  return {
    next_mode,
    reading: judgement?.reading ?? why,
    breakthrough: clusters.find(({ label }) => label === "VERIFIED-DIVERGENT")?.id ?? null,
  };
}

type ClusterRuling = Judgement["clusters"][number];

/** Ideas of one mode that belong together, and what the judge said of them if it saw them. */
interface Group {
  ideas: Idea[];
  ruling?: ClusterRuling;
}

/** Puts each idea in exactly one group of one mode, following the judgement as far as that allows. */
function groupAsJudged(
  { all, kept }: Screened,
  judgement: Judgement,
): { groups: Group[]; warnings: string[] } {
  const known = new Set(all.map(({ id }) => idKey(id)));
  const unplaced = new Map(kept.map((idea) => [idKey(idea.id), idea]));
  const groups: Group[] = [];
  // An idea named in two clusters lands in the more damning, and never depends on which came first.
  const severity = ({ failed = [] }: ClusterRuling): number =>
    CHECKS.length - Math.min(CHECKS.length, ...failed.map((check) => CHECKS.indexOf(check)));
  const rulings = judgement.clusters.map((ruling) => ({
    ...ruling,
    ideas: ruling.ideas.toSorted(),
  }))
    .sort((a, b) =>
      severity(b) - severity(a) ||
      byText(JSON.stringify([a.ideas, a]), JSON.stringify([b.ideas, b]))
    );

  for (const ruling of rulings) {
    const ideas: Idea[] = [];
    for (const id of ruling.ideas) {
      const idea = unplaced.get(idKey(id));
      if (idea) ideas.push(idea);
      unplaced.delete(idKey(id));
    }
    const parts = Map.groupBy(ideas.sort(byIdea), ({ mode }) => mode);
    groups.push(...[...parts.values()].map((ideas) => ({ ideas, ruling })));
  }
  groups.push(...[...unplaced.values()].map((idea) => ({ ideas: [idea] })));
  const named = new Set([...rulings.flatMap(({ ideas }) => ideas), judgement.ranking ?? []].flat());
  const unknown = [...named].filter((id) => !known.has(idKey(id)));
  return { groups, warnings: unknown.map((id) => `The judgement names an unknown idea, ${id}.`) };
}
