import { ideasIn } from "../support/model.ts";
import { project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { afterRound } from "./after_round.ts";

async function played(p, moves) {
  const riff = await p.riff();
  p.write("sessions/s/dialogue.json", JSON.stringify(moves));
  return await riff.run();
}

describe("a riff's prompts", () => {
  it("hold every word that the person has said, however long ago", async () => {
    using p = project();
    const words = [
      "Budget is 3 weeks",
      `${"We tried it. ".repeat(86)}never use Kafka`,
      "Three lines:\n  - one\n\n  - two",
      "None of these is cheap",
      "Silent builds",
    ];
    const { warnings } = await played(p, [
      ...words.slice(0, 3).map((reply) => ({ reply })),
      { reject: true, reason: words[3] },
      { again: { theme: words[4] } },
      { again: { theme: "Broken builds" } },
      ...Array.from({ length: 12 }, (_, n) => ({ reply: `Filler ${n}` })),
      { again: {} },
      { reply: "And?" },
      { conclude: true },
    ]);
    const last = p.calls.slice(-5);
    assert.deepEqual(last.map(({ kind }) => kind), [
      "ideas",
      "ideas",
      "judge",
      "talk",
      "conclusion",
    ]);
    for (const { prompt } of last) {
      assert.deepEqual([...words, "Slow builds"].filter((it) => !prompt.includes(it)), []);
    }
    assert.deepEqual(warnings, []);
  });

  it("leave out the longest remark first, past the limit, and the person is told", async () => {
    using p = project();
    const move = await afterRound(p);
    const [rule, log, notes] = [
      "No Kafka",
      `${"log ".repeat(8000)}END`,
      `${"note ".repeat(5000)}END`,
    ];
    for (const reply of [rule, log, notes]) assert.deepEqual((await move({ reply })).warnings, []);
    const { warnings } = await move({ reply: "So?" });
    assert.deepEqual([rule, log, notes].map((it) => p.calls.at(-1).prompt.includes(it)), [
      true,
      false,
      true,
    ]);
    assert.match(warnings.join(), /50,000 characters .* in turn 3 is/);
  });

  it("stop growing with the models' words", async () => {
    using p = project({ a: ({ kind }) => kind === "talk" ? "word ".repeat(2000) : undefined });
    const turn = (_, n) => n % 3 ? { pick: ["a-expand-01"] } : { again: { mode: "all" } };
    assert.equal((await played(p, Array.from({ length: 49 }, turn))).result.turns.length, 50);
    const longest = (calls) => Math.max(...calls.map(({ prompt }) => prompt.length));
    assert.ok(longest(p.calls.slice(-10)) < 1.05 * longest(p.calls.slice(15, 25)));
  });

  it("mark the ideas of a rejected round, and no others", async () => {
    using p = project();
    const move = await afterRound(p);
    for (const next of [{ reject: true }, { again: { mode: "propose" } }, { conclude: true }]) {
      await move(next);
    }
    const marked = p.calls.at(-1).prompt.match(/round \d(?=.*rejected by the person)/g);
    assert.deepEqual(marked, Array(6).fill("round 1"));
  });

  it("show ids and the judge's questions to the partner, and personas to the judge", async () => {
    const ask = ({ id }) => ({ ideas: [id], question: "Who pays?" });
    using p = project({
      c: ({ kind, prompt }) =>
        kind === "judge" ? JSON.stringify({ clusters: ideasIn(prompt).map(ask) }) : undefined,
    });
    const move = await afterRound(p, { judge: "c", personas: ["a night-shift SRE"] });
    await move({ reply: "What of b-expand-02?" });
    assert.match(
      p.calls.at(-1).prompt,
      /- b-expand-02 \(card 5 of round 1, expand\) Idea[^]*On b-expand-02: Who pays\?/,
    );
    await move({ again: {} });
    assert.match(p.calls.at(-1).prompt, /a night-shift SRE/);
    assert.doesNotMatch(p.calls.at(-1).prompt, /a-expand-01/);
  });

  it("hold a later move's files from that turn on, and nothing earlier goes stale", async () => {
    using p = project({}, { "a/notes.md": "First file", "b/notes.md": "Second file" });
    const move = await afterRound(p, { context: ["a/notes.md"] });
    await move({ reply: "Before" });
    await move({ reply: "With", context: ["a/notes.md", "b/notes.md"] });
    p.remove("b/notes.md");
    const { stale, report } = await move({ again: {} });
    const counts = (text) => p.calls.map(({ prompt }) => prompt.split(text).length - 1).join("");
    assert.deepEqual([counts("First file"), counts("Second file"), stale], [
      "11111111",
      "00001111",
      [],
    ]);
    assert.match(report, /You added 2-notes.md/);

    await assert.rejects(move({ reply: "x", context: ["gone.md"] }), /Cannot read .*gone.md/);
    p.write("sessions/s/dialogue.json", '[{"reply": "x", "context": ["../../../a/notes.md"]}]');
    await assert.rejects(move.riff.run(), /not a path/);
  });
});
