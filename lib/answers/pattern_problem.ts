const BRACKETS = /\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]/g;
const INVALID = "is not a valid grep -E pattern. For plain text, use contains.";

/** Why `grep -E` would refuse a pattern, or read it otherwise than it was meant. */
export function patternProblem(pattern: string): string | undefined {
  if (pattern.includes("\n")) return "must be one line, since grep matches a line at a time";
  if (/^(\w-\w)+$/.test(pattern)) {
    return `may have lost its brackets to YAML. Write "[${pattern}]" in quotes, or use contains.`;
  }
  const bare = pattern.replace(BRACKETS, "x");
  if (bare.includes("(?")) return "uses (?…), which grep -E lacks";
  const problem = pattern.match(BRACKETS)?.map(pieceProblem).find(Boolean);
  return problem ?? (compiles(bare) ? undefined : INVALID);
}

/** A piece is an escape or a bracket expression. */
function pieceProblem(piece: string): string | undefined {
  const [escape] = (piece.startsWith("[") ? /\\[dswtnr]/i : /\\[dDtnr]/).exec(piece) ?? [];
  if (escape) {
    return `uses ${escape}, which grep -E reads as a letter there. ` +
      "For a digit, write [0-9]; for a tab, [[:space:]]; for a word's letter, [[:alnum:]_].";
  }
  if (/^\[:\w+:\]$/.test(piece)) return `needs a second pair of brackets: [${piece}]`;
  const ranges = piece.slice(1, -1).replace(/^\^|\[:\w+:\]/g, "").matchAll(/(.)-(.)/gu);
  return ranges.some(([, first, last]) => first! > last!) ? INVALID : undefined;
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}
