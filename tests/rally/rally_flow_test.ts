import { EngineError, InputError } from "../../mod.ts";
import { project, timeless } from "../support/project.ts";
import { assert, describe, it, snapshot } from "../support/testing.ts";

const down = () => Promise.reject(new EngineError("signed out", "Sign in first."));

describe("rallyFlow", () => {
  for (const rounds of [1, 3]) {
    it(`plays ${rounds} rounds in ${2 * rounds + 1} calls`, async () => {
      using p = project();
      const { status, result } = await (await p.rally({ rounds })).run();
      assert.deepEqual(p.kinds(), [
        ...Array(rounds).fill(["a turn", "b turn"]).flat(),
        "a summary",
      ]);
      assert.deepEqual([status, result.roundsCompleted], ["done", rounds]);
    });
  }

  it("tells each side the topic, the round, the context and the rally so far", async () => {
    using p = project({}, { "docs/n.md": "NOTES" });
    const { result } = await (await p.rally({ context: ["docs/n.md"], repo: true })).run();
    const { prompt, repo } = p.calls[3];
    for (const part of ["Retries", "round 2 of 3", "NOTES", result.turns[1].answer]) {
      assert.ok(prompt.includes(part), part);
    }
    assert.equal(repo, p.dir);
  });

  it("holds to six rounds, whatever session.md says", async () => {
    using p = project();
    const rally = await p.rally({ rounds: 0 });
    assert.match(p.read("sessions/s/session.md"), /rounds: 1/);
    p.edit("sessions/s/session.md", (text) => text.replace("rounds: 1", "rounds: 99"));
    const { warnings } = await rally.run();
    assert.equal(p.calls.length, 13);
    assert.match(warnings[0], /playing 6, not 99/);
  });

  it("corrects a reply once, repeating the question and the bad reply", async () => {
    using p = project({ b: ({ nth }) => nth === 1 ? "ANSWER: only this" : undefined });
    const { result, report } = await (await p.rally({ rounds: 1 })).run();
    assert.deepEqual(p.kinds(), ["a turn", "b turn", "b correction", "a summary"]);
    for (const part of [result.turns[0].question, "only this", "no QUESTION: line"]) {
      assert.ok(p.calls[2].prompt.includes(part), part);
    }
    assert.match(report, /Converged naturally/);
  });

  for (const [side, engine, turns] of [["backend", "b", 3], ["host", "a", 2]]) {
    it(`ends early and sums up when the ${side} breaks the chain`, async () => {
      using p = project({
        [engine]: ({ nth, kind }) => nth > 1 && kind !== "summary" ? "no" : undefined,
      });
      const { status, result, report } = await (await p.rally()).run();
      assert.deepEqual([status, result.turns.length], ["done", turns]);
      assert.match(report, /Rounds completed: 1 of 3/);
      assert.ok(
        report.includes(`Early termination: the ${side} (${engine}) broke the chain in round 2`),
      );
      assert.match(report, /- One\?/);
    });
  }

  it("carries on after a failure only with retry, and then sums up again", async () => {
    using p = project({ b: ({ nth }) => nth === 2 ? down() : undefined });
    const rally = await p.rally({ rounds: 2 });
    const first = await rally.run();
    assert.match(first.report, /signed out: Sign in first/);
    assert.equal((await rally.run()).report, first.report);
    const { report, stale, failures } = await rally.run({ retry: true });
    assert.deepEqual(p.kinds().slice(4), ["a summary", "b turn", "a summary"]);
    assert.match(report, /2 of 2\n- Status: Converged naturally/);
    assert.deepEqual([stale, failures], [[], []]);
  });

  it("asks again on retry for a reply that was unusable twice, and keeps the old one", async () => {
    using p = project({ b: ({ nth }) => nth < 3 ? `bad ${nth}` : undefined });
    const rally = await p.rally({ rounds: 1 });
    assert.match((await rally.run()).error, /fix it in .*round-1-backend\.correction\.reply\.md/);
    const { status, usage } = await rally.run({ retry: true });
    assert.deepEqual([status, usage.calls], ["done", 5]);
  });

  it("fails without a summary when no round is completed", async () => {
    using p = project({ b: () => " \n" });
    const { status, error, failures } = await (await p.rally()).run();
    assert.deepEqual([status, failures[0].kind], ["failed", "empty"]);
    assert.match(error, /no summary\. Check the backend, b/);
    assert.ok(!p.kinds().includes("a summary"));
  });

  it("delivers the transcript when the summary fails, and retries that call alone", async () => {
    using p = project({ a: ({ nth }) => nth === 2 ? down() : undefined });
    const rally = await p.rally({ rounds: 1 });
    const { status, report } = await rally.run();
    assert.equal(status, "done");
    assert.match(report, /Full Rally Transcript/);
    assert.equal(report.match(/Empty, because the summary call failed/g).length, 2);
    assert.doesNotMatch((await rally.run({ retry: true })).report, /Empty/);
    assert.deepEqual(p.kinds().slice(3), ["a summary"]);
  });

  it("quotes only an exchange that took place", async () => {
    const invented = '{"exchange": 9, "why": "w", "open_threads": ["t"]}';
    using p = project({ a: ({ kind }) => kind === "summary" ? invented : undefined });
    const { result } = await (await p.rally({ rounds: 1 })).run();
    assert.match(p.calls.at(-1).prompt, /picks exchange 9, but the last is 1/);
    assert.equal(result.summary.exchange, 1);
  });

  it("refuses an unknown engine or a missing context file before making any file", async () => {
    using p = project();
    await assert.rejects(p.rally({ backend: "nope" }), InputError);
    await assert.rejects(p.rally({ context: ["none.md"] }), /none\.md: no such file/);
    assert.ok(!p.has("sessions"));
  });
});

snapshot("a rally's report", async () => {
  const text = "ANSWER: <b>A</b> | b\n\n## Open Threads\n---\n- c\n\x1b[31mQUESTION: Why?";
  const summary = '{"exchange": 1, "why": "W.", "open_threads": ["1", "2", "3", "4"]}';
  using p = project({ a: ({ kind }) => kind === "summary" ? summary : text, b: () => text });
  return timeless((await (await p.rally({ rounds: 1 })).run()).report);
});
