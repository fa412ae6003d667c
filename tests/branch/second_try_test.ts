// Failures that are not the agent's, and passes that prove nothing.
import { needs, project } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

/** It holds a port for a moment, and fails if another has it. */
const BINDS = 'mkdir "$HOME/port" || exit 1; touch "$HOME/bound"; sleep 0.3; rmdir "$HOME/port"';
const THREE_AT_ONCE = {
  tasks: { A: [], B: [], C: [] },
  agent: "build() { await 'begun A && begun B && begun C'; work; }",
};

describe("a check that fails beside other lanes", () => {
  it("is tried again alone, if it is a pre-commit hook", async () => {
    using loop = await gitProject(THREE_AT_ONCE);
    loop.hook("pre-commit", BINDS);
    await loop.night(0, { LOOP_JOBS: "3", LOOP_ATTEMPTS: "1" });
    assert.equal((await loop.commits()).length, 3);
  });

  it("is tried again alone, if it is the task's check", async () => {
    using loop = await gitProject({ ...THREE_AT_ONCE, top: `verify_task() { ${BINDS}; }` });
    await loop.night(0, { LOOP_JOBS: "3", LOOP_ATTEMPTS: "1" });
    assert.equal(loop.phases(), "plan build build build");
  });

  it("is not tried again if it was alone", async () => {
    using loop = await gitProject({ top: "verify_task() { echo >>~/tries; false; }" });
    await loop.night(5, { LOOP_JOBS: "3", LOOP_ATTEMPTS: "1" });
    assert.equal(loop.home.read("tries"), "\n");
  });
});

describe("a formatter that reads every JSON file", () => {
  const FORMATTER = `! find -L . -name '*.json' | grep .`;

  it("passes a task and its commit", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      top: `verify_task() { ${FORMATTER}; }`,
    });
    loop.hook("pre-commit", FORMATTER);
    assert.doesNotMatch(await loop.night(0), /put back/);
    assert.equal(loop.calls(), "A B");
  });

  it("still fails a task for the project's own file", async () => {
    using loop = await gitProject({
      top: `verify_task() { ${FORMATTER}; }`,
      agent: "build() { touch a.json; mark; }",
    });
    assert.match(await loop.night(5), /printed:\n *\.\/a\.json\n/);
  });

  it("loses no plan to a kill", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      top: `verify_task() { ${FORMATTER} || return; ! mkdir ~/killed || kill -9 $PPID; }`,
    });
    await loop.isKilled({ LOOP_BRANCH: "night" });
    assert.equal((await loop.status()).tasks.length, 2);
    await loop.night(0);
    assert.equal(loop.phases(), "plan build build");
  });
});

describe("a flaky gate", () => {
  const EVERY_OTHER = "echo >>~/runs; [ $(($(wc -l <~/runs) % 2)) = 0 ]";

  for (const LOOP_BRANCH of ["night", ""]) {
    const where = LOOP_BRANCH ? "on a branch" : "in the checkout";

    it(`is not Done when nothing has changed, ${where}, until a person accepts that`, async () => {
      using loop = await gitProject({ agent: "build() { mark; }", objective: EVERY_OTHER });
      assert.match(await loop.night(7, { LOOP_BRANCH }), /must judge.*failed and passed/);
      loop.home.write("runs", "\n");
      await loop.night(7, { LOOP_BRANCH });
      loop.home.write("runs", "\n");
      await loop.night(0, { LOOP_BRANCH, LOOP_ACCEPT_CHANGES: "1" });
      assert.equal(loop.phases(), "plan build");
    });

    it(`does not blame a test that the agent adds, ${where}`, async () => {
      using loop = await gitProject({
        files: { "tests/old.sh": "true" },
        agent: "build() { echo true >tests/new.sh; mark; }",
        objective: EVERY_OTHER,
      });
      assert.doesNotMatch(await loop.night(7, { LOOP_BRANCH }), /sent the work back/);
      assert.equal(loop.phases(), "plan build");
    });
  }

  it("is noticed though the agent has run it, and so has written its report again", async () => {
    using loop = project({
      agent: "on_build() { sleep 0.02; echo Again >failures.xml; mark; }",
      objective: `${EVERY_OTHER} || { echo Failed >failures.xml; false; }`,
    });
    assert.match(await loop.exits(7), /failed and passed/);
  });

  it("is noticed in a later cycle, and its branch can be merged", async () => {
    using loop = await gitProject({ objective: `echo >>~/runs; [ "$(wc -l <~/runs)" = 3 ]` });
    assert.match(await loop.night(7), /riffloop loop merge/);
    assert.match((await loop.riffloop("loop report")).stdout, /^\W*Finished, but you must judge/);
    assert.equal((await loop.riffloop("loop merge")).code, 0);
  });

  const unseen = {
    "an installed package": ["mkdir node_modules; touch node_modules/a", "[ -e node_modules/a ]"],
    "an empty folder": ["mkdir made", "[ -d made ]"],
    "a file's mode": ["chmod +x a", "[ -x a ]"],
  };
  for (const [what, [work, objective]] of Object.entries(unseen)) {
    it(`is not suspected where the work in a checkout is ${what}`, async () => {
      const agent = `on_build() { sleep 0.02; ${work}; mark; }`;
      using loop = project({ files: { a: "" }, agent, objective });
      await loop.exits(0);
    });
  }

  it("is not suspected where the person has put a failure right between starts", async () => {
    using loop = await gitProject({ objective: `[ -e ~/database ] || return; ${needs("A.txt")}` });
    await loop.night(4, {}, ["custom", "2"]);
    loop.home.write("database", "");
    await loop.night(0);
  });
});
