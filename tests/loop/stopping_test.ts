import { assert, describe, it } from "../support/testing.ts";
import { commitAll, needs, postPhases, project } from "./project.ts";

const BUSY = "on_build() { echo more >>1.txt; }";

describe("loop.sh stopping", () => {
  it("stops at 50 calls when no limit was given", async () => {
    using loop = project({ agent: BUSY });
    assert.match(await loop.exits(4), /the limit is 50/);
    assert.equal(loop.record("call").length, 50);
  });

  it("has no limit at 0", async () => {
    using loop = project({
      agent: `on_build() { echo >>1.txt; [ -e "$HOME/prompt-52" ] && mark; }`,
    });
    await loop.exits(0, ["custom", "0"]);
    assert.equal(loop.record("call").length, 52);
  });

  it("counts every phase, and succeeds on the last allowed call", async () => {
    using enough = project({ top: postPhases("e2e") });
    await enough.exits(0, ["custom", "3"]);
    using short = project({ top: postPhases("e2e") });
    await short.exits(4, ["custom", "2"]);
  });

  it("stalls on an agent that never says or does anything", async () => {
    using loop = project({ agent: "exit 0" });
    assert.match(await loop.exits(5), /Stalled: 3 cycles[^]*was not written/);
    assert.deepEqual(loop.outcomes(), ["empty", "empty", "empty"]);
  });

  it("ends with the agent's own error when every call fails", async () => {
    using loop = project({ agent: "echo 'unknown model' >&2; exit 1" });
    const shown = await loop.exits(5, ["custom"], { LOOP_MAX_WAIT: "0" });
    assert.match(shown, /Stalled.*\n {2}Last call: failed\. .*: unknown model/);
  });

  it("stalls on build calls that only write notes, or the same bytes again", async () => {
    using loop = project({
      agent: "on_build() { echo same >1.txt; echo trying >>output/progress.txt; }",
      files: { "1.txt": "same\n" },
    });
    await loop.exits(5);
    assert.equal(loop.phases(), "plan build build build");
  });

  it("counts fruitless calls from the last finished task", async () => {
    using loop = project({
      agent: "on_plan() { write_plan 1 2; }; on_build() { first_time && work; true; }",
    });
    await loop.exits(5, ["custom"], { LOOP_STALL: "2" });
    assert.equal(loop.phases(), "plan build build build");
  });

  it("stalls on cycles that fail alike but for their timings", async () => {
    using loop = project({
      agent: "on_build() { mark; }",
      objective: 'OBJECTIVE_GAP="2 tests failed in 0.$RANDOM s"; return 1',
    });
    assert.match(await loop.exits(5), /2 tests failed/);
    assert.equal(loop.phases(), "plan build replan build replan build");
  });

  it("goes on while the gap shrinks", async () => {
    using loop = project({
      agent: "on_build() { mark; }",
      objective: `n=$(grep -c . output/progress.txt); OBJECTIVE_GAP="$n of 3"; [ "$n" = 3 ]`,
    });
    await loop.exits(0, ["custom"], { LOOP_STALL: "2" });
  });

  it("sees progress in an agent that commits at every step", async () => {
    using loop = project({
      agent: `on_build() {
        echo more >>1.txt; [ "$(grep -c . 1.txt)" = 5 ] && mark; git add -A; git commit -qm step; }`,
    });
    await commitAll(loop);
    await loop.exits(0);
  });

  it("stops with the agent's message when it is blocked, without its escape codes", async () => {
    using loop = project({
      agent: String.raw`on_build() {
        printf '\033]0;x\007\033[2JPlease run npm login.\n<promise>BLOCKED</promise>\n'; }`,
    });
    const shown = await loop.exits(3);
    assert.match(shown, /Blocked[^]*Please run npm login\./);
    assert(!shown.includes("\x1b"));
  });
});

describe("loop.sh steering", () => {
  it("ends after the current call at output/STOP, and can then carry on", async () => {
    using loop = project({
      agent: "on_plan() { write_plan 1 2; }; on_build() { first_time && touch output/STOP; work; }",
    });
    await loop.exits(3);
    assert.equal(loop.phases(), "plan build");
    await loop.exits(0);
  });

  it("delivers each note once, even one added during a call", async () => {
    using loop = project({
      agent: "on_plan() { write_plan 1 2; echo 'Use $(tabs)' >>output/NOTES.md; echo Planned.; }",
      files: { "output/NOTES.md": "Be brief\n" },
    });
    await loop.exits(0);
    const notes = [1, 2, 3].map((call) => loop.prompt(call).split("running this loop\n\n")[1]);
    assert.deepEqual(notes, ["Be brief\n", "Use $(tabs)\n", undefined]);
  });

  it("commits after each finished task, and never its own records", async () => {
    using loop = project({
      agent: "on_plan() { write_plan 1 2; }",
      files: { ".gitignore": "output/\n" },
      objective: needs("2.txt"),
    });
    await commitAll(loop);
    await loop.exits(0, ["custom"], { LOOP_COMMIT: "1" });
    const { stdout } = await loop.shell("git log -2 --format=%s --name-only; git status -s");
    assert.equal(stdout, "T-002: Write 2\n\n2.txt\nT-001: Write 1\n\n1.txt\n");
  });
});
