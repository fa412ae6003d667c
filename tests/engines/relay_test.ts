import { assert, describe, it } from "../support/testing.ts";
import { machine, mockOllama } from "./stand_ins.ts";

const relay = "phone-a-friend";
const withRelay = (code, options) =>
  machine({ [relay]: code, codex: "", gemini: "", agy: "" }, options);

describe("the phone-a-friend relay", () => {
  it("is run read-only, and sees the project only with repo", async () => {
    using box = withRelay("echo Working >&2; echo Hello");
    assert.equal(
      (await box.ask("codex@big", { relay, repo: true, prompt: "Why?" })).text,
      "Hello\n",
    );
    await box.ask("codex", { relay });
    const [reading, blind] = box.calls();
    assert.deepEqual(reading.args, [
      ...["--to", "codex", "--model", "big", "--repo", box.project],
      ...["--sandbox", "read-only", "--prompt", "Why?"],
    ]);
    assert.ok(!blind.flag("--repo").startsWith(box.dir));
  });

  it("gets Gemini's model order and escaping from riffloop", async () => {
    using box = withRelay(`case $4 in *flash) echo 'status: 429' >&2; exit 1;; esac; echo Hello`);
    assert.equal((await box.ask("gemini", { relay, prompt: "@x" })).model, "gemini-2.5-pro");
    assert.match(box.calls()[1].flag("--prompt"), /^\\@x/);
  });

  it("knows agy as antigravity", async () => {
    using box = withRelay("echo Hello");
    await box.ask("agy", { relay });
    assert.equal(box.calls().at(-1).flag("--to"), "antigravity");
  });

  it("gives Ollama a model and an address with a scheme", async () => {
    await using server = mockOllama();
    using box = withRelay("echo Hello", server);
    await box.ask("ollama", { relay });
    const [{ flag, env }] = box.calls();
    assert.deepEqual([flag("--model"), env.OLLAMA_HOST], [
      "first:latest",
      `http://${server.env.OLLAMA_HOST}`,
    ]);
  });

  it("does not take an echoed prompt for the cause of a failure", async () => {
    using box = withRelay('for last; do :; done; echo "$last" >&2; echo Crashed >&2; exit 1');
    const { kind, message } = await box.ask("codex", { relay, prompt: "What is\nstatus 429?" });
    assert.equal(kind, "failed");
    assert.match(message, /code 1: Crashed\./);
  });

  it("refuses a prompt too long for one argument", async () => {
    using box = withRelay("echo Hello");
    assert.match(
      (await box.ask("codex", { relay, prompt: "x".repeat(140_000) })).message,
      /120 KiB/,
    );
    assert.deepEqual(box.calls(), []);
  });

  it("gives the install command of whichever program is missing", async () => {
    using noRelay = machine({ codex: "" });
    using noBackend = machine({ [relay]: "" });
    assert.match((await noRelay.ask("codex", { relay })).message, /-g @\w+\/phone-a-friend`/);
    assert.match((await noBackend.ask("codex", { relay })).message, /-g @openai\/codex`/);
  });
});
