import { InputError } from "../../errors.ts";
import type { Idea, IdeaSet } from "../round/round_files.ts";
import { MODES } from "../terms.ts";
import { IdeaIds } from "./idea_ids.ts";
import { byEngine, byIdea } from "./order.ts";
import type { Rejection } from "./result.ts";

const MOST_IDEAS = 36;

/** An idea from an earlier round. */
export type EarlierIdea = Pick<Idea, "id" | "idea_text">;

/** A round's ideas after the checks that need no judge. */
export interface Screened {
  engines: string[];
  /** Every idea, with its id settled. */
  all: Idea[];
  /** The ones that go to the judge. */
  kept: Idea[];
  rejected: Rejection[];
  warnings: string[];
}

/** Settles ids, trims each engine to its share, and rejects repeats from earlier rounds. */
export function screenIdeas(
  sets: readonly IdeaSet[],
  earlier: readonly EarlierIdea[] = [],
): Screened {
  for (const { engine, ideas } of sets) {
    if (ideas.every(({ mode }) => MODES.includes(mode))) continue;
    throw new InputError(
      `Cannot merge ${engine}'s ideas: each needs a mode, one of ${MODES.join(", ")}`,
    );
  }
  const usable = sets.filter(({ ideas }) => ideas.length > 0)
    .sort((a, b) => byEngine(a.engine, b.engine));
  const engines = [...new Set(usable.map(({ engine }) => engine))];
  const all = new IdeaIds(earlier).assign(usable)
    .flatMap(({ engine, ideas }) => ideas.map((idea) => ({ ...idea, engine }))).sort(byIdea);
  const share = Math.floor(MOST_IDEAS / engines.length);

  const kept: Idea[] = [];
  const rejected: Rejection[] = [];
  for (const engine of engines) {
    for (const [place, idea] of modesInTurn(all.filter((i) => i.engine === engine)).entries()) {
      const { id } = idea;
      const repeated = place < share && earlier.find((old) => same(old, idea));
      if (place >= share) {
        const reason = `over its engine's share: ${share} of the round's ${MOST_IDEAS} ideas`;
        rejected.push({ id, verdict: "TRIMMED", reason });
      } else if (repeated) {
        const reason = `repeats ${repeated.id}, from an earlier round`;
        rejected.push({ id, verdict: "REJECTED-DUPLICATE", reason });
      } else kept.push(idea);
    }
  }
  return { engines, all, kept: kept.sort(byIdea), rejected, warnings: unreadableIn(sets) };
}

/** Groups ideas that share a mode and are each worded nearly the same as all the others. */
export function groupByWording(ideas: readonly Idea[]): Idea[][] {
  const groups: Idea[][] = [];
  for (const idea of ideas) {
    const group = groups.find((g) => g.every((it) => it.mode === idea.mode && same(it, idea)));
    if (group) group.push(idea);
    else groups.push([idea]);
  }
  return groups;
}

function unreadableIn(sets: readonly IdeaSet[]): string[] {
  return sets.toSorted((a, b) => byEngine(a.engine, b.engine)).flatMap((
    { engine, ideas, unreadable = [] },
  ) =>
    ideas.length === 0
      ? `${engine} gave no ideas.`
      : unreadable.map((cause) => `UNREADABLE in the reply from ${engine}. ${cause}`)
  );
}

/** Each mode's first idea, then each mode's second, so that trimming starves no mode. */
function modesInTurn(ideas: Idea[]): Idea[] {
  return MODES
    .flatMap((mode) => ideas.filter((idea) => idea.mode === mode).map((idea, n) => ({ idea, n })))
    .sort((a, b) => a.n - b.n)
    .map(({ idea }) => idea);
}

// Every new idea is compared with every earlier one, so each is split into words only once.
const wordings = new WeakMap<EarlierIdea, Wording>();

function same(a: EarlierIdea, b: EarlierIdea): boolean {
  for (const idea of [a, b]) {
    if (!wordings.has(idea)) wordings.set(idea, wordingOf(idea.idea_text));
  }
  return nearlyTheSame(wordings.get(a)!, wordings.get(b)!);
}

// Compares ideas by their words alone. It is cautious: it would sooner miss a paraphrase, which a
// judge can catch, than join two ideas that differ.

const NEARLY_THE_SAME = 0.85;
const LONGEST = 2000;

const WORD = /[\p{L}\p{M}\p{N}]+(?:\+\+|#)?/gu;
// Scripts written without spaces count each character as a word.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const FILLER = new Set(["a", "an", "the", "of", "that", "is", "are", "be", "it", "its"]);
const DECISIVE = /^(\d+|no|not|never|without|cannot|t|不|没|안|못)$/;

/** An idea's words, prepared for comparing. */
interface Wording {
  /** Its words, without their English endings. */
  stems: Set<string>;
  /** Its words, and its pairs of neighbouring words, so that order counts. */
  features: Set<string>;
  /** Its numbers and negations, which change the meaning however alike the rest is. */
  decisive: string;
}

/** Prepares text for `nearlyTheSame`. */
function wordingOf(text: string): Wording {
  const spaced = text.normalize("NFKC").toLowerCase().replace(UNSPACED, " $& ");
  const words = (spaced.match(WORD) ?? []).filter((word) => !FILLER.has(word));
  if (words.length === 0 || words.length > LONGEST) {
    return { stems: new Set(), features: new Set([spaced.trim()]), decisive: "" };
  }
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  const decisive = words.filter((word) => DECISIVE.test(word)).join(" ");
  const stems = new Set(words.map((word) => word.replace(/(?<=\w{3})(e|e?s|ed|ing)$/, "")));
  return { stems, features: new Set([...words, ...pairs]), decisive };
}

/** Whether two ideas say the same thing in all but the same words. */
function nearlyTheSame(a: Wording, b: Wording): boolean {
  if (a.decisive !== b.decisive) return false;
  // One may add words to the other. A swap, as of "before" for "after", makes another idea.
  if (!a.stems.isSubsetOf(b.stems) && !b.stems.isSubsetOf(a.stems)) return false;
  const shared = a.features.intersection(b.features).size;
  return 2 * shared / (a.features.size + b.features.size) >= NEARLY_THE_SAME;
}
