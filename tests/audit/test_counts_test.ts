import { join } from "node:path";
import { namesIn } from "../../lib/files/exists.ts";
import { testCountsIn } from "../../lib/ecosystems/test_runners.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const FOLDER = join(ROOT, "tests/fixtures/runners");
const FILES = new Map(
  [FOLDER, join(FOLDER, "counts")].flatMap((folder) =>
    namesIn(folder).filter((file) => file.endsWith(".txt"))
      .map((file) => [file.replace(".txt", ""), join(folder, file)])
  ),
);
const printed = (name) => Deno.readTextFileSync(FILES.get(name));
const counts = (ran, failed, skipped) => ({ ran, failed, skipped });

const USUAL = { red: counts(3, 1, 1), green: counts(3, 0, 1) };
const TWO = { red: counts(6, 2, 2), green: counts(6, 0, 2) };
// A step counts as a test in Deno, and a package does in Go without -v.
const OTHERS = {
  "deno-red": counts(4, 1, 1),
  "deno-green": counts(4, 0, 1),
  "go-red": counts(1, 1, 0),
  "go-green": counts(1, 0, 0),
  "ava-mixed": counts(2, 2, 2),
  "phpunit-all-passed": counts(2, 0, 0),
  "tap-throws": counts(5, 1, 1),
};

describe("testCountsIn", () => {
  for (const name of FILES.keys()) {
    const ending = name.split("-").at(-1);
    it(`reads ${name}, with either line end`, () => {
      const read = testCountsIn(printed(name));
      if (ending === "broken") assert.equal(read.failed, 1);
      else if (ending === "none") assert.deepEqual([read.ran, read.failed], [0, 0]);
      else assert.deepEqual(read, OTHERS[name] ?? (name.includes("-two-") ? TWO : USUAL)[ending]);
      assert.deepEqual(testCountsIn(printed(name).replaceAll("\n", "\r\n")), read);
    });
  }

  it("adds up several runners", () => {
    const log = ["tape-red", "node-tap-red", "jest-green", "pytest-red"].map(printed).join("");
    assert.deepEqual(testCountsIn(log), counts(12, 3, 4));
  });

  it("adds up runners whose output looks alike, in either order", () => {
    const names = ["tape", "tap", "node-spec", "mocha", "ava", "playwright", "nextest", "cargo"];
    for (const order of [names, names.toReversed()]) {
      const log = order.map((name) => printed(`${name}-red`)).join("");
      assert.deepEqual(testCountsIn(log), counts(24, 8, 8));
    }
  });

  it("does not count the line that tape adds to a test that fails", () => {
    assert.equal(testCountsIn(printed("tape-plan-broken")).ran, 1);
  });

  it("does not count a file that did not load as a test", () => {
    assert.equal(testCountsIn(printed("node-tap-broken")).ran, USUAL.green.ran);
    assert.equal(testCountsIn(printed("deno-broken")).ran, OTHERS["deno-green"].ran);
    for (const name of ["ava", "bun", "tap"]) {
      assert.equal(testCountsIn(printed(`${name}-broken`)).ran, USUAL.green.ran, name);
    }
  });

  const failing = [...FILES.keys()].filter((name) => /^(?!go-|tape-).*-red$/.test(name));

  it("counts a failing suite once, though the gate runs it again", () => {
    for (const name of failing) {
      const once = testCountsIn(printed(name));
      assert.deepEqual(testCountsIn(printed(name).repeat(2)), once, name);
      assert.deepEqual(testCountsIn(printed(name).repeat(3)), once, name);
    }
  });

  it("adds up two workspaces that fail with equal counts", () => {
    for (const name of failing.filter((it) => !/^cargo|-two-|-twice-/.test(it))) {
      const [a, b] = [printed(name), printed(name).replace(/adds|halves/gi, "$&Twice")];
      const { ran, failed, skipped } = testCountsIn(a);
      for (const log of [a + b, a + a + b, a + b + b, a + b + a + b]) {
        assert.deepEqual(testCountsIn(log), counts(2 * ran, 2 * failed, 2 * skipped), name);
      }
    }
  });

  it("adds up passing suites that print the same", () => {
    const [green, red] = [printed("pytest-quiet-green"), printed("pytest-quiet-red")];
    assert.deepEqual(testCountsIn(green + green), TWO.green);
    assert.deepEqual(testCountsIn(red + green + green), counts(9, 1, 3));
  });

  it("reads any runner through pnpm, which interleaves packages and drops empty lines", () => {
    for (const name of [...FILES.keys()].filter((it) => !it.includes("-two-"))) {
      const lines = printed(name).split("\n").filter(Boolean);
      const log = ["$ t", ...lines.map((line) => `: ${line}`)]
        .map((rest) => `a test${rest}\nlibs/b test:unit${rest}\n`).join("");
      const { ran, failed, skipped } = testCountsIn(printed(name));
      assert.deepEqual(testCountsIn(log), counts(2 * ran, 2 * failed, 2 * skipped), name);
    }
  });

  it("sees a failure in only the last lines of tape's output", () => {
    assert.equal(testCountsIn(printed("tape-red").split("\n").slice(-9).join("\n")).failed, 1);
  });

  it("finds no counts in other output", () => {
    assert.equal(testCountsIn("ok 200\n3 files passed\nFAIL: no x\n2 passing remarks\n"), null);
  });

  it("finds no counts in what linters, compilers and coverage tools print", () => {
    const lines = [
      "✖ 3 problems (2 errors, 1 warning)",
      "src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.",
      "Found 2 errors in 1 file.",
      "All files |   85.71 |      100 |      50 |   85.71 |",
      "4 files inspected, 1 offense detected",
      "  2 skipped",
      "Checked links:",
      "  1 failed",
      "Lint summary: 3 passed in 2s",
      " Tasks:    2 successful, 2 total",
      "[INFO] BUILD SUCCESS",
    ];
    assert.equal(testCountsIn(lines.join("\n")), null);
  });
});
