import { forkSession } from "../../lib/project/fork_session.ts";
import { undoMove } from "../../lib/riff/dialogue/edit_dialogue.ts";
import { addRiffMove, openSession } from "../../mod.ts";
import { filesIn, project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { afterRound } from "./after_round.ts";

const WAYS = {
  "undo": (p) => undoMove(p.path("sessions/s"), p.options),
  "deleting it from dialogue.json": (p) => p.write("sessions/s/dialogue.json", "[]"),
};

describe("a move that is taken back", () => {
  it("leaves no idea on a new theme, though every file of its round was edited", async () => {
    using p = project();
    const move = await afterRound(p, { engines: ["a"], judge: "none" });
    await move({ again: { theme: "Old" } });
    p.edit("sessions/s/round-2/a.json", (text) => text.replace("Because.", "My edit"));
    p.write("sessions/s/dialogue.json", "[]");
    assert.doesNotMatch((await move({ again: { theme: "New" } })).report, /My edit/);
  });

  for (const [way, takeBack] of Object.entries(WAYS)) {
    for (const theme of ["New", undefined]) {
      it(`leaves no idea in the next round, on ${theme ?? "the same theme"}, after ${way}`, async () => {
        using p = project();
        const move = await afterRound(p, { judge: "a" });
        const old = (await move({ again: {} })).result.turns[1].ideas;
        p.edit("sessions/s/round-2/b.json", (text) => text.replace("Because.", "My edit"));
        await takeBack(p);
        p.edit("sessions/s/session.md", (text) => text.replace("- b", "- c"));
        const { result: { turns: [, round] }, stale, warnings, usage } = await move({
          again: { theme },
        });
        assert.deepEqual([round.merged.engines, stale, warnings, usage.calls], [
          ["a", "c"],
          [],
          [],
          9,
        ]);
        assert.deepEqual(round.ideas.filter(({ id }) => old.some((it) => it.id === id)), []);
        assert.match(Object.values(filesIn(p.path("sessions/s/calls/replaced"))).join(), /My edit/);
      });
    }
  }

  it("takes its words and its files out of later prompts, and loses neither", async () => {
    using p = project({}, { "secret.md": "A wrong file" });
    const move = await afterRound(p);
    const before = await move({ reply: "Kept" });
    await move({ reply: "Regretted", all: true, context: ["secret.md"] });
    await WAYS.undo(p);
    assert.deepEqual((await move.riff.run()).result, before.result);
    await move({ reply: "Instead", all: true });
    assert.deepEqual(p.kinds().slice(6), ["a talk", "b talk"]);
    assert.doesNotMatch(p.calls.at(-1).prompt, /Regretted|A wrong file/);
    const kept = Object.values(filesIn(p.path("sessions/s/calls/replaced"))).join();
    assert.match(kept, /A wrong file[^]*Regretted/);
  });

  it("may be one that is still unanswered, but not the first round", async () => {
    using p = project();
    const move = await afterRound(p);
    p.edit("sessions/s/session.md", (text) => text.replace("mode:", "judge: manual\n  mode:"));
    assert.equal((await move({ conclude: true })).status, "waiting");
    await WAYS.undo(p);
    assert.equal((await move.riff.run()).status, "done");
    await assert.rejects(WAYS.undo(p), /no move since the first round/);
  });
});

describe("a fork", () => {
  const fork = async (p, options) =>
    await openSession(
      await forkSession(p.path("sessions/s"), { dir: p.dir, ...options }),
      p.options,
    );

  it("has a riff's first turns, costs no call, and leaves the original alone", async () => {
    using p = project();
    const move = await afterRound(p);
    const second = await move({ reply: "Kept" });
    await move({ again: { theme: "Abandoned" } });
    const whole = await move({ conclude: true });
    const original = filesIn(p.path("sessions/s"));

    assert.deepEqual((await (await fork(p)).run()).result, whole.result);
    const copy = await fork(p, { at: 2 });
    const { result, usage, stale, session } = await copy.run();
    assert.deepEqual([result, usage.calls, stale, session], [
      second.result,
      4,
      [],
      "sessions/s-fork-2",
    ]);
    assert.equal(p.calls.length, 8);
    await addRiffMove(copy, { again: {} });
    await copy.run();
    assert.equal(p.calls.length, 11);
    assert.doesNotMatch(Object.values(filesIn(copy.folder)).join(), /Abandoned/);
    assert.deepEqual(filesIn(p.path("sessions/s")), original);
    await assert.rejects(fork(p, { at: 5 }), /s has 4 turns/);
  });

  it("plays a rally on from a turn", async () => {
    using p = project();
    const { result } = await (await p.rally({ rounds: 2 })).run();
    const copy = await fork(p, { at: 3, name: "other" });
    p.edit("sessions/other/session.md", (text) => text.replace("backend: b", "backend: c"));
    const forked = await copy.run();
    assert.deepEqual(p.kinds().slice(5), ["c turn", "a summary"]);
    assert.deepEqual([forked.result.turns.slice(0, 3), forked.stale], [
      result.turns.slice(0, 3),
      [],
    ]);
  });
});
