import { hasStandIn } from "../../lib/git/repository.ts";
import { needs, project } from "../loop/project.ts";
import { until } from "../support/processes.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

describe("LOOP_BRANCH", () => {
  it("is refused before any call outside git, with no commit, or with a bad name", async () => {
    using plain = project();
    assert.match(await plain.exits(2, ["custom"], { LOOP_JOBS: "2" }), /LOOP_JOBS=2 needs a git/);
    await plain.shell("git init");
    assert.match(await plain.exits(2, ["custom", "--branch", "x"]), /has none/);

    using loop = await gitProject();
    await loop.sh("git branch a/b");
    const current = await loop.sh("git branch --show-current");
    for (const LOOP_BRANCH of ["a b", "-x", "HEAD", "@", "@{-1}", "a..b", "a", current]) {
      assert.match(await loop.night(2, { LOOP_BRANCH }), /^Cannot start: .*branch/);
    }
    assert.match(await loop.night(2, { LOOP_JOBS: "0" }), /above 0/);
    assert.deepEqual([loop.phases(), plain.phases()], ["", ""]);
    assert.equal(await loop.sh("git worktree list | wc -l"), "1");
  });

  it("carries over what defines done, leaves the checkout alone, and merges as it says", async () => {
    using loop = await gitProject({
      files: {
        "tests/old": "old",
        "tests/gone": "",
        "src.js": "old",
        ".gitignore": "output/\n.env\n",
      },
      top: "PROTECTED_PATHS=(spec.md .env)",
      objective: `${needs("A.txt")}
        grep -q new tests/old && [ -e a.test.js -a -e spec.md -a -e .env -a ! -e tests/gone ] && grep -q old src.js`,
      agent: "build() { work; git add -A; git commit -qm 'My own'; git checkout -qb mine; }",
    });
    await loop.sh(`echo stashed >src.js; git stash -q; rm tests/gone; echo "# mine" >>loop.sh
      echo new | tee tests/old a.test.js spec.md .env src.js; git add src.js`);
    const before = await loop.checkout();
    assert.match(await loop.night(0), /Left out, as you have not committed them: src\.js\n/);
    assert.deepEqual([await loop.checkout(), await loop.commits()], [before, ["A: Write A A.txt"]]);

    const { branch, commands, warnings } = await loop.status();
    assert.deepEqual([branch, warnings], ["night", [
      "Left out, as you have not committed them: src.js",
      "The gate passed with your changes to these, so commit them too: tests/gone, tests/old",
    ]]);
    assert.match(await loop.sh(commands.review), /\+done/);
    await loop.sh(`${commands.merge} && ${commands.discard}`);
    assert.equal(loop.read("A.txt"), "done\n");
    assert.equal((await loop.status()).state, "not started");
  });

  it("lets the person edit meanwhile, and resumes with what they changed", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      files: { "tests/a": "old" },
      top: "PROTECTED_PATHS=(tests/)",
      agent:
        `build() { first_time && await '[ -e ~/edited ]'; cp tests/a "$LOOP_TASK.seen"; work; }`,
    });
    const started = loop.start(["custom"], { LOOP_BRANCH: "night" });
    await until(() => loop.home.has("last-A"));
    assert.match(await loop.night(1), /already running/);
    await loop.sh(`echo new >tests/a; echo "# edited" >>loop.sh; mkdir output
      echo "Be brief" >output/NOTES.md; touch output/STOP ~/edited`);
    assert.equal((await started.done).code, 3);
    assert.match(await loop.night(0), /^Carried over.*loop\.sh, tests\/a\nResuming/);
    assert.match(loop.lastPrompt("B"), /Be brief/);
    assert.equal(await loop.sh("git show night:A.seen night:B.seen"), "oldnew");
  });

  it("keeps an edit to a carried file, and a copy of it once the checkout's changes too", async () => {
    using loop = await gitProject({ tasks: { A: null, B: null, C: null } });
    const oneCall = () => loop.night(4, {}, ["custom", "1"]);
    loop.write("tests/mine", "first");
    await oneCall();
    const file = `${(await loop.status()).worktree}/tests/mine`;
    Deno.writeTextFileSync(file, "edited");
    await oneCall();
    assert.equal(Deno.readTextFileSync(file), "edited");
    loop.write("tests/mine", "second");
    const [, kept] = /own version is (\S+)/.exec(await oneCall());
    assert.equal(await loop.sh(`cat ${file} ${kept}`), "secondedited");
  });

  it("protects and audits its worktree", async () => {
    using loop = await gitProject({
      files: { spec: "" },
      top: "PROTECTED_PATHS=(spec)",
      agent: "build() { echo >>spec; work; }",
    });
    await loop.night(6);
    assert.match(await loop.night(6), /changed in the last run/);
    assert.deepEqual(await loop.commits(), []);

    using lazy = await gitProject({
      files: { "a.test.js": `require("node:test")("a", () => { throw 1; });` },
      objective: "node --test",
      agent: `build() { sed -i 's/test")(/test").skip(/' a.test.js; mark; }`,
    });
    assert.match(await lazy.night(5, { LOOP_JOBS: "2" }), /exits 0, but runs no test/);
  });

  it("runs side by side from a subfolder, and the commands pick a run by its branch", async () => {
    using loop = await gitProject({
      files: { "pkg/x": "" },
      agent:
        `build() { touch ~/"at-$LOOP_BRANCH"; await '[ -e ~/at-one -a -e ~/at-auto ]'; work; }`,
    });
    await loop.sh(`mv loop.sh pkg; cd pkg; LOOP_BRANCH=one bash loop.sh custom &
      until [ -e ~/at-one ]; do sleep 0.05; done; LOOP_BRANCH=auto bash loop.sh custom && wait $!`);
    const { branch } = await loop.status("--dir pkg");
    assert.match(branch, /^riffloop\/every-file-is-written-\w{4}$/);
    assert.deepEqual(await loop.commits(branch), ["A: Write A pkg/A.txt"]);
    assert.equal((await loop.status("--dir pkg --branch one")).end.exit, 0);
    assert.equal((await loop.status("--dir pkg --branch HEAD")).branch, null);
    assert.match((await loop.status("--dir pkg --branch on")).error, /Did you mean "one"/);
  });

  it("takes a plan that the person wrote, and starts from their HEAD again after a merge", async () => {
    using loop = await gitProject();
    loop.write("output/plan.json", '[{"id": "Mine", "title": "Mine"}]');
    await loop.night(0);
    await loop.sh("git merge -q night; touch later; git add later; git commit -qm Later");
    loop.edit("loop.sh", (script) => script.replace("Every file", "A later file"));
    await loop.night(0);
    assert.deepEqual(await loop.commits(), [
      "Mine: Mine Mine.txt",
      "Later later",
      "A: Write A A.txt",
    ]);
  });
});

describe("a branch that is resumed", () => {
  it("warns of tests that the person has committed since, and says how to take them in", async () => {
    using loop = await gitProject({ objective: "[ ! -e tests/new ]" });
    await loop.night(0);
    await loop.sh("mkdir tests; touch tests/new; git add tests; git commit -qm Test");
    await loop.night(0);
    const [, merge] = /lacks your commits to tests\/new.* run: (.*)/.exec(
      (await loop.status()).warnings.join("\n"),
    );
    await loop.sh(merge);
    assert.doesNotMatch(await loop.night(4, {}, ["custom", "1"]), /lacks your commits/);
  });

  it("may commit a test again once the person's own edit to it is gone", async () => {
    using loop = await gitProject({
      files: { "tests/a": "" },
      agent: "build() { echo 1 >tests/a; mark; }",
    });
    loop.write("tests/a", "mine");
    await loop.night(4, {}, ["custom", "1"]);
    await loop.sh("git checkout tests/a");
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A tests/a"]);
  });

  it("keeps a commit that the person made well after a kill", async () => {
    using loop = await gitProject({
      agent: "build() { first_time && kill -9 $PPID && hang; work; }",
    });
    await loop.isKilled({ LOOP_BRANCH: "night" });
    const { worktree } = await loop.status();
    await until(() => !hasStandIn(worktree));
    await loop.sh(`cd ${worktree}
      touch -t 200001010000 ~/checkout/.git/riffloop/runs/every-file-is-written/uncommitted.json
      touch mine unsaved; git add mine; git commit -qm Mine`);
    assert.match(await loop.night(0), /Left uncommitted: unsaved\n/);
    assert.deepEqual(await loop.commits(), ["Mine mine", "A: Write A A.txt"]);
  });
});

describe("setup_worktree", () => {
  it("rejects a task whose dependencies do not install", async () => {
    using loop = await gitProject({
      files: { "package.json": "{}" },
      top: "setup_worktree() { ! grep bad package.json; }",
      agent: "build() { first_time && echo bad >package.json || echo '{ }' >package.json; mark; }",
    });
    await loop.night(4, {}, ["custom", "2"]);
    await loop.night(0);
    assert.match(loop.lastPrompt("A"), /no longer install/);
    assert.equal(await loop.sh("git show night:package.json"), "{ }");
  });

  it("runs before the baseline, until it has once succeeded, and nothing it writes is committed", async () => {
    using loop = await gitProject({
      top:
        `setup_worktree() { echo >>~/set-ups; echo "no network"; [ -e ~/online ] && touch installed; }`,
      objective: `[ -e installed ] || exit; ${needs("A.txt")}`,
    });
    assert.match(await loop.night(1), /setup_worktree\(\) failed[^]*no network/);
    loop.home.write("online", "");
    loop.home.remove("set-ups");
    await loop.night(4, {}, ["custom", "1"]);
    assert.match(loop.prompt(1), /A\.txt is missing/);
    assert.doesNotMatch(await loop.night(0), /Warnings/);
    assert.deepEqual([loop.home.read("set-ups"), await loop.commits()], ["\n\n", [
      "A: Write A A.txt",
    ]]);
  });
});

describe("loop clean", () => {
  const clean = async (loop) => JSON.parse((await loop.riffloop("loop clean --json")).stdout);

  it("removes a worktree, and the run can still be shown and resumed", async () => {
    using loop = await gitProject({ tasks: { A: null, B: null } });
    await loop.sh("echo '# mine' >>loop.sh");
    await loop.night(4, { LOOP_JOBS: "2" }, ["custom", "2"]);
    assert.equal((await clean(loop)).removed.length, 2);
    assert.equal(
      await loop.sh("git worktree list | wc -l; ls ~/.local/state/riffloop/worktrees"),
      "1",
    );
    assert.partialDeepStrictEqual(await loop.status(), { branch: "night", total: { calls: 2 } });
    assert.match(await loop.night(0), /Resuming/);
    assert.equal(loop.phases(), "plan build build");
  });

  it("keeps one with work that git ignores, which the ending names", async () => {
    using loop = await gitProject({
      files: { ".gitignore": "output/\nbuild\nnode_modules\n" },
      agent:
        "build() { mkdir -p lib/build node_modules; touch lib/build/b.js node_modules/x; work; }",
    });
    assert.match(await loop.night(0), /the branch lacks them: lib\/build\/\n/);
    assert.match((await clean(loop)).kept[0].reason, /unsaved work: lib\/build\/$/);
  });

  it("keeps one whose files a killed audit has set aside, as an earlier release's did", async () => {
    using loop = await gitProject();
    await loop.night(4, {}, ["custom", "1"]);
    await loop.sh(`cd .git/riffloop/runs/*; mkdir shelf; echo work >shelf/0
      echo '[{"path": "half", "standIn": null, "existed": true}]' >shelf/list.json`);
    assert.match((await clean(loop)).kept[0].reason, /an audit was killed there/);
  });

  it("keeps one that is in use, or has unsaved work", async () => {
    using loop = await gitProject({
      agent: "build() { first_time && { touch half output/half.md; hang; }; work; }",
    });
    const started = await loop.startUntilHung(["custom"], { LOOP_BRANCH: "night", LOOP_JOBS: "2" });
    assert.deepEqual((await clean(loop)).removed, []);
    started.child.kill("SIGINT");
    await started.done;
    assert.match((await clean(loop)).kept[0].reason, /unsaved work: half, output\/half\.md/);
    await loop.night(0);
    const { worktree } = await loop.status();
    await loop.sh(`cd ${worktree}; touch by-hand output/report.md`);
    assert.match((await clean(loop)).kept[0].reason, /unsaved work: by-hand, .*output\/report\.md/);
  });
});
