import { basename, dirname } from "node:path";
import { createSession } from "../../lib/session/folder/create_session.ts";
import { findSession } from "../../lib/session/folder/find_session.ts";
import { openSession, startFlow, startInterview, startRally, startRiff } from "../../mod.ts";
import { filesIn, project } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const create = ({ dir }, { name, title = "x" } = {}) =>
  createSession({ kind: "rally", title, settings: { topic: title } }, { dir, name });

describe("createSession", () => {
  const slugs = {
    "../x": /^x$/,
    "Don't ship the Café!": /^dont-ship-the-cafe$/,
    "빌드가 느린 이유": /^[0-9a-f]{6}$/,
    ["long words ".repeat(30)]: /^(long-words-){2}long$/,
    ["x".repeat(300)]: /^x{28}$/,
  };
  for (const [title, slug] of Object.entries(slugs)) {
    it(`gives ${title.slice(0, 22)} a safe folder`, async () => {
      using project = scratch();
      const folder = await create(project, { title });
      assert.equal(dirname(folder), project.path("sessions"));
      assert.match(basename(folder).replace(/^\d{4}-\d\d-\d\d-rally-/, ""), slug);
    });
  }

  it("numbers a folder whose name is taken", async () => {
    using project = scratch();
    const [first, ...later] = await Array.fromAsync([1, 2, 3], () => create(project));
    assert.deepEqual(later, [`${first}-2`, `${first}-3`]);
  });

  it("refuses a name that is taken or is a path, and leaves nothing behind", async () => {
    using project = scratch();
    await create(project, { name: "mine" });
    await assert.rejects(create(project, { name: "mine" }), /sessions\/mine exists/);
    for (const name of ["../x", "a/b", "a\\b", "..", ".hidden", "-x", "a:b", ""]) {
      await assert.rejects(create(project, { name }), {
        name: "InputError",
        message: /not a path/,
      });
    }
    assert.deepEqual(Object.keys(filesIn(project.dir)), ["sessions/mine/session.md"]);
  });
});

describe("findSession", () => {
  it("takes a name, a path or a unique part, and explains the rest", async () => {
    using project = scratch();
    const [short, long] = await Array.fromAsync(
      ["cache", "cache-two"],
      (name) => create(project, { name }),
    );
    const find = (reference) => findSession(project.dir, reference);
    assert.deepEqual(["cache", "sessions/cache/", `${short}/session.md`].map(find), [
      short,
      short,
      short,
    ]);
    assert.equal(find("TWO"), long);
    assert.throws(() => find("cach"), /Give more of its name:\n {2}cache\n {2}cache-two/);
    assert.throws(() => find("cahce"), /Did you mean "cache"/);
  });

  it("takes a word of the topic, or last, unless a name matches", async () => {
    using project = scratch();
    const titles = { one: "Should we drop Kafka?", two: "One big queue", three: "A queue each" };
    const [one, two] = await Array.fromAsync(
      Object.entries(titles),
      ([name, title]) => create(project, { name, title }),
    );
    const find = (reference) => findSession(project.dir, reference);
    Deno.utimeSync(`${two}/session.md`, new Date(), new Date(Date.now() + 60_000));
    assert.deepEqual(["KAFKA", "one", "last", "big queue"].map(find), [one, one, two, two]);
    assert.throws(() => find("queue"), /Give more of its name:\n {2}three\n {2}two/);
    assert.throws(() => find("afk"), /Cannot find/);
    assert.equal(await create(project, { name: "at-last" }), find("last"));
  });

  it("takes the riff, where one is needed and the rally before it fits as well", async () => {
    using project = scratch();
    const title = "Slow builds in the monorepo that we all share";
    const riff = await createSession({ kind: "riff", title, settings: { theme: title } }, project);
    await create(project, { title });
    for (const reference of ["builds", "share", "last"]) {
      assert.equal(findSession(project.dir, reference, { kind: "riff" }), riff);
    }
  });
});

describe("a script", () => {
  it("opens only the session that it names, if it asks for exact", async () => {
    using p = scratch();
    const folder = await create(p, { name: "pr-12" });
    const open = async (name, exact) => (await openSession(name, { dir: p.dir, exact })).folder;
    assert.deepEqual([await open("pr-1"), await open("pr-12", true)], [folder, folder]);
    for (const name of ["pr-1", "last"]) await assert.rejects(open(name, true), /Cannot find/);
  });

  const flow = { kind: "mine", play: ({ ask }) => ask("it", { engine: "a", prompt: "Hi" }) };
  const STARTS = {
    rally: (topic, options) => startRally({ topic, host: "a", backend: "b", rounds: 1 }, options),
    riff: (theme, options) => startRiff({ theme, engines: ["a"] }, options),
    flow: (thing, options) => startFlow(flow, { ...options, settings: { thing } }),
    interview: (objective, options) =>
      startInterview({ answers: { objective, objective_checks: [{ file: "x" }] } }, options),
  };
  for (const [kind, start] of Object.entries(STARTS)) {
    it(`runs a batch again for nothing, with reuse: ${kind}`, async () => {
      using p = project();
      const batch = async () => {
        const folders = [];
        for (const [subject, name] of [["One", "named"], ["Two"], ["Two!"]]) {
          const session = await start(subject, { ...p.options, name, reuse: true });
          assert.equal((await session.run({ yes: true })).status, "done");
          folders.push(session.folder);
        }
        return [new Set(folders), p.calls.length];
      };
      const first = await batch();
      assert.deepEqual([await batch(), first[0].size], [first, 3]);
      const other = start("Other", { ...p.options, name: "named", reuse: true });
      await assert.rejects(other, /another request started that \w+, about "One"/);
    });
  }

  it("reuses a session that was started without reuse, if it has that kind and topic", async () => {
    using p = project();
    const options = { ...p.options, reuse: true };
    const { folder } = await STARTS.riff("One", p.options);
    assert.equal((await STARTS.riff("One", options)).folder, folder);
    await assert.rejects(STARTS.riff("Two", options), /Cannot reuse sessions\/s: .* about "One"/);
    await assert.rejects(STARTS.rally("One", options), /that riff/);
  });
});
