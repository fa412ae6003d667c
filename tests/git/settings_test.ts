// Two of these need a recent git. .ci/run runs this file again with one.
import { gitProject } from "../branch/project.ts";
import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";

const [, minor] = /2\.(\d+)/.exec((await run(["git", "--version"])).stdout);
const since = (needed) => ({ skip: Number(minor) < needed && `it needs git 2.${needed}` });

/** The task edits a tracked file, and the gate runs a tracked script. */
async function projectWith(settings, options) {
  const loop = await gitProject({
    files: { "old.txt": "old\n", "check.sh": "if true; then\n  grep -q new old.txt\nfi\n" },
    objective: "sh check.sh",
    agent: "build() { echo new >old.txt; work; }",
    ...options,
  });
  for (const setting of settings) await loop.sh(`git config --global ${setting}`);
  return loop;
}

const COMMITS = ["A: Write A A.txt old.txt"];

describe("a run on a branch", () => {
  const HOOKS = ["post-checkout", "post-index-change"].map((event) =>
    `--add hook.mine.event ${event}`
  );
  const CASES = [
    [["core.ignoreStat true"]],
    [["core.autocrlf true", "core.safecrlf true"]],
    [["safe.bareRepository explicit"]],
    [["hook.mine.command false", ...HOOKS], since(54)],
  ];
  for (const [settings, options = {}] of CASES) {
    it(`commits, reports, cleans and merges under ${settings[0]}`, options, async () => {
      using loop = await projectWith(settings);
      await loop.night(0);
      assert.deepEqual(await loop.commits(), COMMITS);
      assert.match((await loop.riffloop("loop clean")).stdout, /Removed 1/);
      await loop.riffloop(`loop report --html ${loop.home.path("page.html")}`);
      assert.match(loop.home.read("page.html"), /The diff of 2 files/);
      assert.equal((await loop.riffloop("loop merge")).code, 0);
      assert.deepEqual(await loop.commits("HEAD"), COMMITS);
    });
  }
});

describe("LOOP_COMMIT=1", () => {
  it("commits a file that core.ignoreStat has had git mark as unchanged", async () => {
    using loop = await projectWith(["core.ignoreStat true"]);
    await loop.sh("git update-index --assume-unchanged old.txt");
    await loop.exits(0, ["custom"], { LOOP_COMMIT: "1" });
    assert.deepEqual(await loop.commits("HEAD"), COMMITS);
  });

  it("leaves a cherry-pick alone, where reftable keeps it in no file", since(46), async () => {
    using loop = await projectWith([]);
    await loop.sh(`git checkout -qb other; echo a >both; git add both; git commit -qm Theirs
      git checkout -q -; echo b >both; git add both; git commit -qm Ours
      rm -rf .git/logs; git refs migrate --ref-format=reftable; ! git cherry-pick other`);
    const shown = await loop.exits(0, ["custom"], { LOOP_COMMIT: "1" });
    assert.match(shown, /would interfere with your CHERRY_PICK_HEAD/);
    assert.equal(await loop.sh("git log -1 --format=%s CHERRY_PICK_HEAD"), "Theirs");
  });
});
