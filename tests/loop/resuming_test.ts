import { runningLoop } from "../../lib/loop_script/running_loop.ts";
import { assert, describe, it } from "../support/testing.ts";
import { needs, project, TWO_CYCLES } from "./project.ts";

describe("loop.sh resuming", () => {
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
    const first = loop.stored(".");
    loop.remove("output");
    assert.match(await loop.exits(4, ["custom", "2"]), /^Starting/);
    assert.equal(loop.phases(), "plan build plan build");
    const archived = (run) =>
      Deno.readTextFileSync(`${run}/plan_cycle_1_objective_gap.json`).match(/T-\d+/)[0];
    assert.deepEqual([first, loop.stored(".")].map(archived), ["T-001", "T-002"]);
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
