import { listRuns } from "../../mod.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

// The job "Write X" has the tasks X1 and X2, and its check wants X2.txt.
const AGENT = String.raw`on_plan() {
  local job=$(sed -n 's/^Write \(.\)$/\1/p' "$PROMPT" | head -1)
  printf '[{"id": "%s", "title": "Go", "passes": false},\n{"id": "%s", "title": "Go", "passes": false}]' \
    "$job"1 "$job"2 >output/plan.json
}
build() { eval "$BEFORE"; work; [ -z "$STOPS" ] || touch output/STOP; }`;

/** A project that has never seen riffloop, with `job` to start one there and `does` to run a command. */
async function jobs({ hasGit = true } = {}) {
  const loop = await gitProject({ agent: AGENT, files: { "mine.txt": "1\n" } });
  await loop.sh(
    hasGit ? "git rm -q loop.sh .gitignore; git commit -qm Bare" : "rm -r .git loop.sh",
  );
  async function does(line, exit = 0, env) {
    const { code, stdout, stderr } = await loop.riffloop(`loop ${line}`, { env });
    assert.equal(code, exit, `${line}\n${stdout}${stderr}`);
    return stdout + stderr;
  }
  const json = async (line) => JSON.parse(await does(`${line} --json`));
  const job = (letter, { exit = 3, flags = `--name ${letter.toLowerCase()}`, env } = {}) =>
    does(
      `start 'Write ${letter}' --check 'test -e ${letter}2.txt' --agent custom --yes ${flags}`,
      exit,
      env ?? (exit === 3 ? { STOPS: "1" } : {}),
    );
  const states = async () => (await json("list")).runs.map(({ name, state }) => `${name} ${state}`);
  return Object.assign(loop, { does, json, job, states });
}

describe("several runs", () => {
  it("are resumed in another order and merged, and leave all else of the person's", async () => {
    using loop = await jobs();
    await loop.sh("git branch other; echo 2 >mine.txt; git stash -q; echo 3 >mine.txt");
    const theirs = () =>
      loop.sh(`git stash list; git branch; git worktree list | wc -l; cat .git/config mine.txt
        git status --porcelain | grep -v -e loop.sh -e sessions/`);
    const before = await theirs();
    assert.match(await loop.job("A"), /To carry on:\nriffloop loop resume a\n/);
    await loop.job("B");
    await loop.job("C", { flags: "" });
    const [{ name }] = await listRuns(loop);
    assert.match(name, /^write-c-/);
    assert.deepEqual(await loop.states(), [`${name} stopped`, "b stopped", "a stopped"]);

    const script = loop.read("loop.sh");
    assert.match(await loop.does("resume a"), /keeps its own script[^]*riffloop loop merge a\n/);
    assert.partialDeepStrictEqual(await loop.json("status"), { run: "a", end: { exit: 0 } });
    await loop.does("resume WRITE-C");
    await loop.does("resume riffloop/b");
    assert.equal(loop.calls(), "A1 B1 C1 A2 C2 B2");
    assert.equal(loop.read("loop.sh"), script);
    assert.deepEqual((await loop.commits("riffloop/a")).slice(1), [
      "A1: Go A1.txt",
      "A2: Go A2.txt",
    ]);

    for (const run of ["a", "", "write"]) await loop.does(`merge ${run}`);
    assert.equal(
      await loop.sh("git ls-files | xargs"),
      "A1.txt A2.txt B1.txt B2.txt C1.txt C2.txt mine.txt",
    );
    assert.equal(await theirs(), before);
    assert.deepEqual(await loop.states(), ["b merged", `${name} merged`, "a merged"]);
    assert.partialDeepStrictEqual(await loop.json("report --run a"), {
      objective: "Write A",
      closed: "merged",
      commands: null,
      work: [{ task: "A1", state: "done" }, { task: "A2", state: "done" }],
    });
    assert.match(await loop.does("resume a", 2), /a has been merged/);
  });

  it("keep one objective off the branch of another, and take up edits to their own", async () => {
    using loop = await jobs();
    await loop.job("A");
    await loop.job("B");
    const before = await loop.checkout();
    for (const way of ["--branch riffloop/a", "--run a"]) {
      assert.match(await loop.does(`run ${way}`, 2), /another objective[^]*loop resume a\n/);
    }
    assert.match(await loop.job("C", { flags: "--name a", exit: 2 }), /loop resume a\n/);
    assert.match(await loop.job("C", { flags: "--name ../c", exit: 2 }), /cannot name a run/);
    assert.equal(await loop.checkout(), before);

    loop.edit("loop.sh", (text) => text.replace("## Your job: build", "Be brief.\n$&"));
    assert.match(await loop.does("run"), /Resuming[^]*riffloop\/b\b/);
    assert.match(loop.lastPrompt("B2"), /Be brief/);
  });

  it("each keep their own uncommitted tests", async () => {
    using loop = await jobs();
    loop.write("tests/new_test.sh", "for A\n");
    await loop.job("A");
    await loop.sh("echo for B >tests/new_test.sh; touch tests/b_test.sh");
    await loop.job("B");
    await loop.does("resume a", 0, { BEFORE: "grep -r '' tests >~/seen; ls tests >>~/seen" });
    assert.equal(loop.home.read("seen"), "tests/new_test.sh:for A\nnew_test.sh\n");
  });

  it("take turns in a folder that has no git", async () => {
    using loop = await jobs({ hasGit: false });
    await loop.job("A");
    await loop.job("B");
    assert.equal((await loop.json("status --run a")).tasks[0].id, "A1");
    await loop.does("resume a");
    await loop.does("resume b");
    assert.equal(loop.phases(), "plan build plan build build build");
    assert.equal(loop.calls(), "A1 B1 A2 B2");
    assert.match(await loop.does("merge a", 2), /has no branch/);
  });

  it("keep a test that is stashed, even if their worktree is cleaned away", async () => {
    for (const between of ["list", "clean"]) {
      using loop = await jobs();
      loop.write("tests/new_test.sh", "for A\n");
      await loop.job("A");
      await loop.sh("git stash -qu -- tests");
      await loop.does(between);
      const said = await loop.does("resume a", 0, { BEFORE: "cp tests/new_test.sh ~/seen" });
      assert.match(said, /keeps what your checkout no longer has: tests\/new_test\.sh/);
      assert.equal(loop.home.read("seen"), "for A\n");
      const { kept: [{ at }] } = await loop.json("merge a");
      assert.equal(await loop.sh(`cat ${at}/tests/new_test.sh`), "for A");
    }
  });

  it("say so if the check passes only because the person took its test away", async () => {
    using loop = await jobs();
    loop.write("tests/new_test.sh", "false\n");
    await loop.job("A", { flags: "--check 'sh tests/new_test.sh'", env: { LOOP_PLAN_ONLY: "1" } });
    await loop.sh(
      "echo true >tests/new_test.sh; touch A2.txt; git add A2.txt; git commit -qm Mine",
    );
    assert.match(await loop.does("run"), /passes without the agent's work/);
    assert.equal((await loop.json("report")).evidence[0].baseline.outcome, "passed");
  });

  it("are judged by a test that was committed since, and can catch up with others", async () => {
    using loop = await jobs();
    loop.write("tests/new_test.sh", "for A\n");
    await loop.job("A");
    await loop.sh("git add -A; git commit -qm Mine");
    const { warnings } = JSON.parse(
      await loop.riffloop("loop resume --json").then((it) => it.stdout),
    );
    assert.deepEqual(warnings, []);

    await loop.sh("touch tests/other_test.sh; git add -A; git commit -qm More");
    await loop.does("resume a");
    const [, remedy] = /other_test\.sh, so .* or run: (.*)/.exec(
      (await loop.json("status")).warnings,
    );
    await loop.sh(`${remedy} --no-edit`);
    assert.doesNotMatch(await loop.does("resume a"), /lacks your commits/);
  });

  it("follow a repository that is moved, but not a copy of it", async () => {
    using loop = await jobs();
    await loop.job("A");
    const [copy, moved] = [loop.home.path("copy"), loop.home.path("moved")];
    await loop.sh(`cp -a . ${copy}`);
    assert.deepEqual(await listRuns({ dir: copy }), []);
    await loop.sh(`mkdir ${moved}; mv .git * ${moved}`);
    await loop.does(`resume a --dir ${moved}`);
    assert.deepEqual(await listRuns({ dir: copy }), []);
    await loop.does(`merge a --dir ${moved}`);
    assert.equal(await loop.sh(`cd ${moved}; git ls-files | xargs`), "A1.txt A2.txt mine.txt");
    assert.equal(loop.calls(), "A1 A2");
  });

  it("name the folder of one that cannot be resumed, as that is gone", async () => {
    using loop = await jobs();
    await loop.sh("mkdir old; touch old/a; git add old; git commit -qm Old");
    await loop.job("A", { flags: "--name a --dir old" });
    await loop.sh("mv old new");
    assert.match(await loop.does("resume a", 2), /old\/, which is gone/);
  });

  it("keep their own baselines and notes, if they share a folder", async () => {
    using loop = await jobs({ hasGit: false });
    loop.write("tests/a_test.sh", "test -e never\n");
    const env = { BEFORE: "echo true >tests/a_test.sh" };
    await loop.job("A", { flags: "--name a --check 'sh tests/a_test.sh'", env });
    await loop.job("B", { env: { BEFORE: "printf 'How?\\n<promise>BLOCKED</promise>'; exit" } });
    await loop.does("note For B");
    loop.write("output/NOTES.md", "For B too");
    await loop.does("note For A --run a");
    assert.match(await loop.does("resume a", 3), /audit still objects/);
    assert.doesNotMatch(loop.prompt(loop.phases().split(" ").length), /For B/);

    await loop.does("run");
    assert.deepEqual(await loop.states(), ["b done", "a objected"]);
    assert.match(loop.lastPrompt("B2"), /For B[^]*For B too/);
    assert.doesNotMatch(loop.lastPrompt("B2"), /For A/);
  });

  it("keep their tests and answers on a branch that they share, which merges once both are done", async () => {
    using loop = await jobs();
    const onNight = (more) => ({ flags: "", env: { LOOP_BRANCH: "night", ...more } });
    loop.write("tests/a_test.sh", "for A\n");
    await loop.job("A", onNight({ BEFORE: "echo '<promise>BLOCKED</promise>'; exit" }));
    await loop.does("note For A");
    loop.remove("tests");
    await loop.job("B", { ...onNight(), exit: 0 });
    assert.match(await loop.does("merge", 2), /write-a has not finished/);
    await loop.does("resume write-a", 0, { BEFORE: "cp tests/a_test.sh ~/seen" });
    assert.equal(loop.home.read("seen"), "for A\n");
    assert.deepEqual(["A1", "B1"].map((task) => /For A/.test(loop.lastPrompt(task))), [
      true,
      false,
    ]);
    await loop.does("merge");
  });

  it("are picked by a name that fits only one", async () => {
    using loop = await jobs();
    await loop.job("A", { flags: "--name fix-dates" });
    await loop.job("B", { flags: "--name fix-times" });
    assert.match(
      await loop.does("status --run fix", 2),
      /which run "fix" is: fix-times, fix-dates/,
    );
    assert.match(await loop.does("logs --run fix-datse", 2), /Did you mean "fix-dates"/);
    assert.match(await loop.does("status --branch dates", 2), /Cannot find a run on the branch/);
    await loop.does("note Use capitals --run dates");
    await loop.does("resume times");
    await loop.does("clean --run dates");
    await loop.does("resume dates");
    assert.deepEqual(["A2", "B2"].map((task) => /Use capitals/.test(loop.lastPrompt(task))), [
      true,
      false,
    ]);
  });
});

describe("loop merge", () => {
  it("changes nothing if it cannot merge, and says why", async () => {
    using loop = await jobs();
    // Git takes A1.txt for this file, renamed.
    await loop.sh("echo done >old.txt; git add old.txt; git commit -qm Old");
    await loop.job("A", { env: { STOPS: "1", BEFORE: "rm old.txt" } });
    assert.match(await loop.does("merge", 2), /has not finished[^]*--force/);
    const refuses = async (setUp, words) => {
      await loop.sh(setUp);
      const before = await loop.checkout();
      assert.match(await loop.does("merge a --force", 1), words);
      assert.equal(await loop.checkout(), before);
    };
    await refuses("echo mine >A1.txt", /nothing was changed[^]*A1\.txt/);
    await refuses("echo A1.txt >.git/info/exclude", /overwrite your ignored A1\.txt/);
    await refuses(
      "git add -f A1.txt; git commit -qm Mine; echo 2 >mine.txt",
      /conflicts .* in A1\.txt/,
    );
    loop.hook("pre-merge-commit", "echo Not today; exit 1");
    await refuses("git rm -q A1.txt; git commit -qm Gone", /Not today/);
    assert.deepEqual(await loop.states(), ["a stopped"]);
  });

  it("keeps uncommitted work where git does not prune it, and where no push takes it", async () => {
    using loop = await jobs();
    await loop.job("A", { exit: 0 });
    await loop.sh(`cd ${(await loop.json("status")).worktree}; echo mine | tee draft.txt .env`);
    const { kept: [commit, files] } = await loop.json("merge");
    assert.equal(await loop.sh(`git show --format= --name-only ${commit.at}`), "draft.txt");
    assert.equal(await loop.sh(`cat ${files.at}/draft.txt ${files.at}/.env`), "mine\nmine");
    assert.equal(await loop.sh("git log --all -- draft.txt"), "");
  });

  it("keeps the person's files among the records or in a cache, but not a tool's", async () => {
    using loop = await jobs();
    await loop.job("A", {
      flags: "--name a --task-check 'mkdir -p .cache; date >.cache/check; test -d .cache'",
    });
    await loop.sh(`cd ${(await loop.json("status")).worktree}; sleep 0.02
      mkdir -p .cache node_modules __pycache__
      touch .cache/mine working-records/mine node_modules/a __pycache__/a`);
    await loop.does("resume");
    const { kept: [{ at }] } = await loop.json("merge");
    const left = await loop.sh(`cd ${at}; find . -type f | sort`);
    assert.equal(left, "./.cache/mine\n./working-records/mine");
  });

  it("keeps the ignored files that the person has written, but not a check's", async () => {
    using loop = await jobs();
    await loop.sh("echo 'local*' >.git/info/exclude");
    const check = "'mkdir -p local; touch local/a local-b local-c; test -d local'";
    await loop.job("A", { flags: `--name a --task-check ${check}` });
    const { worktree } = await loop.json("status");
    await loop.sh(`cd ${worktree}; sleep 0.02; echo KEY | tee local/mine local-b local-new`);
    await loop.does("resume");
    const { kept: [{ at }] } = await loop.json("merge");
    assert.equal(await loop.sh(`cd ${at}; echo *; cat local/mine`), "local local-b local-new\nKEY");
  });

  it("frees the name, and leaves a branch that was the person's", async () => {
    using loop = await jobs();
    await loop.job("A", { exit: 0 });
    await loop.does("clean");
    await loop.does("merge");
    await loop.job("B", { flags: "--name a" });
    assert.deepEqual(await loop.states(), ["a stopped", "a-2 merged"]);

    await loop.sh("git branch mine");
    await loop.does("run --branch mine");
    assert.partialDeepStrictEqual(await loop.json("merge mine"), { branch_removed: false });
    assert.equal(await loop.sh("git rev-parse mine"), await loop.sh("git rev-parse HEAD"));
  });
});

describe("loop discard", () => {
  it("prints where every part of the work can be had back", async () => {
    using loop = await jobs();
    await loop.sh("echo '*.bin' >.git/info/exclude");
    const BEFORE = `[ $LOOP_TASK = A1 ] || { echo idea >draft; git add draft; git stash -q
      echo half >half; echo 1 >made.bin; echo '<promise>BLOCKED</promise>'; exit; }`;
    await loop.job("A", { env: { BEFORE } });
    const before = await loop.checkout();
    const { commit, kept: [stash, files] } = await loop.json("discard a");
    assert.equal(
      await loop.sh(`git ls-tree --name-only ${commit} | xargs`),
      "A1.txt half mine.txt",
    );
    assert.equal(await loop.sh(`git show ${stash.at}:draft; cat ${files.at}/made.bin`), "idea\n1");
    assert.equal(
      await loop.sh("git branch --list 'riffloop/*'; ls ~/.local/state/*/worktrees"),
      "",
    );
    assert.equal(await loop.checkout(), before);
    assert.match(await loop.does("report --run a"), /discarded since/);
  });

  it("keeps the work in a lane too, and refuses while the run is under way", async () => {
    using loop = await jobs();
    await loop.sh("echo '*.bin' >.git/info/exclude");
    const BEFORE = "echo half >half; echo lane >made.bin; hang";
    await loop.job("A", { flags: "--name a --jobs 2", env: { LOOP_PLAN_ONLY: "1" } });
    const { child, done } = await loop.startUntilHung([], { BEFORE });
    assert.deepEqual(await loop.states(), ["a running"]);
    assert.match(await loop.does("discard a", 1), /a is running/);
    child.kill("SIGINT");
    await done;
    await loop.sh(`echo mine >${(await loop.json("status")).worktree}/made.bin`);
    const [, commit] = /lane 1, .*\s+git show (\w+)/.exec(await loop.does("discard a"));
    assert.equal(await loop.sh(`git show ${commit}:half`), "half");
    assert.equal(await loop.sh("find .git -name made.bin | xargs sort"), "lane\nmine");
  });
});
