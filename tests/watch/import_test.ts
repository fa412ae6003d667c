import { gitProject } from "../branch/project.ts";
import { needs } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const LIST =
  "## Files\n- [x] T1 Old\n- [ ] T2 Write two\n  - in lower case\n- [ ] T3 Write three\n";
const listed = (options) => gitProject({ files: { "todo.md": LIST }, ...options });

describe("loop import", () => {
  it("makes the list the plan, with no planning call, and leaves the file alone", async () => {
    using loop = await listed();
    assert.match(
      (await loop.riffloop("loop import todo.md")).stdout,
      /3 tasks from todo.md, 1 of them/,
    );
    assert.match(await loop.exits(0), /^Starting.*\nThe plan is from todo.md: 2 tasks to do/m);
    assert.deepEqual([loop.phases(), loop.calls(), loop.read("todo.md")], [
      "build build",
      "T2 T3",
      LIST,
    ]);
    assert.match(loop.lastPrompt("T2"), /in lower case/);
  });

  it("replaces the plan of an earlier run, and keeps that", async () => {
    using loop = await listed({ tasks: { A: null, B: null } });
    await loop.exits(4, ["custom", "2"]);
    const { replaced } = JSON.parse((await loop.riffloop("loop import todo.md --json")).stdout);
    assert.equal(loop.json(replaced).tasks.length, 2);
    loop.edit("loop.sh", (text) => text.replace("Every file", "Each file"));
    await loop.exits(0);
    assert.equal(loop.calls(), "A T2 T3");
  });

  it("reaches a branch that has a run already, once", async () => {
    using loop = await listed({ tasks: { A: null, B: null } });
    await loop.night(4, {}, ["custom", "2"]);
    await loop.riffloop("loop import todo.md");
    assert.match(await loop.night(4, {}, ["custom", "1"]), /The old plan is .*_replaced.json/);
    await loop.night(0);
    assert.equal(loop.calls(), "A T2 T3");
  });

  it("refuses to start on a branch if the imported plan has been broken", async () => {
    using loop = await listed();
    await loop.night(4, {}, ["custom", "1"]);
    await loop.riffloop("loop import todo.md");
    loop.edit("output/plan.json", (text) => text.slice(0, -10));
    assert.match(await loop.night(2), /plan.json, line \d+: it is not valid JSON/);
  });

  it("keeps a task finished only if it is from the same file", async () => {
    const list = "- [ ] T001 Set up\n";
    using loop = await gitProject({ files: { "a/tasks.md": list, "b/tasks.md": list } });
    for (const file of ["a/tasks.md", "b/tasks.md", "./b/../b/tasks.md"]) {
      await loop.riffloop(`loop import ${file}`);
      await loop.night(0);
    }
    assert.equal(loop.calls(), "T001 T001");
  });

  it("does a task that is added in the same words as a finished one", async () => {
    using loop = await gitProject({ files: { "todo.md": "- [x] Tidy up\n" } });
    await loop.riffloop("loop import todo.md");
    await loop.exits(0);
    loop.edit("todo.md", (text) => `${text}- [ ] Tidy up\n`);
    await loop.riffloop("loop import todo.md");
    await loop.exits(0);
    assert.equal(loop.calls(), "T-002");
  });

  it("works through another tool's list, and says what it left out", async () => {
    const issues = [
      { id: "A", title: "Last", status: "open", dependencies: [{ depends_on_id: "B" }] },
      { id: "B", title: "First", status: "open" },
      { id: "C", title: "Some day", status: "deferred" },
    ].map((issue) => JSON.stringify(issue));
    using loop = await gitProject({ files: { "issues.jsonl": issues.join("\n") } });
    const { stdout } = await loop.riffloop("loop import issues.jsonl");
    assert.match(stdout, /Left out, as "deferred": "C: Some day"/);
    await loop.exits(0);
    assert.equal(loop.calls(), "B A");
  });

  it("goes straight to the gates if every task is finished", async () => {
    using loop = await gitProject({ files: { "todo.md": "- [x] Old" } });
    await loop.riffloop("loop import todo.md");
    await loop.exits(0);
    assert.equal(loop.phases(), "");
  });

  it("changes nothing for a file with no tasks", async () => {
    using loop = await gitProject({ files: { "prd.md": "# Ideas\nBe fast." } });
    const before = await loop.checkout();
    for (const command of ["import prd.md", "start Go --check 'test -e a' --tasks prd.md --yes"]) {
      const { code, stderr } = await loop.riffloop(`loop ${command}`);
      assert.deepEqual([code, await loop.checkout()], [2, before]);
      assert.match(stderr, /no tasks[^]*--from prd.md/);
    }
  });
});

describe("a task list at output/plan.json", () => {
  const stories = [
    { id: "T3", title: "Three", priority: 2, passes: false, notes: null },
    { id: "T2", title: "Two", priority: 1, passes: false },
  ];
  for (
    const [form, text] of [["checklist", LIST], [
      "user stories",
      JSON.stringify({ userStories: stories }),
    ]]
  ) {
    it(`is read as an import is: ${form}`, async () => {
      using loop = await gitProject();
      loop.write("output/plan.json", text);
      await loop.night(0);
      assert.deepEqual([loop.phases(), loop.calls()], ["build build", "T2 T3"]);
    });
  }
});

describe("LOOP_PLAN_ONLY", () => {
  it("stops after planning, and the next start builds that plan", async () => {
    using loop = await gitProject({ objective: needs("A.txt") });
    assert.match(
      await loop.night(3, { LOOP_PLAN_ONLY: "1" }),
      /Planned: 1 task to do\.\n.*\/output\/plan.json/,
    );
    assert.equal(loop.phases(), "plan");
    await loop.night(0);
    assert.equal(loop.phases(), "plan build");
  });
});

describe("a checklist at output/plan.json", () => {
  it("is not taken for the JSON in its code block", async () => {
    using loop = await gitProject();
    loop.write("output/plan.json", "- [ ] T1 One\n\n```json\n[]\n```\n\n- [ ] T2 Two\n");
    await loop.exits(0);
    assert.equal(loop.calls(), "T1 T2");
  });
});
