import { EngineError } from "../../lib/errors.ts";
import { openClient } from "../../lib/engines/client.ts";
import { InputError } from "../../lib/errors.ts";
import { LIMITS } from "../../lib/files/limits.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const prompt = "Say something.";

function clientWith(engines, yaml = "") {
  using project = scratch({ "riffloop.yaml": yaml });
  return openClient(project.dir, { engines });
}

const askOwn = (ask, { yaml, ...call } = {}) =>
  clientWith({ own: { ask } }, yaml).ask("own", { prompt, ...call });

describe("EngineClient.check", () => {
  const client = clientWith({ Own: {} }, "engines: { qwen: { type: ollama } }");

  it("accepts built-in, configured, scripted and manual engines in any case", () => {
    for (const name of ["Claude@opus", "qwen", "own", "manual", "MANUAL:web"]) {
      client.check(name);
      assert.throws(() => client.check(`x${name}`), { name: "InputError" });
    }
  });

  it("suggests the nearest name and lists the rest", () => {
    assert.throws(() => client.check("codx"), {
      name: "InputError",
      message:
        /Did you mean "codex"\? .*claude, codex, gemini, agy, .*, ollama, qwen, own, manual\.$/,
    });
  });

  it("refuses names that every object has, paths, flags and Gemini's aliases", () => {
    for (const name of ["constructor", "../x", "claude@--x", "gemini@auto", "gemini@Flash"]) {
      assert.throws(() => client.check(name), InputError, name);
    }
  });

  it("refuses a script's engine whose name is reserved", () => {
    assert.throws(() => clientWith({ Merged: {} }), /"Merged" is a reserved name/);
  });
});

describe("EngineClient.preflight", () => {
  it("passes manual, and reports what a script's engine throws", async () => {
    const client = clientWith({ own: { preflight: () => Promise.reject(new Error("no GPU")) } });
    await client.preflight("manual:web", { relay: "phone-a-friend" });
    await assert.rejects(client.preflight("own"), {
      name: "EngineError",
      message: /own: no GPU\./,
    });
  });

  it("refuses to relay to an engine that the relay does not know", async () => {
    const client = clientWith({ own: {} });
    await assert.rejects(client.preflight("own", { relay: "phone-a-friend" }), InputError);
  });
});

describe("EngineClient.ask", () => {
  it("prefers the model in the name to the one in riffloop.yaml", async () => {
    const own = { ask: ({ model }) => Promise.resolve({ text: model }) };
    const client = clientWith({ claude: own }, "engines: { claude: { model: set } }");
    assert.partialDeepStrictEqual(await client.ask("claude", { prompt }), {
      text: "set",
      model: "set",
    });
    assert.equal((await client.ask("claude@named", { prompt })).text, "named");
  });

  it("tells an engine where the project is only with repo", async () => {
    const ask = ({ repo }) => ({ text: String(repo) });
    assert.equal((await askOwn(ask)).text, "undefined");
    assert.match((await askOwn(ask, { repo: true })).text, /^\/.*riffloop-test-/);
  });

  it("accepts a reply that talks about errors", async () => {
    const text = "Error: status 429, rate_limit exceeded; not logged in.";
    assert.equal((await askOwn(() => ({ text }))).text, text);
  });

  for (
    const [what, kind, ask] of [
      ["a blank reply", "empty", () => ({ text: " \n" })],
      ["a bare string", "malformed", () => "hello"],
      ["no value", "malformed", () => {}],
      ["too many bytes", "malformed", () => ({ text: "é".repeat(LIMITS.reply / 2 + 1) })],
      ["a bug", "failed", () => null.text],
      ["a thrown string", "failed", () => Promise.reject("no")],
    ]
  ) {
    it(`reports ${what} as ${kind}`, () =>
      assert.rejects(askOwn(ask), { name: "EngineError", kind }));
  }

  it("tries again after an overload, twice at most, and after nothing else", async () => {
    const callsMade = async (kind, failures) => {
      let calls = 0;
      const ask = () =>
        calls++ < failures ? Promise.reject(new EngineError(kind, "no")) : { text: "yes" };
      const outcome = await askOwn(ask).catch((error) => error);
      return [calls, outcome.text ?? outcome.kind];
    };
    const cases = [["overloaded", 1], ["overloaded", 9], ["signed out", 9], ["rate limited", 9]];
    assert.deepEqual(
      await Promise.all(cases.map((failing) => callsMade(...failing))),
      [[2, "yes"], [3, "overloaded"], [1, "signed out"], [1, "rate limited"]],
    );
  });

  it("keeps the deadline when an engine ignores its signal", async () => {
    await assert.rejects(askOwn(() => new Promise(() => {}), { yaml: "timeout: 0.05" }), {
      kind: "timed out",
      message: /no reply within 0.05 s\. .*raise timeout in riffloop.yaml/,
    });
  });

  it("throws the caller's own reason when cancelled, before or during a call", async () => {
    const cancel = new AbortController();
    const reason = new Error("stop");
    let calls = 0;
    const ask = () => {
      calls++;
      cancel.abort(reason);
      throw new Error("interrupted");
    };
    for (const _ of ["during", "before"]) {
      await assert.rejects(askOwn(ask, { signal: cancel.signal }), (error) => error === reason);
    }
    assert.equal(calls, 1);
  });

  it("gives a failure as one short printable line", async () => {
    const cause = `\x1b[31mbad\x1b[0m\nfile /home/pat/app/x.py ${"word ".repeat(9999)}`;
    const { message } = await askOwn(() => Promise.reject(new Error(cause))).catch((error) =>
      error
    );
    assert.match(message, /^Cannot ask own: bad file …\/x\.py [word ]{200,300}…\. Check it/);
  });
});
