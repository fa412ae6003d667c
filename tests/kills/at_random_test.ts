// Random task graphs, played by agents that fail and collide, under an engine that keeps being killed.
// FUZZ_SEED and FUZZ_RUNS play more of them.
import * as fc from "fast-check";
import { readFileSync } from "node:fs";
import { namesIn } from "../../lib/files/exists.ts";
import { isRunning, until } from "../support/processes.ts";
import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "../branch/project.ts";

const OPTIONS = {
  seed: Number(Deno.env.get("FUZZ_SEED") ?? 1),
  numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 6),
  endOnFailure: true,
};

// What the agent does besides writing its task's file. A call that is repeated changes nothing more.
const HABITS = {
  plain: "",
  failsOnce: "first_time $LOOP_TASK && echo bad >$LOOP_TASK.txt",
  conflicts: "grep -qx $LOOP_TASK shared || echo $LOOP_TASK >>shared",
  takesAPort: "rm -f $LOOP_TASK.port; n=$(ls | grep -c port); echo $n >$LOOP_TASK.port",
  commits: "git add -A; git commit -qm Mine",
  isSlow: "sleep 0.3",
  hopeless: "echo bad >$LOOP_TASK.txt",
};
const VERIFY_TASK =
  `verify_task() { ! grep -qs bad ./*.txt && [ -z "$(cat ./*.port 2>/dev/null | sort | uniq -d)" ]; }`;

// The engine runs git between any two steps that matter. This kills it just before or after its nth.
const GIT = `#!/bin/sh
real=${(await run(["sh", "-c", "command -v git"])).stdout.trim()}
[ -n "$KILL_AT" ] && [ -z "$LOOP_PHASE" ] || exec $real "$@"
echo >>"$HOME/git-calls"
[ "$(wc -l <"$HOME/git-calls")" -ge "$KILL_AT" ] || exec $real "$@"
[ "$KILL_WHEN" = before ] || $real "$@"
# Another lane's git may have killed the engine already, and then the parent is a stranger.
grep -qzxF "HOME=$HOME" /proc/$PPID/environ && kill -9 $PPID
`;

const habit = fc.constantFrom(
  "conflicts",
  ...Object.keys(HABITS).filter((it) => it !== "hopeless"),
);
const scenario = fc.record({
  jobs: fc.constantFrom(3, 2, 1, 3),
  tasks: fc.array(
    fc.record({ habit, after: fc.option(fc.array(fc.nat(), { maxLength: 2, size: "xsmall" })) }),
    { minLength: 4, maxLength: 7 },
  ),
  hopeless: fc.nat(14),
  kills: fc.array(
    fc.record({ at: fc.integer({ min: 1, max: 120 }), when: fc.constantFrom("before", "after") }),
    { minLength: 1, maxLength: 4 },
  ),
});

/** The processes that have this home, as all that a scripted project starts do. */
function processesOf(home) {
  const hasHome = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(
        `HOME=${home.dir}`,
      );
    } catch {
      return false;
    }
  };
  return namesIn("/proc").filter(Number).filter(hasHome).map(Number).filter(isRunning);
}

async function play({ jobs, tasks: drawn, hopeless, kills }) {
  const tasks = drawn.map(({ habit, after }, n) => ({
    id: `T${n}`,
    habit: n === hopeless ? "hopeless" : habit,
    after: after && (n === 0 ? [] : after.map((other) => `T${other % n}`)),
  }));
  const needsOf = ({ id, after }) => after ?? (id === "T0" ? [] : [`T${id.slice(1) - 1}`]);
  const finishable = [];
  for (const task of tasks) {
    const isFree = needsOf(task).every((id) => finishable.includes(id));
    if (isFree && task.habit !== "hopeless") finishable.push(task.id);
  }

  using loop = await gitProject({
    tasks: Object.fromEntries(tasks.map(({ id, after }) => [id, after])),
    files: { shared: "", "tests/old": "", mine: "" },
    top: `PROTECTED_PATHS=(tests/)\n${VERIFY_TASK}`,
    agent: `build() {
      ls >$LOOP_TASK.txt
      case $LOOP_TASK in ${
      tasks.map(({ id, habit }) => `${id}) ${HABITS[habit]} ;;`).join("\n")
    } esac
      mark; }`,
  });
  await loop.sh(`echo 1 >mine; git stash -q; echo 2 >mine; git add mine
    echo 3 | tee mine untracked tests/old tests/new`);
  const before = await loop.checkout();
  loop.home.write("bin/git", GIT, { mode: 0o755 });

  const env = { LOOP_BRANCH: "night", LOOP_JOBS: String(jobs) };
  const exit = finishable.length === tasks.length ? 0 : 5;
  for (const { at, when } of kills) {
    loop.home.write("git-calls", "");
    const started = loop.start(["custom", "0"], { ...env, KILL_AT: String(at), KILL_WHEN: when });
    const { code, stdout, stderr } = await started.done;
    assert.ok(code === 137 || code === exit, `exit ${code}\n${stdout}${stderr}`);
  }
  await loop.exits(exit, ["custom", "0"], env);

  const log = await loop.sh("git log --reverse --format='%H %s' HEAD..night");
  const commits = log.split("\n").filter(Boolean).map((line) => line.split(/:? /));
  const landed = commits.map(([, id]) => id);
  assert.deepEqual(landed.toSorted(), finishable);
  for (const [commit, id] of commits) {
    const task = tasks.find((task) => task.id === id);
    const seen = await loop.sh(`${VERIFY_TASK}
      mkdir ~/${commit} && git archive ${commit} | tar -xC ~/${commit} && cd ~/${commit} &&
      verify_task && [ ! -s tests/old -a ! -e tests/new ] && cat ${id}.txt`);
    for (const other of needsOf(task)) {
      assert.ok(seen.includes(`${other}.txt`), `${id} after ${other}`);
    }
  }
  const sharers = landed.filter((id) => tasks[id.slice(1)].habit === "conflicts");
  assert.equal(await loop.sh("git show night:shared"), sharers.join("\n"));
  const { tasks: shown, warnings } = await loop.status();
  assert.deepEqual(shown.filter(({ passes }) => passes).map(({ id }) => id).sort(), finishable);
  assert.deepEqual(warnings.filter((text) => text.startsWith("Left uncommitted")), []);
  assert.equal(await loop.checkout(), before);
  await until(() => processesOf(loop.home).length === 0);
}

describe("a run on a branch", () => {
  it("lands each task that can be finished once, checked and in order, whenever it is killed", () =>
    fc.assert(fc.asyncProperty(fc.noBias(scenario), play), OPTIONS));
});
