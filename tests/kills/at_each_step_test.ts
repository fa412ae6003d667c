import { join } from "node:path";
import { addRequest } from "../../lib/loop/run/requests.ts";
import { RunFolder } from "../../lib/loop/run/run_folder.ts";
import { shellWord } from "../../lib/text/phrases.ts";
import { buggy, SHELVED } from "../audit/project.ts";
import { finished, task } from "../follow_up/project.ts";
import { project, TWO_CYCLES } from "../loop/project.ts";
import { DENO_RUN, RIFFLOOP } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";

const SCRIPT = join(import.meta.dirname, "killed_run.ts");
const KILLED_RUN = [...DENO_RUN, SCRIPT, RIFFLOOP.at(-1)].map(shellWord).join(" ");

/** Starts the loop again and again, each time to be killed a step later. Returns how often it was. */
async function killsUntilDone(loop, { exit = 0, env } = {}) {
  for (let kills = 0; kills < 200; kills++) {
    const { code, stderr } = await loop.shell(KILLED_RUN, { TMPDIR: loop.home.dir, ...env });
    if (code === exit) return kills;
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

  it("takes up a request once, and does not forget that it needs proof", async () => {
    using loop = await finished({}, { LOOP_BRANCH: "" });
    loop.plans([task("B", { check_command: "test -e A.txt" })]);
    const request = { text: "Write B too", comments: [], needs_proof: true };
    addRequest(new RunFolder(loop.stored(".")), request);
    assert(await killsUntilDone(loop, { exit: 7, env: { LOOP_BRANCH: "" } }) > 15);
    assert.equal(loop.phases(), "plan build plan build");
    assert.equal(JSON.parse(await loop.report("--json")).requests.length, 1);
  });

  it("loses none of the work that its audit sets aside", async () => {
    using loop = buggy(SHELVED.work, { files: SHELVED.files });
    assert(await killsUntilDone(loop) > 20);
    await SHELVED.assertWhole(loop);
  });
});
