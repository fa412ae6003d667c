import * as fc from "fast-check";
import { outline } from "../../lib/loop_script/bash/outline.ts";
import { checkSyntax } from "../../lib/loop_script/bash/read_script.ts";
import { assert, describe, it } from "../support/testing.ts";
import { oracle } from "./oracle.ts";
import { damagedScript, script } from "./scripts.ts";

describe("outline against unbash", () => {
  it("agrees on every statement and comment of an arbitrary script", async () => {
    const agrees = fc.property(script, (source) => {
      const expected = oracle(source);
      fc.pre(expected !== undefined);
      assert.deepEqual(outline(source), expected);
    });
    await fc.assert(agrees, { seed: 1, numRuns: 1000 });
  });

  it("refuses a damaged script by line, or agrees if it is still bash", async () => {
    const neverWrong = fc.property(damagedScript, async (source) => {
      let found;
      try {
        found = outline(source);
      } catch (error) {
        assert.equal(error.name, "InputError");
        return assert.match(error.message, /^Cannot read line \d+ /);
      }
      const expected = oracle(source);
      const valid = await checkSyntax(`shopt -s extglob\n${source}`).then(() => true, () => false);
      if (expected && valid) assert.deepEqual(found, expected);
    });
    await fc.assert(neverWrong, { seed: 2, numRuns: 600 });
  });
});
