import { assert, describe, it } from "../support/testing.ts";
import { needs, postPhases, project, TEMPLATE } from "./project.ts";

describe("loop.sh cycle", () => {
  it("plans, builds one task a call, and passes both gates with no signal", async () => {
    using loop = project({ agent: "on_plan() { write_plan 1 2; }", objective: needs("2.txt") });
    const shown = await loop.exits(0);
    assert.equal(loop.phases(), "plan build build");
    assert.match(shown, /build T-002 +[\d.]+ s +ok +Write 2\n/);
    assert.match(shown, /Done: your own check .*\nCalls: 3\./);
    assert.deepEqual(loop.record("gate").map((gate) => gate.phase), ["verify", "verify_objective"]);
  });

  it("re-plans from an objective gap, and starts every prompt with the objective", async () => {
    using loop = project({
      agent: "on_plan() { if first_time; then write_plan 1; else write_plan 2; fi; }",
      objective: needs("2.txt"),
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build replan build");
    assert.equal(loop.json("working-records/plan_cycle_1_objective_gap.json").tasks[0].id, "T-001");
    assert.match(loop.prompt(3), /cycle 2[^]*still lacks\n\n2\.txt is missing/);
    assert.doesNotMatch(loop.prompt(3), /## Errors/);
    for (const call of [1, 2, 3]) {
      assert.match(loop.prompt(call), /^## Key objective\n\nEvery file is written\n/);
    }
  });

  it("re-plans with the gate's error when tasks are marked but the build is broken", async () => {
    using loop = project({
      agent: "on_build() { if first_time; then mark; else work; fi; }",
      checks: `cat 1.txt || errors+=("the build is broken")`,
    });
    await loop.exits(0);
    assert(loop.has("working-records/plan_cycle_1.json"));
    assert.match(loop.prompt(3), /last cycle\n\nthe build is broken[^]*1\.txt: No such file/);
    assert.doesNotMatch(loop.prompt(3), /still lacks/);
  });

  it("lets an early signal reach verify() and no further", async () => {
    using loop = project({ agent: "on_build() { echo '<promise>CYCLE_DONE</promise>'; }" });
    await loop.exits(4, ["custom", "3"]);
    assert.match(loop.prompt(3), /Unfinished task T-001: Write 1\n.*progress\.txt is missing/);
  });

  const task = { id: "A", title: "t", description: "d", targetFile: "f", passes: true, notes: "" };
  const plans = {
    "was not written": undefined,
    "is not valid JSON": '{"tasks": [',
    "must be an object with": '{"steps": []}',
    "task 1 must be an object": '{"tasks": ["x"]}',
    'task 1 needs "passes"': JSON.stringify({ tasks: [{ ...task, passes: "nearly" }] }),
    'task 1 needs "title"': JSON.stringify({ tasks: [{ id: "A" }] }),
    "task 2 has the duplicate id A": JSON.stringify({ tasks: [task, task] }),
  };
  for (const [cause, plan] of Object.entries(plans)) {
    it(`re-plans, but not for ever, with the cause "${cause}"`, async () => {
      using loop = project({ agent: "on_plan() { cp plan output/plan.json; }" });
      if (plan) loop.write("plan", plan);
      await loop.exits(5, ["custom"], { LOOP_STALL: "2" });
      assert.equal(loop.phases(), "plan replan");
      assert(loop.prompt(2).includes(cause), loop.prompt(2));
    });
  }

  it("puts back an unfinished task that the agent deletes", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2; }
        on_build() { first_time && write_plan 1; work; }`,
    });
    assert.match(await loop.exits(0), /Put back in the plan: T-002: Write 2\n/);
    assert(loop.has("2.txt"));
  });

  it("takes a task without notes", async () => {
    const plan = JSON.stringify({ tasks: [{ ...task, notes: undefined }] });
    using loop = project({ files: { "output/plan.json": plan, "output/progress.txt": "A" } });
    await loop.exits(0);
    assert.equal(loop.phases(), "");
  });

  it("fails a gate that the top of the script keeps from running", async () => {
    using loop = project({ top: "[ ! -e 1.txt ] || exit 0" });
    assert.match(await loop.scriptExits(1), /failed +loop\.sh exits before verify\(\) can run/);
    loop.remove("1.txt");
    loop.edit("loop.sh", (script) => script.replace("[ ! -e 1.txt ]", '[ "$0" = loop.sh ]'));
    assert.match(await loop.scriptExits(2), /exits before its last line/);
  });

  it("reads a plan saved with a BOM and CRLF", async () => {
    const plan = `\ufeff${JSON.stringify({ tasks: [task] }, null, 2).replaceAll("\n", "\r\n")}`;
    using loop = project({ files: { "output/plan.json": plan, "output/progress.txt": "A" } });
    await loop.exits(0);
    assert.equal(loop.phases(), "");
  });

  it("keeps the objective gap when a re-plan writes no plan", async () => {
    using loop = project({
      agent: "on_plan() { first_time && write_plan 1; }",
      objective: needs("2.txt"),
    });
    await loop.exits(4, ["custom", "4"]);
    assert.match(loop.prompt(4), /was not written[^]*2\.txt is missing/);
  });

  it("passes with a loud warning while the guard is in place", async () => {
    using loop = project({ files: { "loop.sh": TEMPLATE } });
    const shown = await loop.exits(0);
    assert.match(shown, /carried out\.\n {2}WARNING: THE OBJECTIVE IS NOT CHECKED/);
    assert.doesNotMatch(shown, /Done: /);
  });

  it("fails a gate that dies, even with no reason given", async () => {
    using loop = project({ objective: "no_such_command" });
    await loop.exits(4, ["custom", "3"]);
    assert.match(loop.prompt(3), /verify_objective\(\) failed[^]*no_such_command/);
  });
});

describe("loop.sh post phases", () => {
  it("repeats each until its own signal, in order, then runs the gates again", async () => {
    using loop = project({
      top: postPhases("e2e", "docs"),
      agent: `on_post() {
        if first_time progress; then echo '<promise>E2E_PROGRESS</promise>'
        elif first_time wrong; then echo '<promise>DOCS_DONE</promise>'
        elif first_time done; then printf ' <promise>E2E_DONE</promise> \\r\\n'
        else echo '<promise>DOCS_DONE</promise>'; fi; }`,
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build e2e e2e e2e docs");
    assert.equal(loop.record("gate").length, 4);
  });

  it("re-plans when a phase breaks the work", async () => {
    using loop = project({
      top: postPhases("e2e"),
      objective: needs("1.txt"),
      agent: "on_post() { first_time && rm 1.txt; echo '<promise>E2E_DONE</promise>'; }",
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build e2e replan build e2e");
  });

  const notDone = {
    "echoes its prompt": 'cat "$PROMPT"',
    "withholds the tag": "echo 'Tests still fail, so I will not print <promise>E2E_DONE</promise>'",
    "quotes the tag": "printf 'Later I will say:\\n```\\n<promise>E2E_DONE</promise>\\n```\\n'",
    "prints the tag on stderr": "echo '<promise>E2E_DONE</promise>' >&2",
    "prints the tag and fails": "echo '<promise>E2E_DONE</promise>'; exit 1",
  };
  for (const [behaviour, reply] of Object.entries(notDone)) {
    it(`is not done when the agent ${behaviour}`, async () => {
      using loop = project({
        top: `POST_PHASES=(e2e)
          gen_e2e_prompt() { printf 'End with:\\n<promise>E2E_DONE</promise>\\n'; }`,
        agent: `on_post() { ${reply}; }`,
      });
      assert.match(await loop.exits(4, ["custom"], { LOOP_POST_STEPS: "2" }), /LOOP_POST_STEPS/);
      assert.equal(loop.phases(), "plan build e2e e2e");
    });
  }
});
