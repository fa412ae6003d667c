import { addRiffMove, EngineError, startRiff } from "../../mod.ts";
import { ideasIn } from "../support/model.ts";
import { project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";

async function afterRound(p, request = {}) {
  const riff = await p.riff(request);
  await riff.run();
  return async (move) => {
    await addRiffMove(riff, move);
    return await riff.run();
  };
}

describe("the riff dialogue", () => {
  const IDS = ["a-expand-01", "B-EXPAND-01", "a-expand-02", "b-expand-02"];
  for (const [count, aim] of [[1, /Drill into/], [2, /Weave/], [3, /Weave/], [4, /one axis/]]) {
    it(`answers a pick of ${count} with one call that says ${aim}`, async () => {
      using p = project();
      const move = await afterRound(p);
      const { result, report } = await move({ pick: IDS.slice(0, count) });
      assert.deepEqual(p.kinds().slice(3), ["a talk"]);
      assert.match(p.calls[3].prompt, aim);
      assert.equal(result.turns[1].picked.length, count);
      assert.match(report, /## Round 1[^]*## You picked[^]*> Talk [^]*interview --from s/);
    });
  }

  it("passes on a reply, and remembers it in later turns", async () => {
    using p = project();
    const move = await afterRound(p);
    await move({ reply: "We have {{no}} budget" });
    await move({ again: {} });
    assert.ok(p.calls.slice(3).every(({ prompt }) => prompt.includes("We have {{no}} budget")));
  });

  it("answers a rejection with the ledger and an offer, and no call", async () => {
    using p = project();
    const { report } = await (await afterRound(p))({ reject: true });
    assert.match(report, /You rejected round 1[^]*--all-modes[^]*--theme/);
    assert.equal(p.calls.length, 3);
  });

  it("plays another round in the advised mode, or as asked, numbering on", async () => {
    using p = project();
    const move = await afterRound(p);
    await move({ again: {} });
    const { result } = await move({ again: { mode: "expand", theme: "Silent builds" } });
    assert.deepEqual(result.turns.map(({ mode }) => mode), ["expand", "propose", "expand"]);
    assert.equal(p.json("sessions/s/round-3/a.json").ideas[0].id, "a-expand-04");
    assert.match(p.calls.at(-1).prompt, /Theme: Silent builds/);
    assert.ok(p.calls.at(-2).prompt.includes(result.turns[0].ideas[0].idea_text));
  });

  it("rejects what an earlier round already offered", async () => {
    using p = project({ b: () => '[{"idea_text": "Cache the build"}]' });
    const { result } = await (await afterRound(p))({ again: { mode: "expand" } });
    const [{ id, verdict }] = result.turns[1].merged.rejected;
    assert.deepEqual([id, verdict], ["b-expand-02", "REJECTED-DUPLICATE"]);
  });

  it("changes no id when an earlier round gains an idea, and retries no earlier round", async () => {
    const down = () => Promise.reject(new EngineError("signed out", "Sign in."));
    using p = project({ b: ({ nth }) => nth === 1 ? down() : undefined });
    const riff = await p.riff();
    await riff.run();
    await addRiffMove(riff, { again: { mode: "expand" } });
    const before = (await riff.run()).result.turns[1].ideas;
    p.edit(
      "sessions/s/round-1/a.json",
      (text) => text.replace('"ideas": [', '$& {"idea_text": "New"},'),
    );
    const calls = p.calls.length;
    const [first, second] = (await riff.run({ retry: true })).result.turns;
    assert.deepEqual([second.ideas, first.ideas.at(-1).id, p.calls.length], [
      before,
      "a-expand-07",
      calls,
    ]);
  });

  it("goes back to a failed call only under both --retry and --refresh", async () => {
    const down = () => Promise.reject(new EngineError("signed out", "Sign in."));
    using p = project({ b: ({ nth }) => nth === 1 ? down() : undefined });
    const riff = await p.riff();
    await riff.run();
    await addRiffMove(riff, { reply: "Hm" });
    await riff.run();
    const { result, stale } = await riff.run({ retry: true, refresh: true });
    assert.deepEqual([result.turns[0].merged.engines, stale], [["a", "b"], []]);
    assert.deepEqual(p.kinds().slice(4), ["b ideas", "a judge", "a talk"]);
  });

  it("answers a move afresh when another was taken back in its place", async () => {
    using p = project();
    const move = await afterRound(p);
    const instead = (next) => (p.remove("sessions/s/dialogue.json"), move(next));
    await move({ reply: "One" });
    assert.deepEqual([(await instead({ reply: "Two" })).stale, p.calls.length], [[], 5]);
    assert.deepEqual([(await instead({ reply: "Two" })).usage.calls, p.calls.length], [5, 5]);
    await instead({ again: { mode: "expand" } });
    const { result, stale } = await instead({ again: { mode: "subtract" } });
    const modes = result.turns[1].merged.clusters.map(({ mode }) => mode);
    assert.deepEqual([[...new Set(modes)], stale, p.calls.length], [["subtract"], [], 11]);
  });

  it("keeps a pick's words when its round is asked again", async () => {
    using p = project();
    const riff = await p.riff();
    await riff.run();
    await addRiffMove(riff, { pick: ["a-expand-01"] });
    const { picked } = (await riff.run()).result.turns[1];
    p.edit("sessions/s/session.md", (text) => text.replace("theme: Slow", "theme: Silent"));
    const { result, warnings } = await riff.run({ refresh: true });
    assert.deepEqual(result.turns[1].picked, picked);
    assert.match(warnings.join(), /hold a-expand-01 any more/);
    p.write("sessions/s/dialogue.json", '[{"pick": "z-01"}]');
    await assert.rejects(riff.run(), /dialogue.json: it picks "z-01"/);
  });

  it("takes a judge's ruling, and not the example that it echoes afterwards", async () => {
    const ruling = (ids) => JSON.stringify({ clusters: [{ ideas: ids }] });
    const judge = ({ prompt }) => `${ruling([ideasIn(prompt)[0].id])} as in ${ruling(["…"])}`;
    using p = project({ c: judge });
    const { result } = await (await p.riff({ judge: "c" })).run();
    assert.deepEqual([result.turns[0].merged.judged, p.calls.length], [true, 3]);
  });

  it("does not have a judge who is named later go over past rounds", async () => {
    using p = project();
    const move = await afterRound(p, { judge: "none" });
    p.edit("sessions/s/session.md", (text) => text.replace("judge: none", "judge: c"));
    p.write("sessions/s/dialogue.json", '[{"reject": true}]');
    await move({ again: {} });
    assert.deepEqual(p.kinds().slice(2), ["a ideas", "b ideas", "c judge"]);
  });

  it("refuses an unknown id, or a move out of turn, and saves nothing", async () => {
    using p = project();
    const riff = await p.riff();
    await assert.rejects(addRiffMove(riff, { reject: true }), /last turn is not finished/);
    await riff.run();
    await assert.rejects(addRiffMove(riff, { pick: ["a-expnd-01"] }), /Did you mean "a-expand-01"/);
    await assert.rejects(addRiffMove(riff, { reply: "x", reject: true }), /exactly one of/);
    assert.ok(!p.has("sessions/s/dialogue.json"));
  });

  it("keeps the person's words when the answer to them fails", async () => {
    using p = project();
    const move = await afterRound(p);
    p.scripts.a = () => Promise.reject(new EngineError("signed out", "Sign in."));
    const { status, report } = await move({ reply: "My words" });
    assert.equal(status, "failed");
    assert.match(report, /> My words[^]*Sign in/);
  });

  it("keeps prompts bounded as the dialogue grows", async () => {
    using p = project({ a: ({ kind }) => kind === "talk" ? "word ".repeat(2000) : undefined });
    const riff = await p.riff();
    const turn = (n) => n % 3 ? { reply: "long ".repeat(300) } : { again: { mode: "all" } };
    p.write(
      "sessions/s/dialogue.json",
      JSON.stringify(Array.from({ length: 49 }, (_, n) => turn(n))),
    );
    assert.equal((await riff.run()).result.turns.length, 50);
    const longest = (calls) => Math.max(...calls.map(({ prompt }) => prompt.length));
    assert.ok(longest(p.calls.slice(-10)) < 1.05 * longest(p.calls.slice(15, 25)));
  });

  it("starts from a finished rally's topic and open threads, and links back", async () => {
    using p = project();
    const rally = await p.rally({ rounds: 1 });
    const start = () => startRiff({ from: "s", engines: ["c"] }, { ...p.options, name: "next" });
    await assert.rejects(start(), /no open threads yet/);
    await rally.run();
    const { report } = await (await start()).run();
    assert.match(p.calls.at(-2).prompt, /Theme: Retries[^]*- One\?\n- Two\?/);
    assert.ok(report.includes("[s](../s/report.md)"));
  });
});
