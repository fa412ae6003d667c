import { openClient } from "../../lib/engines/client.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { PYTHON, start } from "../support/run.ts";
import { isRunning, until } from "../support/processes.ts";

const IS_LINUX = Deno.build.os === "linux";

function projectWith(script, settings = {}) {
  const engines = { mine: { command: ["./model.sh"], ...settings } };
  const project = scratch({ "riffloop.yaml": JSON.stringify({ engines }) }, { prefix: "it's é " });
  project.write("model.sh", `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return project;
}

const ask = (project, { name = "mine", ...call } = {}) =>
  openClient(project.dir).ask(name, { prompt: "hello", ...call });

describe("a command engine", () => {
  it("runs in the project with the depth and the model set", async () => {
    using project = projectWith(`echo "$(pwd -P)|$RIFFLOOP_DEPTH|$RIFFLOOP_MODEL|$(cat)"`);
    assert.equal((await ask(project, { name: "mine@big" })).text, `${project.dir}|1|big|hello\n`);
  });

  it("passes a large prompt whole, while the program floods stderr", async () => {
    using project = projectWith("head -c 10000000 /dev/zero >&2; cat");
    const prompt = "한글 🎾 $(x)\n".repeat(60_000);
    assert.equal((await ask(project, { prompt })).text, prompt);
  });

  it("need not read its prompt", async () => {
    using project = projectWith("echo yes");
    assert.equal((await ask(project, { prompt: "x".repeat(1_000_000) })).text, "yes\n");
  });

  it("fails on a non-zero exit, whatever it printed, with its last words", async () => {
    using project = projectWith(`echo half; echo "no weights in '$PWD/w.bin'" >&2; exit 7`);
    await assert.rejects(ask(project), {
      kind: "failed",
      message: /code 7: no weights in .*w\.bin/,
    });
  });

  it("is stopped when its output never ends", async () => {
    using project = projectWith("yes");
    await assert.rejects(ask(project), { kind: "malformed", message: /over 16 MiB/ });
  });

  it("is explained when it is missing, not executable or written as one string", async () => {
    for (
      const [command, message] of [
        ["no-such-program", /"no-such-program" is not on PATH.*"manual"/],
        ["./riffloop.yaml", /is not an executable file/],
        ["python3 model.py", /give its command as a list/],
      ]
    ) {
      using project = projectWith("", { command });
      const failure = { kind: "not installed", message };
      await assert.rejects(openClient(project.dir).preflight("mine"), failure);
    }
  });
});

describe("an engine's processes", () => {
  // One child stays in the group and one leaves it. All three ignore TERM.
  const STUBBORN = `trap '' TERM
    read -r prompt
    sleep 600 & child=$!
    '${PYTHON}' -c 'import os, sys, time
os.setsid(); print(*sys.argv[1:], os.getpid(), file=open("p", "w"), flush=True)
os.rename("p", "pids"); time.sleep(600)' $$ $child &
    wait`;

  async function started(project) {
    await until(() => project.has("pids"));
    const pids = project.read("pids").split(" ").map(Number);
    assert.deepEqual(pids.map(isRunning), [true, true, true]);
    return () => until(() => !pids.some(isRunning));
  }

  it("end when the call is cancelled", async () => {
    using project = projectWith(STUBBORN);
    const cancel = new AbortController();
    const call = ask(project, { signal: cancel.signal });
    const allEnd = await started(project);
    cancel.abort(new Error("stop"));
    await assert.rejects(call, { message: "stop" });
    await allEnd();
  });

  it("end at the engine's own deadline", async () => {
    using project = projectWith("sleep 600", { timeout: 0.2 });
    await assert.rejects(ask(project), { kind: "timed out", message: /within 0.2 s/ });
  });

  it("end after a good reply, even one that holds the output open", async () => {
    using project = projectWith("sleep 600 & echo $!");
    const { text } = await ask(project);
    assert.match(text, /^\d+\n$/);
    await until(() => !isRunning(Number(text)));
  });

  it(
    "end though one has left its parent, its group and its environment",
    { skip: !IS_LINUX },
    async () => {
      using project = projectWith("(env -i setsid sleep 600 >/dev/null 2>&1 & echo $!)");
      assert.ok(!isRunning(Number((await ask(project)).text)));
    },
  );

  it("are ended without harm to a call that runs beside them", async () => {
    using slow = projectWith("touch begun; until [ -e go ]; do sleep 0.05; done; echo unharmed");
    using quick = projectWith("sleep 600 & echo done");
    const running = ask(slow);
    await until(() => slow.has("begun"));
    await ask(quick);
    slow.write("go", "");
    assert.equal((await running).text, "unharmed\n");
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    it(`end when a script with no handler dies of ${signal}`, async () => {
      using project = projectWith(STUBBORN);
      const client = import.meta.resolve("../../lib/engines/client.ts");
      const script = `import { openClient } from "${client}";
        console.log(await openClient(Deno.args[0]).ask("mine", { prompt: "hello" }));`;
      const { child, done } = start([Deno.execPath(), "eval", script, project.dir], { cwd: ROOT });
      const allEnd = await started(project);
      child.kill(signal);
      assert.equal((await done).stdout, "");
      await allEnd();
    });
  }
});
