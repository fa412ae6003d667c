import stringWidth from "fast-string-width";
import { describeRound } from "../../lib/riff/round/describe_round.ts";
import { toTerminal } from "../../lib/text/terminal.ts";
import { addRiffMove, EngineError } from "../../mod.ts";
import { ideasIn } from "../support/model.ts";
import { project, timeless } from "../support/project.ts";
import { assert, describe, it, snapshot } from "../support/testing.ts";

const down = () => Promise.reject(new EngineError("signed out", "Sign in first."));
const ROUND = "sessions/s/round-1";
const labels = (p) => p.json(`${ROUND}/merged.json`).clusters.map(({ label }) => label);

describe("a riff round", () => {
  it("asks every engine at once, as one step, and then the judge", async () => {
    const all = Promise.withResolvers();
    const together = ({ engine }) => engine === "c" ? all.resolve() : all.promise;
    using p = project({ a: together, b: together, c: together });
    const riff = await p.riff({ engines: ["a", "b", "c"], personas: ["a new hire"] });
    assert.equal((await riff.step()).status, "running");
    assert.equal(new Set(p.calls.map(({ prompt }) => prompt)).size, 1);
    assert.match(p.calls[0].prompt, /a new hire[^]*3 to 4 ideas/);
    assert.equal((await riff.step()).status, "done");
    assert.deepEqual(p.kinds(), ["a ideas", "b ideas", "c ideas", "a judge"]);
    assert.deepEqual(labels(p), Array(9).fill("VERIFIED-DIVERGENT"));
  });

  it("prefers Claude as judge, hides who wrote what, and saves the real ids", async () => {
    using p = project({ zed: null, claude: null });
    const { report } = await (await p.riff({ engines: ["zed", "claude"] })).run();
    const { engine, prompt } = p.calls.at(-1);
    assert.equal(engine, "claude");
    assert.doesNotMatch(prompt, /zed|claude/);
    const written = ["claude", "zed"].flatMap((name) => p.json(`${ROUND}/${name}.json`).ideas);
    const texts = (ideas) => ideas.map(({ idea_text }) => idea_text);
    assert.notDeepEqual(texts(ideasIn(prompt)), texts(written));
    const named = p.json(`${ROUND}/judgement.json`).clusters.flatMap(({ ideas }) => ideas);
    assert.deepEqual(named.sort(), written.map(({ id }) => id));
    assert.match(report, /hallucination check had only the theme/);
  });

  it("leaves out an engine that is unusable after one correction", async () => {
    using p = project({ a: () => "prose" });
    const { status, report } = await (await p.riff()).run();
    assert.deepEqual(p.kinds(), ["a ideas", "b ideas", "a correction", "b judge"]);
    assert.equal(status, "done");
    assert.deepEqual(p.json(`${ROUND}/merged.json`).engines, ["b"]);
    assert.match(report, /no second engine could confirm anything[^]*RUNTIME-BROKEN a/);
  });

  it("says in the ledger which ideas of a reply it could not read", async () => {
    using p = project({ a: () => '[{"idea_text": "x"}, {"idea_text": "y", "mode": "proposal"}]' });
    const { report } = await (await p.riff()).run();
    assert.match(report, /UNREADABLE in the reply from a\. Cannot read idea 2: mode must be/);
  });

  it("brings a failed engine back on retry, and judges again", async () => {
    using p = project({ b: ({ nth }) => nth === 1 ? down() : undefined });
    const riff = await p.riff();
    await riff.run();
    const { stale } = await riff.run({ retry: true });
    assert.deepEqual(p.kinds().slice(3), ["b ideas", "a judge"]);
    assert.deepEqual([stale, labels(p)], [[], Array(6).fill("VERIFIED-DIVERGENT")]);
  });

  it("fails when no engine is usable", async () => {
    using p = project({ a: down, b: down });
    const riff = await p.riff();
    const { status, report } = await riff.run();
    assert.equal(status, "failed");
    assert.match(report, /Sign in first[^]*--retry/);
    assert.ok(!p.has(`${ROUND}/merged.json`));
    await assert.rejects(addRiffMove(riff, { reject: true }), /gave no ideas/);
  });

  for (
    const [judge, c, said] of [
      ["none", null, /No judge, so/],
      ["c", down, /The judge failed, so/],
      ["c", () => '{"clusters": [{"ideas": ["x"]}]}', /name none of the ideas/],
      ["c", () => '{"clusters": [{"ideas": [], "failed": ["made up"]}]}', /must be one of/],
    ]
  ) {
    it(`verifies nothing, and says ${said}`, async () => {
      using p = project({ c });
      assert.match((await (await p.riff({ judge })).run()).report, said);
      assert.deepEqual(labels(p), Array(6).fill("CANDIDATE"));
    });
  }

  it("keeps a hand edit to an engine's file, and rebuilds the file once it is deleted", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    const original = p.read(`${ROUND}/a.json`);
    p.edit(`${ROUND}/a.json`, (text) => text.replace(/"Idea \w+ \w+"/, '"My own words"'));
    const edited = await riff.run();
    assert.match(edited.report, /My own words/);
    assert.deepEqual(edited.stale, ["round-1-judge-of-2"]);
    p.remove(`${ROUND}/a.json`);
    assert.deepEqual((await riff.run()).stale, []);
    assert.deepEqual([p.read(`${ROUND}/a.json`), p.calls.length], [original, 3]);
  });

  it("follows an edit to a reply whose file is untouched", async () => {
    using p = project();
    const riff = await p.riff({ judge: "none" });
    await riff.run();
    p.write("sessions/s/calls/round-1-ideas-a.reply.md", '[{"idea_text": "Second thoughts"}]');
    assert.match((await riff.run()).report, /Second thoughts/);
  });

  it("never overwrites a judgement that a person edited, even on refresh", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    const mine = '{"clusters": [{"ideas": ["a-expand-01", "b-expand-01"]}]}';
    p.write(`${ROUND}/judgement.json`, mine);
    p.edit("sessions/s/session.md", (text) => text.replace("Slow", "Fast"));
    assert.match((await riff.run({ refresh: true })).report, /judgement\.json has your edits/);
    assert.equal(p.read(`${ROUND}/judgement.json`), mine);
    assert.deepEqual(labels(p), Array(6).fill("CANDIDATE"));
  });

  it("takes a judgement, or an engine's file, that a person wrote in place of a reply", async () => {
    using p = project();
    const riff = await p.riff({ engines: ["manual:x", "a"], judge: "manual" });
    assert.equal((await riff.run()).waiting.length, 1);
    p.write(`${ROUND}/manual-x.json`, '{"ideas": {"mode": "expand", "idea_text": "Mine"}}');
    p.write(`${ROUND}/judgement.json`, '{"clusters": [{"ideas": "manual-x-expand-01"}]}');
    assert.match((await riff.run()).report, /> Mine[^[]*\[manual-x-verified\]/);
  });

  it("puts every reply in the error, if the disk fails while the engines answer", async () => {
    const broken = Promise.withResolvers();
    const after = (text) => () => {
      if (p.calls.length === 3) {
        p.remove("sessions/s/calls");
        broken.resolve(p.write("sessions/s/calls", "not a folder"));
      }
      return broken.promise.then(() => text);
    };
    using p = project({ a: after("First"), b: after("Second"), c: after("Third") });
    const { message } = await (await p.riff({ engines: [..."abc"] })).run().catch((error) => error);
    assert.deepEqual(message.match(/First|Second|Third/g).sort(), ["First", "Second", "Third"]);
  });

  it("names the file and the key of a slip in a hand edit", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    p.edit(`${ROUND}/b.json`, (text) => text.replace("rationale", "rational"));
    await assert.rejects(riff.run(), /b\.json: ideas\[1\] has an unknown key "rational"\. Did you/);
  });

  it("leaves a merged round alone when the engines in session.md change", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    p.edit("sessions/s/session.md", (text) => text.replace("- b", "- c"));
    p.remove(`${ROUND}/b.json`);
    const { result, stale } = await riff.run();
    assert.deepEqual([result.turns[0].merged.engines, stale, p.calls.length], [["a", "b"], [], 3]);
  });

  it("never asks an engine twice, or counts it twice, when it is renamed", async () => {
    using p = project({ b: down });
    const riff = await p.riff({ engines: ["a@small", "b"], judge: "none" });
    await riff.run();
    p.edit("sessions/s/session.md", (text) => text.replace("- b", "- a@big"));
    const { result } = await riff.run({ retry: true });
    assert.deepEqual([result.turns[0].merged.engines, p.calls.length], [["a", "a-big"], 3]);
  });

  it("gives the same words their old id, and never gives an id to other words", async () => {
    const reply = (...texts) => JSON.stringify(texts.map((idea_text) => ({ idea_text })));
    using p = project({ a: ({ kind }) => kind === "ideas" ? reply("bad", "good") : undefined });
    const riff = await p.riff({ engines: ["a"] });
    await riff.run();
    p.write("sessions/s/calls/round-1-ideas-a.reply.md", reply("new", "good"));
    const { clusters } = (await riff.run()).result.turns[0].merged;
    assert.deepEqual(
      clusters.map(({ id, label, ideas }) => `${id} ${ideas[0].idea_text} ${label}`),
      [
        "a-expand-02 good VERIFIED-DIVERGENT",
        "a-expand-03 new CANDIDATE",
      ],
    );
  });

  it("asks an engine again when all its files are deleted, and does not judge again", async () => {
    using p = project();
    const riff = await p.riff();
    const { report } = await riff.run();
    for (const end of ["prompt.md", "reply.md", "meta.json"]) {
      p.remove(`sessions/s/calls/round-1-ideas-b.${end}`);
    }
    p.remove(`${ROUND}/b.json`);
    assert.equal(timeless((await riff.run()).report), timeless(report));
    assert.deepEqual(p.kinds().slice(3), ["b ideas"]);
  });

  it("keeps an engine's ideas when asking for them again fails", async () => {
    using p = project({ b: ({ nth }) => nth > 1 ? down() : undefined });
    const riff = await p.riff();
    await riff.run();
    p.remove("sessions/s/calls/round-1-ideas-b.reply.md");
    assert.match((await riff.run()).report, /Ran: a, b[^]*b\.json still stands/);
  });

  it("asks the engine that replaces a failed one, and says if an edit keeps it from the judge", async () => {
    using p = project({ b: down });
    const riff = await p.riff();
    await riff.run();
    p.edit(`${ROUND}/judgement.json`, (text) => text.replace("{", '{"reading": "Mine",'));
    p.edit("sessions/s/session.md", (text) => text.replace("- b", "- c"));
    assert.match((await riff.run()).report, /Ran: a, c[^]*judgement\.json has your edits/);
  });

  it("makes no call for a file that is added by hand", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    p.write(`${ROUND}/Me.json`, '{"active_modes": ["propose"], "ideas": [{"idea_text": "Mine"}]}');
    assert.match((await riff.run()).report, /me-propose-01` `\[me-unverified/);
    assert.equal(p.calls.length, 3);
  });

  it("says that the judge failed, even when an older judgement is there", async () => {
    using p = project({
      b: ({ nth }) => nth === 1 ? down() : undefined,
      c: ({ nth }) => nth > 1 ? down() : undefined,
    });
    const riff = await p.riff({ judge: "c" });
    await riff.run();
    assert.match((await riff.run({ retry: true })).report, /The judge, c, failed/);
    assert.deepEqual(labels(p), Array(6).fill("CANDIDATE"));
  });

  it("finds a judge's failed checks however it spells the key", async () => {
    const verdicts = [{ Failed_Checks: "Hallucination" }, { failed: ["none"] }, { failed: null }];
    const c = ({ prompt }) =>
      JSON.stringify({
        clusters: ideasIn(prompt).map(({ id }, n) => ({ ideas: [id], ...verdicts[n] })),
      });
    using p = project({ c });
    await (await p.riff({ judge: "c" })).run();
    assert.deepEqual(labels(p), Array(5).fill("VERIFIED-DIVERGENT"));
  });

  it("tells apart two models of one engine", async () => {
    using p = project();
    await (await p.riff({ engines: ["a@x:7b", "a@org/y", "b@z"] })).run();
    assert.deepEqual(p.json(`${ROUND}/merged.json`).engines, ["a-org-y", "a-x-7b", "b"]);
  });
});

snapshot("the matrix at 80 columns", async () => {
  const reply = (...ideas) => ({ kind, prompt }) => {
    if (kind === "ideas") {
      return JSON.stringify(ideas.map(([mode, idea_text]) => ({ mode, idea_text })));
    }
    const groups = Map.groupBy(ideasIn(prompt), ({ idea_text }) => idea_text.slice(0, 4));
    return JSON.stringify({
      clusters: [...groups.values()].map((g) => ({ ideas: g.map((i) => i.id) })),
    });
  };
  using p = project({
    a: reply([
      "expand",
      "빌드가 느린 것이 아니라 기다리는 동안 아무 말도 하지 않는 것이 문제일 수 있다. ".repeat(2),
    ], ["subtract", "Drop the nightly build"]),
    b: reply(["propose", "Cache | everything, ".repeat(8)], ["subtract", "Drop nightlies"]),
  });
  const { result } = await (await p.riff({ mode: "all" })).run();
  const drawn = toTerminal(describeRound(result.turns[0]), { columns: 80, color: false });
  assert.ok(drawn.split("\n").every((line) => stringWidth(line) <= 80));
  return drawn;
});
