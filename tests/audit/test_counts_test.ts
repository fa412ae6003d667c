import { join } from "node:path";
import { namesIn } from "../../lib/files/exists.ts";
import { testCountsIn } from "../../lib/ecosystems/test_counts.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const FOLDER = join(ROOT, "tests/fixtures/runners");
const printed = (name) => Deno.readTextFileSync(join(FOLDER, `${name}.txt`));
const counts = (ran, failed, skipped) => ({ ran, failed, skipped });

const USUAL = { red: counts(3, 1, 1), green: counts(3, 0, 1) };
// A step counts as a test in Deno, and a package does in Go without -v.
const OTHERS = {
  "deno-red": counts(4, 1, 1),
  "deno-green": counts(4, 0, 1),
  "go-red": counts(1, 1, 0),
  "go-green": counts(1, 0, 0),
};

describe("testCountsIn", () => {
  for (const file of namesIn(FOLDER).filter((name) => name.endsWith(".txt"))) {
    const name = file.replace(".txt", "");
    const ending = name.split("-").at(-1);
    it(`reads ${name}, with either line end`, () => {
      const read = testCountsIn(printed(name));
      if (ending === "broken") assert.equal(read.failed, 1);
      else if (ending === "none") assert.deepEqual([read.ran, read.failed], [0, 0]);
      else assert.deepEqual(read, OTHERS[name] ?? USUAL[ending]);
      assert.deepEqual(testCountsIn(printed(name).replaceAll("\n", "\r\n")), read);
    });
  }

  it("adds up several runners", () => {
    const log = ["tape-red", "node-tap-red", "jest-green", "pytest-red"].map(printed).join("");
    assert.deepEqual(testCountsIn(log), counts(12, 3, 4));
  });

  it("does not count the line that tape adds to a test that fails", () => {
    assert.equal(testCountsIn(printed("tape-plan-broken")).ran, 1);
  });

  it("does not count a file that did not load as a test", () => {
    assert.equal(testCountsIn(printed("node-tap-broken")).ran, USUAL.green.ran);
    assert.equal(testCountsIn(printed("deno-broken")).ran, OTHERS["deno-green"].ran);
  });

  it("counts a failing suite once, though the gate runs it again", () => {
    assert.deepEqual(testCountsIn(printed("unittest-red").repeat(2)), USUAL.red);
  });

  it("sees a failure in only the last lines of tape's output", () => {
    assert.equal(testCountsIn(printed("tape-red").split("\n").slice(-9).join("\n")).failed, 1);
  });

  it("finds no counts in other output", () => {
    assert.equal(testCountsIn("ok 200\n3 files passed\nFAIL: no x\n2 passing remarks\n"), null);
  });
});
