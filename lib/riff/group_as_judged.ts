import { byText } from "../text/by_text.ts";
import { CHECKS } from "./merged.ts";
import { byIdea } from "./order.ts";
import type { Idea, Judgement } from "./round_files.ts";
import type { Screened } from "./screen_ideas.ts";

type Ruling = Judgement["clusters"][number];

/** Ideas of one mode that belong together, and what the judge said of them if it saw them. */
export interface Group {
  ideas: Idea[];
  ruling?: Ruling;
}

/** Puts each idea in exactly one group of one mode, following the judgement as far as that allows. */
export function groupAsJudged(
  { all, kept }: Screened,
  judgement: Judgement,
): { groups: Group[]; warnings: string[] } {
  const known = new Set(all.map(({ id }) => key(id)));
  const unplaced = new Map(kept.map((idea) => [key(idea.id), idea]));
  const warnings = new Set<string>();
  const groups: Group[] = [];
  // An idea named in two clusters lands in the more damning, and never depends on which came first.
  const severity = ({ failed = [] }: Ruling): number =>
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
      const idea = unplaced.get(key(id));
      if (idea) ideas.push(idea);
      else if (!known.has(key(id))) warnings.add(`The judgement names an unknown idea, ${id}.`);
      unplaced.delete(key(id));
    }
    const parts = Map.groupBy(ideas.sort(byIdea), ({ mode }) => mode);
    groups.push(...[...parts.values()].map((ideas) => ({ ideas, ruling })));
  }
  groups.push(...[...unplaced.values()].map((idea) => ({ ideas: [idea] })));
  return { groups, warnings: [...warnings] };
}

/** An id may be typed in any letter case. */
export function key(id = ""): string {
  return id.toLowerCase();
}
