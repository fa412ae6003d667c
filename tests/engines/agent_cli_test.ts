import { toolAction } from "../../lib/engines/adapters/common/agent_cli.ts";
import { assert, describe, it } from "../support/testing.ts";
import { machine, prints } from "./stand_ins.ts";

describe("an agent that exits 0 with output of an unknown shape", () => {
  for (const name of ["claude", "codex", "gemini", "agy", "opencode", "copilot", "pi"]) {
    it(`has it kept, without its secrets: ${name}`, async () => {
      const event = { kind: "new", words: "Add GET /api/v1/users", key: "made-up-key" };
      using box = machine({ [name]: prints(event) }, { env: { MY_KEY: "made-up-key" } });
      const { kind, output } = await box.ask(name);
      assert.match(kind, /malformed|empty/);
      assert.deepEqual(JSON.parse(output), { ...event, key: "[MY_KEY]" });
    });
  }
});

describe("opencode", () => {
  it("keeps its reply when it does not exit, and is not ended when only a subagent has finished", async () => {
    const logs = (message, id) => `echo 'level=INFO message=${message} session.id=${id}' >&2`;
    const opencode = [
      logs("loop", "own"),
      logs('"exiting loop"', "sub"),
      "sleep 3.5",
      logs('"exiting loop"', "own"),
      prints({ type: "text", part: { text: "Hello" } }, {
        type: "step_finish",
        part: { reason: "stop" },
      }),
      "sleep 600",
    ].join("; ");
    using box = machine({ opencode });
    assert.equal((await box.ask("opencode")).text, "Hello");
  });

  it("is started again if another has its database, but not without end", async () => {
    const reply = prints({ type: "text", part: { text: "Hello" } }, {
      type: "step_finish",
      part: { reason: "stop" },
    });
    const lose = "echo 'Error: database is locked' >&2; exit 1";
    using once = machine({ opencode: `[ -e ~/tried ] || { touch ~/tried; ${lose}; }; ${reply}` });
    assert.equal((await once.ask("opencode")).text, "Hello");
    using always = machine({ opencode: lose });
    assert.match((await always.ask("opencode")).message, /database was in use/);
    assert.equal(always.calls().length, 3);
  });

  it("keeps the settings that a person has in its variable", async () => {
    const own = { model: "a/b", agent: { mine: {} } };
    using box = machine({ opencode: "" }, {
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(own) },
    });
    await box.ask("opencode");
    const { model, agent } = JSON.parse(box.calls()[0].env.OPENCODE_CONFIG_CONTENT);
    assert.deepEqual([model, Object.keys(agent)], ["a/b", ["mine", "riffloop"]]);
  });
});

describe("toolAction", () => {
  it("gives each agent's tools the same few words", () => {
    for (
      const [tool, input, action] of [
        ["Bash", { description: "Test", command: "npm test" }, "Run npm test"],
        ["view", { path: "a.ts" }, "Read a.ts"],
        ["write", { content: "x", filePath: "a.ts" }, "Write a.ts"],
        ["replace_file_content", { TargetFile: "a.ts" }, "Edit a.ts"],
        ["grep", { path: "src", pattern: "TODO" }, "Grep TODO"],
        ["todowrite", { path: [1] }, "todowrite"],
        ["ls", null, "List"],
      ]
    ) assert.equal(toolAction(tool, input), action);
  });
});
