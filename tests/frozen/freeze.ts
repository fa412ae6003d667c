// Usage: freeze.ts RELEASE FOLDER. Has the riffloop that is checked out in RELEASE leave a run in each
// state below. FOLDER, which must be new, gets each run's files, and what that release made of them.
import { join, resolve } from "node:path";
import { shellWord } from "../../lib/text/phrases.ts";
import { until } from "../support/processes.ts";
import { DENO_RUN } from "../support/run.ts";
import { assert } from "../support/testing.ts";
import { carryOn, frozenProject, pack, viewsOf } from "./project.ts";

const [release, folder] = Deno.args.map((path) => resolve(path));
const RELEASE = { RIFFLOOP: [...DENO_RUN, join(release, "mod.ts")].map(shellWord).join(" ") };

const during = (task, code) => ({ BEFORE_BUILD: `case $LOOP_TASK in ${task}) ${code} ;; esac` });
const HALF = 'echo half >"half-$LOOP_TASK"';
const ASKS = during("B", `${HALF}; printf 'Which B?\\n<promise>BLOCKED</promise>\\n'; exit`);
// Only the audit runs the tests with all of the work done, and without the test that the work added.
const IN_AUDIT = {
  BEFORE_TESTS: "[ ! -e D.txt ] || [ -e tests/c_test.sh ] || { echo $$ >>~/pids; exec sleep 300; }",
};

const riffloop = (loop, line, env) =>
  loop.shell(`exec ${RELEASE.RIFFLOOP} ${line}`, { ...RELEASE, ...env });
const exits = (loop, exit, env, args) => loop.scriptExits(exit, args, { ...RELEASE, ...env });

/** Has `loop start` write the script, which then works on a branch. Its run stops at the plan. */
async function begin(loop, flags = "") {
  await loop.sh("git rm -q loop.sh .gitignore && git commit -q --amend --no-edit");
  await loop.sh("echo '[ -e B.txt ]' >tests/b_test.sh; echo Mine >>README.md");
  const line =
    `loop start Every letter is written --check 'sh tests/run.sh' --agent custom --yes ${flags}`;
  assert.equal((await riffloop(loop, line, { LOOP_PLAN_ONLY: "1" })).code, 3);
}

/** Signals the engine once `count` agents or gates are hanging. */
async function signal(loop, { name, count = 1, env }) {
  const { child, done } = loop.start(["custom"], { ...RELEASE, ...env });
  await until(() => loop.survivors().length === count);
  await loop.sh(`kill -${name} $(pgrep -P ${child.pid})`);
  await done;
  await until(() => loop.survivors().length === 0);
  // The reaper's last act is to give each worktree its real git folder back.
  await loop.sh("while grep -qs stand-in ~/.local/state/*/worktrees/*/*/.git; do sleep 0.1; done");
}

const STATES = {
  async "stopped-in-a-checkout"(loop) {
    loop.edit("loop.sh", (text) => text.replace("\n\n", "\nLOOP_COMMIT=1\n\n"));
    await loop.sh("git commit -qa --amend --no-edit; echo Mine >>README.md");
    await riffloop(loop, "loop note Use capitals");
    await exits(loop, 4, during("D", `${HALF}; exit`), ["custom", "6"]);
  },
  async "stopped-without-git"(loop) {
    loop.remove(".git");
    await exits(loop, 3, ASKS);
    await riffloop(loop, "loop note Use capitals");
  },
  async "stopped-on-a-branch"(loop) {
    await begin(loop);
    await exits(loop, 3, ASKS);
    await riffloop(loop, "loop note Use capitals");
  },
  async "stopped-in-lanes"(loop) {
    await begin(loop, "--jobs 2");
    await signal(loop, { name: "INT", count: 2, env: during("B | C", `${HALF}; hang`) });
  },
  async "stopped-and-cleaned"(loop) {
    await begin(loop);
    await exits(loop, 4, {}, ["custom", "1"]);
    assert.match((await riffloop(loop, "loop clean")).stdout, /Removed 1 worktree/);
  },
  async "killed-in-a-call"(loop) {
    await begin(loop);
    await signal(loop, { name: "KILL", env: during("B", "work; hang") });
  },
  async "killed-in-an-audit"(loop) {
    await signal(loop, { name: "KILL", env: IN_AUDIT });
  },
  async "killed-in-an-audit-on-a-branch"(loop) {
    await begin(loop);
    await signal(loop, { name: "KILL", env: IN_AUDIT });
  },
  async finished(loop) {
    await begin(loop);
    await exits(loop, 0);
  },
};

Deno.mkdirSync(folder);
for (const [name, reach] of Object.entries(STATES)) {
  using loop = await frozenProject();
  await reach(loop);
  await pack(loop, join(folder, `${name}.tar.gz`));
  const views = await viewsOf((line) => riffloop(loop, line));
  const carried_on = await carryOn(loop, { branch: views.status.branch, env: RELEASE });
  const frozen = { dir: loop.dir, home: loop.home.dir, views, carried_on };
  Deno.writeTextFileSync(join(folder, `${name}.json`), `${JSON.stringify(frozen, null, 2)}\n`);
}
