import { parseAnswers } from "../../lib/interview/answers/answers.ts";
import { startInterview, startRiff } from "../../mod.ts";
import { project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { afterRound } from "./after_round.ts";

const CONCLUSION = {
  recommendation: "Cache the build.",
  why: "It is cheapest.",
  ideas: ["b-expand-02"],
  dissent: "Caches go stale.",
  would_change_it: "A cold cache on most days.",
  next_steps: ["Time a build"],
  constraints: ["Budget: 3 weeks", "# never use Kafka"],
  objective: "A warm build takes under 60 s",
};
const DECIDED = `What was decided: ${CONCLUSION.recommendation}`;

const concludes = (...replies) => ({ kind }) => {
  if (kind !== "conclusion" && kind !== "correction") return;
  const reply = replies.length > 1 ? replies.shift() : replies[0];
  return typeof reply === "string" ? reply : JSON.stringify(reply);
};

describe("a conclusion", () => {
  it("costs one call, stands first in the report, and is marked once it is overtaken", async () => {
    using p = project({ a: concludes(CONCLUSION) });
    const move = await afterRound(p);
    const { report, result } = await move({ conclude: true });
    assert.deepEqual(p.kinds().slice(3), ["a conclusion"]);
    const { date, ...conclusion } = result.conclusion;
    assert.deepEqual(conclusion, { ...CONCLUSION, engine: "a", turn: 2, overtaken: false });
    assert.match(date, /^\d{4}-\d\d-\d\d$/);
    assert.match(
      report,
      /^# Riff.*\n\n## Conclusion\n\n> Cache the build.\n\n\*\*Why:\*\* It is cheapest/,
    );
    const top = report.slice(0, report.indexOf("## Round 1"));
    for (const part of Object.values(CONCLUSION).flat()) assert.ok(top.includes(part), part);

    const later = await move({ reply: "But" });
    assert.match(later.report, /## Conclusion\n\n\*\*Overtaken.*\n\n> Cache the build/);
    assert.match(p.calls.at(-1).prompt, /concluded: Cache the build/);
    assert.doesNotMatch((await move({ conclude: true })).report, /Overtaken/);
  });

  it("needs only a recommendation, and checks its ids", async () => {
    const reply = {
      recommendation: "Wait.",
      why: "…",
      dissent: null,
      ideas: ["A-EXPAND-01", "z-9", ""],
    };
    using p = project({ a: concludes(`${JSON.stringify(reply)} as in {"recommendation": "…"}`) });
    const { result, warnings } = await (await afterRound(p))({ conclude: true });
    const { recommendation, why, ideas, constraints } = result.conclusion;
    assert.deepEqual([recommendation, why, ideas, constraints], ["Wait.", undefined, [
      "a-expand-01",
    ], []]);
    assert.match(warnings.join(), /"z-9", but no idea has that id/);
  });

  for (
    const bad of ["I would wait.", { recommendation: "…" }, {
      recommendation: "Wait.",
      constraints: [{ weeks: 3 }],
    }]
  ) {
    it(`is corrected once if it is ${JSON.stringify(bad)}`, async () => {
      using p = project({ a: concludes(bad, CONCLUSION, bad) });
      const move = await afterRound(p);
      assert.deepEqual(
        (await move({ conclude: true })).result.conclusion.constraints,
        CONCLUSION.constraints,
      );
      const { status, result } = await move({ conclude: true });
      assert.deepEqual([status, result.conclusion.overtaken, p.calls.length], ["failed", true, 7]);
    });
  }
});

describe("a hand-off", () => {
  const next = (p) => ({ ...p.options, name: "next" });

  it("takes a rally's files, transcript, takeaway and threads into a riff", async () => {
    const summary = {
      takeaway: "Retry less.",
      exchange: 1,
      why: "W",
      open_threads: ["One?", "Two?"],
    };
    using p = project(
      { a: ({ kind }) => kind === "summary" ? JSON.stringify(summary) : undefined },
      { "facts.md": "We have two engineers" },
    );
    const rally = await p.rally({ rounds: 2, context: ["facts.md"] });
    const start = () => startRiff({ from: "s", engines: ["c"] }, next(p));
    await assert.rejects(start(), /no open threads yet/);
    const { result: { turns }, report: rallyReport } = await rally.run();
    assert.match(p.calls.at(-1).prompt, /two engineers/);
    assert.match(rallyReport, /Takeaway.*\n\n> Retry less[^]*Transcript/);
    p.remove("facts.md");

    const { report } = await (await start()).run();
    const { prompt } = p.calls.at(-2);
    assert.match(prompt, /Theme: Retries[^]*two engineers[^]*Retry less[^]*- One\?\n- Two\?/);
    for (const { question } of turns) assert.ok(prompt.includes(question));
    assert.ok(prompt.includes(turns.at(-1).answer) && report.includes("[s](../s/report.md)"));
  });

  it("takes a riff's files, remarks, personas and conclusion into another", async () => {
    using p = project({ a: concludes(CONCLUSION) }, { "late.md": "A late fact" });
    const move = await afterRound(p, { personas: ["an SRE"] });
    await move({ reply: "No new servers", context: ["late.md"] });
    await move({ conclude: true });
    await (await startRiff({ from: "s", engines: ["c"] }, next(p))).run();
    const { prompt } = p.calls.at(-2);
    assert.match(
      prompt,
      /Theme: Slow builds[^]*A late fact[^]*Cache the build[^]*No new servers[^]*an SRE/,
    );
    assert.doesNotMatch(prompt, /b-expand-02/);
  });

  it("starts an interview from the conclusion, with its constraints", async () => {
    using p = project({ a: concludes(CONCLUSION) });
    const move = await afterRound(p);
    await move({ reply: "Two lines\nobjective: not a key" });
    await move({ conclude: true });
    await startInterview({ from: "s" }, next(p));
    const form = p.read("sessions/next/answers.yaml");
    assert.deepEqual(parseAnswers(form.replace("# - command", "- command"), "form"), {
      objective: CONCLUSION.objective,
      objective_checks: [{ command: "npm test" }],
      constraints: { notes: [DECIDED, ...CONCLUSION.constraints] },
    });
    assert.match(form, /^# - Two lines\n# {3}objective: not a key$/m);
  });

  it("shows an interview the last pick and each remark, if there is no conclusion", async () => {
    using p = project();
    const move = await afterRound(p);
    const said = [];
    const start = () =>
      startInterview({ from: "s" }, { ...next(p), onEvent: (it) => said.push(it.message) });
    await assert.rejects(start(), /riff conclude s\n.*riff pick s/);
    const { result } = await move({ pick: ["2"] });
    await move({ reply: "Only on Linux" });
    await move({ reject: true, reason: "Too dear" });
    await start();
    assert.match(said.join(), /- Only on Linux\n- Too dear/);
    assert.ok(
      p.read("sessions/next/answers.yaml").includes(
        `objective: ${result.turns[1].picked[0].idea_text}`,
      ),
    );
  });

  it("keeps the constraints in a model's draft, though the model forgets them", async () => {
    const draft = () =>
      "objective: Fast\nobjective_checks: [{file: x}]\nconstraints: {notes: [Mine]}";
    using p = project({ a: concludes(CONCLUSION), c: draft }, {
      "facts.md": "We have two engineers",
    });
    await (await afterRound(p, { context: ["facts.md"] }))({ conclude: true });
    await (await startInterview({ from: "s", draft: "c" }, next(p))).run();
    assert.match(p.calls.at(-1).prompt, /under 60 s[^]*It is cheapest[^]*two engineers/);
    const { constraints } = parseAnswers(p.read("sessions/next/answers.yaml"), "form");
    assert.deepEqual(constraints.notes, [DECIDED, ...CONCLUSION.constraints, "Mine"]);
  });
});
