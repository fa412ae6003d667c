import { join } from "node:path";
import { RepeatedFailure } from "../../lib/ecosystems/repeated_failure.ts";
import { namesIn } from "../../lib/files/exists.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const FOLDER = join(ROOT, "tests/fixtures/runners");

/** Whether six failures, of which `outputAt` gives each, count as one that has not moved. */
function isStuck(outputAt) {
  const failures = new RepeatedFailure();
  for (let n = 1; n <= 6; n++) failures.add(outputAt(n));
  return failures.count === 6 && !failures.isGettingFaster;
}

describe("RepeatedFailure", () => {
  for (const file of namesIn(FOLDER).filter((name) => name.endsWith("-red.txt"))) {
    it(`goes by the failing tests in ${file}`, () => {
      const output = Deno.readTextFileSync(join(FOLDER, file));
      const chatter = (n) => `Agent's debug line ${"abcdef"[n - 1]}\n`;
      assert.ok(isStuck((n) => chatter(n) + output));
      const renamed = (n) => output.replace(/[hH]alves|sums|strictly/g, `$&${"abcdef"[n - 1]}`);
      assert.ok(!isStuck(renamed));
    });
  }

  const SAME = {
    "a thread's id": (n) => `thread 'main' (${300 + n}) panicked at src/a.rs:${n}:4`,
    "a time and a process": (n) => `2026-01-0${n}T10:0${n}:00.123Z pid=${n} refused`,
    "a temporary folder": (n) => `cannot open /tmp/tmp.${"abcdef"[n - 1]}Xz/data`,
    "a hash and an address": (n) => `commit ${n}fa9c3b1 at 0x${n}f00`,
    "a timing that wobbles": (n) => `failed after ${[5, 3, 4, 2, 6, 1][n - 1]} ms`,
    "a large number that only grows": (n) => `request ${1_700_000_000 + n} failed`,
    "tests that are added beside it": (n) => `FAILED a.py::test_a\n1 failed, ${n} passed in 0.1s`,
  };
  for (const [name, outputAt] of Object.entries(SAME)) {
    it(`takes no notice of ${name}`, () => assert.ok(isStuck(outputAt)));
  }

  const MOVING = {
    "a figure that rises": (n) => `Coverage is ${60 + n}%`,
    "a figure that falls by fits and starts": (n) => `${[50, 50, 55, 50, 40, 40][n - 1]} errors`,
    "a large figure that falls": (n) => `The bundle has ${500_000 - n} bytes`,
    "a timing that falls": (n) => `p95 is ${900 - 100 * n} ms`,
    "a figure in one failing test": (n) => `FAILED a.py::test_score - assert ${60 + n} >= 90`,
    "the next missing file": (n) => `module${n}.py is missing`,
    "fewer gaps beside a failing test": (n) =>
      `not ok 1 a\n${[..."abcdefg"].slice(n).map((it) => `${it}.md is missing`).join("\n")}`,
  };
  for (const [name, outputAt] of Object.entries(MOVING)) {
    it(`sees progress in ${name}`, () => assert.ok(!isStuck(outputAt)));
  }
});
