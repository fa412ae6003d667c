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
export interface Wording {
  /** Its words, without their English endings. */
  stems: Set<string>;
  /** Its words, and its pairs of neighbouring words, so that order counts. */
  features: Set<string>;
  /** Its numbers and negations, which change the meaning however alike the rest is. */
  decisive: string;
}

/** Prepares text for `nearlyTheSame`. */
export function wordingOf(text: string): Wording {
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
export function nearlyTheSame(a: Wording, b: Wording): boolean {
  if (a.decisive !== b.decisive) return false;
  // One may add words to the other. A swap, as of "before" for "after", makes another idea.
  if (!a.stems.isSubsetOf(b.stems) && !b.stems.isSubsetOf(a.stems)) return false;
  const shared = a.features.intersection(b.features).size;
  return 2 * shared / (a.features.size + b.features.size) >= NEARLY_THE_SAME;
}
