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
    assert.match(await loop.exits(0, ...COMMIT), /changed A\.txt, so your uncommitted changes/);
  });

  it("reaches outside the script's folder", async () => {
    using loop = await gitProject({
      files: { "packages/b/use.js": "", "packages/a/x": "" },
      agent: "build() { echo 1 >../b/use.js; work; }",
    });
    await loop.sh("git mv loop.sh packages/a; LOOP_COMMIT=1 bash packages/a/loop.sh custom");
    assert.deepEqual(await loop.commits("HEAD"), ["A: Write A packages/a/A.txt packages/b/use.js"]);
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

  it("changes nothing if a later task edits the same lines", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      agent: "build() { echo $LOOP_TASK >same; mark; }",
    });
    await loop.exits(0, ...COMMIT);
    const { code, stderr } = await loop.riffloop("loop undo A");
    assert.match(`${code} ${stderr}`, /^1 .*later commits change same/);
    assert.deepEqual([await loop.sh("git status -s"), (await loop.status()).end.exit], ["", 0]);
  });
});
