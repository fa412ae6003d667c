import { undoMove } from "../../lib/riff/dialogue/edit_dialogue.ts";
import { project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { afterRound } from "./after_round.ts";

const DRAFT = {
  recommendation: "Cache the build.",
  next_steps: ["Time a build"],
  constraints: ["Three weeks"],
  objective: "A warm build takes 60 s",
};
const CHALLENGE = { conclude: true, challenge: true };

const replying = (replies) => ({ kind }) => replies[kind] && JSON.stringify(replies[kind]);
const down = (step) => ({ kind }) => kind === step ? Promise.reject(new Error("down")) : undefined;

async function challenge(answer) {
  using p = project({
    a: replying({ conclusion: DRAFT, answer }),
    b: replying({
      objection: { objection: "It is cold.", evidence: [{ path: "n.md", quote: "cold" }] },
    }),
  }, { "n.md": "Runners start cold" });
  const state = await (await afterRound(p, { context: ["n.md"] }))(CHALLENGE);
  return { ...state, ...state.result.conclusion, kinds: p.kinds().slice(3), calls: p.calls };
}

describe("a challenge", () => {
  it("costs three calls, and the report shows the objection and that the conclusion was kept", async () => {
    const { kinds, calls, report, challenge: { outcome }, objective } = await challenge({
      response: "It is not.",
    });
    assert.deepEqual([kinds, outcome, objective], [
      ["a conclusion", "b objection", "a answer"],
      "kept",
      DRAFT.objective,
    ]);
    assert.match(calls.at(-2).prompt, /Cache the build/);
    assert.match(calls.at(-1).prompt, /Cache the build[^]*It is cold[^]*1: Runners start cold/);
    assert.match(
      report,
      /b objected\*\*\n\n> It is cold[^]*n.md:1[^]*a kept its conclusion\*\*\n\n> It is not/,
    );
  });

  it("that changes the recommendation keeps the person's constraints, and nothing else of the draft", async () => {
    const { report, objective, next_steps, constraints } = await challenge({
      response: "True.",
      recommendation: "Keep runners warm.",
    });
    assert.deepEqual([objective, next_steps, constraints], [undefined, [], DRAFT.constraints]);
    assert.match(
      report,
      /Conclusion\n\n> Keep runners warm[^]*a changed its[^]*had recommended:\*\* Cache/,
    );
  });

  it("may amend one part, and a constraint that it drops is named", async () => {
    const state = await challenge({ response: "Partly.", constraints: ["Linux"] });
    assert.deepEqual([state.challenge.outcome, state.objective], ["changed", DRAFT.objective]);
    assert.match(state.report, /dropped or reworded this constraint: Three weeks/);
    assert.doesNotMatch(state.report, /had recommended/);
  });

  it("counts as kept if the author only repeats the draft, or leaves its lists blank", async () => {
    const blank = { recommendation: "cache the build", constraints: [], next_steps: ["…"] };
    for (const answer of [DRAFT, blank]) {
      assert.equal((await challenge({ response: "No.", ...answer })).challenge.outcome, "kept");
    }
  });

  it("is made by another seat if there is one engine, and the report says so", async () => {
    using p = project();
    const { report } = await (await afterRound(p, { engines: ["a"] }))(CHALLENGE);
    assert.match(p.calls.at(-2).prompt, /point of view: a sceptic/);
    assert.match(report, /Another seat of a objected[^]*One model, a, took both sides/);
  });

  it("is made by another model, if one took part", async () => {
    using p = project({ b: down("ideas") });
    await (await afterRound(p, { engines: ["a@x", "b@y", "c@x", "c@z"] }))(CHALLENGE);
    assert.deepEqual([p.calls.at(-2).engine, p.calls.at(-2).model], ["c", "z"]);
  });

  for (
    const [engine, step, doubt] of [["b", "objection", /nobody has attacked/], [
      "a",
      "answer",
      /not been answered/,
    ]]
  ) {
    it(`whose ${step} fails leaves the draft, says so, and is finished by a retry`, async () => {
      using p = project({ [engine]: down(step) });
      const move = await afterRound(p);
      const { status, failures, report } = await move(CHALLENGE);
      assert.deepEqual([status, failures.length], ["done", 1]);
      assert.match(report, doubt);
      assert.match(report, /--retry/);
      p.scripts[engine] = null;
      const { result } = await move.riff.run({ retry: true });
      assert.deepEqual([result.conclusion.challenge.outcome, p.calls.length], ["kept", 3 + 3 + 1]);
    });
  }

  it("is taken back whole, and goes only with a conclusion", async () => {
    using p = project();
    const move = await afterRound(p);
    await assert.rejects(move({ reply: "x", challenge: true }), /only with conclude/);
    await move(CHALLENGE);
    await undoMove(move.riff.folder, p.options);
    assert.deepEqual(
      [p.has("sessions/s/turn-2"), p.has("sessions/s/calls/turn-2-answer.reply.md")],
      [false, false],
    );
  });
});
