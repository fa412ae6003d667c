// A fingerprint comment tells a later interview which answers a symbol came from, and what its code
// was then. So nothing depends on how the template or the generated code is worded today.
import type { Comment } from "../shell/outline.ts";
import { fingerprint } from "../text/fingerprint.ts";
import type { Harness } from "./harness.ts";

/** What a fingerprint comment records. */
export interface Stamp {
  answers: string;
  code: string;
  /** The code came from `loop set`, and so is a person's own. */
  isSet: boolean;
}

const STAMP = /^# riffloop fingerprint (\w+) ([0-9a-f]{8}) ([0-9a-f]{8})( set)?\s*$/;

/** The short hash that a stamp holds. Files keep these, so it must never change. */
export function hashOf(value: unknown): string {
  return fingerprint(value).slice(0, 8);
}

/** The comment for a symbol's stamp. */
export function stampText(name: string, { answers, code, isSet }: Stamp): string {
  return `# riffloop fingerprint ${name} ${answers} ${code}${isSet ? " set" : ""}`;
}

/** The stamps in a harness, by symbol. */
export function stampsOf(harness: Harness): Map<string, Stamp & Comment> {
  const stamps = new Map<string, Stamp & Comment>();
  for (const comment of harness.outline.comments) {
    const [, name, answers = "", code = "", set] = STAMP.exec(comment.text) ?? [];
    if (!name || comment.from < harness.markers["KEY OBJECTIVE"].from) continue;
    if (comment.from > harness.markers.SETUP.from) break;
    const first = stamps.get(name);
    if (first) {
      throw harness.refusal(
        `lines ${first.start} and ${comment.start} both hold the fingerprint of ${name}. ` +
          "Keep the one above it.",
      );
    }
    stamps.set(name, { ...comment, answers, code, isSet: Boolean(set) });
  }
  return stamps;
}
