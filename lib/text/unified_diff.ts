import {
  applyPatch,
  createTwoFilesPatch,
  FILE_HEADERS_ONLY,
  structuredPatch,
} from "npm:diff@10.0.1";

/** Finding the shortest diff takes time that grows with the square of the lines that differ. */
const MOST_EDITS = 4000;

/** A unified diff of two versions of a file. If they differ too much, it replaces one by the other. */
export function unifiedDiff(name: string, versions: { before: string; after: string }): string {
  const { before, after } = versions;
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY, maxEditLength: MOST_EDITS };
  const whole = (text: string, sign: string): string => text.replace(/^(?=[^])/gm, sign);
  return createTwoFilesPatch(name, name, before, after, undefined, undefined, options) ??
    `--- ${name}\n+++ ${name}\n${whole(before, "-")}\n${whole(after, "+")}`;
}

/** `text` with an earlier change taken back. Undefined if its lines have been changed again since. */
export function reverted(
  text: string,
  change: { before: string; after: string },
): string | undefined {
  const options = { context: 2, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", change.after, change.before, undefined, undefined, options);
  const result = patch && applyPatch(text, patch, { fuzzFactor: 2 });
  return typeof result === "string" ? result : undefined;
}
