import { assert, describe, it } from "../support/testing.ts";
import { machine, prints } from "./stand_ins.ts";

const tokens = { prompt: 50, candidates: 3, thoughts: 1 };
const GOOD = prints({ response: "Hello", stats: { models: { a: { tokens }, b: { tokens } } } });
const fails = (code, log = "A log line") =>
  `echo '${log}' >&2; ${prints({ error: { code, message: `refused ${code}` } })} >&2; exit 1`;
const UNKNOWN = fails(1, "ModelNotFoundError: gone");
const models = (box) => box.calls().map(({ flag }) => flag("--model"));

describe("gemini", () => {
  it("moves through its models in order, and adds up the tokens", async () => {
    using box = machine({
      gemini: `case $* in *flash) ${fails(429)};; *pro) ${UNKNOWN};; esac; ${GOOD}`,
    });
    assert.deepEqual(await box.ask("gemini"), {
      text: "Hello",
      model: "gemini-2.5-flash-lite",
      inputTokens: 100,
      outputTokens: 8,
    });
    assert.deepEqual(models(box), ["gemini-2.5-flash", "gemini-2.5-pro", "gemini-2.5-flash-lite"]);
  });

  it("takes its order from riffloop.yaml, and reports a real limit over a retired model", async () => {
    const files = { "project/riffloop.yaml": "engines: { gemini: { models: [old, new] } }" };
    using box = machine({ gemini: `case $* in *old) ${UNKNOWN};; esac; ${fails(503)}` }, { files });
    assert.match((await box.ask("gemini")).message, /overloaded: tried old, new: refused 503/);
    assert.deepEqual(models(box), ["old", "new"]);
  });

  it("says where to name new models when all have retired", async () => {
    using box = machine({ gemini: UNKNOWN });
    assert.match((await box.ask("gemini")).message, /engines\.gemini\.models in riffloop\.yaml/);
  });

  it("tries only a model that was named", async () => {
    using box = machine({ gemini: fails(429) });
    assert.equal((await box.ask("gemini@gemini-9")).kind, "rate limited");
    assert.deepEqual(models(box), ["gemini-9"]);
  });

  it("tries no other model when signed out", async () => {
    using box = machine({ gemini: fails(401) });
    assert.equal((await box.ask("gemini")).kind, "signed out");
    assert.equal(box.calls().length, 1);
  });

  it("fails on an error inside an exit of 0", async () => {
    const error = { type: "INVALID_STREAM", message: "ended early" };
    using box = machine({ gemini: prints({ response: "HaHaHaHa", error }) });
    assert.equal((await box.ask("gemini")).kind, "malformed");
  });

  it("is not given a prompt that it would cut short", async () => {
    using box = machine({ gemini: GOOD });
    const { message } = await box.ask("gemini", { prompt: "x".repeat(8 * 1024 * 1024 + 1) });
    assert.match(message, /over the 8192 KiB/);
    assert.deepEqual(box.calls(), []);
  });

  it("has every @ escaped", async () => {
    using box = machine({ gemini: GOOD });
    await box.ask("gemini", { prompt: "@notes.txt and \\@/etc/x", repo: true });
    assert.match(box.calls()[0].input, /^\\@notes/);
    assert.doesNotMatch(box.calls()[0].input, /(?<!\\)@/);
  });
});
