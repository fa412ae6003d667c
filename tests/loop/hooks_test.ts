import { assert, describe, it } from "../support/testing.ts";
import { project } from "./project.ts";

const WAYS = { "./loop.sh": "bash loop.sh", "loop run": 'eval "$RIFFLOOP" loop run' };

describe("loop.sh hooks", () => {
  for (const [way, command] of Object.entries(WAYS)) {
    it(`never overwrites the person's variables or functions: ${way}`, async () => {
      using loop = project({
        top: `COMMAND="npm test" AGENT=mine CYCLE=weekly name=me
          main() { echo my main; }; finish() { echo my finish; }
          gen_build_prompt() { echo "$COMMAND $AGENT $CYCLE $name $(main) $(finish)"; }`,
      });
      assert.equal((await loop.shell(`${command} custom`)).code, 0);
      assert.match(loop.prompt(2), /^npm test mine weekly me my main my finish\n/);
    });

    it(`fires the person's EXIT trap once, with the exit code: ${way}`, async () => {
      using loop = project({ top: `trap 'echo "left $?" | tee -a "$HOME/trap"' EXIT` });
      const { code, stdout } = await loop.shell(`${command} custom 1`);
      assert.deepEqual([code, loop.home.read("trap")], [4, "left 4\n"]);
      assert.match(stdout, /left 4\n$/);
    });

    it(`does not start if the top fails under set -e: ${way}`, async () => {
      using loop = project({ top: "set -e; test -f required.env" });
      assert.notEqual((await loop.shell(`${command} custom`)).code, 0);
      assert.equal(loop.phases(), "");
    });

    it(`takes settings and the agent's environment from the top: ${way}`, async () => {
      using loop = project({
        top: `LOOP_AGENT_ARGS="$LOOP_AGENT_ARGS --two"; export MINE=set; unset GONE`,
        agent: 'echo "$MINE ${GONE-unset} ${RIFFLOOP_LAUNCHER-unset}" >"$HOME/seen"',
      });
      await loop.shell(`${command} custom 1`, { LOOP_AGENT_ARGS: "--one", GONE: "here" });
      assert.deepEqual(loop.args(), ["--one", "--two"]);
      assert.equal(loop.home.read("seen"), "set unset unset\n");
    });
  }

  it("keeps what the top prints out of the prompts, and lets it find its own folder", async () => {
    using loop = project({
      top:
        `set -eu; echo noise; . "$(dirname "\${BASH_SOURCE[0]}")/more.sh"; exec >>"$HOME/all" 2>&1`,
      files: { "more.sh": "gen_plan_prompt() { echo From more.sh; }" },
    });
    await loop.scriptExits(0);
    assert.match(loop.prompt(1), /^From more\.sh\n/);
  });

  for (const way of ["exit 1", "set -x; return 1", "trap 'echo Cleaned' EXIT; return 1"]) {
    it(`keeps the reason of a gate that ends with: ${way}`, async () => {
      using loop = project({ objective: `OBJECTIVE_GAP=thin; ${way}` });
      await loop.exits(4, ["custom", "2"]);
      assert.equal(loop.record("gate")[1].reason, "thin");
    });
  }

  it("says so if the top of the script leaves its folder", async () => {
    using loop = project({ top: "cd test", files: { "test/a": "" } });
    assert.match(await loop.scriptExits(2), /must not change folder/);
  });

  it("shows the error of an agent that crashes with a long trace", async () => {
    using loop = project({
      agent:
        `on_plan() { printf '%s\\n' 'Error: No such module' '  at a' '{' 'b' '}' 'v20' >&2; exit 1; }`,
    });
    assert.match(await loop.exits(4, ["custom", "1"]), /code 1: Error: No such module/);
  });

  it("gives a build prompt the last gap, as a variable", async () => {
    using loop = project({
      top: 'gen_build_prompt() { echo "gap: $OBJECTIVE_GAP."; }',
      objective: "OBJECTIVE_GAP=thin; return 1",
    });
    await loop.exits(4, ["custom", "4"]);
    assert.deepEqual([2, 4].map((call) => loop.prompt(call).split("\n")[0]), [
      "gap: .",
      "gap: thin.",
    ]);
  });

  it("runs the script as it was at the start, whatever is written to it", async () => {
    using loop = project({
      top:
        `gen_plan_prompt() { echo 'gen_build_prompt() { touch injected; }' >>loop.sh; echo Plan.; }
        gen_build_prompt() { echo '## Constraints'; echo '- As at the start'; }`,
    });
    await loop.scriptExits(6);
    assert.match(loop.prompt(1), /- As at the start/);
    assert(!loop.has("injected"));
  });

  it("ends with the cause when a prompt prints nothing, or hangs", async () => {
    using silent = project({ top: "gen_plan_prompt() { cat notes.md; }" });
    assert.match(await silent.exits(1), /notes\.md: No such file[^]*printed nothing/);
    using hanging = project({ top: "gen_plan_prompt() { elapse 1; sleep 300; }" });
    const shown = await hanging.exits(1, ["custom"], { LOOP_GATE_TIMEOUT: "0.2" });
    assert.match(shown, /gen_plan_prompt timed out/);
  });
});
