import { gitProject } from "../branch/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, needs, project } from "./project.ts";

const MARK_ALL = "echo marked >>output/progress.txt; sed -i.old s/false/true/ output/plan.json";

describe("a mark on another task", () => {
  it("is taken back, and that task's call is told", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2 3; }
        on_build() { ${MARK_ALL}; echo '<promise>CYCLE_DONE</promise>'; }`,
    });
    assert.match(await loop.exits(0), /still open: T-002, T-003/);
    assert.equal(loop.phases(), "plan build build build");
    assert.deepEqual([2, 3, 4].map((call) => /may be done already/.test(loop.prompt(call))), [
      false,
      true,
      true,
    ]);
  });

  it("is taken back after a kill too", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2; }
        on_build() { ${MARK_ALL}; ! first_time || kill -9 $PPID; }`,
    });
    await loop.isKilled();
    await loop.exits(0);
    assert.match(loop.prompt(3), /T-002[^]*may be done already/);
  });
});

describe("a failure that comes back", () => {
  const agent = 'on_build() { echo "# again" >>code.py; work; }';

  it("is named to the planner after three cycles, and ends the run after six", async () => {
    using loop = project({
      agent,
      objective: `echo "thread 'halves' ($$) panicked at src/lib.rs:$(wc -l <code.py):5"; return 1`,
    });
    assert.match(await loop.exits(5), /6 cycles in a row ended in the same failure/);
    assert.equal(loop.record("call").length, 12);
    assert.doesNotMatch(loop.prompt(5), /same failure/);
    assert.match(loop.prompt(7), /last 3 cycles all ended in this same failure[^]*BLOCKED/);
  });

  it("does not end a run whose figure improves", async () => {
    using loop = project({
      agent,
      objective: 'n=$(wc -l <code.py); echo "Coverage is $((n * 10))%"; [ "$n" -gt 7 ]',
    });
    await loop.exits(0);
  });
});

describe("a start that follows a failed gate", () => {
  it("runs the gate first, and makes no call if that now passes", async () => {
    using loop = project({ objective: '[ -n "$VIRTUAL_ENV" ]' });
    await loop.exits(4, ["custom", "2"]);
    await loop.exits(0, ["custom"], { VIRTUAL_ENV: ".venv" });
    assert.equal(loop.phases(), "plan build");
  });

  it("plans for what the gate says now", async () => {
    using loop = project({ objective: 'OBJECTIVE_GAP="It lacks $LACK"; return 1' });
    await loop.exits(4, ["custom", "2"], { LACK: "a venv" });
    await loop.exits(4, ["custom", "1"], { LACK: "a parser", LOOP_STALL: "1" });
    assert.match(loop.prompt(3), /cycle 2\b[^]*It lacks a parser/);
  });
});

describe("the limit on calls", () => {
  it("grows by the open tasks of an imported list", async () => {
    const list = Array.from({ length: 56 }, (_, n) => `- [ ] Task ${n}\n`).join("");
    using loop = project({
      files: { "todo.md": `- [x] Before\n${list}` },
      agent: "on_build() { mark; }",
    });
    await loop.riffloop("loop import todo.md");
    assert.match(await loop.exits(0), /Call limit: 106\.[^]*Calls: 56\./);
  });

  it("is not set by a MAX_ITERATIONS or a TOOL that only the environment has", async () => {
    using loop = project({ objective: '[ "$TOOL" = gcc ]', top: "LOOP_DEFAULT_AGENT=custom" });
    const env = { MAX_ITERATIONS: "1", TOOL: "gcc" };
    assert.match(await loop.scriptExits(0, [], env), /Call limit: 50\./);
    loop.edit(
      "loop.sh",
      (text) => text.replace("LOOP_DEFAULT_AGENT=custom", "MAX_ITERATIONS=${MAX_ITERATIONS:-9}"),
    );
    assert.match(await loop.exits(0, [], env), /with claude\. Call limit: 1\./);
  });
});

describe("a project's own files", () => {
  const START = "loop start Write --check 'test -e A.txt' --agent custom --yes";

  for (const LOOP_BRANCH of ["auto", ""]) {
    it(`are left alone by loop start, with LOOP_BRANCH="${LOOP_BRANCH}"`, async () => {
      using loop = await gitProject({
        files: { "output/NOTES.md": "Our notes\n", "output/STOP": "" },
      });
      await loop.sh("git rm -q loop.sh .gitignore; git add output; git commit -qm Bare");
      loop.write("output/results.csv", "1,2\n");
      const { code, stdout } = await loop.riffloop(START, { env: { LOOP_BRANCH } });
      assert.equal(code, 0, stdout);
      assert.doesNotMatch(loop.lastPrompt("A"), /Our notes/);
      assert.equal((await loop.riffloop("loop note Be brief")).code, 0);
      assert.equal(
        await loop.sh("git status --porcelain | grep -v A.txt | xargs"),
        "?? loop.sh ?? output/results.csv ?? sessions/",
      );
    });
  }

  it("stay in output/ when a new objective moves what the last run wrote there", async () => {
    using loop = project({
      files: { "output/results.csv": "1,2\n" },
      agent: "on_build() { touch output/report.md; work; }",
      objective: needs("1.txt"),
    });
    await loop.exits(0);
    await loop.riffloop("loop start Other --check false --agent custom --yes --force", {
      env: { LOOP_PLAN_ONLY: "1" },
    });
    assert.deepEqual(["output/results.csv", "output/report.md"].map(loop.has), [true, false]);
    assert.ok(loop.has("working-records/backups/1/output/report.md"));
  });

  it("are not ignored because a folder deeper down is called output", async () => {
    using loop = project();
    await loop.riffloop("init");
    await commitAll(loop);
    loop.write("src/output/new.ts", "");
    assert.equal((await loop.shell("git status --porcelain")).stdout, "?? src/\n");
  });
});

describe("a gate that prints a great deal", () => {
  it("has a bounded log and reason, which keep the results of its tests", async () => {
    const noise = "head -c 12000000 /dev/zero | tr '\\0' x; echo";
    using loop = project({
      objective:
        `${noise}; printf 'Ran 3 tests in 0.1s\\n\\nFAILED (failures=1)\\n'; ${noise}; echo Bye
        OBJECTIVE_GAP=$(head -c 2100000 /dev/zero | tr '\\0' y); return 1`,
    });
    await loop.exits(3, ["custom"], { LOOP_PLAN_ONLY: "1" });
    const [{ tests, log }] = loop.record("baseline");
    assert.deepEqual(tests, { ran: 3, failed: 1, skipped: 0 });
    assert.ok(loop.read(log).endsWith("x\nBye\n"));
    assert.ok(loop.read(log).length < 9_000_000);
  });
});

describe("what the top of a script exports", () => {
  it("reaches the agent whole: lines, functions, and names that bash has no variable for", async () => {
    using loop = project({
      top: `export KEY=$'a\\nb=c'; unset GONE; helper() { echo helped; }; export -f helper`,
      agent:
        'on_build() { echo "$KEY $(helper) $(printenv odd-name) ${GONE-unset}" >~/seen; work; }',
    });
    await loop.exits(0, ["custom"], { "odd-name": "odd", GONE: "here" });
    assert.equal(loop.home.read("seen"), "a\nb=c helped odd unset\n");
  });
});
