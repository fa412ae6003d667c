import { join } from "node:path";
import { shellWord } from "../../lib/text/phrases.ts";
import { RIFFLOOP } from "../support/run.ts";
import { runningLoop } from "../../lib/loop_script/running_loop.ts";
import { assert, describe, it } from "../support/testing.ts";
import { needs, postPhases, project } from "./project.ts";

// Two cycles and a post phase. Each planner plans the first file that is missing.
const TWO_CYCLES = {
  top: postPhases("e2e"),
  objective: needs("2.txt"),
  agent: "on_plan() { if [ -e 1.txt ]; then write_plan 2; else write_plan 1; fi; }",
};

const KILLED_RUN = [...RIFFLOOP.slice(0, -1), join(import.meta.dirname, "killed_run.ts")]
  .map(shellWord).join(" ");

describe("loop.sh resuming", () => {
  it("reaches the same end after kill -9 at each step", async () => {
    using loop = project(TWO_CYCLES);
    let kills = 0;
    while ((await loop.shell(KILLED_RUN, { TMPDIR: loop.home.dir })).code === 137) kills++;
    assert(kills > 15);
    assert.equal(loop.record("end")[0].exit, 0);
    // The post phase's signal is lost to the kill that comes before it is saved.
    assert.equal(loop.phases(), "plan build replan build e2e e2e");
    assert.match(loop.prompt(3), /cycle 2[^]*2\.txt is missing/);
    assert.equal(loop.read("output/progress.txt"), "finished 1\nfinished 2\n");
    assert.equal(loop.json("working-records/plan_cycle_1_objective_gap.json").tasks[0].id, "T-001");
  });

  it("starts at once after a kill in mid-call, and redoes no task", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2; }
        on_build() { work; first_time && { trap '' TERM; hang; }; }`,
    });
    const killed = await loop.startUntilHung();
    killed.child.kill("SIGKILL");
    await killed.child.status;
    assert.match(await loop.exits(0), /^Resuming/);
    assert.deepEqual(loop.survivors(), []);
    assert.equal(loop.read("output/progress.txt"), "finished 1\nfinished 2\n");
    await killed.done;
  });

  it("runs the gates afresh when a finished loop starts again", async () => {
    using loop = project({ ...TWO_CYCLES, objective: needs("1.txt") });
    await loop.exits(0);
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build e2e");
    loop.edit("loop.sh", (script) => script.replaceAll("1.txt", "2.txt"));
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build e2e replan build e2e");
  });

  it("starts fresh once output/ is emptied, and overwrites no archive", async () => {
    using loop = project({ ...TWO_CYCLES, objective: "false" });
    await loop.exits(4, ["custom", "2"]);
    loop.remove("output");
    assert.match(await loop.exits(4, ["custom", "2"]), /^Starting/);
    assert.equal(loop.phases(), "plan build plan build");
    const archived = (cycle) => loop.json(`working-records/plan_cycle_${cycle}_objective_gap.json`);
    assert.deepEqual([1, 2].map((cycle) => archived(cycle).tasks[0].id), ["T-001", "T-002"]);
  });

  it("refuses a second loop in the same folder", async () => {
    using loop = project({ agent: "on_build() { hang; }" });
    const { child, done } = await loop.startUntilHung();
    assert.match(await loop.exits(1), new RegExp(`already running .* process ${child.pid}`));
    assert.equal(loop.record("start").length, 1);
    child.kill();
    await done;
  });
});

describe("runningLoop", () => {
  it("names the loop's process for as long as it runs", async () => {
    using loop = project({ agent: "on_build() { hang; }" });
    assert.equal(runningLoop(loop.dir), undefined);
    const { child, done } = await loop.startUntilHung();
    assert.deepEqual(runningLoop(loop.dir), { pid: child.pid });
    child.kill("SIGKILL");
    await done;
    assert.equal(runningLoop(loop.dir), undefined);
  });

  it("ignores a lock whose process id now belongs to another program", async () => {
    using loop = project({ files: { "working-records/loop.lock": `${Deno.pid}\n` } });
    assert.equal(runningLoop(loop.dir), undefined);
    await loop.exits(0);
  });
});
