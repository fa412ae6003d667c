import { isOneModel } from "../../lib/session/seats.ts";
import { addRiffMove, startRally, startRiff } from "../../mod.ts";
import { ideasIn } from "../support/model.ts";
import { cliProject, project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { afterRound } from "./after_round.ts";

const viewOf = ({ prompt }) => /points? of view(?: to take)?: (.*)/i.exec(prompt)?.[1];

/** A judge that puts all the ideas on one card. */
const lumping = ({ kind, prompt }) =>
  kind === "judge"
    ? JSON.stringify({ clusters: [{ ideas: ideasIn(prompt).map(({ id }) => id) }] })
    : undefined;

/** The project's engines, each of which reports this model. */
function answeredBy(p, models) {
  const engines = Object.entries(p.options.engines).map(([name, { ask }]) => [name, {
    ask: async (request) => ({ ...await ask(request), model: models[name] }),
  }]);
  p.options.engines = Object.fromEntries(engines);
}

describe("the seats of one engine", () => {
  it("each have a name and a persona, cost N + 1 calls, and are not called independent", async () => {
    using p = project({ a: lumping });
    const move = await afterRound(p, { engines: ["a", "A", "a"] });
    const views = p.calls.slice(0, 3).map(viewOf);
    assert.deepEqual([p.calls.length, new Set(views).size], [4, 3]);
    for (const view of views) assert.ok(p.calls[3].prompt.includes(view));

    const { report } = await move({ reply: "And?", all: true });
    assert.deepEqual(p.calls.slice(4).map(viewOf).sort(), views.sort());
    assert.match(
      report,
      /One model, a, answered for a and a-2 and a-3[^]*judge was the model that wrote/,
    );
    assert.match(report, /agreement is not independent[^]*\[a\+a-2\+a-3\][^]*\*\*a-3 answers/);
    assert.doesNotMatch(report, /every engine/i);
  });

  it("share out the person's personas, if there are enough", async () => {
    for (
      const [personas, expected] of [[["X", "Y", "Z"], /^X; Z,Y$/], [
        ["X"],
        /^X; a sceptic.*,X; the/,
      ]]
    ) {
      using p = project();
      await afterRound(p, { engines: ["a", "a"], personas });
      assert.match(p.calls.slice(0, 2).map(viewOf).sort().join(), expected);
    }
  });

  it("can be added to later, and nothing goes stale or is asked again", async () => {
    using p = project();
    const move = await afterRound(p, { engines: ["a"] });
    p.edit("sessions/s/session.md", (text) => text.replace("- a\n", "- a\n    - a\n"));
    const { stale, result } = await move({ again: {} });
    assert.deepEqual([stale, p.calls.length, result.turns[1].merged.engines], [[], 5, [
      "a",
      "a-2",
    ]]);
  });

  it("play both sides of a rally, each with a persona, and the report names the model", async () => {
    using p = project();
    answeredBy(p, { a: "big-1" });
    const { report } = await (await p.rally({ backend: "a", rounds: 1 })).run();
    assert.equal(new Set(p.calls.slice(0, 2).map(viewOf).filter(Boolean)).size, 2);
    assert.match(report, /One model, big-1, answered for the host and the backend/);
  });
});

describe("two engines", () => {
  it("that one model answers are named as such where they agree, and to the conclusion", async () => {
    using p = project({ a: lumping });
    answeredBy(p, { a: "big-4.5", b: "vendor/big-4-5-20261101" });
    const { report } = await (await afterRound(p))({ conclude: true });
    assert.match(report, /UNIVERSAL: one model[^]*One model, big-4.5, gave all of these/);
    assert.doesNotMatch(report, /every engine/i);
    assert.match(p.calls.at(-1).prompt, /agreement is not independent/);
  });

  it("that two models answer are not", async () => {
    using p = project({ a: lumping });
    answeredBy(p, { a: "big-4.5", b: "big-4.6" });
    const { report } = await (await p.riff()).run();
    assert.match(report, /Every engine got here/);
    assert.doesNotMatch(report, /independent|judge was/);
    assert.ok(!isOneModel("", ""));
  });

  it("that word a card differently both reach the prompts, once it is picked", async () => {
    using p = project({ a: lumping });
    const move = await afterRound(p);
    const { result } = await move({ pick: ["1"] });
    await move({ again: {} });
    await move({ conclude: true });
    for (const { prompt } of p.calls.slice(3)) {
      for (const { idea_text } of result.turns[0].ideas) assert.ok(prompt.includes(idea_text));
    }
  });
});

describe("with one engine installed", () => {
  const env = { PATH: "/nowhere", OLLAMA_HOST: "not an address" };
  const only = () => {
    const p = cliProject();
    p.edit("riffloop.yaml", (text) => text.replace(/^ {2}[bc]:.*\n/gm, ""));
    return p;
  };

  it("a plain rally and a plain riff both finish, and say who plays", async () => {
    using p = only();
    const rally = await p.riffloop("rally --topic x --rounds 1", { env });
    const riff = await p.riffloop("riff --theme x", { env });
    assert.deepEqual([rally.code, riff.code, p.calls().length], [0, 0, 3 + 3]);
    assert.match(
      rally.stderr + riff.stderr,
      /Only a is ready.*both sides[^]*Only a is ready.*two seats/,
    );
  });

  it("an engine that was named is never replaced", async () => {
    using p = only();
    const { code, stderr } = await p.riffloop("rally --topic x --host gemini", { env });
    assert.deepEqual([code, p.calls()], [1, []]);
    assert.match(stderr, /gemini-cli/);
  });
});

describe("a batch that is run again after an outage", () => {
  it("carries on, and pays for nothing twice", async () => {
    const down = () => Promise.reject(new Error("down"));
    using p = project({ a: down, b: down });
    const options = { ...p.options, reuse: true };
    async function batch() {
      const riff = await startRiff({ theme: "T", engines: ["a", "b"] }, options);
      const { result } = await riff.run();
      if (result && !result.conclusion) await addRiffMove(riff, { conclude: true });
      return (await riff.run()).result.conclusion.recommendation;
    }
    const rally = async () =>
      (await (await startRally({ topic: "T", host: "a", backend: "b" }, { ...options, name: "r" }))
        .run()).status;
    await assert.rejects(batch(), /gave no ideas/);
    assert.equal(await rally(), "failed");
    p.scripts.a = p.scripts.b = null;
    p.calls.length = 0;
    assert.equal(await batch(), await batch());
    assert.deepEqual([p.calls.length, await rally()], [4, "done"]);
  });
});
