// Stand-ins that print what the real programs print. tests/contract drives the real ones.
import { join } from "node:path";
import { pauseAfter } from "../../lib/loop/agent/agents.ts";
import { until } from "../support/processes.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, postPhases, project } from "./project.ts";

const lines = (...events) => events.map((event) => JSON.stringify(event)).join("\n");
const DONE = "<promise>E2E_DONE</promise>";

const usage = { input_tokens: 80, cache_read_input_tokens: 20, output_tokens: 7 };
const result = { type: "result", subtype: "success", is_error: false, total_cost_usd: 0.25, usage };
const claudeError = (status, text = "") =>
  lines({ ...result, is_error: true, api_error_status: status, result: text, total_cost_usd: 0 });
const limitEvent = (info) => ({ type: "rate_limit_event", rate_limit_info: info });
const codexError = (message) => lines({ type: "turn.failed", error: { message } });
const codexItem = (item) => ({ type: "item.completed", item });
const geminiWords = (content) => ({ type: "message", role: "assistant", content, delta: true });
const geminiError = (status, message = "It failed") => ({
  out: lines({ type: "result", status: "error", error: { message: `[API Error: ${message}]` } }),
  err: `Error when talking to Gemini API Full report available at: a.json\n  status: ${status}\n}`,
});

const agyResult = (fields) => ({ event: "result", result: { status: "SUCCESS", ...fields } });
const piTurn = (text, stopReason, usage = {}) => ({
  type: "turn_end",
  message: {
    role: "assistant",
    content: [{ type: "text", text }],
    stopReason,
    usage: { input: 40, cacheRead: 10, output: 7, cost: { total: 0.125 }, ...usage },
  },
});

// Each good reply also carries the done tag somewhere that is not the final message.
const GOOD = {
  claude: (text) =>
    lines(
      limitEvent({ status: "allowed" }),
      { type: "assistant", message: { content: [{ type: "text", text: `\n${DONE}\n` }] } },
      { ...result, result: text },
    ),
  codex: (text) =>
    lines(
      { type: "error", message: "Reconnecting... last status: 429" },
      codexItem({ type: "agent_message", text: DONE }),
      codexItem({ type: "agent_message", text }),
      { type: "turn.completed", usage: { input_tokens: 100, output_tokens: 7 } },
    ),
  gemini: (text) =>
    lines(
      { type: "message", role: "user", content: DONE },
      geminiWords(`\n${DONE}\n`),
      { type: "tool_use", tool_name: "read_file", parameters: { file_path: "a" } },
      { type: "tool_result", status: "success" },
      geminiWords(text.slice(0, 5)),
      geminiWords(text.slice(5)),
      { type: "result", status: "success", stats: { input_tokens: 100, output_tokens: 7 } },
    ),
  agy: (text) =>
    lines(
      { event: "step_update", step_update: { state: "ACTIVE", text_delta: `\n${DONE}\n` } },
      {
        event: "step_update",
        step_update: {
          state: "ACTIVE",
          tool_name: "run_command",
          tool_info: { parameters: { CommandLine: "make" } },
        },
      },
      agyResult({ response: text, usage: { input_tokens: 100, output_tokens: 7 } }),
    ),
  opencode: (text) =>
    [[DONE, "tool-calls"], [text, "stop"]].map(([text, reason], index) =>
      lines({ type: "step_start" }, { type: "text", part: { text } }, {
        type: "step_finish",
        part: {
          reason,
          cost: 0.125,
          tokens: { input: 40, output: index * 7, cache: { read: 10, write: 0 } },
        },
      })
    ).join("\n"),
  pi: (text) => lines(piTurn(DONE, "toolUse", { output: 0 }), piTurn(text, "stop")),
  custom: (text) => text,
};

/** A project whose agent works and replies well, after one call that ends as `first` says. */
function standIn(name, { first, text = DONE, ...regions } = {}) {
  const bad = `cat bad.out; cat bad.err >&2; exit ${first?.code ?? 1}`;
  return project({
    top: postPhases("e2e"),
    agent: `${first ? `first_time && { ${bad}; }` : ""}
      on_plan() { write_plan 1; cat good; }; on_build() { work; cat good; }; on_post() { cat good; }`,
    files: { good: GOOD[name](text), "bad.out": first?.out ?? "", "bad.err": first?.err ?? "" },
    ...regions,
  });
}

describe("loop.sh replies", () => {
  for (const name of Object.keys(GOOD)) {
    it(`accepts a reply from ${name} that talks about limits, and records its usage`, async () => {
      using loop = standIn(name, {
        text: `429 rate limit, quota exceeded, not logged in\n${DONE}`,
      });
      await loop.exits(0, [name]);
      assert.deepEqual(loop.outcomes(), ["ok", "ok", "ok"]);
      const { phase, task, tokens, cost } = loop.record("call")[1];
      assert.deepEqual({ phase, task, tokens, cost }, {
        phase: "build",
        task: "T-001",
        tokens: name === "custom" ? null : { input: 100, output: 7 },
        cost: ["claude", "opencode", "pi"].includes(name) ? 0.25 : null,
      });
    });

    it(`takes a signal only from the final message of ${name}`, async () => {
      using loop = standIn(name, { text: "Not yet." });
      await loop.exits(4, [name, "3"]);
    });
  }

  const EXITS = {
    "unknown model": 1,
    "signed out": 3,
    "out of credit": 3,
    "rate limited": 4,
    overloaded: 4,
  };
  const failures = [
    ["claude", "signed out", { out: claudeError(401, "Bad key") }],
    ["claude", "signed out", { out: claudeError(null, "Not logged in · Please run /login") }],
    ["claude", "rate limited", { out: claudeError(429), code: 0 }],
    ["claude", "overloaded", { out: claudeError(529) }],
    ["claude", "overloaded", { out: claudeError(null, "API Error: Unable to connect to API") }],
    ["claude", "failed", { out: claudeError(400, DONE), code: 0 }],
    ["claude", "failed", { out: lines({ ...result, result: "I added a rate limit" }) }],
    ["claude", "failed", { out: "Plain text about a rate limit", code: 0 }],
    ["claude", "malformed", { out: lines({ ...result, result: [1] }), code: 0 }],
    ["codex", "signed out", { out: codexError("unexpected status 401 Unauthorized: no") }],
    ["codex", "rate limited", { out: codexError("exceeded retry limit, last status: 429") }],
    ["codex", "rate limited", { out: codexError("Quota exceeded. Check your plan."), code: 0 }],
    ["codex", "overloaded", { out: codexError("We’re currently experiencing high demand") }],
    ["codex", "failed", { out: lines(codexItem({ type: "agent_message", text: "Hi" })), code: 0 }],
    ["gemini", "signed out", { err: "Set an auth method", code: 41 }],
    ["gemini", "signed out", geminiError(401)],
    ["gemini", "signed out", geminiError(400, "API key not valid")],
    ["gemini", "rate limited", geminiError(429)],
    ["gemini", "overloaded", geminiError(503)],
    ["gemini", "failed", {
      out: lines(geminiWords("Hi"), { type: "result", status: "error" }),
      code: 0,
    }],
    ["claude", "out of credit", { out: claudeError(400, "Credit balance is too low") }],
    ["claude", "unknown model", { out: claudeError(404, "No such model") }],
    ["codex", "overloaded", { out: codexError("Selected model is at capacity.") }],
    ["codex", "signed out", { out: codexError("Your access token could not be refreshed.") }],
    ["codex", "out of credit", { out: codexError("Your workspace is out of credits.") }],
    ["agy", "signed out", { err: "authentication failed or timed out" }],
    ["pi", "malformed", { out: lines(piTurn("Half", "length")), code: 0 }],
    ["custom", "rate limited", { code: 75 }],
    ["custom", "failed", { err: "rate limit" }],
  ];
  for (const [index, [name, outcome, first]] of failures.entries()) {
    it(`reads failure ${index + 1}, from ${name}, as ${outcome}`, async () => {
      using loop = standIn(name, { first });
      const exit = EXITS[outcome] ?? 5;
      await loop.exits(exit, [name], { LOOP_MAX_WAIT: "0", LOOP_STALL: "1" });
      assert.deepEqual(loop.outcomes(), [outcome]);
    });
  }
});

describe("loop.sh refusals", () => {
  const denial = { tool_name: "Write", tool_input: { file_path: "output/plan.json" } };
  const refused = lines({ ...result, result: "I may not write.", permission_denials: [denial] });

  it("shows and records a refused tool with the agent's words, and tells the next attempt", async () => {
    using loop = project({ agent: "cat refused; exit", files: { refused } });
    const shown = await loop.exits(5, ["claude"]);
    assert.match(shown, /Refused: Write output\/plan\.json\n.*I may not write\./);
    assert.match(shown, /Stalled.*\n.*I may not write\.\n.*refused: Write output\/plan\.json/);
    assert.deepEqual(loop.record("call")[0].refused, ["Write output/plan.json"]);
    assert.match(loop.record("end")[0].warnings.join(), /refused: Write output\/plan\.json/);
    assert.match(loop.prompt(2), /refused: Write output\/plan\.json/);
  });
});

describe("loop.sh agy", () => {
  it("shows what it does, and what it is refused", async () => {
    const first = { out: lines(agyResult({ denied_actions: [{ action: "read_url" }] })), code: 0 };
    using loop = standIn("agy", { first });
    assert.match(await loop.exits(0, ["agy"]), /Refused: read_url/);
    assert.match(loop.read("working-records/journal.jsonl"), /"did","text":"Run make"/);
    assert.match(JSON.parse(loop.prompt(1)).message.content, /output\/plan\.json/);
  });
});

describe("loop.sh limits", () => {
  const limited = (resetsAt) => ({
    out: lines(limitEvent({ status: "rejected", resetsAt }), { ...result, result: "" }),
    code: 0,
  });
  const inAnHour = () => Math.round(Date.now() / 1000) + 3600;

  it("waits out a limit hidden behind exit 0, spending no call and no note", async () => {
    using loop = standIn("claude", { first: limited() });
    loop.write("output/NOTES.md", "Be brief");
    assert.match(await loop.exits(0, ["claude", "3"]), /Waiting until[^]*Calls: 3\./);
    assert.equal(loop.phases(), "plan plan build e2e");
    assert.match(loop.prompt(2), /Be brief/);
    assert.equal(loop.record("end")[0].seconds, 2);
  });

  it("bounds the sum of the waits", async () => {
    using loop = project({ agent: "exit 75" });
    assert.match(await loop.exits(4, ["custom"], { LOOP_MAX_WAIT: "5" }), /LOOP_MAX_WAIT/);
    assert.equal(loop.phases(), "plan plan");
  });

  it("counts LOOP_MAX_WAIT afresh for each limit", async () => {
    using loop = project({ agent: "! first_time $LOOP_PHASE || exit 75" });
    await loop.exits(0, ["custom"], { LOOP_MAX_WAIT: "3" });
    assert.equal(loop.phases(), "plan plan build build");
  });

  it("doubles its pause up to 512 s", () => {
    assert.deepEqual([1, 2, 9, 10, 50].map(pauseAfter), [2, 4, 512, 512, 512]);
  });

  it("takes no signal from a call that failed", async () => {
    const failed = lines({ ...result, is_error: true, result: "<promise>BLOCKED</promise>" });
    using loop = project({ agent: "cat failed; exit 1", files: { failed } });
    await loop.exits(4, ["claude", "1"]);
  });

  it("does not begin a wait for a reset that is too far off", async () => {
    using loop = standIn("claude", { first: limited(inAnHour()) });
    assert.doesNotMatch(await loop.exits(4, ["claude"], { LOOP_MAX_WAIT: "600" }), /Waiting/);
  });

  it("can be stopped while it waits", async () => {
    using loop = standIn("claude", { first: limited(inAnHour()) });
    const { done } = loop.start(["claude"]);
    await until(() => loop.phases() === "plan");
    loop.write("output/STOP", "");
    assert.equal((await done).code, 3);
  });

  it("backs off after a quick failure, and spends the call", async () => {
    using loop = standIn("custom", { first: { out: "Error: 429" } });
    assert.match(await loop.exits(0, ["custom"]), /Error: 429[^]*Waiting until[^]*Calls: 4\./);
  });

  it("does not back off after a call that failed only after some work", async () => {
    using loop = project({ agent: "first_time && { elapse 10; exit 1; }" });
    assert.doesNotMatch(await loop.exits(0), /Waiting/);
  });

  it("ends a wait on time although the clock is set back", async () => {
    using loop = standIn("custom", { first: { code: 75 } });
    const script = `import { runLoop } from "${import.meta.resolve("../../mod.ts")}";
      const { now } = Date;
      const onEvent = ({ type }) => type === "wait" && setTimeout(() => Date.now = () => now() - 1e9);
      Deno.exit((await runLoop({ agent: "custom", onEvent })).exit);`;
    const env = { DENO: Deno.execPath(), CONFIG: join(ROOT, "deno.json"), SCRIPT: script };
    const { code, stderr } = await loop.shell('"$DENO" eval -c "$CONFIG" "$SCRIPT"', env);
    assert.equal(code, 0, stderr);
  });

  it("ends an agent that stays after its result, and counts its cost", async () => {
    using loop = project({
      agent: `on_build() { work; cat good; hang; }`,
      files: { good: `${lines({ ...result, result: "Built.", total_cost_usd: 4 })}\n` },
    });
    await loop.shell(
      `mkdir output; echo '${
        JSON.stringify([1, 2, 3].map((n) => ({ id: `T-00${n}`, title: "t" })))
      }' >output/plan.json`,
    );
    assert.match(await loop.exits(4, ["claude"], { LOOP_BUDGET_USD: "5" }), /Cost: \$8\.00/);
    assert.deepEqual([loop.outcomes(), loop.survivors()], [["ok", "ok"], []]);
  });

  it("counts the cost of a call that fails", async () => {
    const spent = { ...result, is_error: true, subtype: "error_max_budget_usd", total_cost_usd: 1 };
    using loop = standIn("claude", { first: { out: lines(spent) } });
    assert.match(
      await loop.exits(4, ["claude"], { LOOP_BUDGET_USD: "1" }),
      /Out of budget[^]*Calls: 1\./,
    );
  });

  it("keeps a reply that goes over the budget as it ends", async () => {
    using loop = standIn("pi");
    await loop.exits(4, ["pi"], { LOOP_BUDGET_USD: "0.2" });
    assert.deepEqual(loop.record("call").map(({ outcome, cost }) => [outcome, cost]), [[
      "ok",
      0.25,
    ]]);
  });

  it("lets a lane spend what the others have left over", async () => {
    const turn = (stop, total) => `${lines(piTurn("Done", stop, { cost: { total } }))}\n`;
    using loop = project({
      files: { cheap: turn("stop", 0.01), dear: turn("toolUse", 0.7) },
      agent:
        `on_plan() { write_plan 1 2; sed -i.bak 's/"notes"/"after": [], &/' output/plan.json; cat cheap; }
        on_build() {
          [ "$LOOP_TASK" = T-001 ] || { until [ -e "$HOME/checked" ]; do sleep 0.05; done; cat dear; sleep 0.3; }
          work; cat cheap
        }`,
      top: 'verify_task() { touch "$HOME/checked"; }',
    });
    await commitAll(loop);
    assert.match(
      await loop.exits(0, ["pi"], { LOOP_BUDGET_USD: "1", LOOP_JOBS: "2" }),
      /Calls: 3\./,
    );
  });

  it("counts what a call had spent when it timed out", async () => {
    const files = { turn: `${lines(piTurn("", "toolUse"))}\n` };
    using loop = project({ agent: "cat turn; overrun 2", files });
    assert.match(
      await loop.exits(4, ["pi", "1"], { LOOP_TIMEOUT: "1" }),
      /timed out[^]*Cost: \$0\.13/,
    );
  });

  it("warns that a budget cannot limit a model with no price", async () => {
    using loop = standIn("pi");
    loop.write("good", lines(piTurn(DONE, "stop", { cost: { total: 0 } })));
    const shown = await loop.exits(0, ["pi"], { LOOP_BUDGET_USD: "1" });
    assert.equal(shown.match(/pi gives its model no price/g).length, 2);
  });

  it("stops at the budget, and tells Claude what is left of it", async () => {
    using loop = standIn("claude");
    assert.match(await loop.exits(4, ["claude"], { LOOP_BUDGET_USD: "0.4" }), /Cost: \$0\.50/);
    assert.deepEqual(loop.args().slice(-2), ["--max-budget-usd", "0.15"]);
  });
});

describe("loop.sh command lines", () => {
  const settings = { LOOP_MODEL: "m-1", LOOP_AGENT_ARGS: "--note 'a b'", LOOP_NETWORK: "1" };
  const expected = {
    claude: "-p|--output-format|stream-json|--verbose|--permission-mode|acceptEdits|" +
      "--allowedTools|Bash|--model|m-1|--note|a b",
    codex: 'exec|--json|--ephemeral|--skip-git-repo-check|-c|approval_policy="never"|-s|' +
      "workspace-write|--disable|unbounded_connection_retries|-m|m-1|" +
      "-c|sandbox_workspace_write.network_access=true|--note|a b|-",
    gemini: "--skip-trust|-m|m-1|-o|stream-json|--approval-mode|auto_edit|" +
      "--policy|~/.gemini/policies|--policy|working-records/gemini-policy.toml|--note|a b",
    agy: "--input-format|stream-json|--output-format|stream-json|--settings|" +
      '{"permissions":{"allow":["command(*)"]}}|--model|m-1|--note|a b',
    opencode:
      "run|--format|json|--title|riffloop|--print-logs|--log-level|INFO|--model|m-1|--note|a b",
    pi: "-p|--mode|json|--no-session|--model|m-1|--note|a b",
    custom: "--note|a b",
  };
  for (const [name, args] of Object.entries(expected)) {
    it(`gives ${name} the settings`, async () => {
      using loop = standIn(name);
      await loop.exits(4, [name, "1"], settings);
      assert.equal(loop.args().join("|"), args);
    });
  }

  it("keeps Codex's network shut by default, and says so", async () => {
    using loop = standIn("codex");
    assert.match(await loop.exits(4, ["codex", "1"]), /blocks the network[^]*LOOP_NETWORK=1/);
    assert.doesNotMatch(loop.args().join(), /network_access/);
  });

  for (const before of [undefined, "", "secrets.env"]) {
    it(`has .geminiignore as it was, ${JSON.stringify(before)}, by the time that Gemini works`, async () => {
      using loop = standIn("gemini", {
        agent: `cp .geminiignore starting; echo '{"type":"init"}'
          while grep -qs riffloop .geminiignore; do sleep 0.05; done; cat good; exit`,
      });
      if (before !== undefined) loop.write(".geminiignore", before);
      await loop.exits(4, ["gemini", "1"], { LOOP_TIMEOUT: "20" });
      assert.match(loop.read("starting"), /\n!\/output\/\n/);
      const after = loop.has(".geminiignore") ? loop.read(".geminiignore") : undefined;
      assert.deepEqual([after, loop.outcomes()], [before, ["ok"]]);
    });
  }

  it("gives Gemini no model, and no live @path from a gate", async () => {
    using loop = standIn("gemini", { objective: "echo see @b; OBJECTIVE_GAP='@.env'; return 1" });
    await loop.exits(4, ["gemini", "3"]);
    assert.ok(!loop.args().includes("-m"));
    assert.match(loop.prompt(3), /\n\\@\.env\n[^]*see \\@b\n/);
  });
});
