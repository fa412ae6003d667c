// How many tests a gate ran, and how that is read from a summary, whichever runner printed it.
import * as z from "../files/zod.ts";

/** `ran` passed or failed. `failed` also counts what is no test, such as a file that did not load. */
export const testCountsSchema = z.object({
  ran: z.number(),
  failed: z.number(),
  skipped: z.number(),
});

/** The tests of one run of a gate, summed over all of its runners. */
export type TestCounts = z.output<typeof testCountsSchema>;

/** Reads one runner's counts from a log. The list is empty if that runner printed nothing there. */
export type Reader = (log: string) => Partial<TestCounts>[];

/** The sum of the numbers in a summary that go with any of `words`, as in "passed|failed". */
export type Figure = (words: string) => number;

/** A summary's counts, and the log from the same runner's previous summary to the end of this one. */
type SuiteRun = { counts: Partial<TestCounts>; text: string };

/** What differs between two runs of one suite: temporary names, ids, times and progress lines. */
const VARYING = /\/tmp\/[\w.-]+|[\da-f-]{7,}|\d ?[µnm]?s\b|, estimated|[^\p{L}:\n]/gu;

/**
 * A reader of summaries such as "2 passed" or, with `wordFirst`, "pass 2". A group named `broken`
 * in the pattern is one failure to load. `notTests` finds the failures that a summary counts as
 * tests of their own, and that vanish with a fix.
 */
export function summaries(
  pattern: RegExp,
  read: (figure: Figure, summary: string, text: string) => Partial<TestCounts> | null,
  { wordFirst = false, notTests }: { wordFirst?: boolean; notTests?: RegExp } = {},
): Reader {
  return (log) => {
    const runs: SuiteRun[] = [];
    let end = 0;
    for (const { 0: summary, index, groups } of log.matchAll(pattern)) {
      const text = log.slice(end, index + summary.length);
      const figure = figuresIn(summary, wordFirst);
      const counts = groups?.broken ? { failed: 1 } : read(figure, summary, text);
      if (counts) runs.push({ counts, text });
      end += text.length;
    }
    if (!runs[0]) return [];
    // Failures may be listed after a summary, so the first run's list is in the second run's text.
    // Giving it the last list in exchange leaves two runs of one suite with the same lines.
    runs[0].text += `\n${log.slice(end)}`;
    return withoutReruns(runs).flatMap(({ counts, text }) =>
      notTests ? [counts, { ran: -times(notTests, text) }] : [counts]
    );
  };
}

/**
 * A gate may run a failing suite a second time. Two workspaces may also have equal counts, so a run
 * is dropped only if its counts and each of its lines also occur in runs that are kept.
 */
function withoutReruns(runs: SuiteRun[]): SuiteRun[] {
  const firstFailure = runs.findIndex((run) => run.counts.failed);
  if (firstFailure < 0 || runs.length < 2) return runs;
  const linesOf = runs.map(({ counts, text }) =>
    new Set([JSON.stringify(counts), ...text.replace(VARYING, "").split("\n")]).add("")
  );
  const holders = new Map<string, number>();
  const tally = (index: number, change: number): void =>
    linesOf[index]!.forEach((line) => holders.set(line, (holders.get(line) ?? 0) + change));
  runs.forEach((_, index) => tally(index, 1));
  const reruns = new Set<SuiteRun>();
  for (let index = runs.length - 1; index >= firstFailure; index--) {
    if (linesOf[index]!.values().some((line) => holders.get(line) === 1)) continue;
    reruns.add(runs[index]!);
    tally(index, -1);
  }
  // Quiet suites that pass look alike, so they are dropped only along with one that fails.
  return [...reruns].some((run) => run.counts.failed) ? runs.filter((it) => !reruns.has(it)) : runs;
}

/** The numbers of a summary, each with the word after it or, with `wordFirst`, before it. */
export function figuresIn(summary: string, wordFirst = false): Figure {
  return (words) => {
    const pair = wordFirst ? `\\b(?:${words}):?[ =](\\d+)` : `\\b(\\d+) (?:${words})\\b`;
    return summary.matchAll(new RegExp(pair, "g")).reduce((sum, [, n]) => sum + Number(n), 0);
  };
}

/** How often a global pattern matches. */
export function times(pattern: RegExp, log: string): number {
  return log.match(pattern)?.length ?? 0;
}
