import type { Span } from "./cursor.ts";

/** A stretch of a script: the string offsets [from, to), on the lines `start` to `end`, from 1. */
export interface Extent {
  from: number;
  to: number;
  start: number;
  end: number;
}

/** A function that adds to a span its lines, and the bodies of the heredocs that start in it. */
export function extentsIn(source: string, heredocs: Span[]): (span: Span) => Extent {
  const lineEnds = Array.from(source.matchAll(/\n/g), ({ index }) => ({ from: index }));
  return (span) => {
    const last = heredocs[countBefore(heredocs, span.to) - 1];
    const { from } = span;
    const to = last && last.from >= from ? Math.max(last.to, span.to) : span.to;
    return { from, to, start: countBefore(lineEnds, from) + 1, end: countBefore(lineEnds, to) + 1 };
  };
}

/** The one of the sorted `spans` that `offset` is inside. */
export function around<T extends Span>(spans: T[], offset: number): T | undefined {
  const span = spans[countBefore(spans, offset) - 1];
  return span && offset < span.to ? span : undefined;
}

/** How many of the sorted `items` start before `offset`. */
function countBefore(items: { from: number }[], offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle]!.from < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
