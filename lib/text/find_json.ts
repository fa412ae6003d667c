import { unicodeEscape } from "./printable.ts";

const DEEPEST = 64;

/** Where a bracketed value lies, and the whole ones directly inside it. */
interface Bracketed {
  from: number;
  to: number;
  inner: Bracketed[];
}

/**
 * The JSON objects and lists of objects in a reply, in order, whatever prose or fences surround
 * them. From one that is broken or cut short, it gives the whole ones inside. Time is linear.
 */
export function findJson(text: string, { tabs = true } = {}): unknown[] {
  const values: unknown[] = [];
  const collect = ({ from, to, inner }: Bracketed): void => {
    try {
      values.push(JSON.parse(repaired(text.slice(from, to), tabs ? /[\n\t]/g : /\n/g)));
    } catch {
      inner.forEach(collect);
    }
  };
  const opening = /\{\s*"|\[\s*\{/g;
  for (let found; (found = opening.exec(text));) {
    const { whole, resume } = scan(text, found.index);
    whole.forEach(collect);
    opening.lastIndex = resume;
  }
  return values;
}

/** Fixes the two slips whose meaning is plain: a last comma, and `unescaped` space in a string. */
function repaired(json: string, unescaped: RegExp): string {
  return json.replace(
    /"[^"\\]*(?:\\[^][^"\\]*)*"|,(?=\s*[}\]])/g,
    (found) => found === "," ? "" : found.replace(unescaped, unicodeEscape),
  );
}

/** Follows brackets from `start` until they close, or until the text stops looking like JSON. */
function scan(text: string, start: number): { whole: Bracketed[]; resume: number } {
  const open: Bracketed[] = [];
  let at = start;
  let afterSure = start + 1;
  for (; at < text.length && open.length <= DEEPEST; at++) {
    const char = text[at]!;
    if (char === '"') {
      // This quote may be prose, and the real JSON may start before the next one: look again there.
      afterSure = at + 1;
      at = closingQuote(text, at);
    } else if (char === "{" || char === "[") {
      open.push({ from: at, to: at, inner: [] });
      afterSure = at + 1;
    } else if (char === "}" || char === "]") {
      const closed = { ...open.pop()!, to: at + 1 };
      afterSure = at + 1;
      if (open.length === 0) return { whole: [closed], resume: afterSure };
      open.at(-1)!.inner.push(closed);
    } else if (!/[\s\d,:.+\-eE]/.test(char)) {
      const literal = /^(true|false|null)/.exec(text.slice(at, at + 5));
      if (!literal) break;
      at += literal[0].length - 1;
    }
  }
  return { whole: open.flatMap(({ inner }) => inner), resume: afterSure };
}

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at;
}
