import { describeLoopStatus } from "../../lib/loop/view/describe_loop_status.ts";
import { readLoopStatus } from "../../lib/loop/view/read_loop_status.ts";
import { assert, describe, it } from "../support/testing.ts";
import { needs, project } from "./project.ts";

const REPLY = JSON.stringify({
  type: "result",
  result: "Fine.",
  total_cost_usd: 0.1,
  usage: { input_tokens: 1000, output_tokens: 200 },
});

// The second cycle's task takes two calls.
const TWO_CYCLES = {
  objective: needs("2.txt"),
  agent: `echo '${REPLY}'
    on_plan() { if [ -e 1.txt ]; then write_plan 2; else write_plan 1; fi; }
    on_build() { [ -e 1.txt ] && first_time || work; }`,
};

describe("readLoopStatus", () => {
  it("adds up a run and the run that resumed it, and forgets both at a fresh start", async () => {
    using loop = project(TWO_CYCLES);
    await loop.exits(4, ["claude", "4"]);
    assert.deepEqual((await readLoopStatus(loop.dir)).tasks, [
      { id: "T-002", title: "Write 2", passes: false, commit: null, set_aside: false, files: [] },
    ]);
    await loop.exits(0, ["claude"]);
    const { state, end, gates, work, total } = await readLoopStatus(loop.dir);
    assert.deepEqual([state, end.exit], ["ended", 0]);
    assert.deepEqual(gates, [
      { cycle: 1, gate: "verify_objective", outcome: "failed", reason: "2.txt is missing" },
      { cycle: 2, gate: "verify_objective", outcome: "passed", reason: "" },
    ]);
    assert.deepEqual(
      work.map(({ cycle, phase, task, cost }) => `${cycle} ${task ?? phase} ${cost}`),
      ["1 plan 0.1", "1 T-001 0.1", "2 replan 0.1", "2 T-002 0.2"],
    );
    assert.deepEqual([total.calls, total.tokens, total.cost], [5, 6000, 0.5]);

    loop.remove("output");
    await loop.exits(4, ["claude", "1"]);
    assert.equal((await readLoopStatus(loop.dir)).total.calls, 1);
  });

  it("is found by `loop validate` from a subfolder too", async () => {
    using loop = project({ files: { "src/a": "" } });
    await loop.exits(0);
    assert.equal((await loop.riffloop("loop validate", { cwd: loop.path("src") })).code, 0);
  });

  it("tells not started, running and killed apart, past half-written files", async () => {
    using loop = project({ agent: "on_build() { echo '{' >output/plan.json; hang; }" });
    assert.equal((await readLoopStatus(loop.dir)).state, "not started");
    const { child, done } = await loop.startUntilHung();
    const running = await readLoopStatus(loop.dir);
    assert.deepEqual([running.state, running.pid, running.tasks], ["running", child.pid, []]);
    child.kill("SIGKILL");
    await done;
    loop.write("working-records/loop.jsonl", '{"type": "ca', { append: true });
    const { state, total } = await readLoopStatus(loop.dir);
    assert.deepEqual([state, total.calls, total.cost], ["killed", 1, null]);
  });
});

describe("describeLoopStatus", () => {
  const usage = { calls: 2, seconds: 75, tokens: 1200, cost: 0.2 };
  const status = {
    state: "ended",
    pid: null,
    agent: "claude",
    script: "loop.sh",
    end: { exit: 3, reason: "Blocked.", detail: "Run npm login." },
    tasks: [{ id: "A", title: "Parse", passes: true, files: [] }, {
      id: "B",
      title: "Ship",
      passes: false,
      files: [],
    }],
    gates: [{ cycle: 1, gate: "verify", outcome: "failed", reason: "no a.txt\nno b.txt" }],
    work: [{ cycle: 2, phase: "build", task: "A", title: "Parse", agents: ["claude"], ...usage }],
    total: usage,
    warnings: [],
  };

  it("shows the reason, tasks done, gaps per cycle and cost per task", () => {
    const [, detail, planHeading, , , gates, , work] = describeLoopStatus(status);
    assert.deepEqual(detail, { verbatim: "Run npm login." });
    assert.deepEqual(planHeading.heading, ["Plan: 1 of 2 tasks done"]);
    assert.deepEqual(gates.list, [[{ strong: "Cycle 1:" }, " verify failed. no a.txt; no b.txt"]]);
    assert.deepEqual(work.table[1], ["2", "A Parse", "2", "1 min 15 s", "1,200", "$0.20"]);
  });

  it("leaves out what the agent does not report", () => {
    const blocks = describeLoopStatus({ ...status, total: { ...usage, tokens: null, cost: null } });
    assert.deepEqual(blocks.at(-1).table[0], ["Cycle", "Work", "Calls", "Time"]);
  });

  it("says how to carry on after a kill", () => {
    const [first] = describeLoopStatus({ ...status, state: "killed", end: null, run: "dates" });
    assert.deepEqual(first.paragraph.at(-1), { code: "riffloop loop resume dates" });
  });
});
