// The test runners that riffloop knows, and what each prints at the end of a run.
//
// To add one:
// 1. Save what it prints in tests/fixtures/runners/, and its version in the README there. In
//    NAME-green.txt three tests pass and one is skipped, and in NAME-red.txt one of the three fails.
//    NAME-broken.txt (a file does not load) and NAME-none.txt (no tests) are optional.
// 2. Add a pattern for its summary to `RUNNERS`. A skipped test did not run.
// 3. Run tests/audit/test_counts_test.ts, which finds the new files by itself.
// 4. Add its command to `RUNS_TESTS`, so that a script which calls it counts as part of the tests, and
//    name it in docs/done.md.
import { printable } from "../text/printable.ts";
import {
  type Figure,
  figuresIn,
  type Reader,
  summaries,
  type TestCounts,
  times,
} from "./test_counts.ts";

const RUNNERS: Record<string, Reader> = {
  TAP: outside([/^(?=TAP version )/m, /^TAP version 14\n[^]*?\n# \{ total: /], readTap),
  "node-tap": summaries(/^# \{ total: \d+.*/gm, (n) => ({
    ran: n("pass|fail"),
    failed: n("fail"),
    skipped: n("skip|todo"),
  }), { wordFirst: true, notTests: /^ +(1\.\.0 # no tests found\nnot ok|tapCaught: )/gm }),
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
    /^ {2}\d+ passing \(.*(\n {2}\d+ (pending|failing)$)*|^(?<broken> Exception during run: )/gm,
    (n) => ({ ran: n("passing|failing"), failed: n("failing"), skipped: n("pending") }),
    { notTests: /^ +\d+\) "(before|after) (all|each)" hook/gm },
  ),
  Bun: summaries(
    /^ +\d+ pass\n(.*\n){1,8}?Ran \d+ tests? across|^error: regex .* matched 0 tests/gm,
    (n) => ({
      ran: n("pass") + Math.max(n("fail") - n("errors?"), 0),
      failed: n("fail") || n("errors?"),
      skipped: n("skip|todo|filtered"),
    }),
  ),
  Playwright: summaries(
    /(^ {2}\d+ ((failed|flaky|interrupted)(\n {4}.* › .*)+|skipped|did not run|passed \([\d.]+\w+\)|errors? \w+ not a part .*)$\n?){1,9}|^Error: No tests found/gm,
    readPlaywright,
  ),
  AVA: summaries(
    /(^ {2}\d+ ((test|hook)s? (passed|failed|skipped|todo|remained .*)|(known failure|uncaught exception|unhandled rejection)s?)$\n?){1,9}|^ {2}✘ Couldn’t find any /gm,
    readAva,
  ),
  Jasmine: summaries(/^\d+ specs?, \d+ failures?.*|^No specs found$/gm, fromTotal),
  RSpec: summaries(/^\d+ examples?, \d+ failures?.*/gm, fromTotal),
  pytest: summaries(
    /^(=+ )?(no tests ran|\d+ (x?passed|x?failed|errors?|skipped|deselected|warnings?)(, \d+ [a-z ]+)*) in [\d.]+ ?s/gm,
    (n) => ({
      ran: n("x?passed|failed"),
      failed: n("failed|errors?"),
      skipped: n("skipped|xfailed|deselected"),
    }),
    { notTests: /^SUBFAIL/gm },
  ),
  unittest: summaries(/^Ran \d+ tests? in .*\n+(OK|FAILED|NO TESTS RAN).*/gm, (n) => ({
    ran: n("Ran") - n("skipped|expected failures"),
    failed: n("(?<!expected )failures|errors"),
    skipped: n("skipped|expected failures"),
  }), { wordFirst: true }),
  Go: readGo,
  Cargo: outside(
    [/^(?= +Starting \d+ tests? across)/m, /^ +Starting [^]*?\n +Summary \[/],
    summaries(
      /^test result: \w+\. \d+ passed.*|^(?<broken>error: could not compile )/gm,
      (n) => ({ ran: n("passed|failed"), failed: n("failed"), skipped: n("ignored|filtered") }),
    ),
  ),
  nextest: summaries(/^ +Summary \[[ \d.]+s\] [\d/]+ tests? run: .*/gm, (n) => ({
    ran: n("passed|(?:exec )?failed|timed out"),
    failed: n("(?:exec )?failed|timed out"),
    skipped: n("skipped"),
  })),
  PHPUnit: summaries(/^Tests: \d+, Assert.*|^No tests executed!/gm, fromTotal, { wordFirst: true }),
  "PHPUnit, all passed": summaries(/^OK \(\d+ tests?, \d+ assert/gm, (n) => ({ ran: n("tests?") })),
  // The line for one class goes on to give a time, so only each module's total matches.
  Surefire: summaries(
    /^(\[\w+\] )?Tests run: \d+(, \w+: \d+){3,4}$|^\[INFO\] (No tests to run|Tests are skipped)\.|^\[ERROR\] (.*: No tests (were executed|matching)|(?<broken>COMPILATION ERROR))/gm,
    fromTotal,
    { wordFirst: true },
  ),
};

/** The tests that a log reports. Null if no known runner has a summary in it. */
export function testCountsIn(output: string): TestCounts | null {
  const log = printable(output.replace(/\r\n?/g, "\n"));
  const all = byTask(log).flatMap((part) => Object.values(RUNNERS).flatMap((read) => read(part)));
  const total = (key: keyof TestCounts): number => all.reduce((sum, it) => sum + (it[key] ?? 0), 0);
  if (all.length === 0) return null;
  return { ran: Math.max(total("ran"), 0), failed: total("failed"), skipped: total("skipped") };
}

/** Splits a log into the output of each task of `pnpm -r` or turbo, unprefixed, and the rest. */
function byTask(log: string): string[] {
  const starts = log.matchAll(/^(\S+ \S+)\$ |^([^\s:]+:\S+): cache (?:hit|miss|bypass)\b/gm);
  const tasks = new Map(starts.map(([, pnpm, turbo]) => [pnpm ?? turbo, [] as string[]]));
  const rest = log.replace(/^(\S+|\S+ \S+):(?: (.*)|$)\n?/gm, (line, task, text = "") => {
    tasks.get(task)?.push(`${text}\n`);
    return tasks.has(task) ? "" : line;
  });
  return [rest, ...tasks.values().map((lines) => lines.join(""))];
}

/** Hides from a reader the runs of node-tap or nextest, which print its format and then their own. */
function outside([start, run]: [RegExp, RegExp], read: Reader): Reader {
  return (log) => read(log.split(start).map((part) => part.replace(run, "")).join(""));
}

/** A file that did not load shows only on the line for files, which comes before the one for tests. */
function filesAndTests(all: Figure, summary: string): Partial<TestCounts> {
  const n = figuresIn(summary.split("\n").at(-1)!);
  const failed = n("failed") || all("failed");
  return { ran: n("passed|failed"), failed, skipped: n("skipped|todo") };
}

/** For runners that give a total, which includes the skipped tests, and no figure for passes. */
function fromTotal(n: Figure): TestCounts {
  const skipped = n("pending|Skipped|Incomplete");
  const failed = n("[Ff]ailures?|[Ee]rrors?");
  return { ran: n("specs?|examples?|Tests|Tests run") - skipped, failed, skipped };
}

function readPlaywright(_: Figure, summary: string, text: string): TestCounts | null {
  // Any tool might print "  2 skipped" and nothing else.
  if (/^ +\d+ skipped\s*$/.test(summary) && !/^Running \d+ tests? using /m.test(text)) return null;
  const n = figuresIn(summary.replace(/^ {4}.*/gm, ""));
  const skipped = n("skipped|did not run|interrupted");
  return { ran: n("passed|failed|flaky"), failed: n("failed") || n("errors?"), skipped };
}

/** After a failure, AVA omits the figure for passes. Mocha and node:test print the same ticks. */
function readAva(n: Figure, _: string, text: string): TestCounts {
  const own = text.split(/^ +\d+ passing|^ℹ duration_ms/m).at(-1)!;
  const passed = n("tests? passed") || times(/^ {2}✔ (?!\[expected fail)/gm, own);
  const failed = n("(?:test|hook)s? (?:failed|remained)|uncaught|unhandled");
  return { ran: passed + n("tests? failed"), failed, skipped: n("tests? (?:skipped|todo)|known") };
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
