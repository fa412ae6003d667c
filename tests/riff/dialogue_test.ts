import { addRiffMove, EngineError } from "../../mod.ts";
import { ideasIn } from "../support/model.ts";
import { project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { afterRound } from "./after_round.ts";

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

  it("takes a card's number, or a unique end of an id, for the id", async () => {
    using p = project();
    const move = await afterRound(p);
    const { report } = await move({ pick: ["4", "A-EXPAND-02", "b-expand-01"] });
    assert.match(report, /\*\*Card 4\*\*[^`]*`b-expand-01`/);
    await move({ again: { mode: "propose" } });
    await assert.rejects(move({ pick: ["7"] }), /the last round has 6 cards/);
    await assert.rejects(move({ pick: ["propose-01"] }), /could be a-propose-01, b-propose-01/);
    await move({ pick: ["2"] });
    assert.deepEqual(p.json("sessions/s/dialogue.json").flatMap(({ pick }) => pick ?? []), [
      "b-expand-01",
      "a-expand-02",
      "a-propose-02",
    ]);

    using alone = project();
    const { result } = await (await afterRound(alone, { engines: ["a"] }))({ pick: ["03"] });
    assert.equal(result.turns[1].picked[0].id, "a-expand-03");
  });

  it("has every engine answer a reply to all, and keeps what each said", async () => {
    const down = () => Promise.reject(new EngineError("signed out", "Sign in."));
    using p = project({ c: ({ nth }) => nth === 3 ? down() : undefined });
    const move = await afterRound(p, { engines: [..."cba"] });
    const { status, report } = await move({ reply: "Which?", all: true });
    assert.deepEqual([status, p.kinds().slice(4).sort()], ["done", ["a talk", "b talk", "c talk"]]);
    assert.match(report, /a answers[^]*b answers[^]*Sign in[^]*run s --retry/);
    const { answers } = (await move.riff.run({ retry: true })).result.turns[1];
    await move({ reply: "Go on" });
    assert.deepEqual(answers.map(({ text }) => p.calls.at(-1).prompt.includes(text)), [
      true,
      true,
      true,
    ]);

    p.edit("sessions/s/session.md", (text) => text.replace("- b", "- manual"));
    const later = await move.riff.run();
    assert.deepEqual([later.result.turns[1].answers, later.stale], [answers, []]);
    await assert.rejects(move({ pick: ["1"], all: true }), /goes only with reply/);
  });
});

describe("a judge's ranking", () => {
  const ranks = (ruling) => ({ prompt }) => {
    const ids = ideasIn(prompt).sort((a, b) => a.idea_text.localeCompare(b.idea_text)).map((
      { id },
    ) => id);
    const clusters = ids.map((id) => ({ ideas: [id] }));
    return JSON.stringify({ clusters, reading: "Time to choose.", ...ruling(ids) });
  };
  const six = () =>
    JSON.stringify([..."uvwxyz"].map((letter) => ({ idea_text: `Idea ${letter}` })));
  const CASES = {
    "a breakthrough alone": [(ids) => ({ breakthrough: ids[5] }), "612345"],
    "a ranking alone": [(ids) => ({ ranking: [ids[2], ids[4]] }), "351246"],
    "both, at odds": [
      (ids) => ({ ranking: [ids[2], "idea-?", ids[5]], breakthrough: ids[3] }),
      "436125",
    ],
  };
  for (const [name, [ruling, order]] of Object.entries(CASES)) {
    it(`puts the best first, marks it and suggests it, given ${name}`, async () => {
      using p = project({ a: six, c: ranks(ruling) });
      const { report, result } = await (await p.riff({ engines: ["a"], judge: "c" })).run();
      assert.equal(result.turns[0].merged.clusters.map(({ id }) => id.at(-1)).join(""), order);
      const best = `a-expand-0${order[0]}`;
      assert.match(
        report,
        RegExp(`Card 1.*breakthrough[^[]*${best}[^]*Time to choose[^]*pick s ${best}\\n`),
      );
      assert.equal(report.includes("unknown idea"), name === "both, at odds");
    });
  }
});
