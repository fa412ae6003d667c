import * as z from "../../lib/files/zod.ts";
import { EngineError, listSessions, openSession, startFlow } from "../../mod.ts";
import { project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const start = (p, play, settings = {}) =>
  startFlow({ kind: "mine", play }, { ...p.options, settings });
const chain = async ({ ask, report }) => {
  const first = await ask("first", { engine: "a", prompt: "One" });
  report(`# ${first}`);
  return await ask("second", { engine: "b", prompt: first });
};

describe("a flow of one's own", () => {
  it("is read without a call, stepped one call at a time, and never pays twice", async () => {
    using p = project({ a: () => "A", b: () => "<think>A draft</think>\n\x1b[1mB" });
    const session = await start(p, chain);
    const seen = [];
    for (const go of ["read", "step", "read", "step", "run"]) {
      seen.push(`${(await session[go]()).status} ${p.calls.length}`);
    }
    assert.deepEqual(seen, ["running 0", "running 1", "running 1", "done 2", "done 2"]);
    const { result, usage } = await session.read();
    assert.deepEqual([result, usage.costUsd, usage.inputTokens], ["B", 0.5, 200]);
  });

  it("is never played by a built-in flow that has come to share its kind", async () => {
    using p = project();
    await (await start(p, chain)).run();
    p.edit("sessions/s/session.md", (text) => text.replace("kind: mine", "kind: rally"));
    assert.deepEqual((await listSessions(p)).map(({ status }) => status), ["done"]);
  });

  it("may read a reply asynchronously, without the thinking that came first", async () => {
    using p = project({ a: ({ nth }) => nth === 1 ? "bad" : "Say 1?\n</think>\n2" });
    const read = (text) => Promise.resolve(text).then(JSON.parse);
    const session = await start(p, ({ ask }) => ask("n", { engine: "a", prompt: "One", read }));
    assert.equal((await session.run()).result, 2);
  });

  it("keeps a reply whose engine gave nonsense for its cost", async () => {
    using p = project();
    p.options.engines.a = { ask: () => ({ text: "A", costUsd: NaN, inputTokens: null, model: 4 }) };
    const { result, usage } =
      await (await start(p, ({ ask }) => ask("n", { engine: "a", prompt: "One" }))).run();
    assert.deepEqual([result, usage.costUsd], ["A", null]);
  });

  it("waits for every manual reply at once, while the other calls finish", async () => {
    using p = project();
    const session = await start(p, async ({ ask }) => {
      const engines = ["manual:x", "a", "manual:y"];
      // A catch cannot swallow the wait.
      const asks = engines.map((engine, n) => ask(`q${n}`, { engine, prompt: "Hi" }).catch(String));
      return await Promise.all(asks);
    });
    const { status, waiting } = await session.run();
    assert.deepEqual([status, p.read(waiting[1].prompt), p.calls.length], ["waiting", "Hi", 1]);
    p.write(waiting[0].reply, "\ufeffone\r\ntwo\r\n");
    p.write(waiting[1].reply, "\n");
    assert.deepEqual((await session.run()).waiting, [waiting[1]]);
    p.write(waiting[1].reply, "y");
    assert.equal((await session.run()).result[0], "one\ntwo");
  });

  it("fails when `ask` fails, but may carry on after `attempt`", async () => {
    using p = project({ a: () => Promise.reject(new EngineError("signed out", "Sign in.")) });
    const session = await start(p, async ({ ask, attempt }) => {
      const { ok } = await attempt("try", { engine: "a", prompt: "x" });
      await ask("need", { engine: "a", prompt: `${ok}` });
    });
    const { status, error, failures } = await session.run();
    assert.deepEqual([status, failures.length, p.calls[1].prompt], ["failed", 2, "false"]);
    assert.match(error, /need: .*Sign in/);
  });

  it("saves a reply that is in flight when the flow throws", async () => {
    using p = project();
    const session = await start(p, async ({ ask }) => {
      await Promise.all([
        ask("slow", { engine: "a", prompt: "x" }),
        Promise.reject(new Error("bug")),
      ]);
    });
    await assert.rejects(session.run(), /bug/);
    assert.ok(p.has("sessions/s/calls/slow.reply.md"));
  });

  it("gets its settings back as it gave them, checked if it has a schema", async () => {
    using p = project();
    const settings = { size: 3, text: "3", list: [true, null], lines: "a\n---\nb\n" };
    const session = await start(p, (context) => Promise.resolve(context.settings), settings);
    assert.deepEqual((await session.run()).result, settings);
    const flow = { kind: "mine", settings: z.object({ size: z.string() }), play: chain };
    await assert.rejects(
      (await openSession("s", { dir: p.dir, flow })).read(),
      /size must be text/,
    );
  });

  it("refuses a call whose name is a path, or is used twice", async () => {
    for (const names of [["../x"], ["x", "X"]]) {
      using p = project();
      const session = await start(p, async ({ ask }) => {
        for (const name of names) await ask(name, { engine: "a", prompt: "x" });
      });
      await assert.rejects(session.run(), /Cannot (name a call|ask "X" twice)/);
      assert.equal(p.calls.length, names.length - 1);
    }
  });

  it("can be listed and read, but not run, without its script", async () => {
    using p = project();
    const session = await start(p, ({ ask, report }) => {
      report("# Mine");
      return ask("q", { engine: "manual", prompt: "x" });
    });
    const state = await session.run();
    const stranger = await openSession("s", { dir: p.dir });
    assert.deepEqual(await stranger.read(), state);
    assert.equal((await listSessions({ dir: p.dir }))[0].status, "waiting");
    await assert.rejects(stranger.run(), /"mine", is not built in/);
  });
});
