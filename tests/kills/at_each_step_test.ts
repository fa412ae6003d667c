import { join } from "node:path";
import { shellWord } from "../../lib/text/phrases.ts";
import { buggy, SHELVED } from "../audit/project.ts";
import { project, TWO_CYCLES } from "../loop/project.ts";
import { DENO_RUN, RIFFLOOP } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";

const SCRIPT = join(import.meta.dirname, "killed_run.ts");
const KILLED_RUN = [...DENO_RUN, SCRIPT, RIFFLOOP.at(-1)].map(shellWord).join(" ");

/** Starts the loop again and again, each time to be killed a step later. Returns how often it was. */
async function killsUntilDone(loop) {
  for (let kills = 0; kills < 200; kills++) {
    const { code, stderr } = await loop.shell(KILLED_RUN, { TMPDIR: loop.home.dir });
    if (code === 0) return kills;
    assert.equal(code, 137, stderr);
  }
  assert.fail("It never gets to its end.");
}

describe("a run that is killed at each step", () => {
  it("reaches the same end", async () => {
    using loop = project(TWO_CYCLES);
    assert(await killsUntilDone(loop) > 15);
    assert.equal(loop.record("end")[0].exit, 0);
    // The post phase's signal is lost to the kill that comes before it is saved.
    assert.equal(loop.phases(), "plan build replan build e2e e2e");
    assert.match(loop.prompt(3), /cycle 2[^]*2\.txt is missing/);
    assert.equal(loop.read("output/progress.txt"), "finished 1\nfinished 2\n");
    assert.equal(loop.json("working-records/plan_cycle_1_objective_gap.json").tasks[0].id, "T-001");
  });

  it("loses none of the work that its audit sets aside", async () => {
    using loop = buggy(SHELVED.work, { files: SHELVED.files });
    assert(await killsUntilDone(loop) > 20);
    await SHELVED.assertWhole(loop);
  });
});
