import { join } from "node:path";
import { namesIn } from "../../lib/files/exists.ts";
import { cleanRecords } from "../../lib/interview/patch/earlier_runs.ts";
import { claimWorkspace } from "../../lib/loop/workspace/claim_workspace.ts";
import { findRun } from "../../lib/loop/workspace/find_run.ts";
import { convertedRecord } from "../../lib/migrate/older_record.ts";
import { filesIn } from "../support/project.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { carryOn, thaw, viewsOf } from "./project.ts";

const frozen = (name) => thaw(join(ROOT, "tests/fixtures/format-2-runs", name));

function converted(...lines) {
  const text = convertedRecord(lines.map((line) => JSON.stringify(line)).join("\n"), {});
  return text.trim().split("\n").map((line) => JSON.parse(line));
}

describe("a run of format 2", () => {
  it("is left as it is by the commands that only read, as its own engine may still be in use", async () => {
    using loop = await frozen("stopped-in-a-checkout");
    const before = filesIn(loop.dir);
    await viewsOf(loop.riffloop);
    assert.deepEqual(filesIn(loop.dir), before);
  });

  it("is converted once, and nothing of the old layout is left", async () => {
    using loop = await frozen("killed-in-an-audit");
    const record = loop.read("working-records/loop.jsonl");
    await loop.exits(0);
    await loop.exits(0);
    assert.deepEqual(namesIn(loop.path(".git/riffloop")), ["runs"]);
    assert.deepEqual(namesIn(loop.path(".git/riffloop/runs")), ["every-file-is-written"]);
    assert.deepEqual(namesIn(loop.path("output")), [".gitignore", "plan.json", "progress.txt"]);
    assert.equal(loop.read("working-records/loop.before-format-3.jsonl"), record);
    assert.match(loop.read(loop.record("call")[0].log), /Planned/);
  });

  it("shows the diff of work that was not committed, before and after it is converted", async () => {
    using loop = await frozen("stopped-without-git");
    async function changes() {
      await loop.riffloop(["loop", "report", "--html", loop.home.path("r.html")]);
      return loop.home.read("r.html").split("made no commit")[1];
    }
    const before = await changes();
    assert.match(before, /A\.txt[^]*<ins>\+done<\/ins>[^]*<ins>\+half<\/ins>/);
    (await claimWorkspace(await findRun(loop.dir)))[Symbol.dispose]();
    assert.deepEqual([loop.has("output/loop-state.json"), await changes()], [false, before]);
  });

  it("keeps the copies of its baseline when the records are cleaned", async () => {
    using loop = await frozen("stopped-without-git");
    const copies = () => namesIn(loop.path("working-records/baseline"));
    const before = copies();
    assert.ok(before.length > 0);
    await cleanRecords(loop.path("loop.sh"));
    assert.deepEqual([loop.has("working-records/logs"), copies()], [false, before]);
  });

  it("drops the commit that an agent made on the branch just before a kill", async () => {
    using loop = await frozen("killed-in-a-call");
    const { branch, worktree } = loop.frozen.views.status;
    await loop.sh(
      `cd ${worktree}; git add -A; git commit -qm Unchecked; touch "$(git rev-parse --git-dir)"/riffloop/work-*`,
    );
    assert.deepEqual(await carryOn(loop, { branch }), loop.frozen.carried_on);
    assert.deepEqual(namesIn(loop.path(".git/riffloop/branches")), []);
  });

  it("is not converted again if its old state comes back", async () => {
    using loop = await frozen("stopped-in-a-checkout");
    const state = loop.read("output/loop-state.json");
    await loop.exits(0);
    loop.write("output/loop-state.json", state);
    await loop.exits(0);
    assert.equal(namesIn(loop.path(".git/riffloop/runs")).length, 1);
  });

  it("carries on from its safe copy, after a git clean and a kill", async () => {
    using loop = await frozen("killed-in-an-audit");
    await loop.sh("rm -r output working-records");
    assert.equal((await loop.status()).state, "killed");
    assert.deepEqual(await carryOn(loop, {}), loop.frozen.carried_on);
  });

  it("starts over if its output/ was deleted", async () => {
    using loop = await frozen("killed-in-an-audit");
    loop.remove("output");
    assert.match(await loop.exits(7), /^Starting[^]*green already/);
    assert.ok(loop.has("tests/c_test.sh"));
  });

  it("still knows that a lane changed a protected file", async () => {
    using loop = await frozen("stopped-in-lanes");
    await loop.sh(`cd ${loop.frozen.views.status.worktree}/../lane-2
      echo '{"README.md": "${"0".repeat(64)}"}' >working-records/protected.json`);
    assert.match(await loop.exits(0), /Lane 2 changed protected files/);
  });

  it("is refused, and not converted, while its state cannot be read", async () => {
    using loop = await frozen("stopped-without-git");
    const sound = loop.read("output/loop-state.json");
    for (const damaged of [sound.replace(/\}\s*$/, ",}"), sound.replace("true", '"true"')]) {
      loop.write("output/loop-state.json", damaged);
      assert.match(await loop.exits(2), /Cannot read output\/loop-state\.json/);
    }
    loop.write("output/loop-state.json", `\ufeff${sound.replaceAll("\n", "\r\n")}`);
    assert.deepEqual(await carryOn(loop, {}), loop.frozen.carried_on);
  });
});

describe("convertedRecord", () => {
  it("gives each warning and ending the kind that its words meant", () => {
    const warning = (message) => ({ type: "warning", message });
    const end = (exit, reason) => ({ type: "end", exit, reason });
    const lines = converted(
      warning("Set aside A: 3 attempts failed."),
      warning("LOOP_ACCEPT_CHANGES overruled the review: a.py is a stub"),
      warning("tests/a.py is new."),
      end(3, "Blocked: claude is signed out. Sign in, then start again."),
      end(3, "Not done: both gates pass, but the audit still objects."),
      end(143, "Terminated."),
    );
    assert.deepEqual(lines.map(({ kind, subject }) => subject ? `${kind}: ${subject}` : kind), [
      ...["task set aside", "overruled: review", "other"],
      ...["no access", "objected", "interrupted"],
    ]);
  });

  it("takes only the latest run, and names the agent of a call that had none", () => {
    const start = (objective, resumed) => ({ type: "start", agent: objective, objective, resumed });
    const call = { type: "call", phase: "build" };
    const lines = converted(start("a", false), call, start("b", true), start("b", true), call);
    assert.deepEqual(lines.map(({ type, agent }) => `${type} ${agent}`), [
      "start b",
      "start b",
      "call b",
    ]);
  });
});
