import { queueLoops } from "../../mod.ts";
import { until } from "../support/processes.ts";
import { RIFFLOOP } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { followed } from "./project.ts";

const FLAGS = "--agent custom --check 'sh check.sh' --name q";
const QUEUE = `loop queue todo.md ${FLAGS} --yes`;

// The objective "Make A" gets the one task A. X cannot be done, and nothing shows that U was.
const AGENT = String.raw`
on_plan() {
  id=$(sed -n 's/^Make //p' "$PROMPT" | head -n 1); echo "plan-$id" >>"$HOME/calls"
  [ $id != X ] || grep -q 'Try harder' "$PROMPT" || { echo '<promise>BLOCKED</promise>'; return; }
  check="test -e $id.txt"; [ $id != U ] || check=true
  echo "{\"tasks\": [{\"id\": \"$id\", \"title\": \"Write $id\", \"check_command\": \"$check\", \"passes\": false}]}" >output/plan.json
}
`;

/** A project whose todo.md has an objective for each letter. */
async function queued(letters, agent = "") {
  const files = { "todo.md": [...letters].map((id) => `- Make ${id}\n`).join("") };
  const loop = await followed({ files, agent: AGENT + agent });
  // Calls that are made side by side cannot be numbered by those before them.
  loop.home.edit(
    "bin/agent",
    (text) => text.replace(/^PROMPT=.*/m, () => "PROMPT=$HOME/prompt-$$"),
  );
  await loop.sh("git rm -q loop.sh && git commit -qm Bare");
  return Object.assign(loop, {
    /** The exit code, and then each run's state. */
    async states(flags = "", env) {
      const { code, stdout } = await loop.riffloop(`${QUEUE} --json ${flags}`, { env });
      return [code, ...JSON.parse(stdout).runs.map(({ state }) => state)];
    },
  });
}

/** A stand-in for claude, each of whose calls costs a dollar, after it has run `first`. */
function asClaude(first = ":") {
  return `eval "work_$(declare -f act)"
    act() { ${first}; work_act >/dev/null
      echo '{"type":"result","is_error":false,"result":"Done.","total_cost_usd":1,"usage":{"input_tokens":1,"output_tokens":1}}'; }`;
}
const WITH_CLAUDE = "loop queue todo.md --agent claude --review none --check 'sh check.sh' --yes";

describe("loop queue", () => {
  it("goes on past a failure, ends with one table, and changes nothing of the person's", async () => {
    using loop = await queued("AUXB");
    await loop.riffloop("loop import todo.md");
    const before = await loop.checkout();
    const shown = await loop.gives(3, QUEUE);
    assert.match(
      shown,
      /To merge +q-1[^]*To judge +q-2[^]*Not done +q-3 +Blocked[^]*To merge +q-4/,
    );
    assert.match(
      shown,
      /loop merge q-1\n.*loop merge q-4\n.*report --run q-2\n.*report --run q-3\n/,
    );
    assert.equal(await loop.checkout(), before);
    assert.deepEqual(await loop.commits("riffloop/q-4"), ["Bare loop.sh", "B: Write B B.txt"]);
  });

  it("repeats nothing, takes up what is added or answered, and exits 0 only if every run did", async () => {
    using loop = await queued("AX");
    assert.deepEqual(await loop.states(), [3, "done", "blocked"]);
    await loop.gives(0, "loop merge q-1");
    assert.deepEqual(await loop.states(), [3, "merged", "blocked"]);
    assert.equal(loop.calls(), "plan-A A plan-X");
    await loop.gives(0, "loop note 'Try harder'");
    assert.deepEqual(await loop.states(), [0, "merged", "done"]);
    loop.edit("todo.md", (text) => `- Make U\n${text}`);
    assert.deepEqual(await loop.states(), [7, "unproven", "merged", "done"]);
    assert.equal(loop.calls(), "plan-A A plan-X plan-X X plan-U U");
    assert.equal((await loop.runs())[0].name, "q-3");
  });

  it("carries on after a kill, and makes again only the call that was cut short", async () => {
    using loop = await queued(
      "AXBC",
      "build() { [ $LOOP_TASK != B ] || ! first_time hang || hang; work; }",
    );
    const line = [...RIFFLOOP, QUEUE].join(" ");
    const killed = loop.shell(`echo $$ >~/queue; exec ${line}`);
    await until(() => loop.home.has("hanging"));
    Deno.kill(Number(loop.home.read("queue")), "SIGKILL");
    await killed;
    assert.deepEqual(await loop.states(), [3, "done", "blocked", "done", "done"]);
    assert.equal(loop.calls(), "plan-A A plan-X plan-B B B plan-C C");
    assert.deepEqual(loop.survivors(), []);
  });

  it("has as many under way as it is told, and no more", async () => {
    using loop = await queued(
      "ABC",
      `build() {
      [ $LOOP_TASK = C ] || await 'begun A && begun B'
      [ $LOOP_TASK != C ] || ls "$HOME"/ended-* || exit 1
      work; touch "$HOME/ended-$LOOP_TASK"; }`,
    );
    assert.deepEqual(await loop.states("--parallel 2"), [0, "done", "done", "done"]);
    assert.equal(loop.calls().split(" ").length, 6);
  });

  it("stacks each run on the one before, and holds back those above a failure", async () => {
    using loop = await queued("ABXC");
    assert.deepEqual(await loop.states("--stack"), [3, "done", "done", "blocked", "not started"]);
    assert.deepEqual((await loop.commits("riffloop/q-2")).slice(1), [
      "A: Write A A.txt",
      "B: Write B B.txt",
    ]);
    await loop.gives(0, "loop discard q-3");
    assert.deepEqual(await loop.states("--stack"), [3, "done", "done", "discarded", "done"]);
    assert.equal((await loop.commits("riffloop/q-4")).length, 4);
  });

  it("stacks on a run whose item is ticked, and does not merge discarded work unasked", async () => {
    using loop = await queued("A");
    await loop.states("--stack");
    loop.write("todo.md", "- [x] Make A\n- [ ] Make B\n");
    await loop.states("--stack");
    await loop.gives(0, "loop discard q-1");
    const caution = /q-2 has the commits of q-1, which you have discarded/;
    assert.match(await loop.gives(0, `${QUEUE} --stack`), caution);
    assert.match(await loop.gives(2, "loop merge q-2"), caution);
    await loop.gives(0, "loop merge q-2 --force");
    assert.ok(loop.has("A.txt") && loop.has("B.txt"));
  });

  it("has one budget for all its runs", async () => {
    using loop = await queued("ABC", asClaude());
    assert.match(
      await loop.gives(4, `${WITH_CLAUDE} --budget 3`),
      /Not started +Make C +Out of budget/,
    );
    assert.equal(loop.calls(), "plan-A A plan-B");
    await loop.gives(0, `${WITH_CLAUDE} --budget '$3.50' --parallel 2`);
    assert.equal(loop.calls().split(" ").length, 6);
  });

  it("has one time limit for all its runs", async () => {
    using loop = await queued(
      "ABC",
      "build() { [ $LOOP_TASK = A ] && elapse 1000 && work || overrun 1000; }",
    );
    assert.deepEqual(await loop.states("--max-time 0.5h"), [
      4,
      "done",
      "out of time",
      "not started",
    ]);
  });

  it("does not call an agent that another run has found to be at its limit", async () => {
    const limit = `[ "\${0##*/}" != claude ] || { echo claude >>"$HOME/calls"
      echo "{\\"type\\":\\"result\\",\\"is_error\\":true,\\"result\\":\\"Claude AI usage limit reached|$(($(date +%s) + 3600))\\"}"; exit 1; }`;
    using loop = await queued("AB", limit);
    await loop.gives(0, WITH_CLAUDE.replace("claude", "claude,custom"));
    assert.equal(loop.calls(), "claude plan-A A plan-B B");
  });

  it("starts no more once it is told to stop, even in a run's last call", async () => {
    using loop = await queued("AB", "build() { work; touch output/STOP; }");
    assert.deepEqual(await loop.states(), [3, "done", "not started"]);
  });

  it("stops all the runs that are under way, once their calls have finished", async () => {
    using loop = await queued(
      "ABC",
      `eval "first_$(declare -f on_plan)"
      on_plan() { first_on_plan; touch ~/plans-$id; await '[ -e ~/stopped ]'; }`,
    );
    const running = loop.states("--parallel 2");
    await until(() => loop.home.has("plans-A") && loop.home.has("plans-B"));
    await loop.gives(0, "loop stop");
    loop.home.write("stopped", "");
    assert.deepEqual(await running, [3, "stopped", "stopped", "not started"]);
  });

  it("shows its objectives, and starts nothing unless it is told to", async () => {
    using loop = await queued("AB");
    assert.match(
      await loop.gives(3, `loop queue todo.md ${FLAGS}`),
      /2 objectives[^]*Make B[^]*add --yes/,
    );
    const { code, stdout } = await loop.riffloop(
      "loop queue todo.md --check 'sh check.sh' --dry-run --json",
    );
    assert.deepEqual([code, JSON.parse(stdout).runs], [0, [{ objective: "Make A", issue: null }, {
      objective: "Make B",
      issue: null,
    }]]);
    for (
      const [line, cause] of [
        [`loop queue ${FLAGS}`, /either a file/],
        [`${QUEUE} --label a`, /either a file/],
        [`${QUEUE} --stack --parallel 2`, /leave out --parallel/],
        [`${QUEUE} --parallel 0`, /above 0/],
        [`${QUEUE} --budget 5`, /reports no cost/],
      ]
    ) assert.match(await loop.gives(2, line), cause);
    assert.match(
      await loop.gives(1, `${QUEUE} --pr`, { PATH: await withoutGh(loop) }),
      /gh is not on PATH/,
    );
    assert.deepEqual(await loop.runs(), []);
  });

  it("is exported, for a project in any folder", async () => {
    using loop = await queued("");
    const ends = [];
    const { exit, runs } = await queueLoops({
      ...{
        dir: loop.dir,
        objectives: ["Make A", "Make U"],
        checks: ["sh check.sh"],
        agent: "custom",
      },
      env: { HOME: loop.home.dir, LOOP_AGENT: loop.home.path("bin/agent") },
      onEvent: (event, index) => event.type === "end" && ends.push([index, event.exit]),
    });
    assert.deepEqual([exit, ends, runs.map(({ calls }) => calls)], [7, [[0, 0], [1, 7]], [2, 2]]);
  });
});

async function withoutGh(loop) {
  await loop.sh('ln -s "$(type -P git)" ~/bin/git');
  return loop.home.path("bin");
}
