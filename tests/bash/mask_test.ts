import * as fc from "fast-check";
import { mask } from "../../lib/loop_script/bash/mask/mask.ts";
import { assert, describe, it } from "../support/testing.ts";
import { script } from "./scripts.ts";

describe("mask", () => {
  const VIEWS = [
    ["a=(1 '}') b <<<😀 # c", "xxxxxxxxxxxxxxxxx    "],
    ["a <<E\n}\nE\n\nb; c", "xxxxx\n     x\n x"],
    ["function f { [[ a ]]; } >log", "x()        { {x    }\n      }"],
    ["for a in b; do c; done", "{              x\n    }"],
    ["case $a in (b|c) d ;& esac", "case x  in    x) x ;; esac"],
    ["time -p a |& b", "!       x |  x"],
  ];
  for (const [source, view] of VIEWS) {
    it(`lowers ${JSON.stringify(source)}`, () => assert.equal(mask(source).view, view));
  }

  it("keeps the length and leaves only the skeleton", async () => {
    const skeleton =
      /^(?:[x \n{}()|!]|&&|;;|if|then|elif|else|fi|while|until|done|do|case|in|esac)*$/;
    const holds = fc.property(script, (source) => {
      const { view } = mask(source);
      assert.equal(view.length, source.length);
      assert.match(view, skeleton);
    });
    await fc.assert(holds, { seed: 1, numRuns: 300 });
  });
});
