// A fingerprint comment tells a later interview which answers a symbol came from, and what its code
// was then. So nothing depends on how the template or the generated code is worded today.
// It reads `# riffloop fingerprint SYMBOL ANSWERS CODE KEY…`, with a last word `set` if some code is a person's.
import template from "../../../templates/loop.sh" with { type: "text" };
import { wholePrompt } from "../../migrate/own_engine.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { ScriptComment, Statement } from "../bash/outline.ts";
import type { LoopScript } from "../loop_script.ts";
import { findBlock } from "./marked_block.ts";

/** What a fingerprint comment records. */
export interface Fingerprint {
  answers: string;
  code: string;
  /** The key of each item that the answers put there. An older fingerprint has none. */
  keys?: string[];
  /** Some of the code is a person's own, by `loop set` or by a merge, whatever its hash. */
  isSet: boolean;
}

const FINGERPRINT =
  /^# riffloop fingerprint (\w+) ([0-9a-f]{8}) ([0-9a-f]{8})((?: [0-9a-f]{8}\+?)*)( set)?\s*$/;

/** Stands in a fingerprint for no answers, or for a list of no keys. */
export const NONE = hashOf(null);

/** Ends the key of a free-form check, such as `custom`. An edited one looks no different from a new one. */
export const FREE_FORM = "+";

/** The short hash that a fingerprint holds. Files keep these, so it must never change. */
export function hashOf(value: unknown): string {
  return fingerprint(value).slice(0, 8);
}

/** The comment for a symbol's fingerprint. */
export function fingerprintText(name: string, fingerprint: Fingerprint): string {
  const { answers, code, isSet } = fingerprint;
  const keys = fingerprint.keys?.length === 0 ? [NONE] : fingerprint.keys ?? [];
  return ["# riffloop fingerprint", name, answers, code, ...keys, ...isSet ? ["set"] : []].join(
    " ",
  );
}

/** The fingerprints in a script, by symbol. */
export function fingerprintsOf(script: LoopScript): Map<string, Fingerprint & ScriptComment> {
  const fingerprints = new Map<string, Fingerprint & ScriptComment>();
  for (const comment of script.outline.comments) {
    const [, name, answers = "", code = "", items, set] = FINGERPRINT.exec(comment.text) ?? [];
    if (!name || comment.from < script.markers["KEY OBJECTIVE"].from) continue;
    if (comment.from > script.markers.SETUP.from) break;
    const first = fingerprints.get(name);
    if (first) {
      throw script.refusal(
        `lines ${first.start} and ${comment.start} both hold the fingerprint of ${name}. ` +
          "Keep the one above it.",
      );
    }
    const keys = items?.match(/\S+/g)?.filter((key) => key !== NONE);
    fingerprints.set(name, { ...comment, answers, code, keys, isSet: Boolean(set) });
  }
  return fingerprints;
}

/** Whether the generated code in a symbol still has the `hash` that its fingerprint gave it. */
export function isAsGenerated(script: LoopScript, symbol: Statement, hash: string): boolean {
  const found = symbol.kind === "function" ? findBlock(script, symbol) : undefined;
  const block = found && script.textOf(found);
  const texts = [
    script.textOf(symbol),
    ...block ? [block, wholePrompt(template, { name: symbol.name!, block })] : [],
  ];
  return texts.some((text) => hashOf(text) === hash);
}
