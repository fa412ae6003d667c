import { describeLoopStatus } from "../../lib/loop/view/describe_loop_status.ts";
import { readLoopStatus } from "../../lib/loop/view/read_loop_status.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, project } from "./project.ts";

const IGNORED = { ".gitignore": "output/\nworking-records/\n" };
const TWO_TASKS = "on_plan() { write_plan 1 2; }";

describe("a loop's state belongs to one script and one objective", () => {
  it("plans afresh when the objective is edited, and is no longer done", async () => {
    using loop = project();
    await loop.exits(0);
    loop.edit("loop.sh", (script) => script.replace("Build nothing yet.", "Plan only."));
    assert.equal((await readLoopStatus(loop.dir)).end.exit, 0);
    loop.edit("loop.sh", (script) => script.replace("Every file is written", "Something else"));
    const status = await readLoopStatus(loop.dir);
    assert.deepEqual([status.state, status.end, status.tasks], ["not started", null, []]);
    assert.match(JSON.stringify(describeLoopStatus(status)), /objective has changed/);

    const [, old] = /^Starting.*\nThe objective has changed, so this run plans afresh.* is (\S+)/
      .exec(await loop.exits(0));
    assert.equal(loop.phases(), "plan build plan build");
    assert.equal(JSON.parse(Deno.readTextFileSync(old)).tasks[0].passes, true);
  });

  it("sees a change to an objective of several lines", async () => {
    using loop = project({ top: "gen_objective() { echo First; echo Second; }" });
    await loop.exits(0);
    loop.edit("loop.sh", (script) => script.replace("echo Second", "echo Third"));
    assert.match(await loop.exits(0), /objective has changed/);
  });

  it("gives a second script a plan of its own", async () => {
    using loop = project({ agent: TWO_TASKS, files: { "other.sh": "" } });
    loop.write("other.sh", loop.read("loop.sh"));
    await loop.exits(4, ["custom", "2"]);
    assert.match(
      (await loop.shell("bash other.sh custom 1")).stdout,
      /The last run was of loop\.sh/,
    );
    assert.equal(loop.phases(), "plan build plan");
    assert.match(
      JSON.stringify(describeLoopStatus(await readLoopStatus(loop.dir))),
      /other\.sh with custom/,
    );
  });
});

describe("a loop's files survive git", () => {
  it("is blocked, whole and still locked after git clean -fdx", async () => {
    using loop = project({
      agent: `${TWO_TASKS}
        on_build() {
          [ "$LOOP_TASK" = T-002 ] && first_time || { work; return; }
          echo Before.; git clean -qfdx
          bash loop.sh custom 2>"$HOME/second"; eval "$RIFFLOOP" loop status --json >"$HOME/status"
          mkdir output; echo cleaned >output/progress.txt; echo '<promise>BLOCKED</promise>'; }`,
      files: IGNORED,
    });
    await commitAll(loop);
    await loop.exits(3);
    assert.match(loop.home.read("second"), /already running/);
    assert.partialDeepStrictEqual(loop.home.json("status"), { state: "running", agent: "custom" });
    assert.partialDeepStrictEqual(await readLoopStatus(loop.dir), {
      agent: "custom",
      end: { exit: 3 },
      tasks: [{ passes: true }, { passes: false }],
    });
    assert.match(loop.read(loop.record("call")[2].log), /^Before\.\n.*BLOCKED/);
    assert.equal(loop.read("output/progress.txt"), "finished 1\ncleaned\n");
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build build build");
  });

  const STEERS_AND_CLEANS = `echo Mine >output/NOTES.md; touch output/STOP
    for _ in $(seq 200); do [ -e .git/riffloop/runs/*/steering/STOP ] || sleep 0.05; done
    git clean -qfdx`;

  it("keeps a note and a STOP that were written during the call", async () => {
    using loop = project({ agent: `on_build() { ${STEERS_AND_CLEANS}; }`, files: IGNORED });
    await commitAll(loop);
    assert.match(await loop.exits(3), /Stopped by output\/STOP/);
    assert.equal(loop.read("output/NOTES.md"), "Mine\n");
  });

  it("keeps them if the engine is then killed", async () => {
    using loop = project({
      agent: `on_build() { ${STEERS_AND_CLEANS}; kill -9 $PPID; hang; }`,
      files: IGNORED,
    });
    await commitAll(loop);
    await loop.isKilled();
    assert.match(await loop.exits(3), /Stopped by output\/STOP/);
    assert.equal(loop.read("output/NOTES.md"), "Mine\n");
  });

  it("keeps the backups, and a note and a stop that were given during the call", async () => {
    using loop = project({
      agent: `on_build() {
        first_time || { work; return; }
        eval "$RIFFLOOP" loop note Mine; eval "$RIFFLOOP" loop stop; git clean -qfdx; }`,
      files: { ...IGNORED, "working-records/backups/1/loop.sh": "edited" },
    });
    await commitAll(loop);
    assert.match(await loop.exits(3), /Stopped by output\/STOP[^]*No call has been given the note/);
    assert.equal(loop.read("working-records/backups/1/loop.sh"), "edited");
    await loop.exits(0);
    assert.match(loop.prompt(3), /Mine/);
  });

  it("does not bring back a note that was withdrawn", async () => {
    using loop = project({
      agent: "on_plan() { rm output/NOTES.md; write_plan 1; false; }",
      files: { "output/NOTES.md": "Drop the database" },
    });
    await loop.exits(0);
    assert.doesNotMatch(loop.prompt(2), /Drop the database/);
  });

  it("tells an agent that its git clean took its own mark", async () => {
    using loop = project({
      agent: "on_build() { work; ! first_time || git clean -qfdx; }",
      files: IGNORED,
    });
    await commitAll(loop);
    await loop.exits(0);
    assert.match(loop.prompt(3), /It deleted output\//);
  });

  it("commits a task that was finished in a blocked call", async () => {
    using loop = project({ agent: "on_build() { work; echo '<promise>BLOCKED</promise>'; }" });
    await commitAll(loop);
    await loop.exits(3, ["custom"], { LOOP_COMMIT: "1" });
    assert.equal((await loop.shell("git log -1 --format=%s")).stdout, "T-001: Write 1\n");
  });

  it("has its plan after git stash -u, where output/ is not ignored", async () => {
    using loop = project({
      agent: `${TWO_TASKS}; on_build() { if first_time; then git stash -qu; else work; fi; }`,
    });
    await commitAll(loop);
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build build build");
  });

  it("resumes after a git clean and then a kill of the engine", async () => {
    using loop = project({
      agent: `${TWO_TASKS}
        on_build() { [ -e 1.txt ] && first_time && { git clean -qfdx; kill -9 $PPID; hang; }; work; }`,
      files: IGNORED,
    });
    await commitAll(loop);
    await loop.isKilled();
    assert.match(await loop.exits(0), /^Resuming/);
    assert.equal(loop.phases(), "plan build build build");
  });

  it("names a copy of the script when git reset --hard takes an uncommitted edit", async () => {
    using loop = project({ agent: "on_build() { git reset -q --hard; work; }" });
    await commitAll(loop);
    loop.edit("loop.sh", (script) => script.replace("Every file", "Each file"));
    const edited = loop.read("loop.sh");
    for (const _ of ["at once", "at the next start"]) {
      const [, copy] = /loop\.sh was changed\. A copy from before is (\S+)/.exec(
        await loop.scriptExits(6),
      );
      assert.equal(loop.read(copy), edited);
    }
  });
});
