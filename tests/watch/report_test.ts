import { caveatsIn } from "../../lib/loop/agent/signals.ts";
import { timelineOf } from "../../lib/loop/view/timeline.ts";
import { gitProject } from "../branch/project.ts";
import { needs, postPhases } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const markdown = async (loop) => (await loop.riffloop("loop report")).stdout;
const report = async (loop) => JSON.parse((await loop.riffloop("loop report --json")).stdout);
const states = ({ work }) => work.map((it) => `${it.cycle} ${it.task ?? it.phase} ${it.state}`);

async function page(loop) {
  const { code, stderr } = await loop.riffloop([
    "loop",
    "report",
    "--html",
    loop.home.path("r.html"),
  ]);
  assert.equal(code, 0, stderr);
  return loop.home.read("r.html");
}

const TAP = `echo 1..2; echo ok 1; [ -e B.txt ] && echo ok 2 || { echo not ok 2; return 1; }`;

describe("loop report", () => {
  it("gives the outcome, the caveats, the evidence and every task of every cycle", async () => {
    using loop = await gitProject({
      objective: TAP,
      top: postPhases("docs"),
      agent:
        `build() { work; sed -i.old s/A/B/g "$HOME/plan.json"; [ $LOOP_TASK = A ] || echo "Caveat: untested on *BSD"; }
        on_post() { echo docs >docs.txt; echo "<promise>DOCS_DONE</promise>"; }`,
    });
    await loop.night(0);
    const text = await markdown(loop);
    const commit = (ref) => loop.sh(`git rev-parse --short=7 ${ref}`);
    assert.match(text, /^# Done: your own check failed before.*\n\n> Every file is written\n/);
    assert.match(text, /person's eye\n\n- \*\*The agent, on B:\*\* untested on \\\*BSD/);
    assert.match(
      text,
      /Old source \| \*\*failed\*\* \(2 tests ran, 1 failed\) \|\n.*\*\*passed\*\* \(2 tests ran\)/,
    );
    assert.ok(
      text.includes(`| **A** Write A | **done** | \`${await commit("night~2")}\` | A.txt | 1 |`),
      text,
    );
    assert.ok(text.includes(`| *docs* |  | \`${await commit("night")}\` | docs.txt | 1 |`), text);
    assert.deepEqual(states(await report(loop)), [
      "1 plan null",
      "1 A done",
      "2 replan null",
      "2 B done",
      "2 docs null",
    ]);
  });

  it("calls no unfinished run done, and flags a gate that ran before the last call", async () => {
    using loop = await gitProject({ objective: needs("Z.txt") });
    await loop.night(4, {}, ["custom", "3"]);
    const text = await markdown(loop);
    assert.match(text, /^# Not done\. Out of calls: the limit is 3\.\n/);
    assert.match(text, /objective gate said:\n\n```\nZ.txt is missing/);
    assert.match(text, /\*\*failed\*\* \*\(before the last call\)\*/);
    assert.match(text, /Audit of the tests \| – \| not run/);
  });

  it("does not take a post phase called review for the reviewer, which changes nothing", async () => {
    using loop = await gitProject({ top: postPhases("review"), agent: "on_post() { rm A.txt; }" });
    await loop.exits(4, ["custom", "3"]);
    assert.match(await markdown(loop), /\*\*passed\*\* \*\(before the last call\)/);
  });

  it("shows a new file whose name every object has", async () => {
    using loop = await gitProject({ agent: "build() { echo Fresh >constructor; work; }" });
    await loop.exits(0);
    assert.match(await page(loop), /\+Fresh/);
  });

  it("tells set-aside, waiting and undone tasks apart", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: ["A"], C: [] },
      agent: `build() { [ $LOOP_TASK = A ] || work; }`,
    });
    await loop.night(5, { LOOP_STALL: "1" });
    assert.deepEqual(states(await report(loop)).sort(), [
      "1 A set aside",
      "1 B to do",
      "1 C done",
      "1 plan null",
    ]);
    await loop.riffloop("loop undo C");
    assert.doesNotMatch(await markdown(loop), /```\s+```/);
    assert.ok(states(await report(loop)).includes("1 C unfinished"));
  });

  it("does not count a task whose check was cut short", async () => {
    using loop = await gitProject({ top: "verify_task() { touch $HOME/hanging; sleep 300; }" });
    const { child, done } = await loop.startUntilHung(["custom"]);
    child.kill("SIGKILL");
    await done;
    assert.match(await markdown(loop), /^# Not done[^]*\| 0 of 1 \|[^]*\*\*unchecked\*\*/);
  });

  it("has a row for each command of a gate that an interview wrote", async () => {
    using loop = await gitProject();
    await loop.sh("rm loop.sh");
    await loop.riffloop(
      `loop start Go --agent custom --yes --check 'test -e A.txt' --check 'test -e "$HOME"'`,
    );
    const rows = (await report(loop)).evidence.filter(({ check }) => check === "command");
    assert.deepEqual(
      rows.map(({ name, baseline, end }) => [name, baseline?.outcome, end.outcome]),
      [
        ["test -e A.txt", "failed", "passed"],
        ['test -e "$HOME"', "passed", "passed"],
      ],
    );
  });

  it("says what failed before the work, if that was a check written by hand", async () => {
    using loop = await gitProject({ files: { "check.sh": "echo 1..1; echo ok 1" } });
    await loop.sh("rm loop.sh");
    const start = "loop start Go --agent custom --yes --check 'sh check.sh'";
    await loop.riffloop(`${start} --plan-only`);
    const own = '[ -s A.txt ] || gaps+=("A.txt is empty")';
    loop.write("loop.sh", loop.read("loop.sh").replace(/^.*\bgaps=\(\).*/m, `$&\n${own}`));
    await loop.exits(0);
    assert.match(
      await markdown(loop),
      /Old source \| \*\*failed\*\* \(1 test ran\)[^#]*Before the work, .* said:\n\n```\nA.txt is empty\n```/,
    );
  });

  it("names tasks that were only ticked, or were dropped", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      agent: `build() { mark; echo '[]' >"$HOME/plan.json"; }
        on_build() { build; echo '<promise>CYCLE_DONE</promise>'; }`,
    });
    await loop.night(0);
    assert.match(await markdown(loop), /with no commit: A Write A\n.*same title: B Write B\n/);
  });

  it("counts a task as done that another task's call finished", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      agent: "build() { work; mark; }",
    });
    await loop.exits(0);
    assert.deepEqual(states(await report(loop)), ["1 plan null", "1 A done", "1 B done"]);
  });

  it("keeps its evidence when a finished loop is started again", async () => {
    using loop = await gitProject({ objective: needs("A.txt"), proof: true });
    await loop.exits(0);
    loop.write("new.txt", "");
    await loop.exits(0);
    const text = await markdown(loop);
    assert.match(
      text,
      /^# Done: your own[^]*Old source \| \*\*failed.*\n.*New source \| \*\*passed/,
    );
    assert.doesNotMatch(text, /Nothing changed/);
  });

  it("covers only the present objective", async () => {
    using loop = await gitProject();
    await loop.exits(0);
    await loop.sh("rm -r output");
    loop.edit("loop.sh", (text) => text.replace("Every file", "Each file"));
    loop.write("output/plan.json", '[{"id": "B", "title": "B"}]');
    await loop.exits(0);
    assert.deepEqual(states(await report(loop)), ["1 B done"]);
  });

  it("refuses where no loop has run", async () => {
    using loop = await gitProject();
    assert.equal((await loop.riffloop("loop report")).code, 2);
  });
});

describe("loop report --html", () => {
  it("has each task's diff, even after the worktree is removed", async () => {
    using loop = await gitProject({
      agent: `build() { seq 600 >"a é.txt"; printf 'a\\0' >bin; work; }`,
    });
    await loop.night(0);
    await loop.riffloop("loop clean");
    const html = await page(loop);
    assert.match(html, /<code>A.txt<\/code>[^]*<ins>\+done<\/ins>/);
    assert.match(html, /<code>a é.txt<\/code>[^]*101 more lines are not shown[^]*it is not text/);
  });

  it("has the whole diff of a run that makes no commit, but no ignored file's text", async () => {
    using loop = await gitProject({
      files: { ".gitignore": "output/\nconftest.py\n" },
      agent: `build() { echo hush >conftest.py; work; }`,
    });
    await loop.exits(0);
    const html = await page(loop);
    assert.match(html, /made no commit[^]*<ins>\+done<\/ins>/);
    assert.doesNotMatch(html, /hush/);
  });

  it("replaces an earlier page, and no other file", async () => {
    using loop = await gitProject();
    await loop.exits(0);
    assert.equal(await page(loop), await page(loop));
    const script = loop.read("loop.sh");
    assert.deepEqual([
      (await loop.riffloop("loop report --html loop.sh")).code,
      loop.read("loop.sh"),
    ], [2, script]);
  });
});

describe("on_finish", () => {
  const top =
    `on_finish() { echo "$LOOP_EXIT|$LOOP_REASON|$LOOP_BRANCH|$(head -n 1 "$LOOP_REPORT")" >>"$HOME/finished"; }`;

  for (
    const [exit, agent, env, line] of [
      [0, "", {}, /^0\|Done: both gates passed.*\|\|# Done/],
      [0, "", { LOOP_BRANCH: "auto" }, /^0\|.*\|riffloop\/every-file.*\|# Done/],
      [
        3,
        "build() { echo '<promise>BLOCKED</promise>'; }",
        {},
        /^3\|Blocked.*\|# Not done\. Blocked/,
      ],
      [6, "build() { echo 'on_finish() { :; }' >loop.sh; }", {}, /^6\|.*# Not done/],
      [2, "", { LOOP_STALL: "x" }, /^2\|Cannot start: LOOP_STALL.*\|# Not started/],
    ]
  ) {
    it(`runs once, with the report, after exit ${exit} ${JSON.stringify(env)}`, async () => {
      using loop = await gitProject({ top, agent });
      await loop.scriptExits(exit, ["custom"], env);
      assert.match(loop.home.read("finished"), new RegExp(`${line.source}.*\n$`));
    });
  }

  it("runs after a signal", async () => {
    using loop = await gitProject({ top, agent: "build() { hang; }" });
    const { child, done } = await loop.startUntilHung(["custom"]);
    child.kill("SIGTERM");
    assert.equal((await done).code, 143);
    assert.match(loop.home.read("finished"), /^143\|Terminated/);
  });

  it("cannot change the exit code, or hang the run", async () => {
    using loop = await gitProject({
      top: "on_finish() { echo Sending; elapse $NAP; sleep $NAP; return 7; }",
    });
    assert.match(
      await loop.exits(0, ["custom"], { NAP: "0" }),
      /Sending\non_finish\(\) failed with exit code 7/,
    );
    assert.match(
      await loop.exits(0, ["custom"], { NAP: "300", LOOP_GATE_TIMEOUT: "3" }),
      /on_finish\(\) timed out/,
    );
  });

  for (const trap of ["on_finish", "tidy", "'rm -f on_finish.log'"]) {
    it(`runs once beside: trap ${trap} EXIT`, async () => {
      using loop = await gitProject({
        top:
          `on_finish() { echo once >>"$HOME/finished"; }; tidy() { on_finish; }; trap ${trap} EXIT`,
      });
      await loop.scriptExits(0);
      assert.equal(loop.home.read("finished"), "once\n");
    });
  }
});

describe("caveatsIn", () => {
  for (
    const [message, caveats] of [
      ["Built.\nCaveat: no test\nfor dates.\n\nBye", ["no test for dates."]],
      ["- **Caveat:** A\r\n- **CAVEAT**: B\r\n<promise>CYCLE_DONE</promise>", ["A", "B"]],
      ["## Caveats\n\n- A\n- B", ["A", "B"]],
      ["Caveats:\n\n- A\n\n- B\n\nBye\n- C", ["A", "B"]],
      ["1. Caveat: A\n2. **Caveat 2:** B", ["A", "B"]],
      ["Caveat: none\nAll tests pass.", []],
      ["Caveat: A\n".repeat(22), [...Array(20).fill("A"), "2 more are in its log."]],
      ["Caveat: none.\n\nThere is no caveat: it works. Caveats are rare", []],
    ]
  ) it(`reads ${JSON.stringify(message)}`, () => assert.deepEqual(caveatsIn(message), caveats));
});

describe("timelineOf", () => {
  it("puts each step in its lane, and leaves out the time between starts", () => {
    const call = (elapsed, lane) => (
      {
        type: "call",
        phase: "build",
        log: "",
        seconds: 4,
        outcome: "ok",
        cost: 0.5,
        tokens: null,
        elapsed,
        lane,
      }
    );
    const start = { type: "start", elapsed: 1 };
    const { seconds, rows } = timelineOf([start, call(6, 2), call(7, 1), start, call(5, 1)]);
    assert.deepEqual(
      [
        seconds,
        ...rows.map((
          { name, note, bars },
        ) => [name, note, bars.map((it) => `${it.from}–${it.to}`)]),
      ],
      [10, ["Lane 1", "2 calls, $1.00", ["2–6", "6–10"]], ["Lane 2", "1 call, $0.50", ["1–5"]]],
    );
  });
});
