import { parsePlan } from "../../lib/loop/plan/parse_plan.ts";
import { readyTasks } from "../../lib/loop/plan/task_order.ts";
import { project } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

const NO_BAD = `verify_task() { ! grep -s bad ./*.txt; }`;
// Marks the call's own task, where `mark` takes the first that is open.
const FINISH = `
finish() { echo $LOOP_TASK | tee -a output/progress.txt >$LOOP_TASK.txt
  sed -i "/\\"id\\": \\"$LOOP_TASK/,/passes/s/false/true/" output/plan.json; }`;
const planOf = (...tasks) =>
  parsePlan(JSON.stringify({ tasks: tasks.map((task) => ({ title: "x", ...task })) }, null, 1));

describe("after", () => {
  it("defaults to the task before, through tasks that are finished", () => {
    const { tasks } = planOf({ id: "A" }, { id: "B", passes: true }, { id: "C" }, {
      id: "D",
      after: [],
    });
    assert.deepEqual(readyTasks(tasks).map(({ id }) => id), ["A", "D"]);
  });

  it("is read as models write it", () => {
    const plan = planOf({ id: 1, after: null }, { id: 2, after: 1 }, { id: 3, after: [1, " 2"] });
    assert.deepEqual(plan.tasks.map(({ after }) => after), [undefined, ["1"], ["1", "2"]]);
    assert.ok(plan.wasLoose);
  });

  it("is a fault, by line, if it can never be met", () => {
    assert.match(
      planOf({ id: "A" }, { id: "B", after: ["Z"] }).faults[0],
      /line 7: task 2 comes after Z, which is not/,
    );
    assert.match(
      planOf({ id: "A", after: ["B"] }, { id: "B" }).faults[0],
      /task 1 waits for itself: A after B after A/,
    );
    assert.match(planOf({ id: "A", after: [{}] }).faults[0], /not a list of ids/);
  });

  it("is asked of the planner, and orders the calls", async () => {
    using loop = await gitProject({ tasks: { A: ["C"], B: null, C: [], D: null } });
    await loop.exits(0);
    assert.match(loop.prompt(1), /Give each task an `"after"` list/);
    assert.equal(loop.calls(), "C A B D");
  });
});

describe("verify_task", () => {
  it("checks a task in its own call, though an earlier call marked it", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      top: "verify_task() { [ -e $LOOP_TASK.txt ]; }",
      agent: "build() { work; ! first_time || mark; }",
    });
    await loop.night(0);
    assert.deepEqual([loop.calls(), await loop.commits()], ["A B", [
      "A: Write A A.txt",
      "B: Write B B.txt",
    ]]);
  });

  it("checks a mark that an interrupted call left on another task", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      top: "verify_task() { [ -e $LOOP_TASK.txt ]; }",
      agent: "build() { work; if first_time; then mark; hang; fi; }",
    });
    const { child, done } = await loop.startUntilHung();
    child.kill("SIGTERM");
    await done;
    await loop.exits(0);
    assert.ok(loop.has("B.txt"));
  });

  it("reopens a task outside git too, and tells the next attempt why", async () => {
    using loop = project({
      top: `verify_task() { echo "checking $LOOP_TASK"; ! grep bad 1.txt; }`,
      agent:
        `on_build() { work; first_time && echo bad >1.txt; echo "<promise>CYCLE_DONE</promise>"; }`,
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build build");
    assert.match(loop.prompt(3), /has been reopened[^]*checking T-001\nbad/);
    assert.deepEqual(loop.record("check").map(({ outcome }) => outcome), ["failed", "passed"]);
  });

  it("checks a mark that was made just before a kill", async () => {
    using loop = await gitProject({
      top: NO_BAD,
      agent: `build() { work; if first_time; then echo bad >A.txt; kill -9 $PPID; fi; }`,
    });
    await loop.isKilled({ LOOP_COMMIT: "1" });
    await loop.exits(0, ["custom"], { LOOP_COMMIT: "1" });
    assert.match(loop.lastPrompt("A"), /has been reopened/);
    assert.equal(await loop.sh("git show HEAD:A.txt"), "done");
  });

  it("keeps a broken task out of every commit", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null, C: null },
      top: NO_BAD,
      agent: `build() { work; [ $LOOP_TASK != A ] || echo bad >A.txt; }`,
    });
    assert.match(await loop.exits(5, ["custom"], { LOOP_COMMIT: "1" }), /3 attempts failed/);
    assert.deepEqual([loop.calls(), await loop.commits("HEAD")], ["A A A", []]);
  });

  it("is tried without end under LOOP_ATTEMPTS=0", async () => {
    using loop = await gitProject({ top: "verify_task() { false; }" });
    await loop.exits(4, ["custom", "6"], { LOOP_ATTEMPTS: "0" });
    assert.equal(loop.calls(), "A A A A A");
  });
});

describe("a task that is set aside", () => {
  const tasks = { A: [], B: ["A"], C: [], D: null };

  it("is rolled back to a patch on a branch, while independent tasks go on", async () => {
    using loop = await gitProject({
      tasks,
      files: { old: "old\n", gone: "" },
      top: NO_BAD,
      agent: `build() {
        work; if [ $LOOP_TASK = A ] && [ ! -e ~/fixed ]; then echo bad | tee A.txt old; rm -f gone; fi; }`,
    });
    assert.match(await loop.night(5), /Stalled: no task is left to try/);
    assert.equal(loop.calls(), "A A A C D");
    assert.deepEqual(await loop.commits(), ["C: Write C C.txt", "D: Write D D.txt"]);
    const { worktree, warnings, tasks: shown } = await loop.status();
    assert.deepEqual(shown.filter((task) => task.set_aside).map(({ id }) => id), ["A"]);
    assert.equal(await loop.sh(`git -C ${worktree} status -s`), "");
    const patch = /^Set aside A.* kept in (\S+)$/m.exec(warnings.join("\n"))[1];
    assert.match(await loop.sh(`git apply --numstat ${patch}`), /A\.txt\n.*gone\n.*old$/);

    loop.home.write("fixed", "");
    assert.doesNotMatch(await loop.night(0), /Set aside/);
    assert.ok(loop.lastPrompt("A").includes(`working-records/attached/${patch.split("/").at(-1)}`));
    assert.equal(loop.calls(), "A A A C D A B");
  });

  it("takes its edits to a carried test with it", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: [] },
      top: "verify_task() { ! grep bad tests/mine; }",
      agent: "build() { [ $LOOP_TASK = B ] || echo bad >tests/mine; work; }",
    });
    loop.write("tests/mine", "good");
    await loop.night(5);
    assert.deepEqual(await loop.commits(), ["B: Write B B.txt"]);
  });

  it("stays in a checkout, and out of the commits of the others", async () => {
    using loop = await gitProject({
      tasks,
      agent: `build() { if [ $LOOP_TASK = A ]; then echo half >A.txt; else work; fi; }`,
    });
    assert.match(await loop.exits(5, ["custom"], { LOOP_COMMIT: "1" }), /Left uncommitted: A\.txt/);
    assert.deepEqual(await loop.commits("HEAD"), ["C: Write C C.txt", "D: Write D D.txt"]);
    assert.equal(loop.read("A.txt"), "half\n");
  });

  it("ends the run if it is the second in a row", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: [], C: [] },
      top: "verify_task() { false; }",
    });
    assert.match(await loop.exits(5, ["custom"], { LOOP_ATTEMPTS: "1" }), /two tasks in a row/);
    assert.equal(loop.calls(), "A B");
  });

  it("ends the run only if no task was finished since the last one", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: [], C: [], D: [] },
      agent: "build() { case $LOOP_TASK in B | D) finish ;; esac; }" + FINISH,
    });
    assert.match(await loop.exits(5, ["custom"], { LOOP_STALL: "1" }), /no task is left to try/);
    assert.equal(loop.calls(), "A B C D");
  });

  it("is not one that times out while it makes progress in a checkout", async () => {
    using loop = await gitProject({
      agent: "build() { if first_time; then echo half >A.txt; overrun 2; fi; work; }",
    });
    await loop.exits(0, ["custom"], { LOOP_TIMEOUT: "1.5", LOOP_ATTEMPTS: "1" });
  });

  it("may be one that times out each time, on a branch", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: [] },
      agent: `build() { [ $LOOP_TASK = B ] || { echo $$ >>A.txt; overrun 2; }; work; }`,
    });
    await loop.night(5, { LOOP_TIMEOUT: "1.5", LOOP_ATTEMPTS: "2" });
    assert.deepEqual([loop.calls(), await loop.commits()], ["A A B", ["B: Write B B.txt"]]);
  });
});

describe("LOOP_MAX_TIME", () => {
  it("cuts a call short, with exit 4", async () => {
    using loop = project({ agent: "on_plan() { overrun 2; }" });
    assert.match(await loop.exits(4, ["custom"], { LOOP_MAX_TIME: "1" }), /LOOP_MAX_TIME is 1 s/);
    assert.deepEqual(loop.survivors(), []);
  });
});
