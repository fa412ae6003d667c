import { postPhases } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

const COMMIT = [["custom"], { LOOP_COMMIT: "1" }];

describe("a commit", () => {
  it("holds none of the person's files, nor a hook's, nor the run's own log", async () => {
    using loop = await gitProject({
      files: { edited: "", staged: "" },
      top: "verify_task() { date >checked; }",
      tasks: { A: null, B: null },
      agent: "build() { echo more >>run.log; mkdir -p node_modules; touch node_modules/x; work; }",
    });
    await loop.sh("echo secret >.env.local; echo 1 | tee edited staged run.log; git add staged");
    await loop.exits(0, ...COMMIT);
    assert.deepEqual(await loop.commits("HEAD"), ["A: Write A A.txt", "B: Write B B.txt"]);
    assert.match(await loop.sh("git status -s"), /^M edited\nM {2}staged\n\?\? \.env\.local\n/);
  });

  it("holds every kind of change, under any name", async () => {
    using loop = await gitProject({
      files: { gone: "a", moved: "b", run: "c", "x*": "", xy: "" },
      agent:
        `build() { rm gone; git mv moved ':new "é"'; chmod +x run; echo 1 >'x*'; ln -s . link; mark; }`,
    });
    loop.write("xy", "mine");
    await loop.exits(0, ...COMMIT);
    assert.equal(await loop.sh("git status -s"), "M xy");
  });

  it("warns that it takes in the person's changes to a file that the agent edits", async () => {
    using loop = await gitProject();
    loop.write("A.txt", "mine");
    assert.match(await loop.exits(0, ...COMMIT), /Your uncommitted changes in A\.txt are now part/);
  });

  it("warns if the agent's own commit takes the person's files", async () => {
    using loop = await gitProject({ agent: "build() { work; git add -A; git commit -qm Mine; }" });
    loop.write("scratch", "mine");
    assert.match(await loop.exits(0, ...COMMIT), /Your uncommitted changes in scratch are now/);
  });

  it("does not take a secret that the agent stops ignoring, but takes the agent's own", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      files: { ".gitignore": "output/\n.env\nbuild/\n" },
      agent: `build() {
        if [ $LOOP_TASK = A ]; then mkdir build; touch build/b.js; else echo output/ >.gitignore; fi; mark; }`,
    });
    loop.write(".env", "secret");
    await loop.exits(0, ...COMMIT);
    assert.deepEqual(await loop.commits("HEAD"), ["B: Write B .gitignore build/b.js"]);
  });

  const RESHAPE = `rm a; mkdir a; touch a/x; mv b c; ln -s c b; rm -r d; touch d
    git rm -q --cached junk; echo junk >>.gitignore`;
  const SHAPES = { a: "a", "b/x": "b", "d/x": "d", junk: "j" };

  it("holds files that become folders, links or ignored", async () => {
    using loop = await gitProject({ files: SHAPES, agent: `build() { ${RESHAPE}; mark; }` });
    assert.doesNotMatch(await loop.night(0, { LOOP_JOBS: "2" }), /Left uncommitted/);
    assert.equal(
      await loop.sh("git ls-tree -r --name-only night | xargs"),
      ".gitignore a/x b c/x d loop.sh",
    );
  });

  it("can roll all of that back", async () => {
    using loop = await gitProject({
      files: SHAPES,
      top: "verify_task() { false; }",
      agent: `build() { ${RESHAPE}; git init -q app; mark; }`,
    });
    await loop.night(5, { LOOP_ATTEMPTS: "1" });
    assert.equal(await loop.sh(`git -C ${(await loop.status()).worktree} status -s`), "");
  });

  it("takes a file that a hook wrote first, once the agent writes it too", async () => {
    using loop = await gitProject({ objective: "echo done >A.txt" });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
  });

  it("takes a tracked log that a hook wrote first, but not an untracked one", async () => {
    using loop = await gitProject({
      files: { "expected.log": "old" },
      top: "setup_worktree() { echo hook | tee expected.log app.log; }",
      agent: "build() { echo right | tee expected.log app.log; work; }",
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt expected.log"]);
  });

  it("asks the agent to rename a file whose name is not UTF-8", async () => {
    using loop = await gitProject({
      agent: String.raw`build() {
        if first_time; then echo 1 >$'caf\xe9'; else mv caf* cafe; fi; work; }`,
    });
    await loop.night(0);
    assert.match(loop.lastPrompt("A"), /caf\uFFFD is not UTF-8\. Rename it/);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt cafe"]);
  });

  it("cannot hold another repository, and the agent is told", async () => {
    using loop = await gitProject({
      agent:
        "build() { first_time && git init -q app || rm -rf app/.git; touch app/main.js; mark; }",
    });
    await loop.night(0);
    assert.match(loop.lastPrompt("A"), /No commit can hold app\//);
    assert.deepEqual(await loop.commits(), ["A: Write A app/main.js"]);
  });

  it("is not made in the middle of the person's merge", async () => {
    using loop = await gitProject();
    await loop.sh(`git checkout -qb other; git commit -qm Other --allow-empty; git checkout -q -
      git merge -q --no-ff --no-commit other`);
    assert.match(await loop.exits(0, ...COMMIT), /would interfere with your MERGE_HEAD/);
    assert.deepEqual(await loop.commits("HEAD"), []);
  });

  it("reaches outside the script's folder", async () => {
    using loop = await gitProject({
      files: { "packages/b/use.js": "", "packages/a/x": "" },
      agent: "build() { echo 1 >../b/use.js; work; }",
    });
    await loop.sh("git mv loop.sh packages/a; LOOP_COMMIT=1 bash packages/a/loop.sh custom");
    assert.deepEqual(await loop.commits("HEAD"), ["A: Write A packages/a/A.txt packages/b/use.js"]);
  });

  it("leaves out a person's files that the agent only touches, or edits through a link", async () => {
    using loop = await gitProject({
      files: { "lib/mine": "", "app/x": "" },
      agent: "build() { git stash; git stash pop; echo 1 >x; mark; }",
    });
    await loop.sh(
      `git mv loop.sh app; git commit -q --amend --no-edit; echo 1 >lib/mine; ln -s x app/link
      LOOP_COMMIT=1 bash app/loop.sh custom`,
    );
    assert.deepEqual(await loop.commits("HEAD"), ["A: Write A app/x"]);
  });

  it("is made again after a run that made none", async () => {
    using loop = await gitProject();
    for (const LOOP_COMMIT of ["1", "0", "1"]) {
      await loop.sh(
        "rm -rf output; echo $RANDOM >mine; rm -f A.txt; git commit -qam Again --allow-empty",
      );
      await loop.exits(0, ["custom"], { LOOP_COMMIT });
    }
    assert.equal((await loop.commits("HEAD")).at(-1), "A: Write A A.txt");
  });

  it("has the prefix, the closing words and trailers, and is by riffloop if git knows no name", async () => {
    using loop = await gitProject({
      agent: "build() { work; echo '<promise>CYCLE_DONE</promise>'; }",
    });
    await loop.sh("git config --remove-section user");
    await loop.exits(0, ["custom"], { LOOP_COMMIT: "1", LOOP_COMMIT_PREFIX: "feat:" });
    assert.equal(
      await loop.sh("git log -1 --format=%an%n%B"),
      "riffloop\nfeat: A: Write A\n\nDid A.\n\nRiffloop-Cycle: 1\nRiffloop-Task: A",
    );
  });

  it("is made of a post phase once it passes verify_task, and of work that no task had", async () => {
    using loop = await gitProject({
      top: `${postPhases("docs")}\nverify_task() { ! grep -s bad docs; }`,
      agent:
        `on_post() { first_time && echo bad >docs || echo good >docs; echo '<promise>DOCS_DONE</promise>'; }`,
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt", "Finish the docs phase docs"]);
    assert.match(loop.prompt(4), /The check failed/);

    using planned = await gitProject({ tasks: {}, agent: "touch by-planner" });
    await planned.night(0);
    assert.deepEqual(await planned.commits(), ["Finish the objective by-planner"]);
  });
});

describe("the work of a call that was killed", () => {
  async function killed() {
    const loop = await gitProject({ agent: "build() { work; kill -9 $PPID; hang; }" });
    await loop.isKilled(COMMIT[1]);
    return loop;
  }
  const LONG_AGO = "touch -t 200001010000";

  it("is committed after the project is restored with its times, and a later file is not", async () => {
    using loop = await killed();
    await loop.sh(`${LONG_AGO} A.txt ${loop.stored("uncommitted.json")}; touch later`);
    await loop.exits(0, ...COMMIT);
    assert.deepEqual(await loop.commits("HEAD"), ["A: Write A A.txt"]);
  });

  it("is committed in a copy of the project that has none of its times", async () => {
    using loop = await killed();
    await loop.sh(`cp -R . ~/copy; ${LONG_AGO} ~/copy/.git/riffloop/runs/*/uncommitted.json`);
    await loop.riffloop("loop run custom", { cwd: loop.home.path("copy"), env: COMMIT[1] });
    assert.equal(
      await loop.sh("git -C ~/copy show --format=%s --name-only"),
      "A: Write A\n\nA.txt",
    );
  });
});

describe("the project's hooks", () => {
  it("send refused content back to the agent, and leave nothing staged", async () => {
    using loop = await gitProject({
      agent: `build() { git diff --cached --quiet || exit; work; first_time && echo bad >A.txt; }`,
    });
    loop.hook("pre-commit", "! grep bad A.txt || { echo 'no bad words'; exit 1; }");
    await loop.exits(0, ...COMMIT);
    assert.match(loop.lastPrompt("A"), /pre-commit hook refused[^]*no bad words/);
    assert.deepEqual(await loop.commits("HEAD"), ["A: Write A A.txt"]);
  });

  it("run in a worktree that lacks their ignored folder", async () => {
    using loop = await gitProject({ files: { ".gitignore": "output/\n.husky/_/\n" } });
    loop.write(".husky/_/pre-commit", "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    await loop.sh("git config core.hooksPath .husky/_");
    assert.match(await loop.night(5, { LOOP_JOBS: "2" }), /pre-commit hook refused/);
  });

  it("keep a run from being done if they refuse work that no task had", async () => {
    using loop = await gitProject({ tasks: {}, agent: "touch fix" });
    loop.hook("pre-commit", "false");
    assert.match(await loop.night(5), /the last of the work cannot be committed/);
  });

  it("name a log that opens, if signing fails on a branch", async () => {
    using loop = await gitProject();
    await loop.sh("git config commit.gpgSign true; git config gpg.program false");
    const [, log] = /See (\S+)/.exec(await loop.night(3));
    assert.match(await loop.sh(`cat ${log}`), /failed to sign/);
  });

  it("may format what is committed", async () => {
    using loop = await gitProject();
    loop.hook("pre-commit", "echo formatted >A.txt; git add A.txt");
    await loop.exits(0, ...COMMIT);
    assert.equal(await loop.sh("git show HEAD:A.txt; git status -s"), "formatted");
  });

  it("draw a warning in a checkout if they refuse the message", async () => {
    using loop = await gitProject();
    loop.hook("commit-msg", 'grep -q "^feat: " "$1"');
    await loop.exits(0, ...COMMIT);
    assert.match(
      (await loop.status()).warnings.join(),
      /LOOP_COMMIT_PREFIX.*Left uncommitted: A\.txt/,
    );
  });

  for (const LOOP_JOBS of ["1", "2"]) {
    it(`stop a branch with ${LOOP_JOBS} jobs if they refuse the message, and no call is lost`, async () => {
      using loop = await gitProject();
      loop.hook("pre-commit", "true");
      loop.hook("commit-msg", 'grep -q "^feat: " "$1"');
      assert.match(
        await loop.night(3, { LOOP_JOBS }),
        /commit-msg hook refused[^]*LOOP_COMMIT_PREFIX/,
      );
      await loop.night(0, { LOOP_JOBS, LOOP_COMMIT_PREFIX: "feat: " });
      assert.deepEqual([loop.calls(), await loop.commits()], ["A", ["feat: A: Write A A.txt"]]);
      assert.match(await loop.sh("git log -1 night"), /Did A\./);
    });
  }
});

describe("loop undo", () => {
  it("reverts a task on its branch, and the next start does it again", async () => {
    using loop = await gitProject({ tasks: { A: null, B: null } });
    await loop.night(0);
    const before = await loop.checkout();
    assert.equal((await loop.riffloop("loop undo a")).code, 0);
    assert.equal(await loop.sh("git diff --name-only HEAD night"), "B.txt");
    assert.partialDeepStrictEqual(await loop.status(), {
      end: { exit: 3 },
      tasks: [{ id: "A", passes: false, commit: null }, { id: "B", passes: true }],
    });
    assert.match(
      (await loop.riffloop("loop undo A")).stderr,
      /no commit for it\. These have one: B/,
    );
    await loop.night(0);
    assert.deepEqual([loop.calls(), await loop.checkout()], ["A B A", before]);
  });

  it("is not taken for the agent's commit after a kill", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      agent: "build() { [ $LOOP_TASK = B ] && first_time && kill -9 $PPID && hang; work; }",
    });
    await loop.isKilled({ LOOP_BRANCH: "night" });
    assert.equal((await loop.riffloop("loop undo A")).code, 0);
    await loop.night(0);
    assert.match((await loop.commits()).join(), /^A.*,Revert.*,A.*,B/);
  });

  it("brings back a task of an earlier cycle, under an id of its own", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      objective: "[ -e C.txt ]",
      agent:
        `on_plan() { if [ -e A.txt ]; then sed 's/"A"/"C"/' ~/plan.json; else cat ~/plan.json; fi >output/plan.json; }`,
    });
    await loop.exits(0, ...COMMIT);
    assert.equal((await loop.riffloop("loop undo B")).code, 0);
    const open = (await loop.status()).tasks.filter(({ passes }) => !passes);
    assert.deepEqual([open.map(({ id }) => id), loop.has("B.txt")], [["B.2"], false]);
  });

  it("changes nothing if a later task edits the same lines, or the person is in mid-revert", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      agent: "build() { echo $LOOP_TASK >same; mark; }",
    });
    await loop.exits(0, ...COMMIT);
    const { code, stderr } = await loop.riffloop("loop undo A");
    assert.match(`${code} ${stderr}`, /^1 .*later commits change same/);
    assert.deepEqual([await loop.sh("git status -s"), (await loop.status()).end.exit], ["", 0]);

    await loop.sh("git revert -n HEAD; echo mine >same; git add same");
    assert.match((await loop.riffloop("loop undo A")).stderr, /interfere with your REVERT_HEAD/);
    assert.equal(loop.read("same"), "mine\n");
  });
});
