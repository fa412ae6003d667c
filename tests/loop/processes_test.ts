import { until } from "../support/processes.ts";
import { assert, describe, it } from "../support/testing.ts";
import { project } from "./project.ts";

// A child in a session of its own, as the agents' shell tools start them.
const DETACHED =
  `python3 -c 'import os; os.setsid(); os.mkdir("detached"); os.execvp("sleep", ["sleep", "300"])' &
  echo $! >>"$HOME/pids"; until rmdir detached 2>/dev/null; do sleep 0.01; done`;
const STUBBORN = `trap '' TERM; ${DETACHED}; trap - TERM`;
const HANGS = `on_build() { ${DETACHED}; hang; }`;

describe("loop.sh processes", () => {
  it("counts work done before a timeout, and kills a child that ignores TERM", async () => {
    using loop = project({ agent: `on_build() { ${STUBBORN}; work; overrun 2; }` });
    await loop.exits(0, ["custom"], { LOOP_TIMEOUT: "1.5" });
    assert.equal(loop.outcomes().at(-1), "timed out");
    assert.deepEqual(loop.survivors(), []);
  });

  it("ends what a finished call left running", async () => {
    const child = Deno.build.os === "linux" ? DETACHED : 'sleep 300 & echo $! >>"$HOME/pids"';
    using loop = project({ agent: `on_build() { (${child}); work; }` });
    await loop.exits(0);
    assert.deepEqual(loop.survivors(), []);
  });

  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
    it(`ends the agent's tree and exits ${code} on ${signal}`, async () => {
      using loop = project({ agent: HANGS });
      const { child, done } = await loop.startUntilHung();
      child.kill(signal);
      assert.equal((await child.status).code, code);
      assert.deepEqual(loop.survivors(), []);
      assert.match((await done).stdout, new RegExp(`Exit code: ${code}`));
    });
  }

  it("ends the agent's tree after kill -9 of the script", async () => {
    using loop = project({ agent: HANGS });
    const { child, done } = await loop.startUntilHung();
    child.kill("SIGKILL");
    await done;
    assert.deepEqual(loop.survivors(), []);
  });

  it("ends cleanly when only its engine is told to stop", async () => {
    using loop = project({ agent: "on_build() { kill $PPID; hang; }" });
    await loop.scriptExits(143, ["custom"], { LOOP_AGENT: "exec agent" });
    assert.deepEqual(loop.survivors(), []);
  });

  it("ends the agent's tree after kill -9 of both the script and its engine", async () => {
    using loop = project({ agent: `on_build() { ${STUBBORN}; echo $PPID >engine; hang; }` });
    const { child, done } = await loop.startUntilHung(["custom"], { LOOP_AGENT: "exec agent" });
    child.kill("SIGKILL");
    Deno.kill(Number(loop.read("engine")), "SIGKILL");
    await done;
    await until(() => loop.survivors().length === 0);
  });

  it("starts no call until the agent of a killed engine has gone", {
    skip: Deno.build.os !== "linux",
  }, async () => {
    using loop = project({
      agent: `on_build() {
        first_time && { trap '' TERM; echo $$ >old; kill -9 $PPID; hang; }
        grep -sv ") Z " "/proc/$(cat old)/stat" >overlap; work; }`,
    });
    await loop.isKilled();
    await loop.exits(0);
    assert.equal(loop.read("overlap"), "");
  });

  it("takes a 1 MB prompt, and 10 MB on each stream", async () => {
    const flood = (megabytes) => `python3 -c 'print(("x" * 99 + "\\n") * ${megabytes}0000)'`;
    using loop = project({
      top: `gen_build_prompt() { ${flood(1)}; }`,
      agent: `on_build() { ${flood(10)}; ${flood(10)} >&2; work; }`,
    });
    assert((await loop.exits(0)).length < 1000);
    assert.equal(loop.prompt(2).indexOf("\n## How the work"), 1_000_000);
  });

  it("cuts off an agent that prints without end", async () => {
    using loop = project({ agent: "on_build() { work; yes; }" });
    await loop.exits(0);
    assert.deepEqual(loop.outcomes(), ["ok", "printed too much"]);
  });

  it("clips a gate's 2 MB of feedback, keeping both ends", async () => {
    using loop = project({
      objective: String.raw`text=$(python3 -c 'print("first", "é" * 1000000, "last")')
        printf '%s\0\377' "$text"; OBJECTIVE_GAP=$text; return 1`,
    });
    await loop.exits(4, ["custom", "3"]);
    assert.match(loop.prompt(3), /first é+\n.*clipped.*\né+ last\n\nThe gate printed:\nfirst/);
    assert(loop.prompt(3).length < 17_000);
  });

  it("fails a gate that hangs", async () => {
    using loop = project({ checks: `sleep 300 & echo $! >>"$HOME/pids"; elapse 1; wait` });
    await loop.exits(4, ["custom", "3"], { LOOP_GATE_TIMEOUT: "0.5" });
    assert.match(loop.prompt(3), /verify\(\) timed out/);
    assert.deepEqual(loop.survivors(), []);
  });
});
