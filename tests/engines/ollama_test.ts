import { assert, describe, it } from "../support/testing.ts";
import { machine, mockOllama } from "./stand_ins.ts";

const answers = (fields) => () =>
  Response.json({
    message: { content: "Hello" },
    done: true,
    prompt_eval_count: 4,
    eval_count: 2,
    ...fields,
  });

describe("ollama", () => {
  it("uses its first model, with the schema and room for the whole prompt", async () => {
    await using server = mockOllama({ chat: answers() });
    using box = machine({}, server);
    const prompt = "word ".repeat(10_000);
    const reply = await box.ask("ollama", { prompt, schema: { type: "object" } });
    assert.deepEqual(reply, {
      text: "Hello",
      model: "first:latest",
      inputTokens: 4,
      outputTokens: 2,
    });
    const [{ messages, stream, truncate, format, options }] = server.chats;
    assert.deepEqual(
      [messages[0].content, stream, truncate, format, options.num_ctx],
      [prompt, false, false, { type: "object" }, 32768],
    );
  });

  it("is reached by a name from riffloop.yaml, and not through a proxy", async () => {
    await using server = mockOllama({ chat: answers() });
    await using proxy = mockOllama({ chat: answers() });
    const files = { "project/riffloop.yaml": "engines: { qwen: { type: ollama, model: first } }" };
    const env = {
      OLLAMA_HOST: `http://${server.env.OLLAMA_HOST}/`,
      HTTP_PROXY: `http://${proxy.env.OLLAMA_HOST}`,
    };
    using box = machine({}, { files, env });
    assert.equal((await box.ask("qwen")).model, "first");
    assert.deepEqual([server.chats.length, proxy.chats.length], [1, 0]);
  });

  it("passes over models that only embed, or that run in the cloud", async () => {
    const models = [
      "nomic-embed-text:latest",
      { name: "bge-m3:latest", details: { family: "bert" } },
      { name: "vectors:1b", capabilities: ["embedding"] },
      "gpt-oss:120b-cloud",
      { name: "far:latest", remote_host: "https://ollama.com:443" },
      "qwen3:8b",
    ];
    await using server = mockOllama({ models, chat: answers() });
    using box = machine({}, server);
    assert.equal((await box.ask("ollama")).model, "qwen3:8b");
    models.pop();
    assert.match((await box.ask("ollama")).message, /no local chat model, only nomic/);
  });

  const tooLong = () =>
    Response.json({ error: "the input length exceeds the context length" }, { status: 400 });
  for (
    const [what, name, setup, message] of [
      ["no models", "ollama", { models: [] }, /no models\. Run `ollama pull qwen3`/],
      ["an unknown model", "ollama@x", {}, /only first:latest, second:8b\. Run `ollama pull x`/],
      [
        "a cut reply",
        "ollama",
        { chat: answers({ done_reason: "length" }) },
        /malformed: .*cut off/,
      ],
      ["a prompt that cannot fit", "ollama", { chat: tooLong }, /Give it less context/],
      ["some other server", "ollama", { chat: () => new Response("<html>") }, /is not Ollama's/],
    ]
  ) {
    it(`explains ${what}`, async () => {
      await using server = mockOllama(setup);
      using box = machine({}, server);
      assert.match((await box.ask(name)).message, message);
    });
  }

  it("explains a server that has stopped", async () => {
    const server = mockOllama();
    await server[Symbol.asyncDispose]();
    using box = machine({}, server);
    assert.match(
      (await box.ask("ollama")).message,
      /nothing answers at .*`ollama serve`.*"manual"/,
    );
  });
});
