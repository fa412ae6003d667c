import { assert, describe, it } from "../support/testing.ts";
import { machine, prints } from "./stand_ins.ts";

const says = (text) => ({ type: "item.completed", item: { type: "agent_message", text } });
const DONE = { type: "turn.completed", usage: { input_tokens: 100, output_tokens: 7 } };

describe("codex", () => {
  it("gives its last message, past errors that it recovered from", async () => {
    const stumble = { type: "error", message: "Reconnecting... 1/5 (unexpected status 503)" };
    using box = machine({ codex: prints(says("Looking."), stumble, says("Found."), DONE) });
    assert.deepEqual(await box.ask("codex"), { text: "Found.", inputTokens: 100, outputTokens: 7 });
    const [{ args, flag }, ...others] = box.calls();
    assert.deepEqual([flag("-s"), args.includes("shell_tool"), others], ["read-only", true, []]);
    assert.match(args.join(" "), /--disable image_generation/);
  });

  it("fails when the turn fails after half a message", async () => {
    const failed = {
      type: "turn.failed",
      error: { message: "stream disconnected before completion" },
    };
    using box = machine({ codex: prints(says("Half"), failed) });
    assert.equal((await box.ask("codex")).kind, "malformed");
  });

  it("fails when the turn never ends", async () => {
    using box = machine({ codex: prints(says("Half")) });
    assert.equal((await box.ask("codex")).kind, "malformed");
  });

  it("is stopped at the first refusal of its key", async () => {
    const message = "Reconnecting... 1/5 (unexpected status 401 Unauthorized: bad key)";
    using box = machine({ codex: `${prints({ type: "error", message })}; sleep 600` });
    assert.match((await box.ask("codex")).message, /signed out: .*bad key\. Run `codex login`/);
  });

  it("has each of the person's MCP servers turned off", async () => {
    const files = { "home/.codex/config.toml": "[mcp_servers.files]" };
    const list = prints([{ name: "files" }, { name: "a.b" }]);
    const codex = `if [ "$1" = mcp ]; then ${list}; else ${prints(says("Hi"), DONE)}; fi`;
    using box = machine({ codex }, { files });
    await box.ask("codex");
    assert.ok(
      box.calls()[1].args.includes('mcp_servers={"files"={enabled=false},"a.b"={enabled=false}}'),
    );
  });
});
