import { InputError, runLoop } from "../../mod.ts";
import { until } from "../support/processes.ts";
import { assert, describe, it } from "../support/testing.ts";
import format1 from "../fixtures/format-1/loop.sh" with { type: "text" };
import { gitProject } from "../branch/project.ts";
import { project } from "./project.ts";

function optionsFor(loop) {
  const env = { HOME: loop.home.dir, LOOP_AGENT: loop.home.path("bin/agent"), LOOP_PROOF: "0" };
  return { file: loop.path("loop.sh"), agent: "custom", env };
}

describe("runLoop", () => {
  it("sends the events that the record holds, and gives the ending", async () => {
    using loop = project();
    const events = [];
    const result = await runLoop({ ...optionsFor(loop), onEvent: (event) => events.push(event) });
    assert.partialDeepStrictEqual(result, { exit: 0, calls: 2, cost: null });
    assert.equal(
      events.map(({ type }) => type).join(" "),
      "start plan step baseline cycle step activity plan call step activity plan call " +
        "step gate step gate proof end",
    );
    const untimed = loop.record("call").map(({ time: _, elapsed: __, ...event }) => event);
    assert.deepEqual(events.filter(({ type }) => type === "call"), untimed);
  });

  const doings = {
    claude: [
      {
        type: "assistant",
        message: { content: [{ type: "tool_use", name: "Bash", input: { command: "npm test" } }] },
      },
      { type: "assistant", message: { content: [{ type: "text", text: "Done." }] } },
      { type: "result", result: "Done." },
    ],
    codex: [
      {
        type: "item.started",
        item: { type: "command_execution", command: "/bin/bash -c 'npm test'" },
      },
      { type: "item.completed", item: { type: "agent_message", text: "Done." } },
      { type: "turn.completed" },
    ],
  };
  for (const [agent, events] of Object.entries(doings)) {
    it(`sends what ${agent} is doing`, async () => {
      const said = events.map((event) => JSON.stringify(event)).join("\n");
      using loop = project({ agent: "cat said; exit", files: { said } });
      const seen = [];
      const env = { HOME: loop.home.dir, PATH: `${loop.home.path("bin")}:${Deno.env.get("PATH")}` };
      const onEvent = ({ activity }) =>
        activity && seen.push(activity.action ?? activity.text ?? activity.type);
      await runLoop({ file: loop.path("loop.sh"), agent, maxCalls: 1, env, onEvent });
      assert.deepEqual(seen, ["Run npm test", "Done.", "finished"]);
    });
  }

  it("ends the agent at its signal, and frees the folder", async () => {
    using loop = project({ agent: "on_build() { first_time && hang; work; }" });
    const controller = new AbortController();
    const running = runLoop({ ...optionsFor(loop), signal: controller.signal });
    await until(() => loop.home.has("hanging"));
    controller.abort();
    assert.deepEqual([(await running).exit, loop.survivors()], [130, []]);
    assert.equal((await runLoop(optionsFor(loop))).exit, 0);
  });

  it("keeps a new branch and its work, whatever is thrown after a call", async () => {
    using loop = await gitProject();
    const options = optionsFor(loop);
    const onEvent = ({ type }) => {
      if (type === "end") throw new InputError("The caller's own complaint");
    };
    const env = { ...options.env, XDG_STATE_HOME: loop.home.dir, LOOP_BRANCH: "night" };
    await assert.rejects(runLoop({ ...options, env, onEvent }), /own complaint/);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
  });

  it("runs two folders side by side", async () => {
    const meeting = (other) => `on_build() { work; until [ -e "${other}" ]; do sleep 0.05; done; }`;
    using first = project();
    using second = project({ agent: meeting(first.path("1.txt")) });
    first.home.edit(
      "bin/agent",
      (code) => code.replace(/\nact\n$/, () => `\n${meeting(second.path("1.txt"))}\nact\n`),
    );
    const results = await Promise.all([first, second].map((loop) => runLoop(optionsFor(loop))));
    assert.deepEqual(results.map(({ exit }) => exit), [0, 0]);
  });

  const refusals = {
    "riffloop loop upgrade": format1,
    "its format, 3, is newer": "touch ran\n# riffloop loop format: 3\n",
    "not one of riffloop's scripts": "touch ran\n",
    "CRLF": "touch ran;\r\n# riffloop loop format: 2\r\n",
  };
  for (const [cause, script] of Object.entries(refusals)) {
    it(`refuses without running anything: ${cause}`, async () => {
      using loop = project({ files: { "loop.sh": script } });
      await assert.rejects(
        runLoop(optionsFor(loop)),
        (error) => error instanceof InputError && error.message.includes(cause),
      );
      assert.deepEqual([...Deno.readDirSync(loop.dir)].map(({ name }) => name), ["loop.sh"]);
    });
  }
});

describe("riffloop loop run", () => {
  it("prints one JSON value, with its progress on stderr", async () => {
    using loop = project();
    loop.write("other.sh", loop.read("loop.sh"));
    const { code, stdout, stderr } = await loop.shell(
      'eval "$RIFFLOOP" loop run custom 1 --file other.sh --json',
    );
    assert.deepEqual([code, JSON.parse(stdout).exit], [4, 4]);
    assert.match(stderr, /Cycle 1/);
  });

  it("takes an agent from riffloop.yaml, with a model", async () => {
    using loop = project({
      agent: 'echo "$RIFFLOOP_MODEL" >"$HOME/model"',
      files: { "riffloop.yaml": "engines: { mine: { command: [agent, --flag] } }" },
    });
    await loop.exits(0, ["mine@big"]);
    assert.deepEqual([loop.args(), loop.home.read("model")], [["--flag"], "big\n"]);
    assert.match(
      await loop.exits(2, ["ollama"]),
      /no agent "ollama": that engine cannot edit files\. Use claude, .*, mine, custom/,
    );
  });
});
