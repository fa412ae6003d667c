import { gitProject } from "../branch/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const START = `loop start 'Every file is written' --agent custom`;
const CHECK = `--check 'test -e A.txt'`;

/** A repository that has never seen riffloop. */
async function newcomer(options) {
  const loop = await gitProject(options);
  await loop.sh("git rm -q loop.sh .gitignore && git commit -qm Bare");
  return loop;
}

describe("loop start", () => {
  it("takes a new project to a branch that merges, and leaves an ordinary loop.sh", async () => {
    using loop = await newcomer({
      files: { "package.json": '{"scripts": {"test": "test -e A.txt"}}', "yarn.lock": "" },
    });
    const yarn = '#!/bin/sh\necho "$1" >>"$HOME/yarn"; [ "$1" = install ] || test -e A.txt';
    loop.home.write("bin/yarn", yarn, { mode: 0o755 });
    const { code, stdout, stderr } = await loop.riffloop(`${START} --yes`);
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /not done until[^]*yarn test[^]*yarn install[^]*Done: /);
    assert.doesNotMatch(stdout, /Left out/);
    assert.deepEqual([loop.has("A.txt"), loop.home.read("yarn")], [
      false,
      "install\ninstall\ntest\ntest\n",
    ]);
    assert.deepEqual(loop.read("loop.sh").match(/^LOOP_.*/gm), [
      "LOOP_DEFAULT_AGENT=${LOOP_DEFAULT_AGENT-custom}",
      "LOOP_REVIEW=${LOOP_REVIEW-auto}",
      "LOOP_BRANCH=${LOOP_BRANCH-auto}",
      "LOOP_RESTORE=${LOOP_RESTORE-1}",
    ]);
    await loop.sh((await loop.status()).commands.merge);
    assert.ok(loop.has("A.txt"));
    assert.match(await loop.scriptExits(0, []), /Resuming with custom/);
  });

  it("refuses a line that holds a secret, and speaks of no interview", async () => {
    using loop = await newcomer();
    const env = { DEPLOY_TOKEN: "q7Zp2Lx9Wm4Rt8Kv3Nb6" };
    const line = `loop start 'Deploy with ${env.DEPLOY_TOKEN}' --agent custom ${CHECK} --yes`;
    const { code, stderr } = await loop.riffloop(line, { env });
    assert.match(stderr, /Cannot start: that would save the secret DEPLOY_TOKEN/);
    assert.deepEqual([code, loop.has("loop.sh"), loop.has("sessions")], [2, false, false]);
  });

  it("asks for proof where the check passes already, until it is told not to", async () => {
    using loop = await newcomer({ proof: true });
    const line = `${START} --check 'test -x /bin/sh' --yes`;
    assert.equal((await loop.riffloop(line)).code, 7);
    const { code, stdout } = await loop.riffloop(`${line} --no-proof --may-change 'my tests'`);
    assert.deepEqual([code, loop.phases()], [0, "plan build"]);
    assert.match(stdout, /only have to keep passing[^]*change freely: my tests/);
    assert.match(
      loop.read("loop.sh"),
      /^LOOP_PROOF=.*-0\}$[^]*^export MAY_CHANGE=\("my tests"\)$/m,
    );
    await loop.riffloop("loop start Other --check 'test -x /bin/sh' --agent custom --yes");
    assert.doesNotMatch(loop.read("loop.sh"), /LOOP_PROOF|MAY_CHANGE/);
  });

  it("chooses a reviewer from the agents, unless it is told otherwise", async () => {
    using loop = await newcomer();
    const shown = async (flags) =>
      (await loop.riffloop(`loop start Work ${CHECK} ${flags}`)).stdout;
    assert.match(await shown("--agent claude"), /"Done", claude reviews/);
    assert.match(await shown("--agent claude,codex"), /codex, or if that cannot, claude, reviews/);
    assert.match(await shown("--agent claude --review none"), /No model reviews/);
    assert.match(await shown("--agent custom"), /No model reviews/);
  });

  it("shows its choices and changes nothing until it is told to go ahead", async () => {
    using loop = await newcomer();
    const before = await loop.checkout();
    const { code, stdout } = await loop.riffloop(`${START} ${CHECK}`);
    assert.deepEqual([code, await loop.checkout()], [3, before]);
    assert.match(stdout, /test -e A.txt[^]*branch of its own[^]*add --yes/);
  });

  it("carries on when the same line is typed again, with no second import or session", async () => {
    using loop = await newcomer({
      files: { "todo.md": "- [ ] T1 One\n- [ ] T2 Two\n" },
      agent:
        `build() { [ $LOOP_TASK = T2 ] && first_time && echo '<promise>BLOCKED</promise>' || work; }`,
    });
    const line = `${START} --check 'test -e T2.txt' --tasks todo.md --yes`;
    assert.equal((await loop.riffloop(line)).code, 3);
    // An earlier release stored only the first part of a list's id.
    await loop.sh(
      String.raw`sed -i -E 's/("imported": "\w+):\w+/\1/' .git/riffloop/runs/*/state.json`,
    );
    const { code, stdout } = await loop.riffloop(line);
    assert.deepEqual([code, stdout.includes("The plan is from")], [0, false]);
    assert.deepEqual([loop.calls(), await loop.sh("ls sessions | wc -l")], ["T1 T2 T2", "1"]);
  });

  it("changes nothing if the agent that it would choose is not installed", async () => {
    using loop = await newcomer();
    const before = await loop.checkout();
    await loop.sh('mkdir "$HOME/bare"; ln -s "$BASH" "$(command -v git)" "$HOME/bare"');
    const env = { PATH: loop.home.path("bare") };
    const { code, stderr } = await loop.riffloop(`loop start Works ${CHECK} --yes`, { env });
    assert.deepEqual([code, await loop.checkout()], [1, before]);
    assert.match(stderr, /claude is not on PATH/);
  });

  it("finds an agent that only the top of the script puts on PATH", async () => {
    using loop = await newcomer({
      files: { "riffloop.yaml": "engines: { mine: { command: [hidden] } }" },
    });
    loop.home.write("own/hidden", "#!/bin/sh\nexec agent\n", { mode: 0o755 });
    await loop.riffloop("init");
    loop.edit(
      "loop.sh",
      (text) =>
        text.replace("\n\n", '\nexport PATH="$HOME/own:$PATH"\nLOOP_DEFAULT_AGENT=mine\n\n'),
    );
    const { code, stderr } = await loop.riffloop(`loop start Works ${CHECK} --yes`);
    assert.equal(code, 0, stderr);
  });

  it("takes up a list and a note that were left for it", async () => {
    using loop = await newcomer({ files: { "todo.md": "- [ ] T1 One\n" } });
    await loop.riffloop("loop import todo.md");
    await loop.riffloop("loop note Use tabs");
    assert.equal((await loop.riffloop(`${START} --check 'test -e T1.txt' --yes`)).code, 0);
    assert.equal(loop.phases(), "build");
    assert.match(loop.lastPrompt("T1"), /Use tabs/);
  });

  for (const place of ["on a branch", "outside git"]) {
    it(`does only what is left when a check or a task is added, ${place}`, async () => {
      using loop = await newcomer({
        files: { "todo.md": "- [ ] T1 One\n- [ ] T2 Two\n" },
        agent:
          `build() { [ $LOOP_TASK = T2 ] && first_time && echo '<promise>BLOCKED</promise>' || work; }`,
      });
      if (place === "outside git") await loop.sh("rm -rf .git");
      const line = `${START} --check 'test -e T1.txt' --tasks todo.md --yes`;
      assert.equal((await loop.riffloop(line)).code, 3);
      loop.write("output/NOTES.md", "Use SQLite");
      assert.equal((await loop.riffloop(`${line} --check 'test -e T2.txt'`)).code, 0);
      assert.match(loop.lastPrompt("T2"), /Use SQLite/);
      loop.edit("todo.md", (text) => `- [ ] T0 Zero\n${text}`);
      assert.equal((await loop.riffloop(line)).code, 0);
      assert.equal(loop.calls(), "T1 T2 T2 T0");
      assert.match((await loop.riffloop("loop report")).stdout, /\| 3 of 3 \|/);
    });
  }

  it("does every task of a list, though the agent asks to go on to the gates", async () => {
    using loop = await newcomer({
      files: { "todo.md": "- [ ] T1 One\n- [ ] T2 Two\n" },
      agent: "build() { work; echo '<promise>CYCLE_DONE</promise>'; }",
    });
    await loop.riffloop(`${START} --check 'test -e T1.txt' --tasks todo.md --yes`);
    assert.equal(loop.phases(), "build build");
  });

  it("shows the settings that will hold, and not those that it would choose", async () => {
    using loop = await newcomer();
    const env = { LOOP_BRANCH: "", LOOP_AUDIT: "0" };
    const { stdout } = await loop.riffloop(`${START} ${CHECK}`, { env });
    assert.match(stdout, /edits the files in this folder/);
    assert.doesNotMatch(stdout, /branch|must still pass/);
  });

  it("drops no constraint whose interview is missing", async () => {
    using loop = await newcomer({
      files: {
        "a.yaml": "objective: Old\nobjective_checks: {file: a}\nconstraints: {notes: No deps}",
      },
    });
    await loop.riffloop("interview --answers a.yaml --yes");
    assert.equal(
      (await loop.riffloop(`${START} ${CHECK} --file '${loop.path("loop.sh")}'`)).code,
      3,
    );
    await loop.sh("rm -r sessions");
    const { code, stdout } = await loop.riffloop(`${START} ${CHECK} --yes`);
    assert.deepEqual([code, /No deps/.test(loop.read("loop.sh"))], [0, true]);
    assert.match(stdout, /No deps/);
  });

  it("keeps the script's way to run all the tests for a new objective, and a check of a person's", async () => {
    const checks = ["X=1 make test", "make test ONLY=a", "grep -q a test"].map((command) => ({
      command,
    }));
    using loop = await newcomer({
      files: { "a.yaml": JSON.stringify({ objective: "Old", objective_checks: checks }) },
    });
    await loop.riffloop("interview --answers a.yaml --yes");
    await loop.sh("rm -r sessions");
    loop.edit("loop.sh", (text) => text.replace("gaps=()", "$&\n  [ -e mine ] || gaps+=(mine)"));
    const { stdout, stderr } = await loop.riffloop(`${START} --json`);
    assert.deepEqual(JSON.parse(stdout).answers.objective_checks, checks.slice(0, 1));
    assert.match(
      stderr.replace(/\s+/g, " "),
      /objective is new.*-e mine.*go with the old objective.*ONLY=a/,
    );
  });

  it("guesses no test command where a person's own gate runs the tests", async () => {
    using loop = await gitProject({
      objective: 'make test || { OBJECTIVE_GAP="fails"; return 1; }',
    });
    const { code, stdout } = await loop.riffloop(`${START} --force --json`);
    assert.deepEqual([code, JSON.parse(stdout).answers.objective_checks], [3, []]);
  });

  it("leaves off what an interview on the same objective has declined", async () => {
    using loop = await newcomer({
      files: { "a.yaml": "objective: Old\nobjective_checks: {file: a}\nrun: {branch: false}" },
    });
    await loop.riffloop("interview --answers a.yaml --yes");
    assert.match((await loop.riffloop("loop start Old")).stdout, /edits the files in this folder/);
  });

  it("works in the folder itself outside git", async () => {
    using loop = await newcomer();
    await loop.sh("rm -rf .git");
    assert.match(
      (await loop.riffloop(`${START} ${CHECK} --jobs 2 --yes`)).stderr,
      /--jobs needs a git/,
    );
    assert.equal((await loop.riffloop(`${START} ${CHECK} --yes`)).code, 0);
    assert.ok(loop.has("A.txt"));
  });

  it("keeps a setting that was written by hand, and the last interview's protected paths", async () => {
    using loop = await newcomer({
      files: {
        "a.yaml": "objective: Old\nobjective_checks: {file: a}\nconstraints: {protect: a.yaml}",
      },
    });
    await loop.riffloop("interview --answers a.yaml --yes");
    loop.edit("loop.sh", (text) => text.replace("\n\n", "\nLOOP_BRANCH=night\n\n"));
    assert.equal((await loop.riffloop(`${START} ${CHECK} --yes`)).code, 0);
    assert.equal((await loop.status()).branch, "night");
    assert.match(loop.read("loop.sh"), /^PROTECTED_PATHS=\(a.yaml\)/m);
  });

  for (
    const [what, flags, code, message] of [
      ["no check", "", 2, /no test command[^]*--check/],
      ["a check that cannot fail", "--check true", 2, /cannot fail/],
      ["a bad number of jobs", `${CHECK} --jobs many`, 2, /--jobs must be a whole number/],

      ["an unknown reviewer", `${CHECK} --review nobody`, 2, /nobody/],
      ["a list with a space in it", `${CHECK} --agent claude, codex`, 2, /with no spaces/],
      ["an unknown agent", `${CHECK} --agent clod`, 2, /no agent "clod"/],
    ]
  ) {
    it(`refuses ${what}, and changes nothing`, async () => {
      using loop = await newcomer();
      const before = await loop.checkout();
      const ran = await loop.riffloop(`loop start Write ${flags} --yes`);
      assert.deepEqual([ran.code, await loop.checkout()], [code, before]);
      assert.match(ran.stderr, message);
    });
  }

  it("overwrites no gate that a person wrote", async () => {
    using loop = await gitProject({ objective: "test -e mine" });
    const before = await loop.checkout();
    const { code, stderr } = await loop.riffloop(`${START} ${CHECK} --yes`);
    assert.deepEqual([code, await loop.checkout()], [1, before]);
    assert.match(stderr, /your edits[^]*--force/);
  });
});

describe("loop start's objective and limits", () => {
  const FLAGS = `--agent custom ${CHECK} --yes`;

  it("takes the objective from a file, however that was saved", async () => {
    using loop = await newcomer();
    loop.write("job.md", "\ufeff\r\n# Write A\r\n\r\nIt says `$(done)`.\r\n");
    assert.equal((await loop.riffloop(`loop start --from job.md ${FLAGS}`)).code, 0);
    assert.match(loop.prompt(1), /objective\n\n# Write A\n\nIt says `\$\(done\)`.\n/);
  });

  it("refuses two objectives, or none", async () => {
    using loop = await newcomer();
    loop.write("empty.md", "\n");
    loop.write("long.md", "word ".repeat(30_000));
    for (
      const words of [
        "",
        "Work --from long.md",
        "--from empty.md",
        "--from long.md",
        "--from no.md",
      ]
    ) {
      assert.equal((await loop.riffloop(`loop start ${words} ${FLAGS}`)).code, 2, words);
    }
    assert.equal(loop.has("loop.sh"), false);
  });

  it("holds its flags over the script's settings, for that start alone", async () => {
    using loop = await newcomer({ agent: "build() { first_time slow && overrun 100; work; }" });
    assert.equal((await loop.riffloop(`loop start Work ${FLAGS} --plan-only`)).code, 3);
    assert.equal(loop.phases(), "plan");
    loop.edit("loop.sh", (text) => text.replace("\n", "\nLOOP_MAX_TIME=0\n"));
    const { code, stdout } = await loop.riffloop(`loop start Work ${FLAGS} --max-time 1m30s`);
    assert.equal(code, 4);
    assert.match(stdout, /time limit is 1 min 30 s[^]*LOOP_MAX_TIME is 90 s/);
    assert.equal((await loop.riffloop(`loop start Work ${FLAGS}`)).code, 0);
  });
});
