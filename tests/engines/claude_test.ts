import { assert, describe, it } from "../support/testing.ts";
import { machine, prints } from "./stand_ins.ts";

const result = (fields) => ({ type: "result", subtype: "success", is_error: false, ...fields });
const GOOD = result({
  result: "Mind the rate_limit.",
  total_cost_usd: 0.25,
  modelUsage: { main: { outputTokens: 7 }, chores: { outputTokens: 1 } },
  usage: {
    input_tokens: 70,
    cache_creation_input_tokens: 10,
    cache_read_input_tokens: 20,
    output_tokens: 7,
  },
});

describe("claude", () => {
  it("is asked on stdin, with no tools, away from the project", async () => {
    using box = machine({ claude: prints(GOOD) });
    assert.deepEqual(await box.ask("claude@opus", { prompt: "/context" }), {
      text: "Mind the rate_limit.",
      model: "main",
      inputTokens: 100,
      outputTokens: 7,
      costUsd: 0.25,
    });
    const [{ flag, env, input }] = box.calls();
    assert.deepEqual([flag("--tools"), flag("--model"), input], ["", "opus", "Prompt:\n/context"]);
    assert.equal(env.CLAUDE_CODE_DISABLE_ATTACHMENTS, "1");
    assert.ok(!env.PWD.startsWith(box.dir));
    assert.throws(() => Deno.statSync(env.PWD), Deno.errors.NotFound);
  });

  it("gets a schema with no draft named, and gives the structured value", async () => {
    using box = machine({
      claude: prints(result({ result: "Done.", structured_output: { a: 1 } })),
    });
    const { text } = await box.ask("claude", { schema: { $schema: "2020-12", type: "object" } });
    assert.deepEqual(JSON.parse(text), { a: 1 });
    assert.equal(box.calls()[0].flag("--json-schema"), '{"type":"object"}');
  });

  it("is read when a verbose setting makes it print a list", async () => {
    using box = machine({ claude: prints([{ type: "system" }, GOOD]) });
    assert.equal((await box.ask("claude")).text, GOOD.result);
  });

  it("keeps its reply when it does not exit after the result", async () => {
    using box = machine({ claude: `${prints(GOOD)}; sleep 600` });
    assert.partialDeepStrictEqual(await box.ask("claude"), { text: GOOD.result, costUsd: 0.25 });
  });

  const refused = (fields) => prints(result({ is_error: true, ...fields }));
  for (
    const [what, code, kind, message] of [
      [
        "an error under exit 0",
        refused({ api_error_status: 429, result: "Slow" }),
        "rate limited",
        /Slow/,
      ],
      ["no key", refused({ result: "Not logged in" }), "signed out", /`claude auth login`/],
      ["a result and exit 1", `${prints(GOOD)}; exit 1`, "failed", /code 1/],
      ["an unknown flag", "echo 'unknown option' >&2; exit 1", "failed", /unknown option/],
      ["other output", "echo hello", "malformed", /no result/],
      ["silence", "", "empty", /printed nothing/],
    ]
  ) {
    it(`reports ${what} as ${kind}`, async () => {
      using box = machine({ claude: code });
      const failure = await box.ask("claude");
      assert.equal(failure.kind, kind);
      assert.match(failure.message, message);
    });
  }

  it("never has a key from the environment repeated in a failure", async () => {
    const env = { ANTHROPIC_API_KEY: "made-up-0123456789" };
    using box = machine({ claude: 'echo "bad $ANTHROPIC_API_KEY in $HOME" >&2; exit 1' }, { env });
    assert.match((await box.ask("claude")).message, /: bad \[ANTHROPIC_API_KEY\] in ~\. /);
  });

  it("gives its install command when it is missing", async () => {
    using box = machine({});
    const { message } = await box.ask("claude");
    assert.match(message, /`npm install -g @anthropic-ai\/claude-code`.*"manual"/);
  });
});
