import { excerpt } from "../../lib/text/excerpt.ts";
import { assert, describe, it } from "../support/testing.ts";
import { needs, postPhases, project } from "./project.ts";

describe("the briefing", () => {
  it("tells every phase the checks, the constraints and the protected paths", async () => {
    using loop = project({
      top: `${postPhases("e2e")}
        PROTECTED_PATHS=(tests/)
        my_check() { test -e 1.txt; }; unused() { echo unrelated; }
        gen_build_prompt() { printf 'Build.\\n\\n## Constraints\\n\\n- No new packages\\n'; }`,
      objective: "my_check",
      files: { "tests/a": "" },
    });
    await loop.exits(0);
    for (const prompt of [1, 2, 3].map(loop.prompt)) {
      assert.match(prompt, /my_check \(\)[^]*test -e 1\.txt[^]*other files[^]*- `tests\/`/);
      assert.equal(prompt.split("No new packages").length, 2);
      assert.doesNotMatch(prompt, /unrelated/);
    }
  });

  it("names the task, in the prompt and in LOOP_TASK, and says how its last attempt ended", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2; }
        on_build() { echo "$LOOP_TASK" >>"$HOME/tasks"; first_time && overrun 2; work; }`,
    });
    await loop.exits(4, ["custom", "1"]);
    await loop.exits(4, ["custom", "1"], { LOOP_TIMEOUT: "1" });
    await loop.exits(0);
    assert.equal(loop.home.read("tasks"), "T-001\nT-001\nT-002\n");
    assert.match(loop.prompt(3), /"title": "Write 1"[^]*last attempt ended[^]*timed out/);
    assert.doesNotMatch(loop.prompt(4), /last attempt|Write 1/);
  });

  it("gives the planner the open tasks, the archive, and the gate's whole log", async () => {
    using loop = project({
      agent:
        `on_plan() { write_plan 1 2; }; on_build() { work; echo '<promise>CYCLE_DONE</promise>'; }`,
      checks: "seq 5000",
    });
    await loop.exits(4, ["custom", "4"]);
    const [, log] = /printed is in `(.*)`/.exec(loop.prompt(3));
    assert.equal(loop.read(log).split("\n").length, 5001);
    assert.match(loop.prompt(3), /attached\/plan_cycle_1\.json[^]*\n- T-002: Write 2\n/);
    assert.match(loop.prompt(4), /What failed at the last gate[^]*Unfinished task T-002/);
  });

  it("says why a signal did not count", async () => {
    using loop = project({
      top: postPhases("review"),
      agent: `on_post() { grep -q 'did not count' "$PROMPT" || printf 'All good. '
        echo '<promise>REVIEW_DONE</promise>'; }`,
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build review review");
  });

  it("keeps a blocked agent's question with the answer, for every later call", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1 2; }
        on_build() { if first_time; then printf 'Which port?\\n<promise>BLOCKED</promise>\\n'; else work; fi; }`,
      objective: needs("2.txt"),
    });
    assert.match(await loop.exits(3), /Write any answer in output\/NOTES\.md/);
    loop.write("output/NOTES.md", "8080\n");
    await loop.exits(0);
    for (const call of [3, 4]) assert.match(loop.prompt(call), /Which port\?[^]*8080/);
  });
});

describe("excerpt", () => {
  it("keeps a failure from the middle of a long log, and both ends", () => {
    const lines = Array.from({ length: 900 }, (_, n) => `ok ${n} handles an error`);
    lines[400] = "not ok 400 repeated flags\n  expected: 2\n  actual: 1";
    const kept = excerpt(lines.join("\n"), 2000);
    assert.match(kept, /^ok 0 [^]*not ok 400 repeated flags\n {2}expected: 2\n[^]*ok 899 /);
    assert(kept.length < 2100);
  });
});
