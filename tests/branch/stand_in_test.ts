import { hasStandIn } from "../../lib/git/repository.ts";
import { until } from "../support/processes.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

const REPOSITORY =
  "git for-each-ref | grep -v night; git stash list; cat .git/config; git -C ~/origin for-each-ref";

/** A project with a stash, another branch, a tag and a remote. */
async function busyProject(options) {
  const loop = await gitProject({ ...options, files: { mine: "", ...options.files } });
  await loop.sh(`git init -q --bare ~/origin; git remote add origin ~/origin; git branch other
    git config remote.origin.pushurl ~/origin; git tag -am One v1; echo stashed >mine; git stash -q`);
  return loop;
}

const KILLS = "first_time && kill -9 $PPID && hang";

/** A project whose engine was killed in a call, once its reaper has cleared up. */
async function killed() {
  const loop = await gitProject({ agent: `build() { cp .git ~/link; ${KILLS}; work; }` });
  await loop.isKilled({ LOOP_BRANCH: "night" });
  const { worktree } = await loop.status();
  await until(() => !hasStandIn(worktree));
  return Object.assign(loop, { worktree });
}

/** The same, as it would be had the reaper died too. */
async function cutOff() {
  const loop = await killed();
  await loop.sh(`cp ~/link ${loop.worktree}/.git`);
  return loop;
}

describe("git, in a worktree", () => {
  for (const LOOP_JOBS of ["1", "2"]) {
    it(`cannot reach the person's stash, branches, settings or remote, with ${LOOP_JOBS} jobs`, async () => {
      const meddle = `git stash; git stash pop; git branch -D other; git tag -d v1; git branch new
        git config user.name Agent; git push origin HEAD:refs/heads/x; git gc -q --prune=now`;
      using loop = await busyProject({
        agent: `build() { ${meddle}; work; }`,
        objective: `${meddle}; true`,
      });
      const before = await loop.sh(REPOSITORY);
      await loop.night(0, { LOOP_JOBS });
      assert.deepEqual([await loop.sh(REPOSITORY), await loop.commits()], [before, [
        "A: Write A A.txt",
      ]]);
      await loop.sh("git fsck --no-dangling");
    });

    it(`shows each step the history, the tags and the latest commit, with ${LOOP_JOBS} jobs`, async () => {
      using loop = await busyProject({
        tasks: { A: null, B: null },
        agent:
          `build() { seen=$(git log -1 --format=%s; git status -s; git config user.name); echo $seen >$LOOP_TASK.txt; mark; }`,
        objective: `git describe | grep ^v1-2- && [ -z "$(git status -s)" ]`,
      });
      await loop.night(0, { LOOP_JOBS });
      assert.equal(
        await loop.sh("git show night:A.txt night:B.txt"),
        "Start Test\nA: Write A Test",
      );
    });
  }

  it("commits with the person's hooks, filters and name, and never with the agent's", async () => {
    using loop = await gitProject({
      files: { ".gitattributes": "*.txt filter=case\n" },
      agent: `build() {
        git config user.name Agent; git config core.hooksPath /dev/null; git config filter.case.clean cat; work; }`,
    });
    await loop.sh("git config filter.case.clean 'tr a-z A-Z'");
    loop.hook("commit-msg", 'echo Hooked >"$1"');
    await loop.night(0);
    assert.equal(
      await loop.sh("git log -1 --format='%an %s' night; git show night:A.txt"),
      "Test Hooked\nDONE",
    );
  });

  for (
    const wreck of [
      "rm .git",
      "rm .git; git init -q",
      "git config core.bare true",
      'rm -r "$(git rev-parse --git-dir)"',
    ]
  ) {
    it(`is whole again after ${wreck}`, async () => {
      using loop = await gitProject({
        agent: `build() { ${wreck}; work; }`,
        objective: "git log --format=%s | grep ^A: && git diff --exit-code HEAD",
      });
      await loop.night(0);
      assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
    });
  }

  it("commits an ignored file that the agent adds by force", async () => {
    using loop = await gitProject({
      files: { ".gitignore": "output/\n*.bin\n" },
      agent: "build() { touch a.bin b.bin; git add -f a.bin; mark; }",
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A a.bin"]);
  });

  it("can fetch, as a partial clone must", async () => {
    using loop = await busyProject({
      objective: "git fetch origin && git diff v1 | grep ^-old",
      files: { doc: "old\n" },
    });
    await loop.sh(
      `echo new >doc; git commit -qam New; git push -q --tags origin HEAD; git -C ~/origin config uploadpack.allowFilter true
      git clone -q --filter=blob:none "file://$HOME/origin" ~/partial`,
    );
    const options = { cwd: loop.home.path("partial"), env: { LOOP_BRANCH: "night" } };
    const { code, stdout } = await loop.riffloop("loop run custom", options);
    assert.equal(code, 0, stdout);
  });

  it("keeps the work of earlier tasks if the agent checks out another branch", async () => {
    using loop = await busyProject({
      tasks: { A: null, B: null },
      agent: "build() { git checkout other; work; }",
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt", "B: Write B B.txt"]);
  });

  it("keeps all of the work if the agent amends an earlier task's commit", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      agent: "build() { work; [ $LOOP_TASK = A ] || { git add -A; git commit --amend -m Both; }; }",
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt", "B: Write B B.txt"]);
  });

  it("commits a submodule that the agent adds", async () => {
    using loop = await gitProject({
      agent: "build() { git -c protocol.file.allow=always submodule add ~/checkout sub; mark; }",
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A .gitmodules sub"]);
  });

  it("tells setup_worktree where the checkout is, and commits nothing that it removes", async () => {
    using loop = await gitProject({
      files: { "big/a": "", ".gitignore": "output/\n.env\n" },
      top: 'setup_worktree() { cp "$LOOP_CHECKOUT/.env" . && git sparse-checkout set --cone src; }',
      objective: "grep key .env",
    });
    loop.write(".env", "key");
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
  });

  it("can set up a submodule", async () => {
    using loop = await gitProject({
      top: "setup_worktree() { git -c protocol.file.allow=always submodule update --init; }",
      objective: "git -C sub log --format=%s | grep Inner",
    });
    await loop.sh(
      `git init -q ~/sub; git -C ~/sub -c user.name=T -c user.email=t@example.com commit -qm Inner --allow-empty
      git -c protocol.file.allow=always submodule -q add ~/sub sub; git commit -qm Sub`,
    );
    await loop.night(0);
    assert.doesNotMatch(await loop.night(0), /uncommitted/);
  });

  it("works in a repository of SHA-256", async () => {
    using loop = await gitProject({ objective: "git log -1" });
    await loop.sh(`rm -rf .git; git init -q --object-format=sha256; git add -A
      git -c user.name=T -c user.email=t@example.com commit -qm Start`);
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
  });

  it("lets riffloop's own commands find the run from there", async () => {
    using loop = await cutOff();
    const { stdout } = await loop.riffloop("loop status --json", {
      cwd: (await loop.status()).worktree,
    });
    assert.partialDeepStrictEqual(JSON.parse(stdout), { branch: "night", state: "killed" });
  });
});

describe("a worktree whose run has ended", () => {
  it("is an ordinary one again, in which a person's commit reaches the branch", async () => {
    using loop = await gitProject();
    await loop.night(0);
    assert.match((await loop.status()).commands.discard, /^git worktree remove/);
    await loop.sh(`git -C ${(await loop.status()).worktree} commit -qm Mine --allow-empty`);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt", "Mine"]);
  });

  it("is kept by loop clean if the agent left work in a stash", async () => {
    using loop = await gitProject({
      agent: "build() { echo idea >draft; git add draft; git stash; work; }",
    });
    await loop.night(0);
    const { kept: [{ reason }] } = JSON.parse((await loop.riffloop("loop clean --json")).stdout);
    assert.match(await loop.sh(reason.split("shows: ")[1]), /\+idea/);
  });

  it("is an ordinary one again after a kill too", async () => {
    using loop = await killed();
    await loop.sh(`git -C ${loop.worktree} commit -qm Mine --allow-empty`);
    assert.deepEqual(await loop.commits(), ["Mine"]);
  });

  it("keeps what a person commits after a power cut", async () => {
    using loop = await cutOff();
    await loop.sh(
      `cd ${loop.worktree}; touch -t 200001010000 ~/checkout/.git/riffloop/runs/every-file-is-written/uncommitted.json
      git switch -qc mine; git commit -qm Aside --allow-empty; git switch -q night; git commit -qm Mine --allow-empty`,
    );
    await loop.night(0);
    assert.deepEqual([await loop.commits(), await loop.commits("mine")], [[
      "Mine",
      "A: Write A A.txt",
    ], ["Aside"]]);
  });

  it("is taken up by a new run if the last one's folder is deleted", async () => {
    using loop = await gitProject({ tasks: { A: null } });
    await loop.night(4, {}, ["custom", "1"]);
    loop.remove(".git/riffloop/runs/every-file-is-written");
    await loop.night(0);
    assert.deepEqual([await loop.commits(), await loop.sh("git worktree list | wc -l")], [[
      "A: Write A A.txt",
    ], "2"]);
  });

  it("can be discarded after a power cut, as its status says", async () => {
    using loop = await cutOff();
    await loop.sh((await loop.status()).commands.discard);
    assert.equal(await loop.sh("git worktree list | wc -l; git branch --list night"), "1");
  });

  it("drops the commit of a call that was killed, and keeps its changes", async () => {
    using loop = await gitProject({
      agent: `build() { touch half; git add half; git commit -qm Mine; ${KILLS}; work; }`,
    });
    await loop.isKilled({ LOOP_BRANCH: "night" });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt half"]);
  });
});
