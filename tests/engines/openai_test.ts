import { once } from "node:events";
import { createServer } from "node:http";
import { ENGINE_ENV } from "../support/engine_env.ts";
import { RIFFLOOP, run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { machine } from "./stand_ins.ts";

// Neither the variable's name nor its value looks like a secret's.
const KEY = "plum.0123456789.abc";
const SCHEMA = {
  type: "object",
  properties: { a: { type: "string", minLength: 1 } },
  required: ["a"],
};

const says = (content, { finish_reason = "stop", ...more } = {}) =>
  Response.json({ choices: [{ message: { content }, finish_reason }], ...more });
const refuses = (status, error, headers = {}) => Response.json({ error }, { status, headers });

/** A project whose engine `local` is a loopback server. `chat` gets the number of each request. */
function served(
  chat,
  { settings = "model: m, key_env: PLUM", env = { PLUM: KEY }, path = "/v1" } = {},
) {
  const [requests, keys] = [[], new Set()];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const key = request.headers.get("authorization");
    keys.add(key);
    if (new URL(request.url).pathname !== "/v1/chat/completions") {
      return new Response("", { status: 404 });
    }
    return chat(requests.push({ ...await request.json(), key }));
  });
  const url = `http://127.0.0.1:${server.addr.port}${path}`;
  const yaml = `engines: { local: { type: openai, url: "${url}", ${settings} } }`;
  const box = machine({}, { files: { "project/riffloop.yaml": yaml }, env });
  return {
    ...box,
    requests,
    keys,
    close: () => server.shutdown(),
    riffloop: (...args) =>
      run([...RIFFLOOP, ...args], {
        cwd: box.project,
        clearEnv: true,
        env: { ...ENGINE_ENV, ...env },
      }),
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      box[Symbol.dispose]();
    },
  };
}

describe("type: openai", () => {
  it("sends the prompt, the key and a strict schema, and reads what was used", async () => {
    const usage = { prompt_tokens: 4, completion_tokens: 2, cost: 0.5 };
    await using box = served(() => says("<think>Hm.</think>\nHello", { usage, model: "m-1" }));
    assert.deepEqual(await box.ask("local", { prompt: "Hi", schema: SCHEMA }), {
      text: "Hello",
      model: "m-1",
      inputTokens: 4,
      outputTokens: 2,
      costUsd: 0.5,
    });
    const [{ key, model, messages, response_format }] = box.requests;
    assert.deepEqual([key, model, messages], [`Bearer ${KEY}`, "m", [{
      role: "user",
      content: "Hi",
    }]]);
    assert.deepEqual(response_format.json_schema.schema.properties, { a: { type: "string" } });
  });

  for (const path of ["/v1/", "/v1/chat/completions"]) {
    it(`needs no key or model, and takes a url that ends in ${path}`, async () => {
      await using box = served(() => says("Hello"), { settings: "", path });
      assert.equal((await box.ask("local")).text, "Hello");
      assert.deepEqual([box.requests[0].key, "model" in box.requests[0]], [null, false]);
    });
  }

  it("asks a local server directly, by its path alone, as llama.cpp needs", async () => {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      response.end(JSON.stringify({ choices: [{ message: { content: "Hello" } }] }));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const address = `http://127.0.0.1:${server.address().port}`;
    const files = {
      "project/riffloop.yaml": `engines: { a: { type: openai, url: "${address}/v1" } }`,
    };
    using box = machine({}, { files, env: { HTTP_PROXY: address } });
    await box.ask("a").finally(() => server.close());
    assert.deepEqual(asked, ["/v1/models", "/v1/chat/completions"]);
  });

  it("asks again without a schema that the server refuses", async () => {
    await using box = served((number) => number === 1 ? refuses(400, "no schemas") : says("{}"));
    assert.equal((await box.ask("local@other/m:free", { schema: SCHEMA })).text, "{}");
    assert.deepEqual(box.requests.map((it) => [it.model, "response_format" in it]), [
      ["other/m:free", true],
      ["other/m:free", false],
    ]);
  });

  it("reads a reply in parts, and leaves a word that stands in for a key", async () => {
    const parts = [{ type: "text", text: "It is " }, { type: "text", text: "not-needed" }];
    await using box = served(() => says(parts), { env: { PLUM: "not-needed" } });
    assert.equal((await box.ask("local")).text, "It is not-needed");
  });

  it("is sent no key by doctor", async () => {
    await using box = served(() => says("Hello"));
    assert.equal((await box.diagnose()).engines.at(-1).state, "installed");
    assert.deepEqual([...box.keys], [null]);
  });

  it("waits out a short limit", async () => {
    await using box = served((number) =>
      number === 1 ? refuses(429, "Slow", { "retry-after": "1" }) : says("Hello")
    );
    assert.equal((await box.ask("local")).text, "Hello");
  });

  for (
    const [what, answer, message] of [
      [
        "a long limit",
        () => refuses(429, { message: "Slow" }, { "retry-after": "3600" }),
        /rate limited: HTTP 429: Slow/,
      ],
      [
        "no credit",
        () => refuses(429, { message: "No", code: "insufficient_quota" }),
        /Add credit/,
      ],
      [
        "an error under 200",
        () => refuses(200, { message: "No", code: 401 }),
        /signed out: HTTP 401.*Check the key in PLUM/,
      ],
      [
        "a wrong model or path",
        () => new Response("<html>", { status: 404 }),
        /HTTP 404.*ends in \/v1/,
      ],
      ["a cut reply", () => says("Half", { finish_reason: "length" }), /malformed: .*cut short/],
      ["no text", () => says(null), /empty/],
      ["some other server", () => new Response("<html>"), /not a chat completion/],
    ]
  ) {
    it(`reports ${what} after one request`, async () => {
      await using box = served(answer);
      assert.match((await box.ask("local")).message, message);
      assert.equal(box.requests.length, 1);
    });
  }

  it("names a variable that is unset or unusable, and a server that is down", async () => {
    for (
      const [env, message] of [[{}, /PLUM is not set/], [{ PLUM: "a\nb" }, /PLUM holds a space/]]
    ) {
      await using box = served(() => says("Hello"), { env });
      assert.match((await box.ask("local")).message, message);
    }
    await using box = served(() => says("Hello"));
    await box.close();
    assert.match((await box.ask("local")).message, /nothing answers at .*Start the server/);
  });

  for (
    const [what, answer] of [
      ["a refusal", () => refuses(401, { message: `Bad key ${KEY}` })],
      ["a reply", () => says(`ANSWER: ${KEY}\nQUESTION: Why ${KEY}?`)],
      ["output that is no reply", () => new Response(`You sent ${KEY}`)],
    ]
  ) {
    it(`keeps the key out of every file and message, though ${what} quotes it`, async () => {
      await using box = served(answer);
      const { stdout, stderr } = await box.riffloop(
        "rally",
        "--topic=x",
        "--rounds=1",
        "--host=local",
        "--backend=local",
      );
      const files = (await run(["grep", "-r", "", box.project])).stdout;
      assert.match(files, /\*\*\*/);
      assert.ok(!(stdout + stderr + files).includes(KEY));
    });
  }

  it("saves output that holds no reply, and names the file", async () => {
    await using box = served(() => Response.json({ answer: "Paid for" }));
    const { stdout, stderr } = await box.riffloop(
      "rally",
      "--topic=x",
      "--name=r",
      "--host=local",
      "--backend=local",
    );
    const [path] = /calls\/\S+\.output\.txt/.exec(stdout + stderr);
    assert.match(box.read(`project/sessions/r/${path}`), /Paid for/);
  });

  for (
    const [settings, message] of [
      ["type: openai", /needs a url/],
      ['url: "http://localhost/v1"', /need type: openai/],
      ['type: openai, url: "localhost:8080"', /must be an address/],
      [`type: openai, url: "http://me:${KEY}@localhost"`, /no user or password/],
      [`type: openai, url: "http://localhost", key_env: ${KEY}`, /not the key itself/],
      [
        'type: openai, url: "http://localhost", key_env: hf_madeUpMadeUpMadeUpMadeUp',
        /not the key itself/,
      ],
    ]
  ) {
    it(`refuses { ${settings} }, and repeats no key`, async () => {
      using box = machine({}, {
        files: { "project/riffloop.yaml": `engines: { local: { ${settings} } }` },
      });
      const refusal = await box.ask("local");
      assert.match(refusal.message, message);
      assert.ok(!refusal.message.includes(KEY));
    });
  }
});
