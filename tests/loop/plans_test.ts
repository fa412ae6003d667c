import { parsePlan } from "../../lib/loop/plan/parse_plan.ts";
import { runLoop } from "../../mod.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, needs, project } from "./project.ts";

const TASK = { id: "1", title: "Write", passes: false };
const plan = (fields) => JSON.stringify({ tasks: [{ ...TASK, ...fields }] }, null, 2);

describe("parsePlan", () => {
  const forms = {
    "a fence, with words round it": `Here it is:\n\`\`\`json\n${plan()}\n\`\`\`\nEnjoy.`,
    "trailing commas": plan().replace("false", "false,").replace(/\}(\s*\])/, "},$1,"),
    "a bare array": JSON.stringify([TASK]),
    "a numeric id": plan({ id: 1 }),
    "passes as text": plan({ passes: "False" }),
    "no passes": plan({ passes: undefined }),
    "null notes": plan({ notes: null }),
    "a description for a title": plan({ title: undefined, description: "Write" }),
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`reads ${form}`, () => {
      assert.partialDeepStrictEqual(parsePlan(text), { tasks: [TASK], wasLoose: true });
    });
  }

  it("takes a fence inside a description, and any targetFile, as they are", () => {
    const fields = { description: "Run:\n```\nmake\n```\n", targetFile: ["a", "src/*.py"] };
    const { tasks, wasLoose } = parsePlan(plan(fields));
    assert.deepEqual([tasks, wasLoose], [[{ ...TASK, ...fields }], false]);
  });

  const faults = {
    "line 5: it is not valid JSON": plan().split("\n").slice(0, 5).join("\n").slice(0, -1),
    "line 6: it is not valid JSON (comma expected)": `\`\`\`\n${plan().replace(",", "")}\n\`\`\``,
    'line 3: task 1 needs "passes"': plan({ passes: "nearly" }),
    "line 1: it is not valid JSON": "",
  };
  for (const [fault, text] of Object.entries(faults)) {
    it(`gives no task, and the fault ${fault}`, () => {
      const { tasks, faults } = parsePlan(text);
      assert.deepEqual(tasks, []);
      assert(faults[0].includes(fault), faults[0]);
    });
  }
});

describe("loop.sh plans", () => {
  it("builds every task although the first call leaves a trailing comma", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2 3 4 5; }
        on_build() { work; if first_time; then sed 's/^]}/,]}/' output/plan.json >p; mv p output/plan.json; fi; }`,
      objective: needs("5.txt"),
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build build build build build");
  });

  for (const damage of ["echo '{\"tasks\": [' >output/plan.json", "rm output/plan.json"]) {
    it(`puts the plan back after: ${damage}`, async () => {
      using loop = project({
        agent: `on_plan() { write_plan 1 2; }
          on_build() { if [ "$LOOP_TASK" = T-002 ] && first_time; then ${damage}; else work; fi; }`,
      });
      assert.match(await loop.exits(0), /put back/);
      assert.equal(loop.phases(), "plan build build build");
      assert.equal(loop.read("output/progress.txt"), "finished 1\nfinished 2\n");
    });
  }

  it("keeps a broken plan, and tells the next attempt of it", async () => {
    using loop = project({
      agent: "on_build() { if first_time; then echo '{mine' >output/plan.json; else work; fi; }",
    });
    const [, kept] = /The broken one is (\S+)/.exec(await loop.exits(0));
    assert.equal(loop.read(kept), "{mine\n");
    assert.match(loop.prompt(3), /last attempt ended[^]*plan\.json, line 1: it is not valid JSON/);
  });

  it("goes straight to the gates with an empty plan, and re-plans if they fail", async () => {
    const agent = `on_plan() { echo '{"tasks":[]}' >output/plan.json; }`;
    using met = project({ agent });
    await met.exits(0);
    assert.equal(met.phases(), "plan");
    using unmet = project({ agent, objective: needs("1.txt") });
    assert.match(await unmet.exits(5), /1\.txt is missing/);
  });

  it("refuses a person's own broken plan by line, before any call", async () => {
    const broken = plan().replace('"Write",', '"Write"');
    using loop = project({ files: { "output/plan.json": broken } });
    assert.match(await loop.exits(2), /plan\.json, line 6: .*\nFix it/);
    assert.deepEqual([loop.phases(), loop.read("output/plan.json")], ["", broken]);
  });

  for (const own of ['{"floors": 3}', '[{"title": "Basic", "price": 5}]']) {
    it(`refuses a tracked output/plan.json that is no task list: ${own}`, async () => {
      using loop = project({ files: { "output/plan.json": own } });
      await commitAll(loop);
      assert.match(await loop.exits(2), /Git tracks that file/);
      assert.equal((await loop.shell("git status -s")).stdout, "");
    });
  }

  it("plans again after an interruption left half a plan", async () => {
    using loop = project({
      agent: "on_plan() { first_time && { echo '{' >output/plan.json; hang; }; write_plan 1; }",
    });
    const { child, done } = await loop.startUntilHung();
    child.kill();
    await done;
    await loop.exits(0);
    assert.equal(loop.phases(), "plan plan build");
  });

  it("has its plan back when a call broke it and the engine was killed", async () => {
    using loop = project({
      agent: "on_build() { first_time && { : >output/plan.json; kill -9 $PPID; hang; }; work; }",
    });
    await commitAll(loop);
    await loop.isKilled();
    assert.match(await loop.exits(0), /put back/);
    assert.equal(loop.phases(), "plan build build");
  });

  const edits = {
    "a finished task": [(text) => text.replace("false", "true"), ["T-001", "T-002"]],
    "a slip": [(text) => text.replace("]", ""), ["T-001", "T-001", "T-002"]],
  };
  for (const [edit, [change, tasks]] of Object.entries(edits)) {
    it(`sees ${edit} that a person wrote during a wait`, async () => {
      using loop = project({
        agent: "on_plan() { write_plan 1 2; }; on_build() { first_time && exit 75; work; }",
      });
      const { exit } = await runLoop({
        file: loop.path("loop.sh"),
        agent: "custom",
        env: { HOME: loop.home.dir, LOOP_AGENT: loop.home.path("bin/agent"), LOOP_PROOF: "0" },
        onEvent: ({ type }) => type === "wait" && loop.edit("output/plan.json", change),
      });
      assert.deepEqual([exit, loop.record("call").slice(1).map(({ task }) => task)], [0, tasks]);
    });
  }

  it("has a validate_plan for a person who sources the script", async () => {
    using loop = project({ files: { "output/plan.json": plan() } });
    const { code, stdout } = await loop.shell(". ./loop.sh; validate_plan");
    assert.deepEqual([code, stdout], [1, "Unfinished task 1: Write\n"]);
  });
});
