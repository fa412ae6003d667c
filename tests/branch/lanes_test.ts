import { Agents } from "../../lib/loop/agent/agents.ts";
import { Allowance, Budget } from "../../lib/loop/agent/allowance.ts";
import { RunFolder } from "../../lib/loop/run/run_folder.ts";
import { readSettings } from "../../lib/loop_script/hooks/settings.ts";
import { until } from "../support/processes.ts";
import { skippingClock } from "../support/skipping_clock.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

const TWO = { LOOP_JOBS: "2" };
const BOTH = { A: [], B: [] };
// B begins before A lands, and finishes after it.
const OVERLAP =
  `overlap() { if [ $LOOP_TASK = A ]; then await "begun B"; else await "landed A"; fi; }`;

describe("LOOP_JOBS", () => {
  it("starts a task as soon as a lane is free, and sets each lane up once", async () => {
    using loop = await gitProject({
      tasks: { Slow: [], B: [], C: ["B"], D: [], Last: ["Slow", "C"] },
      top: `setup_worktree() { basename "$PWD" >>~/set-ups; }`,
      agent: `build() {
        [ "$(grep -c '"id"' output/plan.json)" = 1 ] || exit
        case $LOOP_TASK in Slow) await "landed D" ;; Last) ls *.txt >seen ;; esac
        work; echo '<promise>CYCLE_DONE</promise>'; }`,
    });
    await loop.night(0, TWO);
    assert.deepEqual((await loop.commits()).map((it) => it.split(":")[0]), [
      "B",
      "C",
      "D",
      "Slow",
      "Last",
    ]);
    assert.equal(await loop.sh("git show night:seen | xargs"), "B.txt C.txt D.txt Slow.txt");
    assert.equal(await loop.sh("sort ~/set-ups | xargs"), "clean lane-1 lane-2 main");
    const { worktree } = await loop.status();
    assert.equal(
      await loop.sh(`cut -d' ' -f2 ${worktree}/output/progress.txt | xargs`),
      "B C D Slow Last",
    );
    assert.equal(await loop.sh("git worktree list | wc -l"), "2");
  });

  it("does a task again after a conflict, with its first attempt as a hint", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      agent: `${OVERLAP}; build() { overlap; echo "from $LOOP_TASK" >>list; mark; }`,
    });
    await loop.night(0, { ...TWO, LOOP_ATTEMPTS: "1" });
    assert.match(loop.lastPrompt("B"), /conflicts with another task in list[^]*\+from B/);
    assert.equal(await loop.sh("git show night:list"), "from A\nfrom B");
  });

  it("does a task again if another has edited the same carried test", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      agent: `${OVERLAP}; build() { overlap; echo "from $LOOP_TASK" >>tests/mine; work; }`,
    });
    loop.write("tests/mine", "");
    await loop.night(0, TWO);
    const { worktree } = await loop.status();
    assert.equal(await loop.sh(`cat ${worktree}/tests/mine`), "from A\nfrom B");
  });

  it("does a task again if it fails only in combination", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      top:
        `verify_task() { [ -z "$(cat ./*.txt | sort | uniq -d)" ] || { echo "same port"; return 1; }; }`,
      agent:
        `${OVERLAP}; build() { overlap; ls | grep -c txt >~/n$$; mv ~/n$$ $LOOP_TASK.txt; mark; }`,
    });
    await loop.night(0, TWO);
    assert.match(loop.lastPrompt("B"), /fails its check together with other tasks[^]*same port/);
    assert.equal(await loop.sh("git show night:A.txt night:B.txt"), "0\n1");
  });

  it("installs again where another lane's commit changes the dependencies", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      files: { "package.json": "{}", ".gitignore": "output/\ninstalled\n" },
      top:
        `setup_worktree() { cp package.json installed; }; verify_task() { cmp package.json installed; }`,
      objective: "verify_task",
      agent: `${OVERLAP}
        build() { overlap; [ $LOOP_TASK = B ] || echo '{"dependencies": {}}' | tee package.json installed; work; }`,
    });
    await loop.night(0, TWO);
    assert.equal(loop.phases(), "plan build build");
  });

  it("brings back ignored output, edits to carried tests, task notes and added tasks", async () => {
    using loop = await gitProject({
      objective: "[ -e output/A.md -a -e output/A.2.md ]",
      checks: "grep -q A.2 tests/mine || return",
      agent: `build() {
        echo $LOOP_TASK | tee output/$LOOP_TASK.md >>tests/mine; mark
        [ $LOOP_TASK != A ] || echo '[{"id": "A", "title": "A", "passes": true, "notes": "Tricky"},
          {"id": "A.2", "title": "More"}]' >output/plan.json; }`,
    });
    loop.write("tests/mine", "");
    assert.match(
      await loop.night(0, TWO),
      /Left uncommitted: tests\/mine\n.*branch lacks them: output\/A/,
    );
    assert.deepEqual([loop.phases(), await loop.commits()], ["plan build build", []]);
    assert.match(await loop.sh(`cat ${(await loop.status()).worktree}/output/plan.json`), /Tricky/);
  });

  it("lands all of a task that the agent splits, and whatever `after` it writes", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      agent: `${OVERLAP}; build() {
        overlap
        if [ $LOOP_TASK = A ]; then work
        elif first_time; then
          echo '[{"id": "B1", "title": "Part", "passes": false},
            {"id": "B", "title": "B", "passes": false, "after": ["A"]}]' >output/plan.json
        elif first_time part; then touch part; mark
        else work; fi; }`,
    });
    await loop.night(0, TWO);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt", "B: B B.txt part"]);
  });

  it("keeps the person's edits to the plan, and survives their typo", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: ["A"] },
      agent: `build() {
        plan=../main/output/plan.json
        if [ $LOOP_TASK = A ]; then sed -i.old 's/Write A/Renamed/' $plan; rm $plan.old; else echo , >>$plan; fi
        work; }`,
    });
    await loop.night(0, TWO);
    assert.deepEqual([loop.calls(), (await loop.status()).tasks[0].title], ["A B", "Renamed"]);
  });

  it("gathers each note once, wherever in the file it is written", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null, C: null },
      agent:
        `build() { work; printf 'top %s\\n%s\\n' $LOOP_TASK "$(cat output/progress.txt)" >output/progress.txt; }`,
    });
    await loop.night(0, TWO);
    assert.equal(
      await loop.sh(`wc -l <${(await loop.status()).worktree}/output/progress.txt`),
      "6",
    );
  });

  it("works under a person's git settings and hooks, and with an install's lock file in the way", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      top: "setup_worktree() { [ -e lock ] || touch lock; }",
      agent: `${OVERLAP}; build() { overlap; [ $LOOP_TASK = B ] || echo 1 >lock; work; }`,
    });
    await loop.sh(
      `git init -q ~/sub; git -C ~/sub -c user.name=T -c user.email=t@example.com commit -qm S --allow-empty
      git -c protocol.file.allow=always submodule -q add ~/sub sub; git commit -qm Sub
      git config submodule.recurse true; git config merge.verifySignatures true`,
    );
    loop.hook("post-checkout", "false");
    assert.doesNotMatch(await loop.night(0, TWO), /in a task's way/);
    assert.equal(loop.phases(), "plan build build");
  });

  it("keeps a hand edit to a lane, and what a start with one job left half done", async () => {
    using loop = await gitProject({
      tasks: { A: null, B: null },
      files: { mine: "" },
      agent:
        "build() { if first_time 1 || first_time 2; then echo $$ >half; else rm -f half; work; fi; }",
    });
    await loop.night(4, {}, ["custom", "2"]);
    await loop.night(4, TWO, ["custom", "1"]);
    assert.match(loop.lastPrompt("A"), /Its changes are undone, and kept in/);
    await loop.sh(`echo "by hand" >${(await loop.status()).worktree}/../lane-1/mine`);
    const kept = /changes to mine were in a task's way.* (\S+)\n/.exec(await loop.night(0, TWO))[1];
    assert.match(await loop.sh(`cat ${kept}`), /\+by hand/);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt", "B: Write B B.txt"]);
  });

  it("lands over what the planner left uncommitted, and keeps that", async () => {
    using loop = await gitProject({ agent: `[ $LOOP_PHASE != plan ] || echo sketch >A.txt` });
    const kept =
      /changes to A\.txt were in a task's way.* (\S+)\n/.exec(await loop.night(0, TWO))[1];
    assert.match(await loop.sh(`git show night:A.txt; cat ${kept}`), /^done\n[^]*\+sketch$/);
  });
});

describe("across lanes", () => {
  it("the call limit holds, and what has been paid for lands", async () => {
    using loop = await gitProject({
      tasks: { ...BOTH, C: [], D: [] },
      agent: `${OVERLAP}; build() { overlap; work; }`,
    });
    await loop.night(4, TWO, ["custom", "3"]);
    assert.deepEqual([loop.phases(), (await loop.commits()).length], ["plan build build", 2]);
  });

  it("a question outlasts another lane's call, and the answer reaches its task", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      agent: `build() {
        if [ $LOOP_TASK = B ]; then await 'grep -q Which ~/checkout/.git/riffloop/runs/every-file-is-written/state.json'
        elif first_time; then await "begun B"; touch half; printf 'Which?\\n<promise>BLOCKED</promise>\\n'; return; fi
        work; }`,
    });
    await loop.night(3, TWO);
    loop.write("output/NOTES.md", "This one");
    await loop.night(0, TWO);
    assert.match(loop.lastPrompt("A"), /Which\?[^]*This one/);
    assert.deepEqual(await loop.commits(), ["B: Write B B.txt", "A: Write A A.txt half"]);
  });

  it("the questions of two agents are both shown", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      agent:
        `build() { await "begun A && begun B"; printf '%s\\n' "Which $LOOP_TASK?" '<promise>BLOCKED</promise>'; }`,
    });
    const ending = (await loop.night(3, TWO)).split("Blocked:")[1];
    assert.deepEqual(ending.match(/Which \w/g).sort(), ["Which A", "Which B"]);
  });

  it("a change to a protected file ends them all, and never lands", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      files: { spec: "" },
      top: "PROTECTED_PATHS=(spec)",
      agent: `build() {
        if first_time $LOOP_TASK; then [ $LOOP_TASK = A ] || hang; await '[ -e ~/hanging ]'; echo >spec; fi
        work; }`,
    });
    assert.match(await loop.night(6, TWO), /spec was changed\n.*did not reach the branch/);
    assert.deepEqual([loop.survivors(), await loop.commits()], [[], []]);
    await loop.night(0, TWO);
    assert.deepEqual((await loop.commits()).sort(), ["A: Write A A.txt", "B: Write B B.txt"]);
  });

  it("a timeout ends only its own call", async () => {
    using loop = await gitProject({
      tasks: { A: [], B: [], C: null },
      // C begins 6 s after A, and is under way when A's time is up.
      agent: `build() {
        case $LOOP_TASK in
          A) await "begun C"; overrun 6 ;;
          B) await "begun A"; elapse 6 ;;
          C) await '[ -s ~/pids ] && ! kill -0 $(cat ~/pids)' ;;
        esac
        work; }`,
    });
    await loop.night(5, { ...TWO, LOOP_TIMEOUT: "10", LOOP_ATTEMPTS: "1" });
    assert.equal(loop.phases(), "plan build build build");
    assert.deepEqual(await loop.commits(), ["B: Write B B.txt", "C: Write C C.txt"]);
  });

  it("Ctrl-C ends every agent, and a start with one job carries on in their lanes", async () => {
    using loop = await gitProject({
      tasks: BOTH,
      agent: `build() { first_time $LOOP_TASK && { touch half-$LOOP_TASK; hang; }; work; }`,
    });
    const started = loop.start(["custom"], { LOOP_BRANCH: "night", ...TWO });
    await until(() => loop.survivors().length === 2);
    started.child.kill("SIGINT");
    assert.deepEqual([(await started.done).code, loop.survivors()], [130, []]);
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt half-A", "B: Write B B.txt half-B"]);
  });

  const clock = skippingClock();
  const allowanceWith = (variables, emit, agents) =>
    new Allowance({
      inbox: { isAskedToStop: false },
      folder: new RunFolder("/nowhere"),
      budget: new Budget(readSettings(variables).LOOP_BUDGET_USD),
      agents,
      clock,
      maxCalls: 0,
      settings: readSettings(variables),
      emit,
    });

  it("calls are never given more than the budget between them", async () => {
    const allowance = allowanceWith({ LOOP_BUDGET_USD: "6" });
    allowance.expectCallers(3);
    const calls = [await allowance.admit(), await allowance.admit(), await allowance.admit()];
    assert.deepEqual(calls.map(({ budgetUsd }) => budgetUsd), [2, 2, 2]);
    allowance.charge(0.5);
    calls[0][Symbol.dispose]();
    assert.equal((await allowance.admit()).budgetUsd, 1.5);
  });

  it("a rate limit that several meet is waited out once", async () => {
    const waits = [];
    const agent = { name: "a" };
    const agents = new Agents({ builders: [agent], planners: [agent] }, clock);
    const allowance = allowanceWith({ LOOP_MAX_WAIT: "3" }, (it) => waits.push(it.type), agents);
    const limit = { said: "", resetsAt: Date.now() / 1000 + 2 };
    await Promise.all([1, 2, 3].map(() => (agents.rest(agent, limit), allowance.ready("build"))));
    assert.deepEqual(waits, ["wait"]);
  });
});
