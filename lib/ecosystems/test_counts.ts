// How many tests a gate ran, read from the summaries that test runners print.
import * as z from "../files/zod.ts";
import { printable } from "../text/printable.ts";

/** `ran` passed or failed. `failed` also counts what is no test, such as a file that did not load. */
export const testCountsSchema = z.object({
  ran: z.number(),
  failed: z.number(),
  skipped: z.number(),
});

/** The tests of one run of a gate, summed over all of its runners. */
export type TestCounts = z.output<typeof testCountsSchema>;

/** Reads one runner's counts from a log. The list is empty if that runner printed nothing there. */
type Reader = (log: string) => Partial<TestCounts>[];

/** The sum of the numbers in a summary that go with any of `words`, as in "passed|failed". */
type Figure = (words: string) => number;

const RUNNERS: Record<string, Reader> = {
  TAP: readTap,
  "node:test": summaries(/^[#ℹ] tests \d+\n([#ℹ] \w+ \d+\n)+[#ℹ] duration_ms/gm, (n) => ({
    ran: n("pass|fail|cancelled"),
    failed: n("fail|cancelled"),
    skipped: n("skipped|todo"),
  }), { wordFirst: true, notTests: /^ +(error: )?'test failed'$/gm }),
  Deno: summaries(/^(ok|FAILED) \| \d+ passed.*/gm, (n) => ({
    ran: n("passed|failed|steps?"),
    failed: n("failed"),
    skipped: n("ignored|filtered"),
  }), { notTests: /^Uncaught error from /gm }),
  Jest: summaries(/^(Test Suites: .*\n)?Tests: .*\d total$|^No tests found\b/gm, filesAndTests),
  Vitest: summaries(/^ Test Files .*\n +Tests .*|^No test files found\b/gm, filesAndTests),
  Mocha: summaries(
    /^ {2}\d+ passing \(.*(\n {2}\d+ (pending|failing)$)*|^ Exception during run: /gm,
    (n, summary) => ({
      ran: n("passing|failing"),
      failed: summary.includes("Exception") ? 1 : n("failing"),
      skipped: n("pending"),
    }),
    { notTests: /^ +\d+\) "(before|after) (all|each)" hook/gm },
  ),
  pytest: summaries(
    /^(=+ )?(no tests ran|\d+ (x?passed|x?failed|errors?|skipped|deselected|warnings?)(, \d+ [a-z ]+)*) in [\d.]+ ?s/gm,
    (n) => ({
      ran: n("x?passed|failed"),
      failed: n("failed|errors?"),
      skipped: n("skipped|xfailed|deselected"),
    }),
    { notTests: /^SUBFAIL/gm },
  ),
  unittest: summaries(/^Ran \d+ tests? in .*\n\n(OK|FAILED|NO TESTS RAN).*/gm, (n) => ({
    ran: n("Ran") - n("skipped|expected failures"),
    failed: n("(?<!expected )failures|errors"),
    skipped: n("skipped|expected failures"),
  }), { wordFirst: true }),
  Go: readGo,
  Cargo: summaries(
    /^test result: \w+\. \d+ passed.*|^error: could not compile /gm,
    (n, summary) => ({
      ran: n("passed|failed"),
      failed: summary.startsWith("error") ? 1 : n("failed"),
      skipped: n("ignored|filtered"),
    }),
  ),
};

/** The tests that a log reports. Null if no known runner has a summary in it. */
export function testCountsIn(output: string): TestCounts | null {
  const log = printable(output.replace(/\r\n?/g, "\n"));
  const all = Object.values(RUNNERS).flatMap((read) => read(log));
  const total = (key: keyof TestCounts): number => all.reduce((sum, it) => sum + (it[key] ?? 0), 0);
  if (all.length === 0) return null;
  return { ran: Math.max(total("ran"), 0), failed: total("failed"), skipped: total("skipped") };
}

/**
 * A reader of summaries such as "2 passed" or, with `wordFirst`, "pass 2". `notTests` finds the
 * failures that a summary counts as tests of their own, and that vanish with a fix.
 */
function summaries(
  pattern: RegExp,
  read: (figure: Figure, summary: string) => Partial<TestCounts>,
  { wordFirst = false, notTests }: { wordFirst?: boolean; notTests?: RegExp } = {},
): Reader {
  return (log) => {
    const all = (log.match(pattern) ?? []).map((it) => read(figuresIn(it, wordFirst), it));
    // A gate may run a failing suite a second time.
    const once = all.filter((it, index) =>
      !it.failed || JSON.stringify(it) !== JSON.stringify(all[index - 1])
    );
    return once.length > 0 && notTests ? [...once, { ran: -times(notTests, log) }] : once;
  };
}

function figuresIn(summary: string, wordFirst = false): Figure {
  return (words) => {
    const pair = wordFirst ? `\\b(?:${words})[ =](\\d+)` : `(\\d+) (?:${words})\\b`;
    return summary.matchAll(new RegExp(pair, "g")).reduce((sum, [, n]) => sum + Number(n), 0);
  };
}

/** A file that did not load shows only on the line for files, which comes before the one for tests. */
function filesAndTests(all: Figure, summary: string): Partial<TestCounts> {
  const n = figuresIn(summary.split("\n").at(-1)!);
  const failed = n("failed") || all("failed");
  return { ran: n("passed|failed"), failed, skipped: n("skipped|todo") };
}

function readTap(log: string): Partial<TestCounts>[] {
  // node:test puts a duration under each line, and is read from its own summary.
  const point = /^(not )?ok \d+\b.*$(?!\n {2}---\n {2}duration_ms)(\n {2}---\n +operator: \w+)?/gm;
  const points = (log.match(point) ?? []).map((line) => {
    if (/# (skip|todo)\b/i.test(line)) return { skipped: 1 };
    if (line.startsWith("ok")) return { ran: 1 };
    // tape adds lines of its own to a test that fails, which vanish once it is fixed.
    return { ran: /operator: (fail|error)$/.test(line) ? 0 : 1, failed: 1 };
  });
  const [begun, planned] = [times(/^TAP version \d+$/gm, log), times(/^1\.\.\d+/gm, log)];
  if (begun + planned === 0) return [];
  // A run may have died before it printed its plan, or the log may be only its last lines.
  const hidesFailure = begun > planned || (/^# fail {2}[1-9]/m.test(log) && !/^not ok/m.test(log));
  return [...points, { failed: hidesFailure ? 1 : 0 }];
}

function readGo(log: string): Partial<TestCounts>[] {
  const packages = log.match(/^(ok {2}|FAIL)\t\S+[\t ].*/gm) ?? [];
  if (packages.length === 0) return [];
  const tests = (results: string): number => times(new RegExp(`^ *--- (${results}): `, "gm"), log);
  // Only -v lists the tests that pass. Without it, each package stands for its tests.
  const ran = /^=== RUN /m.test(log)
    ? tests("PASS|FAIL")
    : packages.filter((line) => !/\[(no tests to run|\w+ failed)\]/.test(line)).length;
  const failed = tests("FAIL") || packages.filter((line) => line.startsWith("FAIL")).length;
  return [{ ran, failed, skipped: tests("SKIP") }];
}

function times(pattern: RegExp, log: string): number {
  return log.match(pattern)?.length ?? 0;
}
