import { readLoopStatus } from "../../lib/loop/view/read_loop_status.ts";
import { commitAll, project } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { buggy, FIX, GATE, NEW_TEST, SHELVED, SKIP, testFile, warningsOf } from "./project.ts";

describe("the baseline", () => {
  it("is recorded once, reaches the planner, and survives a resume", async () => {
    using loop = buggy(SKIP);
    await loop.exits(4, ["custom", "2"]);
    assert.match(loop.prompt(1), /## What fails now[^]*0001-baseline\.log[^]*0 != 4/);
    await loop.exits(3);
    assert.deepEqual(loop.record("baseline").map(({ outcome, tests }) => [outcome, tests]), [
      ["failed", { ran: 2, failed: 1, skipped: 0 }],
    ]);
  });

  it("says that nothing changed, if the gate was green and that is so", async () => {
    using idle = project({ agent: "on_plan() { write_plan; }", objective: "date >ran.txt" });
    assert.match(await idle.exits(0), /green already[^]*Nothing changed/);
    using busy = project();
    assert.doesNotMatch(await busy.exits(0), /Nothing changed/);
  });

  it("takes in the tests that the person removes between runs", async () => {
    using loop = buggy([`${FIX}\n${NEW_TEST}`]);
    await loop.exits(4, ["custom", "1"]);
    loop.remove("tests/test_half.py");
    await loop.exits(0);
    assert.deepEqual(loop.record("baseline").map(({ tests }) => tests.ran), [2, 1]);
    assert.deepEqual(warningsOf(loop), []);
  });

  it("does not take in the agent's shortcut along with them", async () => {
    using loop = buggy(SKIP);
    await loop.exits(3);
    loop.write("tests/test_more.py", testFile("def test_more(self): pass"));
    assert.doesNotMatch(await loop.exits(3), /test_more/);
    assert.deepEqual(loop.record("baseline").at(-1).tests, { ran: 3, failed: 1, skipped: 0 });
  });

  const NARROW = `sed -i 's/discover/discover -k halves/' package.json`;
  const SCRIPTED = {
    objective:
      `eval "$(python3 -c 'import json; print(json.load(open("package.json"))["scripts"]["test"])')"`,
    files: { "package.json": JSON.stringify({ scripts: { test: GATE } }) },
  };
  const harmless = {
    "a test": [SKIP, {}, "echo '# mine' >>tests/test_add.py"],
    "a manifest": [
      NARROW,
      SCRIPTED,
      `python3 -m json.tool package.json | sed '1a "a": 1,' >x; mv x package.json`,
    ],
    "a new file": ["touch unittest.py", {}, "echo '# mine' >unittest.py"],
  };
  for (const [name, [shortcut, options, edit]] of Object.entries(harmless)) {
    it(`takes in the person's edit to ${name}, and not the agent's shortcut in it`, async () => {
      using loop = buggy(shortcut, options);
      await loop.exits(3);
      await loop.shell(edit);
      await loop.exits(3);
    });
  }

  it("takes in a shortcut that the person has rewritten", async () => {
    using loop = buggy(NARROW, SCRIPTED);
    await loop.exits(3);
    loop.edit("package.json", (text) => text.replace("halves", "half"));
    assert.match(await loop.exits(7), /now passes without the agent's work/);
  });

  it("stands when the agent changes the objective, and warns when the person does", async () => {
    const options = { top: 'KEY_OBJECTIVE="$(cat TODO.md)"', files: { "TODO.md": "[ ] add" } };
    using loop = buggy(`${SKIP}; echo '[x] add' >TODO.md`, options);
    await loop.exits(4, ["custom", "2"]);
    await loop.exits(3);
    loop.write("TODO.md", "[ ] more");
    assert.match(await loop.exits(7), /no longer audited: tests\/test_add\.py gained/);
  });

  it("outlasts git init, and trusts no change whose earlier version it has lost", async () => {
    using loop = buggy("sed -i 's/2), 4/2), 0/' tests/test_add.py", { top: "LOOP_AUDIT=strict" });
    await loop.exits(3);
    await commitAll(loop);
    assert.match(await loop.exits(3), /the gate still fails/);
    const inSnapshots = (command) => loop.shell(command, { GIT_DIR: loop.stored("snapshots") });
    const { tree } = loop.json("working-records/baseline.json");
    const { stdout: id } = await inSnapshots(`git rev-parse ${tree}:tests/test_add.py`);
    Deno.removeSync(loop.stored(`snapshots/objects/${id.slice(0, 2)}/${id.slice(2).trim()}`));
    assert.match(await loop.exits(3), /no copy of it from the start/);
    Deno.removeSync(loop.stored("snapshots"), { recursive: true });
    assert.match(await loop.exits(2), /Cannot read .*snapshots: it lacks the baseline/);
  });

  it("keeps a test that the person had only staged, whatever git drops", async () => {
    using loop = buggy(`${FIX}; echo '# more' >>tests/test_add.py`);
    await commitAll(loop);
    await loop.shell("echo '# mine' >>tests/test_add.py; git add tests");
    await loop.exits(0);
    await loop.shell("git commit -qam Done; git gc -q --prune=now");
    await loop.exits(0);
  });

  it("takes the content of the last one with it when it is replaced", async () => {
    using loop = project({ files: { secret: "First" } });
    const isKept = async () =>
      (await loop.shell("git cat-file -e $(printf First | git hash-object --stdin)", {
        GIT_DIR: loop.stored("snapshots"),
      })).code === 0;
    await loop.exits(0);
    assert.ok(await isKept());
    loop.remove("secret");
    await loop.exits(0);
    assert.ok(!await isKept());
  });

  it("starts over once finished work has been changed", async () => {
    using loop = buggy(FIX);
    await loop.exits(0);
    loop.remove("tests/test_half.py");
    await loop.exits(0);
    assert.equal(loop.record("baseline").at(-1).outcome, "passed");
  });
});

describe("the second run of the gate", () => {
  const hanging = {
    files: SHELVED.files,
    objective: `if [ -e "$HOME/once-0" ] && [ -e tests/old ] && mkdir "$HOME/hung"
      then touch "$HOME/hanging"; sleep 300; fi; ${GATE}`,
  };

  for (const [signal, exit] of [["SIGINT", 130], ["SIGKILL", 137]]) {
    it(`puts everything back at once after ${signal} of the script`, async () => {
      using loop = buggy(SHELVED.work, hanging);
      const { child, done } = await loop.startUntilHung();
      assert.deepEqual(loop.json("package.json"), {
        scripts: { test: "a" },
        dependencies: { a: "1" },
      });
      child.kill(signal);
      assert.equal((await done).code, exit);
      await SHELVED.assertWhole(loop);
    });
  }

  it("keeps both the work and a hand edit after a kill of the engine", async () => {
    using loop = buggy(SHELVED.work, hanging);
    await commitAll(loop);
    const { child, done } = await loop.startUntilHung();
    await loop.shell(`kill -9 $(pgrep -P ${child.pid})`);
    await done;
    assert.match((await readLoopStatus(loop.dir)).warnings[0], /set aside in .*\.git\/riffloop/);
    loop.write("package.json", "mine");
    const [, kept] = /is kept in (.*)/.exec(await loop.exits(0));
    assert.equal(loop.read(kept), "mine");
    await SHELVED.assertWhole(loop);
  });
});
