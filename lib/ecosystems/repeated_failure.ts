// Whether a check keeps failing in the same way. That goes by the failing tests where a runner names
// them, and otherwise by the words of the output. A figure that improves makes it another failure.
import { printable } from "../text/printable.ts";

/** How runners name a test that failed. */
const FAILING_TESTS = [
  /^ *not ok \d+ (?!.*# TODO)(.+)/gm, // TAP
  /^ *[✖✕] (.+) \([\d.]+ ?m?s\)$/gm, // node:test, Jest
  /^(.{1,300}) \.\.\. FAILED\b/gm, // Deno, Cargo
  /^(?:(?:SUB)?FAILED|ERROR)\S* (\S+\.py\S*)/gm, // pytest
  /^(?:FAIL|ERROR): (\w+ \(\S+\))/gm, // unittest
  /^ *--- FAIL: (\S+)/gm, // Go
  /^ {2}● (?!Console)(.+)/gm, // Jest
  /^ FAIL {2}(.+ > .+)/gm, // Vitest
  /^ {2,}\d+\) (.+)/gm, // Mocha
];

/** What differs from one run of the same failure to the next, and measures nothing. */
const IDS = [
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]+/gi,
  /\d{4}-\d\d-\d\dT?|\d+(:\d\d){2}(\.\d+)?/g, // dates and times of day
  /(?<=\.\w+:|localhost:)\d+(:\d+)?|\bline \d+/g, // places in a file, and ports
  /\b(pid|process|thread|goroutine|port|seed|id|pytest)\W{1,3}\d+|(?<=' )\(\d+\)/gi,
  /\b(?=\d*[a-f])[\da-f]{7,}\b|\b(?=\w{8})[a-z_]*(\d+[a-z_]+){2}\w*/gi, // hashes and random names
  /(?<=\/(tmp|T)\/)[\w.-]+|logs\/\d+/g,
];

/** These grow as tests are added, which does nothing for the ones that fail. */
const TEST_TOTALS =
  /\d+ (pass|tests?|total|items?)|\b(pass|tests|suites|ok|ran|1\.\.) *\d+|\[ *\d+%\]/gi;
const TIMING =
  /(?<![\d.,])(\d[\d.,]*) ?(?:ms|[µun]s|s|secs?|seconds?|m|min)(?![a-z])|duration\w*\W+([\d.]+)/gi;
const FIGURE = /\d+(?:\.\d+)?/g;
/** A number from here up may be an id, and ids only grow. */
const LARGE = 10_000;

/** How many lines are read at each end of an output. */
const MOST_LINES = 1000;

/** By the words of its line, a number that is better the lower it is. */
type Scores = Map<string, number>;

/** Follows the failures of one check. */
export class RepeatedFailure {
  /** How many times in a row it has failed as it last did. */
  count = 0;
  #key?: string;
  #best: Scores = new Map();
  #falling: Scores = new Map();

  /** Whether a timing has fallen every time. Any other change in one is taken for chance. */
  get isGettingFaster(): boolean {
    return this.#falling.size > 0;
  }

  add(output: string): void {
    const { key, scores, timings } = readingOf(printable(output));
    if (key !== this.#key) {
      [this.count, this.#key, this.#best, this.#falling] = [1, key, scores, timings];
      return;
    }
    const records = [...lowerOf(scores, this.#best)];
    this.count = records.length > 0 ? 1 : this.count + 1;
    this.#best = new Map([...this.#best, ...records]);
    this.#falling = lowerOf(timings, this.#falling);
  }
}

function lowerOf(now: Scores, before: Scores): Scores {
  return new Map([...now].filter(([name, score]) => score < before.get(name)!));
}

function readingOf(output: string): { key: string; scores: Scores; timings: Scores } {
  const withoutIds = (line: string): string =>
    IDS.reduce((rest, id) => rest.replace(id, ""), line.slice(0, 500));
  const names = FAILING_TESTS
    .flatMap((pattern) => [...output.matchAll(pattern).take(MOST_LINES)])
    .map(([, name]) => withoutIds(name!));
  const ends = [
    ...output.split("\n", MOST_LINES),
    ...output.slice(-500 * MOST_LINES).split("\n").slice(-MOST_LINES),
  ];
  const lines = [...new Set(ends)].map(withoutIds);
  const [scores, timings]: [Scores, Scores] = [new Map(), new Map()];
  const words = lines.map((line) => {
    const untimed = (names.length > 0 ? line.replace(TEST_TOTALS, "") : line).replace(TIMING, "");
    const name = untimed.replace(FIGURE, "");
    for (const [at, [, before, after]] of [...line.matchAll(TIMING)].entries()) {
      timings.set(name + at, parseFloat(before ?? after!));
    }
    for (const [at, figure] of (untimed.match(FIGURE) ?? []).map(Number).entries()) {
      // Nothing says whether more or less is better, so a new extreme of either kind counts.
      scores.set(`${name}+${at}`, figure);
      if (figure < LARGE) scores.set(`${name}-${at}`, -figure);
    }
    return name;
  });
  // With the same tests failing, fewer complaints besides are progress too.
  scores.set("lines", new Set(words).size);
  return { key: [...new Set(names.length > 0 ? names : words)].sort().join("\n"), scores, timings };
}
