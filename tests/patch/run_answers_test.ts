import { parseAnswers } from "../../lib/interview/answers/answers.ts";
import { doubtOnCheck, doubtOnObjective } from "../../lib/interview/answers/doubts.ts";
import { applyPatch, planPatch } from "../../mod.ts";
import { run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const BASE = { objective: "Ship", objective_checks: [{ file: "a" }] };
const parsed = (yaml) =>
  parseAnswers(`objective: a\nobjective_checks: {file: a}\nrun: ${yaml}`, "f").run;

describe("the answers under run", () => {
  it("become settings that the environment overrides, and stay text", async () => {
    using p = scratch();
    const branch = `a}$(id)'"\``;
    const answers = {
      ...BASE,
      run: { branch, jobs: 3, audit: "0", setup: "echo a; false; echo b" },
    };
    await applyPatch(await planPatch(p.path("loop.sh"), answers));
    const code =
      '. ./loop.sh; echo "$LOOP_BRANCH $LOOP_JOBS $LOOP_AUDIT"; setup_worktree || echo failed';
    const { stdout } = await run(["bash", "-c", code], { cwd: p.dir, env: { LOOP_JOBS: "2" } });
    assert.equal(stdout, `${branch} 2 0\na\nfailed\n`);
    assert.equal((await planPatch(p.path("loop.sh"), answers)).changed, false);
  });

  it("leave no trace once they are taken out", async () => {
    using p = scratch();
    const plain = await planPatch(p.path("loop.sh"), BASE);
    await applyPatch(
      await planPatch(p.path("loop.sh"), { ...BASE, run: { restore: true, setup: "npm ci" } }),
    );
    assert.equal(
      (await planPatch(p.path("loop.sh"), { ...BASE, run: { restore: false } })).after,
      plain.after,
    );
  });

  it("are named when they go", async () => {
    using p = scratch();
    await applyPatch(
      await planPatch(p.path("loop.sh"), { ...BASE, run: { branch: true, jobs: 2 } }),
    );
    assert.match(
      (await planPatch(p.path("loop.sh"), BASE)).notes[0],
      /taken out: LOOP_BRANCH, LOOP_JOBS/,
    );
  });

  it("overwrite no setting that a person has edited", async () => {
    using p = scratch();
    await applyPatch(await planPatch(p.path("loop.sh"), { ...BASE, run: { jobs: 2 } }));
    p.edit("loop.sh", (text) => text.replace(/^LOOP_JOBS=.*/m, "LOOP_JOBS=8"));
    await assert.rejects(
      planPatch(p.path("loop.sh"), { ...BASE, run: { jobs: 3 } }),
      /your edits.*LOOP_JOBS/,
    );
  });

  it("are read as people type them", () => {
    assert.deepEqual(
      parsed("{ Audit: STRICT, branch: Yes, jobs: '3', restore: on, review: none }"),
      {
        audit: "strict",
        branch: true,
        jobs: 3,
        restore: true,
      },
    );
    assert.deepEqual(parsed("{ audit: off, branch: fix/a }"), { audit: "0", branch: "fix/a" });
    assert.throws(() => parsed("{ jobs: 0 }"), /jobs/);
    assert.throws(() => parsed("{ branch: my branch }"), /branch.*one word/);
  });
});

describe("the interview's doubts", () => {
  it("are for an objective that nothing could observe", () => {
    const objectives = [
      "Make the code better",
      "Clean up",
      "parse() is faster than 2 ms",
      "Dates parse",
    ];
    assert.deepEqual(objectives.map((it) => Boolean(doubtOnObjective(it))), [
      true,
      true,
      false,
      false,
    ]);
  });

  it("are for a check that takes minutes", () => {
    const commands = ["docker build .", "npm run e2e", "sleep 2; npm test"];
    assert.deepEqual(commands.map((command) => Boolean(doubtOnCheck({ command }))), [
      true,
      true,
      false,
    ]);
  });
});
