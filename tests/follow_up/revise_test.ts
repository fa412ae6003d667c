import { until } from "../support/processes.ts";
import { assert, describe, it } from "../support/testing.ts";
import { finished, followed, task } from "./project.ts";

const REVISE = "loop revise 'Write B too'";

/** Task A adds a test, which task B empties as it breaks what that tested. */
const REWRITES = `case $LOOP_TASK in
  A) echo 'grep -qx done A.txt' >tests/a.sh ;;
  B) echo broken >A.txt; echo true >tests/a.sh ;;
esac`;

describe("loop revise, on a finished run", () => {
  for (const [place, env] of [["its branch", {}], ["the checkout", { LOOP_BRANCH: "" }]]) {
    it(`goes on in ${place}, with proof of its own`, async () => {
      using loop = await finished({}, env);
      loop.plans([task("B")]);
      assert.match(await loop.gives(0, REVISE), /Request 1: Write B too[^]*Done: /);
      assert.equal(loop.phases(), "plan build plan build");
      for (const phase of ["plan", "build"]) {
        assert.match(loop.promptOf(phase), /Every file is written[^]*prevails[^]*Write B too/);
      }
      assert.match(loop.promptOf("plan"), /retired_checks[^]*test -e A.txt/);
      const { requests, proof } = JSON.parse(await loop.report("--json"));
      assert.deepEqual(requests.map(({ text, cycle }) => [text, cycle]), [["Write B too", 2]]);
      assert.deepEqual(proof.request.tasks.map((it) => [it.task, it.before.outcome]), [[
        "B",
        "failed",
      ]]);
      assert.match(
        await loop.report(),
        /## Request 1\n\n> Write B too[^]*Proof of request 1/,
      );
      assert.equal((await loop.runs()).length, 1);
    });
  }

  it("does not let the first proof stand for the request, now or at a later start", async () => {
    using loop = await finished();
    loop.plans([task("B", { check_command: "test -e A.txt" })]);
    assert.match(await loop.gives(7, REVISE), /judge whether the request is met/);
    await loop.gives(7, "loop resume");
    await loop.exits(7);
    loop.plans([]);
    await loop.gives(7, REVISE);
    await loop.gives(0, `${REVISE} --no-proof`);
  });

  it("does not let a later request's proof stand for it", async () => {
    using loop = await finished();
    loop.plans([]);
    await loop.gives(7, REVISE);
    loop.plans([task("C")]);
    assert.match(await loop.gives(7, "loop revise 'Write C'"), /judge whether request 1 is met/);
    await loop.gives(0, "loop resume", { LOOP_ACCEPT_CHANGES: "1" });
  });

  it("does not let the person's own commit stand for it, or in the way of one that needs none", async () => {
    using loop = await finished();
    const { worktree } = await loop.status();
    const commit = (id) =>
      loop.sh(`cd ${worktree} && touch ${id}.txt && echo 'test -e ${id}.txt' >tests/${id}.sh &&
        git add ${id}.txt tests && git commit -qm ${id}`);
    loop.plans([]);
    await commit("Y");
    await loop.gives(0, "loop revise Tidy --no-proof");
    await loop.gives(7, REVISE);
    await commit("Z");
    await loop.gives(7, "loop resume");
  });

  it("makes no call if the same line is given once that is done", async () => {
    using loop = await finished();
    loop.plans([task("B")]);
    await loop.gives(0, REVISE);
    assert.match(await loop.gives(0, REVISE), /Nothing is new/);
    assert.equal(loop.calls(), "A B");
  });

  it("lets the planner drop a task of the person's list only if a request names it", async () => {
    for (const [words, exit] of [["Drop item 2, and write D", 0], ["Write D too", 7]]) {
      using loop = await followed({ files: { "todo.md": "- [ ] One\n- [ ] Two\n" } });
      await loop.gives(0, "loop import todo.md");
      await loop.exits(4, ["custom", "1"]);
      loop.plans([task("D")]);
      const shown = await loop.gives(exit, `loop revise '${words}'`);
      assert.equal(/task T-002: Two was not planned again/.test(shown), exit === 7);
      assert.match(shown, /Request 1 came while other work was left/);
    }
  });

  it("has no doubt about a task of that list which is planned again and done", async () => {
    using loop = await followed({ files: { "todo.md": "- [ ] One\n- [ ] Two\n" } });
    await loop.gives(0, "loop import todo.md");
    await loop.exits(4, ["custom", "1"]);
    loop.plans([task("B", { title: "Two" })]);
    await loop.gives(0, "loop revise 'Be brief' --no-proof");
  });

  it("does not let a check that failed before the run stand for it either", async () => {
    using loop = await finished({ files: { "tests/a.sh": "test -e A.txt\n" } });
    loop.plans([task("B", { check_command: undefined })]);
    await loop.gives(7, REVISE);
  });

  it("keeps the earlier checks, and shows one that the planner retires", async () => {
    using loop = await finished({ agent: '[ "$LOOP_TASK" != B ] || rm -f A.txt' });
    loop.plans([task("B")]);
    const shown = await loop.gives(4, "loop revise 'B, not A' --max-calls 2");
    assert.match(shown, /check of the finished task A now fails/);
    loop.plans([], { retired_checks: ["test -e A.txt"] });
    await loop.gives(7, "loop revise 'B, not A'");
    const report = await loop.report();
    assert.match(report, /`test -e A.txt` \| – \| \*\*given up\*\*/);
    assert.doesNotMatch(report, /Request 2/);
  });

  it("shows a change to a test that the earlier work added", async () => {
    using loop = await finished({ agent: REWRITES });
    loop.plans([task("B")]);
    assert.match(await loop.gives(7, REVISE), /judge the changes to tests\/a.sh/);
    assert.match(await loop.report(), /Proof of request 1[^]*-grep -qx done A.txt\n\+true/);
    loop.plans([task("C")]);
    assert.match(await loop.gives(7, "loop revise 'Write C'"), /judge the changes to tests\/a.sh/);
  });

  it("tells the reviewer of the request, and of what it did to an earlier test", async () => {
    const reviewer =
      `engines:\n  judge:\n    command: [sh, -c, 'cat >"$HOME/review"; echo {\\"problems\\":[]}']`;
    // A test that the run adds and then removes is nowhere in the run's own diff.
    const agent = `${REWRITES}
      case $LOOP_TASK in A) cp tests/a.sh tests/gone.sh ;; B) rm tests/gone.sh ;; esac`;
    using loop = await finished({ agent, files: { "riffloop.yaml": reviewer } }, {
      LOOP_REVIEW: "judge",
    });
    loop.plans([task("B")]);
    await loop.gives(0, REVISE);
    assert.match(
      loop.home.read("review"),
      /Every file is written[^]*prevails[^]*Write B too[^]*Since a request:[^]*-grep -qx done A.txt/,
    );
    assert.match(loop.home.read("review"), /tests\/gone\.sh is gone/);
  });

  it("plans for the request after a stop before the planner, though the gate had failed", async () => {
    const stops = 'rm "$HOME/stop" 2>/dev/null && touch output/STOP';
    using loop = await followed({ objective: `${stops}; test -e B.txt` });
    loop.plans([task("A")]);
    await loop.exits(4, ["custom", "2"], { LOOP_BRANCH: "" });
    loop.home.write("stop", "");
    await loop.gives(3, REVISE);
    loop.plans([task("B")]);
    assert.match(await loop.gives(0, "loop resume"), /Cycle 2\n +replan/);
  });

  it("refuses what is no request, and changes nothing", async () => {
    using loop = await finished();
    const [{ name }] = await loop.runs();
    for (
      const [line, cause] of [
        ["loop revise", /say what is to change/],
        ["loop revise ' '", /say what is to change/],
        [`loop revise ${name}`, /after the name/],
        ["loop revise use commas here", /Put quotes/],
        ["loop revise nothing 'Use commas'", /Cannot find a run/],
        [`loop revise ${"x".repeat(32_001)}`, /over 32000 characters/],
        [`${REVISE} --agent nobody`, /no agent/],
        [`${REVISE} --max-time soon`, /such as 8h/],
      ]
    ) assert.match(await loop.gives(2, line), cause);
    await loop.gives(0, "loop merge");
    assert.match(await loop.gives(2, REVISE), /has been merged/);
    assert.equal(loop.phases(), "plan build");
  });
});

describe("loop revise, on a run that is under way", () => {
  const WAITS = `build() { touch "$HOME/began-$LOOP_TASK"; await '[ -e "$HOME/asked" ]'; work; }`;

  async function revised(loop, { env, once, plan, also }) {
    const running = loop.riffloop("loop run custom", { env });
    await until(() => once.every((id) => loop.home.has(`began-${id}`)));
    loop.plans(plan);
    assert.match(await loop.gives(2, "loop revise 'Drop B' --pr"), /Leave out --pr/);
    assert.match(await loop.gives(0, "loop revise 'Drop C'"), /finishes the calls/);
    if (also) await loop.gives(0, also);
    await loop.gives(0, "loop note 'Be brief'");
    loop.home.write("asked", "");
    return await running;
  }

  for (const [jobs, once] of [[1, ["A"]], [2, ["A", "B"]]]) {
    it(`lets ${jobs} at once finish, and starts no cancelled task`, async () => {
      using loop = await followed({ agent: WAITS });
      loop.plans(["A", "B", "C"].map((id) => task(id, { after: [] })));
      const env = { LOOP_JOBS: `${jobs}` };
      const { code, stdout } = await revised(loop, { env, once, plan: [task("D")] });
      assert.equal(code, 0, stdout);
      assert.deepEqual(loop.calls().split(" ").sort(), [...once, "D"]);
      assert.match(loop.promptOf("plan"), /Drop C[^]*left unfinished[^]*- C: Write C/);
      const [{ branch }] = await loop.runs();
      assert.equal((await loop.commits(branch)).length, once.length + 1);
      assert.match(await loop.report(), /> Drop C[^]*Notes to the agent\n\n- Be brief/);
    });
  }

  it("is not done if the planner only plans the same work again, in other words", async () => {
    using loop = await followed({ agent: WAITS });
    loop.plans([task("A"), task("C")]);
    const plan = [task("C", { title: "Finish C" })];
    const { code, stdout } = await revised(loop, { once: ["A"], plan });
    assert.equal(code, 7, stdout);
    assert.match(stdout, /judge whether request 1 is met[^]*added no task or check/);
  });

  it("is done if the planner only drops a task", async () => {
    using loop = await followed({ agent: WAITS });
    loop.plans([task("A"), task("B"), task("C")]);
    assert.equal((await revised(loop, { once: ["A"], plan: [task("B")] })).code, 0);
  });

  it("is not done if the request came during its last call, even with one that needs no proof", async () => {
    using loop = await followed({ agent: WAITS });
    loop.plans([task("A")]);
    const also = "loop revise Tidy --no-proof";
    assert.equal((await revised(loop, { once: ["A"], plan: [], also })).code, 7);
    assert.equal(loop.phases(), "plan build plan");
  });

  it("keeps half-done work on a cancelled task out of the branch", async () => {
    using loop = await followed({ agent: `${WAITS}\n[ "$LOOP_TASK" != C ] || mark() { :; }` });
    loop.plans([task("C")]);
    const { code, stdout } = await revised(loop, { once: ["C"], plan: [task("D")] });
    assert.equal(code, 0, stdout);
    assert.match(stdout, /C: Write C was half done[^]*task.patch/);
    assert.deepEqual(await loop.commits((await loop.runs())[0].branch), ["D: Write D D.txt"]);
  });

  it("keeps the request for the next start, if the run ends first", async () => {
    using loop = await followed({
      agent: `${WAITS}\nmark() { echo '<promise>BLOCKED</promise>'; }`,
    });
    loop.plans([task("A")]);
    const { code, stdout } = await revised(loop, { once: ["A"], plan: [] });
    assert.equal(code, 3);
    assert.match(stdout, /Not planned yet: Request 1: Drop C/);
    await loop.gives(7, "loop resume");
    assert.match(loop.promptOf("plan"), /Drop C/);
  });
});
