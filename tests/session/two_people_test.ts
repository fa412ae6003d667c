import { basename } from "node:path";
import { addRiffMove, openSession } from "../../mod.ts";
import { cliProject, filesIn, project } from "../support/project.ts";
import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";

const COMMIT = "git add -A && git commit -qm work";

/** Runs shell code in a project, which the first call makes a repository. */
async function git(p, code) {
  const identity = "git config user.name Test && git config user.email test@example.com";
  const setUp = p.has(".git") ? "" : `git init -qb main && ${identity} && `;
  return await run(["bash", "-c", setUp + code], { cwd: p.dir });
}

/** A riff that has gone two ways, on the branches main and other. `turns` are those of each. */
async function diverged(ours, theirs) {
  const p = project();
  const riff = await p.riff();
  await riff.run();
  await git(p, `${COMMIT} && git branch other`);
  const lines = [];
  for (const [branch, moves] of [["other", theirs], ["main", ours]]) {
    await git(p, `git checkout -q ${branch}`);
    for (const move of moves) {
      await addRiffMove(riff, move);
      await riff.run();
    }
    const { result, usage } = await riff.read();
    lines.unshift({ turns: result.turns, calls: usage.calls });
    await git(p, COMMIT);
  }
  return Object.assign(p, { session: riff, lines });
}

async function linesIn(p) {
  const names = [...Deno.readDirSync(p.path("sessions"))].map(({ name }) => name).sort();
  return await Array.fromAsync(names, async (name) => {
    const session = await openSession(name, { ...p.options, exact: true });
    const { result, usage, stale, warnings } = await session.run();
    assert.deepEqual([stale, warnings], [[], []]);
    return { turns: result.turns, calls: usage.calls };
  });
}

describe("two people who go on with one riff", () => {
  const OURS = [{ reply: "Too slow" }, { again: {} }];
  const THEIRS = [{ again: { mode: "evaluate" } }, { reply: "=======", all: true }, {
    conclude: true,
  }];

  for (
    const [how, merge] of Object.entries({
      "a merge": "git merge other",
      "a merge that shows its base": "git -c merge.conflictStyle=diff3 merge other",
      "a merge that was committed with its markers": `git merge other; ${COMMIT}`,
      "a rebase": "git rebase main other",
    })
  ) {
    it(`keep both lines after ${how}, and pay for nothing twice`, async () => {
      using p = await diverged(OURS, THEIRS);
      await git(p, merge);
      const paid = p.calls.length;
      await assert.rejects(p.session.read(), /keep both lines of moves: riffloop run s$/);
      assert.equal((await p.session.run()).status, "done");
      const files = Object.entries(filesIn(p.path("sessions")));
      assert.deepEqual([await linesIn(p), p.calls.length], [p.lines, paid]);
      assert.deepEqual(Object.entries(filesIn(p.path("sessions"))), files);
      assert.deepEqual(
        files.filter(([name, text]) =>
          /replaced|report\.\w+\.md/.test(name) || text.includes("<<<<<<<")
        ),
        [],
      );
    });
  }

  it("keep both replies to the same move", async () => {
    using p = await diverged([], [{ reply: "Why?" }]);
    p.scripts.a = p.scripts.b = () => "Another answer";
    await addRiffMove(p.session, { reply: "Why?" });
    await p.session.run();
    await git(p, `${COMMIT}; git merge other`);
    await p.session.run();
    assert.deepEqual(
      (await linesIn(p)).map((it) => JSON.stringify(it).includes("Another answer")),
      [true, false],
    );
  });

  it("lose nothing that was written into the conflict", async () => {
    using p = await diverged(OURS, THEIRS);
    await git(p, "git merge other");
    p.edit("sessions/s/dialogue.json", (text) => `${text}my thoughts\n`);
    await p.session.run();
    assert.match(p.read("sessions/s/calls/replaced/1.dialogue.json"), /my thoughts/);
  });

  it("are told what to do where git has no record of the merge", async () => {
    using p = await diverged(OURS, THEIRS);
    await git(p, "git merge --squash other");
    const before = filesIn(p.path("sessions"));
    await assert.rejects(p.session.run(), /Make the merge again/);
    assert.deepEqual(filesIn(p.path("sessions")), before);
  });
});

describe("after a git merge", () => {
  it("a conflicted report or merge is simply written again", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    const before = filesIn(p.dir);
    for (const file of ["report.md", "round-1/merged.json"]) {
      p.edit(`sessions/s/${file}`, (text) => `<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n${text}`);
    }
    await riff.run();
    assert.deepEqual(filesIn(p.dir), before);
  });

  it("one interview that was held on two branches makes no conflict", async () => {
    using p = cliProject({ "a.yaml": "objective: Ship\nobjective_checks: { file: a }" });
    await git(p, `${COMMIT} && git branch other`);
    const names = [];
    for (const branch of ["other", "main"]) {
      await git(p, `git checkout -q ${branch}`);
      names.push(basename((await p.state("interview --answers a.yaml --yes")).session));
      await git(p, COMMIT);
    }
    assert.equal((await git(p, "git merge other")).code, 0);
    for (const name of names) assert.match(name, /^\d{4}-\d\d-\d\d-interview-ship-\w{4}$/);
  });
});
