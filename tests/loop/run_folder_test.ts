import { cpSync } from "node:fs";
import { namesIn } from "../../lib/files/exists.ts";
import { applyPatch, planUpgrade } from "../../mod.ts";
import { buggy, SKIP } from "../audit/project.ts";
import { gitProject } from "../branch/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, needs, project } from "./project.ts";

const TWO_TASKS = "on_plan() { write_plan 1 2; }";

const edit = (path, change) => Deno.writeTextFileSync(path, change(Deno.readTextFileSync(path)));
const statusIn = async (loop, cwd) =>
  JSON.parse((await loop.riffloop("loop status --json", { cwd })).stdout);

describe("a run's folder", () => {
  it("is in git's folder, under the run's name, and leaves only the hand-off in output/", async () => {
    using loop = await gitProject();
    await loop.exits(0);
    await loop.night(0);
    assert.deepEqual(namesIn(loop.path(".git/riffloop/runs")), [
      "every-file-is-written",
      "every-file-is-written-2",
    ]);
    assert.equal(loop.record("start")[0].run, "every-file-is-written");
    assert.deepEqual(namesIn(loop.path("output")), [".gitignore", "plan.json", "progress.txt"]);
    assert.equal(await loop.sh("find working-records -type f"), "working-records/.gitignore");
  });

  it("is under XDG_STATE_HOME without git", async () => {
    using loop = project();
    await loop.exits(0, ["custom"], { XDG_STATE_HOME: loop.home.path("state") });
    assert.ok(loop.stored(".").startsWith(loop.home.path("state/riffloop/runs/")));
    assert.equal((await statusIn(loop)).end.exit, 0);
  });

  it("is a new one each time that the person starts over, and not for a start that is refused", async () => {
    using loop = await gitProject();
    await loop.exits(0);
    loop.remove("output");
    loop.write("output/plan.json", "{");
    await loop.exits(2);
    await loop.exits(2);
    loop.remove("output");
    assert.match(await loop.exits(0), /^Starting/);
    assert.equal(namesIn(loop.path(".git/riffloop/runs")).length, 2);
    assert.equal((await loop.status()).total.calls, 2);
  });

  it("outlasts an agent that deletes everything, and a kill, without git", async () => {
    using loop = project({
      agent: `${TWO_TASKS}
        on_build() { [ -e 1.txt ] && first_time && { rm -r output working-records; kill -9 $PPID; hang; }; work; }`,
    });
    await loop.isKilled();
    assert.partialDeepStrictEqual(await statusIn(loop), {
      state: "killed",
      tasks: [{ passes: true }],
    });
    await loop.exits(0);
    assert.equal(loop.phases(), "plan build build build");
    assert.equal(loop.read("output/progress.txt"), "finished 1\nfinished 2\n");
  });

  it("is not taken up by a new project at the same path", async () => {
    using loop = project({ agent: "on_build() { first_time && { kill -9 $PPID; hang; }; work; }" });
    await loop.isKilled();
    const script = loop.read("loop.sh");
    loop.remove(".");
    loop.write("loop.sh", script);
    assert.equal((await statusIn(loop)).state, "not started");
    assert.match(await loop.exits(0), /^Starting/);
  });

  for (const [kind, prepare] of Object.entries({ repository: commitAll, folder: () => {} })) {
    it(`goes with a copy of the ${kind}, and the original's is left alone`, async () => {
      using loop = project({ agent: TWO_TASKS });
      using copy = scratch();
      await prepare(loop);
      await loop.exits(4, ["custom", "2"]);
      cpSync(loop.dir, copy.dir, { recursive: true, verbatimSymlinks: true });
      assert.equal((await loop.riffloop("loop run custom", { cwd: copy.dir })).code, 0);
      assert.equal(loop.phases(), "plan build build");
      const calls = async (cwd) => (await statusIn(loop, cwd)).total.calls;
      assert.deepEqual([await calls(copy.dir), await calls(loop.dir)], [3, 2]);
    });
  }

  it("keeps what is in the way of a link, and a link of the person's", async () => {
    using loop = project({ files: { "working-records/logs/mine.txt": "Mine" } });
    Deno.symlinkSync("../loop.sh", loop.path("working-records/script"));
    await loop.exits(0);
    assert.match(loop.read(loop.record("call")[0].log), /Planned/);
    assert.equal((await loop.shell("cat working-records/logs/*/mine.txt")).stdout, "Mine");
    assert.equal(loop.read("working-records/script"), loop.read("loop.sh"));
  });

  it("loses its records, and those of earlier runs, when they are cleaned", async () => {
    using loop = await gitProject({ tasks: { A: null, B: null } });
    await loop.night(0);
    await loop.exits(0);
    loop.remove("output");
    await loop.exits(4, ["custom", "2"]);
    await applyPatch(await planUpgrade(loop.path("loop.sh")), { cleanRecords: true });
    assert.deepEqual(namesIn(loop.path(".git/riffloop/runs")), [
      "every-file-is-written",
      "every-file-is-written-3",
    ]);
    assert.deepEqual(namesIn(loop.stored("logs")), []);
    assert.match(await loop.exits(0), /^Resuming/);
  });
});

describe("a state that cannot be read", () => {
  const withComma = (text) => text.replace(/\}\s*$/, ",}");
  const DAMAGE = {
    "state.json": [withComma, (text) => text.replace("true", '"true"'), () => "{}", () => ""],
    "baseline.json": [withComma, () => ""],
    "run.json": [withComma, (text) => text.replace('"format": 3', '"format": 4')],
    "loop.jsonl": [(text) => text.replace("}\n", ",}\n")],
  };

  it("is an error that names it, and never a new baseline", async () => {
    using loop = buggy(SKIP);
    await loop.exits(4, ["custom", "2"]);
    assert.equal(loop.record("audit")[0].outcome, "failed");
    for (const [name, changes] of Object.entries(DAMAGE)) {
      const [path, sound] = [loop.stored(name), Deno.readTextFileSync(loop.stored(name))];
      for (const change of changes) {
        Deno.writeTextFileSync(path, change(sound));
        const { code, stdout, stderr } = await loop.riffloop("loop run custom");
        assert.ok(
          code === 2 && (stdout + stderr).includes(`Cannot read ${path}:`),
          stdout + stderr,
        );
      }
      Deno.writeTextFileSync(path, sound);
    }
    assert.equal(loop.record("baseline").length, 1);
    assert.match(await loop.exits(3), /audit still objects/);
  });

  it("does not excuse a change to a protected file", async () => {
    using loop = project({ agent: "on_build() { echo >>loop.sh; work; }" });
    await loop.exits(6);
    edit(loop.stored("protected.json"), withComma);
    assert.match(await loop.exits(2), /Cannot read .*protected\.json/);
  });

  it("is no matter if it is only a last line that a kill cut short", async () => {
    using loop = project();
    await loop.exits(4, ["custom", "1"]);
    edit(loop.stored("loop.jsonl"), (text) => `${text}{"type": "ca`);
    await loop.exits(0);
    assert.equal(loop.record("start").length, 2);
  });

  it("is no matter if it is only saved with a BOM and CRLF", async () => {
    using loop = project();
    await loop.exits(4, ["custom", "1"]);
    for (const name of Object.keys(DAMAGE)) {
      edit(loop.stored(name), (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`);
    }
    await loop.exits(0);
    assert.deepEqual([loop.phases(), (await statusIn(loop)).total.calls], ["plan build", 2]);
  });
});

describe("the hand-off", () => {
  const READS_LOG = `log=$(grep -o 'working-records/[a-z]*/[0-9]*-[a-z_]*.log' "$PROMPT" | head -1)
    [ -z "$log" ] || { realpath --relative-to=. "$log"; cat "$log"; } >>"$HOME/read"`;

  it("gives a call its own copy of a log that its prompt names, in a lane too", async () => {
    using loop = await gitProject({
      top:
        "verify_task() { first_time || return 0; echo Too slow; false; }; first_time() { mkdir ~/tried; }",
      agent: `build() { ${READS_LOG}; work; }`,
    });
    await loop.night(0, { LOOP_JOBS: "2" });
    assert.match(
      loop.home.read("read"),
      /^working-records\/attached\/\d+-verify_task\.log\nToo slow\n$/,
    );
  });

  it("makes a new plan if the person deletes only that, and keeps the run", async () => {
    using loop = project({ objective: needs("1.txt") });
    await loop.exits(4, ["custom", "1"]);
    loop.remove("output/plan.json");
    assert.match(await loop.exits(0), /^Resuming/);
    assert.deepEqual([loop.phases(), loop.record("baseline").length], ["plan plan build", 1]);
  });

  it("keeps the plan, and not the notes, if the person deletes only progress.txt", async () => {
    using loop = project({ agent: TWO_TASKS });
    await loop.exits(4, ["custom", "2"]);
    loop.remove("output/progress.txt");
    await loop.exits(0);
    assert.deepEqual([loop.phases(), loop.read("output/progress.txt")], [
      "plan build build",
      "finished 2\n",
    ]);
  });

  it("reads a person's edits back before loop clean removes the worktree", async () => {
    using loop = await gitProject({ tasks: { A: null, B: null } });
    await loop.night(4, {}, ["custom", "2"]);
    await loop.sh(`cd ${(await loop.status()).worktree}/output
      sed -i 's/Write B/Write a capital B/' plan.json; echo Mine >NOTES.md`);
    assert.match((await loop.riffloop("loop clean")).stdout, /Removed 1 worktree/);
    await loop.night(0);
    assert.equal(loop.calls(), "A B");
    assert.match(loop.lastPrompt("B"), /Write a capital B[^]*Mine/);
  });

  it("starts over if output/ was deleted before loop clean", async () => {
    using loop = await gitProject({ tasks: { A: null, B: null } });
    await loop.night(4, {}, ["custom", "2"]);
    await loop.sh(`rm -r ${(await loop.status()).worktree}/output`);
    await loop.riffloop("loop clean");
    assert.match(await loop.night(0), /^Starting/m);
  });
});

describe("an ending and a warning", () => {
  it("have a kind in the record, and a warning is dropped or kept by its kind", async () => {
    using loop = await gitProject({
      top: "PROTECTED_PATHS=('ha*')",
      agent: "build() { if first_time; then touch half; else work; fi; }",
    });
    await loop.exits(4, ["custom", "2"], { LOOP_COMMIT: "1" });
    await loop.exits(0, ["custom"], { LOOP_COMMIT: "1" });
    assert.deepEqual(loop.record("end").map(({ kind }) => kind), ["out of calls", "done"]);
    const [lasting, passing] = loop.record("warning");
    assert.deepEqual([lasting.kind, passing.kind], ["new protected file", "uncommitted"]);
    assert.deepEqual((await loop.status()).warnings, [lasting.message]);
  });
});
