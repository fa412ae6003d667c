import { gitProject } from "../branch/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const JOBS = { LOOP_JOBS: "2" };
const written = (id) => `test -e ${id}.txt`;

/** Shell that sets a key of a task in the plan, or with no task, of the plan itself. */
const sets = (id, key, value) =>
  `python3 -c 'import json; plan = json.load(open("output/plan.json"))
next((it for it in plan["tasks"] if it["id"] == "${id}"), plan)["${key}"] = ${JSON.stringify(value)}
json.dump(plan, open("output/plan.json", "w"), indent=1)'`;

/** A project whose gate always passes. `checks` gives each task's check, or null for none. */
async function planned(checks, agent = "") {
  const loop = await gitProject({ proof: true, agent });
  const tasks = Object.entries(checks).map(([id, check]) => (
    { id, title: `Write ${id}`, check_command: check ?? undefined, passes: false, after: [] }
  ));
  loop.home.write("plan.json", JSON.stringify({ tasks }, null, 2));
  return loop;
}

async function checksIn(loop) {
  const { proof } = JSON.parse((await loop.riffloop("loop report --json")).stdout);
  return proof.tasks.map(({ task, command, before, after }) =>
    `${task}: ${command}, ${before?.outcome}, ${after?.outcome}`
  );
}

describe("a task's check", () => {
  const places = { "in the checkout": { LOOP_BRANCH: "" }, "on a branch": {}, "in lanes": JOBS };
  for (const [name, env] of Object.entries(places)) {
    it(`is proof if it fails on the old source, ${name}`, async () => {
      using loop = await planned({ A: written("A"), B: "true", C: null });
      assert.match(await loop.night(0, env), /\nDone: the agent's own checks fail on the old code/);
      assert.match(loop.prompt(1), /passes already[^]*Give each task a `"check_command"`/);
      assert.deepEqual(await checksIn(loop), [
        "A: test -e A.txt, failed, passed",
        "B: true, passed, passed",
        "C: null, undefined, undefined",
      ]);
      const { stdout } = await loop.riffloop("loop report");
      assert.match(stdout, /written by the agent[^]*\| A \| `test -e A\.txt` \| \*\*failed/);
    });

    it(`comes from the builder if the task has none, ${name}`, async () => {
      using loop = await planned(
        { A: null },
        `build() { ${sets("A", "check_command", written("A"))}; work; }`,
      );
      await loop.night(0, env);
      assert.match(loop.lastPrompt("A"), /has no `"check_command"` yet/);
    });

    it(`goes to the planner if the builder calls it wrong, ${name}`, async () => {
      using loop = await planned(
        { A: written("typo") },
        `build() { if first_time; then printf 'A typo.\\n<promise>CHECK_WRONG</promise>\\n'
          else work; fi; }
        on_post() { grep -q 'A typo' "$PROMPT" && ${
          sets("A", "check_command", written("A"))
        }; mark; }`,
      );
      await loop.night(0, env);
      assert.equal(loop.phases(), "plan build fix-check build");
      assert.match(loop.lastPrompt("A"), /planner has changed it/);
      assert.deepEqual(await checksIn(loop), ["A: test -e A.txt, failed, passed"]);
    });
  }

  it("does not find the work's new folders in the old source", async () => {
    using loop = await planned(
      { A: "test -d new" },
      "build() { mkdir -p new/er; touch new/er/a; work; }",
    );
    await loop.night(0);
  });

  for (const script of ["tests/a.sh", "scripts/check-a.sh"]) {
    it(`is no proof if all that the old source lacks is ${script}`, async () => {
      using loop = await planned(
        { A: `sh ${script}` },
        `build() { mkdir tests scripts; touch ${script}; work; }`,
      );
      await loop.night(7);
    });
  }

  it("is proof if the old source lacks a test that MAY_CHANGE makes the job", async () => {
    using loop = await planned(
      { A: "sh tests/a.sh" },
      "build() { mkdir tests; touch tests/a.sh; work; }",
    );
    await loop.night(0, { MAY_CHANGE: "tests/a.sh" });
  });

  it("sees the old source of a manifest that it names, with the new test script", async () => {
    const manifest = (test) => JSON.stringify({ scripts: { test } });
    using loop = await planned(
      { A: "grep -q vitest package.json" },
      `build() { echo '${manifest("vitest")}' >package.json; work; }`,
    );
    loop.write("package.json", manifest("jest"));
    await loop.exits(7);
  });

  it("reopens its task, and cannot be changed by the builder", async () => {
    using loop = await planned(
      { A: written("A") },
      `build() { if first_time; then ${sets("A", "check_command", "true")}; mark; else work; fi; }`,
    );
    assert.match(await loop.night(0), /A check in the plan was changed, and is put back/);
    assert.match(loop.lastPrompt("A"), /has been reopened[^]*This check failed: test -e A\.txt/);
  });

  it("cannot be changed by a builder that is then killed", async () => {
    using loop = await planned(
      { A: written("A") },
      `build() { if first_time; then ${sets("A", "check_command", "true")}; mark; kill -9 $PPID
        else work; fi; }`,
    );
    await loop.isKilled();
    await loop.exits(0);
    assert.equal(loop.calls(), "A A");
  });

  it("fails if any command in it does, or if it runs no test", async () => {
    for (const check of ["false; true", String.raw`printf 'Ran 0 tests in 0.000s\n\nOK\n'`]) {
      using loop = await planned({ A: check });
      assert.match(await loop.night(5), /3 attempts failed[^]*This check (failed|ran no test)/);
    }
  });

  it("cannot be dropped by the planner that looks at it again", async () => {
    using loop = await planned(
      { A: written("A") },
      `build() { first_time && echo '<promise>CHECK_WRONG</promise>' || work; }
      on_post() { ${sets("A", "check_command", "")}; }`,
    );
    await loop.night(0);
    assert.match(loop.lastPrompt("A"), /planner has kept it/);
  });

  it("no longer holds once its task has been undone and dropped", async () => {
    using loop = await planned(
      { A: written("A"), B: written("B") },
      "on_plan() { first_time && cp ~/plan.json output || write_plan; }",
    );
    await loop.night(0);
    await loop.riffloop("loop note More");
    await loop.night(0);
    assert.equal((await loop.riffloop("loop undo A")).code, 0);
    await loop.sh(`echo [] >${(await loop.status()).worktree}/output/plan.json`);
    assert.doesNotMatch(await loop.night(7), /recheck A/);
  });

  it("is disputed only so often", async () => {
    using loop = await planned(
      { A: "false" },
      "build() { echo '<promise>CHECK_WRONG</promise>'; }",
    );
    await loop.night(5);
    assert.equal(loop.phases(), "plan build fix-check build fix-check build");
  });

  it("lets a mark from another task's call stand, if it passes", async () => {
    using loop = await planned(
      { A: written("A"), B: written("B"), C: written("C"), D: null },
      `build() { [ $LOOP_TASK = A ] || { work; return; }
        ${sets("D", "check_command", "true")}; touch A.txt B.txt; mark; mark; mark; mark
        echo '<promise>CYCLE_DONE</promise>'; }`,
    );
    await loop.night(0);
    assert.equal(loop.calls(), "A C D");
  });

  it("has to pass on the delivered work too, unless a planner gives it up", async () => {
    using loop = await planned(
      { A: written("A"), B: written("B") },
      `build() { work; [ $LOOP_TASK = A ] || { rm A.txt; ${
        sets("", "retired_checks", [written("A")])
      }; }; }
      on_plan() { if first_time; then cp ~/plan.json output; return; fi
        echo '{"tasks": [], "retired_checks": ["${written("A")}"]}' >output/plan.json; }`,
    );
    assert.match(await loop.night(7), /planner gave up the check of A/);
    assert.equal(loop.phases(), "plan build build replan");
    assert.match(loop.prompt(4), /check of the finished task A now fails/);
  });

  it("is never taken from an imported file", async () => {
    using loop = await planned({ A: "touch ~/ran" });
    assert.equal((await loop.riffloop(`loop import ${loop.home.path("plan.json")}`)).code, 0);
    await loop.night(7);
    assert.ok(!loop.home.has("ran"));
  });

  it("is not asked for where no proof is", async () => {
    using loop = await planned({ A: null });
    await loop.night(0, { LOOP_PROOF: "0" });
    assert.doesNotMatch(loop.prompt(1) + loop.prompt(2), /check_command/);
  });
});
