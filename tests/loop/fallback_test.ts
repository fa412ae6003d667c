// Each custom@NAME is the same scripted agent, which can tell who it is by $RIFFLOOP_MODEL.
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, project } from "./project.ts";

const THREE_TASKS = "on_plan() { write_plan 1 2 3; echo Planned.; }";
const claudeSays = (fields) => `echo '${JSON.stringify({ type: "result", ...fields })}'`;
const claudeFails = (status) =>
  `${claudeSays({ is_error: true, api_error_status: status, result: "No" })}; exit 1`;
const asClaude = (code) => `case $0 in *claude) ${code} ;; esac`;

const calls = (loop) =>
  loop.record("call").map(({ agent, task, phase, outcome }) =>
    `${agent} ${task ?? phase} ${outcome}`
  );

async function riffloop(loop, words) {
  return (await loop.riffloop(`loop ${words}`)).stdout;
}

describe("a list of agents", () => {
  it("hands over at once at a limit, and back after the reset", async () => {
    const limit =
      `printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s}}\\n'`;
    using loop = project({
      agent: `on_plan() { write_plan 1 2 3; }; on_build() { work; }
        ${
        asClaude(`[ "$LOOP_TASK" = T-001 ] && { ${limit} $(($(date +%s) + 60)); exit 1; }
          act; ${claudeSays({ result: "Done." })}; exit`)
      }
        [ "$LOOP_TASK" != T-002 ] || elapse 61; echo Built.`,
    });
    const shown = await loop.exits(0, ["claude,custom", "4"]);
    assert.deepEqual(calls(loop), [
      "claude plan ok",
      "claude T-001 rate limited",
      "custom T-001 ok",
      "custom T-002 ok",
      "claude T-003 ok",
    ]);
    assert.match(shown, /custom carries on\. claude is rate limited[^]*\[custom\] Write 1/);
    assert.doesNotMatch(shown, /Waiting/);

    const { work } = JSON.parse(await riffloop(loop, "status --json"));
    assert.equal(work.map(({ agents }) => agents).join(" "), "claude custom custom claude");
    assert.match(await riffloop(loop, "report"), /T-002.*\| custom .*\n.*T-003.*\| claude /);
  });

  it("asks every agent before it asks one again, however long each takes to fail", async () => {
    using loop = project({
      agent: "case $RIFFLOOP_MODEL in a) exit 75 ;; b) elapse 3; exit 75 ;; esac",
    });
    await loop.exits(4, ["custom@a,custom@b,custom@c", "1"]);
    assert.deepEqual(loop.record("call").map(({ model }) => model), ["a", "b", "c"]);
  });

  it("says who did the work, though only the second ever did any", async () => {
    using loop = project({ agent: '[ "$RIFFLOOP_MODEL" != a ] || exit 75' });
    await loop.exits(0, ["custom@a,custom@b"]);
    assert.match(await riffloop(loop, "status"), /T-001 Write 1 +custom@b/);
  });

  it("takes a list that was typed with a space after the comma", async () => {
    using loop = project({ agent: "exit 75" });
    await loop.exits(4, ["custom@a,", "custom@b"], { LOOP_MAX_WAIT: "0" });
    assert.deepEqual(loop.record("call").map(({ model }) => model), ["a", "b"]);
  });

  it("waits only when all are limited, and then for the first to be back", async () => {
    const limit = {
      type: "rate_limit_event",
      rate_limit_info: { status: "rejected", resetsAt: 4e9 },
    };
    using loop = project({
      agent: `${asClaude(`echo '${JSON.stringify(limit)}'; exit 1`)}; first_time && exit 75`,
    });
    const shown = await loop.exits(0, ["claude,custom"], { LOOP_MAX_WAIT: "3" });
    assert.deepEqual(calls(loop).slice(1), [
      "custom plan rate limited",
      "custom plan ok",
      "custom T-001 ok",
    ]);
    assert.equal(shown.match(/Waiting/g).length, 1);
  });

  it("ends at LOOP_MAX_WAIT if none comes back", async () => {
    using loop = project({ agent: "exit 75" });
    await loop.exits(4, ["custom@a,custom@b"], { LOOP_MAX_WAIT: "0" });
    assert.equal(loop.phases(), "plan plan");
  });

  it("ends at LOOP_MAX_WAIT although each is back by the time that the other has failed", async () => {
    const limit =
      `'{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s}}'`;
    using loop = project({ agent: `elapse 61; printf ${limit} $(($(date +%s) + 60)); exit 1` });
    await loop.exits(4, ["claude@a,claude@b"], { LOOP_MAX_WAIT: "0" });
    assert.equal(loop.phases(), "plan plan");
  });

  it("tells the next agent of work that was left half done", async () => {
    using loop = project({
      agent: `[ "$RIFFLOOP_MODEL $LOOP_PHASE" = "a build" ] && { echo half >1.txt; exit 75; }`,
    });
    await loop.exits(0, ["custom@a,custom@b"]);
    assert.match(loop.prompt(3), /Last call: rate limited[^]*It had changed files by then/);
  });

  for (
    const [outcome, status] of [["signed out", 401], ["out of credit", 402], ["unknown model", 404]]
  ) {
    it(`goes on without an agent whose call ends as ${outcome}, and warns`, async () => {
      using loop = project({ agent: `${THREE_TASKS}; ${asClaude(claudeFails(status))}` });
      await loop.exits(0, ["claude,custom"], { LOOP_STALL: "1" });
      assert.deepEqual(loop.outcomes(), [outcome, "ok", "ok", "ok", "ok"]);
      assert.match(
        loop.record("end")[0].warnings.at(-1),
        new RegExp(`without claude.*${outcome}: No`),
      );
    });
  }

  it("stops when the last agent needs a person", async () => {
    using loop = project({ agent: claudeFails(401) });
    assert.match(await loop.exits(3, ["claude@a,claude@b"]), /Blocked: claude@b is signed out/);
    assert.equal(loop.phases(), "plan plan");
  });

  it("goes on without a program that fails at once, twice in a row", async () => {
    using loop = project({ agent: asClaude("echo SyntaxError >&2; exit 1") });
    assert.match(await loop.exits(0, ["claude,custom"]), /went on without claude.*SyntaxError/);
    assert.deepEqual(loop.outcomes(), ["failed", "failed", "ok", "ok"]);
  });

  it("does not hand over after one such failure", async () => {
    using loop = project({ agent: "first_time && exit 1" });
    await loop.exits(0, ["custom@a,custom@b"]);
    assert.deepEqual([...new Set(loop.record("call").map(({ agent }) => agent))], ["custom@a"]);
  });

  it("gives LOOP_MODEL and LOOP_AGENT_ARGS to the first agent's program alone", async () => {
    using loop = project({
      agent: `${asClaude(`cp "$HOME/args" claude.args; ${claudeFails(429)}`)}`,
    });
    await loop.exits(4, ["claude,custom", "1"], { LOOP_MODEL: "opus", LOOP_AGENT_ARGS: "--mine" });
    assert.match(loop.read("claude.args"), /opus\n--mine/);
    assert.deepEqual([loop.args(), loop.record("call")[1].model], [[], null]);
  });

  it("escapes a prompt for the agent that gets it", async () => {
    const objective = "OBJECTIVE_GAP='see @.env'; return 1";
    using loop = project({ agent: asClaude(claudeFails(429)), objective });
    await loop.exits(4, ["claude,custom", "1"]);
    assert.deepEqual([1, 2].map((call) => loop.prompt(call).includes("see @.env")), [false, true]);
  });

  it("hands over in every lane", async () => {
    using loop = project({
      agent:
        `on_plan() { write_plan 1 2 3; sed -i.bak 's/"notes"/"after": [], &/' output/plan.json; echo Planned.; }
        [ "$RIFFLOOP_MODEL $LOOP_PHASE" = "a build" ] && exit 75`,
    });
    await commitAll(loop);
    assert.doesNotMatch(
      await loop.exits(0, ["custom@a,custom@b", "4"], { LOOP_JOBS: "3" }),
      /Waiting/,
    );
    const { work } = JSON.parse(await riffloop(loop, "status --json"));
    assert.equal(work.map(({ agents }) => agents).join(" "), "custom@a custom@b custom@b custom@b");
  });
});

describe("LOOP_PLAN_AGENT", () => {
  it("plans and plans again, and does nothing else", async () => {
    using loop = project({ objective: '[ "$(grep -c plan "$HOME/phases")" = 2 ]' });
    const shown = await loop.exits(0, ["custom@small"], { LOOP_PLAN_AGENT: "custom@big" });
    assert.deepEqual(calls(loop), [
      "custom@big plan ok",
      "custom@small T-001 ok",
      "custom@big replan ok",
      "custom@small T-001 ok",
    ]);
    assert.match(shown, /Starting with custom@small, and custom@big to plan/);
  });

  it("holds up no building while it is at a limit", async () => {
    using loop = project({ agent: asClaude(`write_plan 1; ${claudeFails(429)}`) });
    await loop.exits(0, ["custom"], { LOOP_PLAN_AGENT: "claude", LOOP_MAX_WAIT: "0" });
    assert.deepEqual(calls(loop), ["claude plan rate limited", "custom T-001 ok"]);
  });

  it("is not stood in for by the agent that builds", async () => {
    using loop = project({ agent: asClaude(claudeFails(401)) });
    await loop.exits(3, ["custom"], { LOOP_PLAN_AGENT: "claude" });
    assert.equal(loop.phases(), "plan");
  });
});

describe("agents that could not work", () => {
  const files = { "riffloop.yaml": "engines: { gone: { command: nonesuch } }" };
  for (
    const [list, env, exit, message] of [
      ["claude,codx", {}, 2, /no agent "codx"\. Did you mean "codex"/],
      ["claude,ollama", {}, 2, /"ollama": that engine cannot edit files/],
      ["claude,", {}, 2, /"claude," lacks a name/],
      ["claude@", {}, 2, /write ENGINE, ENGINE@MODEL/],
      ["claude", { LOOP_PLAN_AGENT: "clod" }, 2, /no agent "clod" in LOOP_PLAN_AGENT/],
      ["claude,codex", { LOOP_BUDGET_USD: "1" }, 2, /codex reports no cost/],
      ["claude,gone", {}, 1, /nonesuch is not on PATH[^]*installed: claude, codex, .*, pi\./],
    ]
  ) {
    it(`are refused before any call: ${list} ${Object.keys(env)}`, async () => {
      using loop = project({ files });
      assert.match(await loop.exits(exit, [list], env), message);
      assert.equal(loop.phases(), "");
    });
  }
});
