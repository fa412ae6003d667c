import * as fc from "fast-check";
import { mergeIdeas } from "../../mod.ts";
import { assert, describe, it } from "../support/testing.ts";

const MODES = ["expand", "propose", "evaluate", "subtract"];
const CHECKS = ["hallucination", "duplicate", "cheerleading", "mode", "theme"];

/** Ideas whose ids are the engine's name and a number. One given as text is in `expand` mode. */
const set = (engine, ...ideas) => ({
  engine,
  ideas: ideas.map((idea, index) => ({
    id: `${engine}${index + 1}`,
    mode: "expand",
    ...typeof idea === "string" ? { idea_text: idea } : idea,
  })),
});
const THREE = ["claude", "agy", "codex"].map((name) => set(name, "p", "q", "r"));
const judged = (...clusters) => mergeIdeas(THREE, { judgement: { clusters } });
const summary = ({ id, label, tag }) => `${id} ${label} ${tag}`;

describe("mergeIdeas", () => {
  it("labels and tags by who reached an idea, and puts the lone, judged one first", () => {
    const { clusters } = judged(
      { ideas: ["claude1", "codex1", "agy1"] },
      { ideas: ["claude2", "agy2"] },
      { ideas: ["codex2", "codex3"] },
      { ideas: ["claude3"] },
    );
    assert.deepEqual(clusters.map(summary), [
      "codex2 VERIFIED-DIVERGENT [codex-verified]",
      "claude3 VERIFIED-DIVERGENT [claude-verified]",
      "agy3 CANDIDATE [agy-unverified]",
      "agy2 LIKELY [agy+claude]",
      "codex1 UNIVERSAL [codex+agy+claude]",
    ]);
  });

  const verdicts = [
    "REJECTED-HALLUCINATION",
    "REJECTED-DUPLICATE",
    "REJECTED-SUGARCOAT",
    "REJECTED-MODE",
  ];
  verdicts.forEach((verdict, index) => {
    const failed = [CHECKS[index]];
    it(`gives ${verdict} to a lone idea, and ${index < 2 ? "to" : "never to"} a shared one`, () => {
      const lone = judged({ ideas: ["agy1"], failed, reason: "why" });
      assert.deepEqual(lone.rejected, [{ id: "agy1", verdict, reason: "why" }]);
      assert.equal(
        judged({ ideas: ["agy1", "codex1"], failed }).rejected.length,
        index < 2 ? 2 : 0,
      );
    });
  });

  it("rejects an idea that is named twice, if either cluster rejects it", () => {
    const { rejected } = judged({ ideas: ["agy1", "codex1"] }, {
      ideas: ["codex1"],
      failed: ["hallucination"],
    });
    assert.deepEqual(rejected.map(({ id }) => id), ["codex1"]);
  });

  it("moves an idea to the mode that fits, keeping its id", () => {
    const [moved] = judged({ ideas: ["agy1"], failed: ["mode"], retag: "propose" }).clusters;
    assert.deepEqual([moved.id, moved.mode, moved.moved_from], ["agy1", "propose", "expand"]);
  });

  it("shows a lone idea off the theme as a tangent, with a question", () => {
    const { tangents } = judged({ ideas: ["agy1"], failed: ["theme"] });
    assert.deepEqual(tangents.map(summary), ["agy1 NEEDS-INFO [agy-unverified]"]);
    assert.match(tangents[0].question, /\?$/);
  });

  it("splits a cluster that spans modes, and warns of an unknown id", () => {
    const sets = [set("a", "p"), set("b", { mode: "propose", idea_text: "p" })];
    const merged = mergeIdeas(sets, { judgement: { clusters: [{ ideas: ["a1", "b1", "z9"] }] } });
    assert.deepEqual(merged.clusters.map(({ engines }) => engines), [["a"], ["b"]]);
    assert.match(merged.warnings[0], /unknown idea, z9/);
  });

  it("names as breakthrough only a verified lone idea", () => {
    const pick = (breakthrough, ...clusters) =>
      mergeIdeas(THREE, { judgement: { clusters, breakthrough } }).breakthrough;
    assert.equal(pick("AGY1", { ideas: ["codex1"] }, { ideas: ["agy1"] }), "agy1");
    assert.equal(pick("agy1", { ideas: ["codex1", "agy1"] }), null);
  });

  it("refuses an idea in an unknown mode, which it could not place", () => {
    assert.throws(
      () => mergeIdeas([set("a", { mode: "sing", idea_text: "p" })]),
      /a's ideas: each needs a mode/,
    );
  });

  it("never calls one engine's idea universal", () => {
    const { degraded, clusters } = mergeIdeas([set("a", "p"), set("b")]);
    assert.deepEqual([degraded, clusters.map(summary)], [true, ["a1 CANDIDATE [a-unverified]"]]);
  });

  for (
    const [one, other, same] of [
      ["Cache the build between CI runs.", "cache a build between CI runs", true],
      ["构建产物应该在两次运行之间缓存", "构建产物应该在两次运行之间缓存。", true],
      ["Cache the build in Redis", "Cache the build in memory", false],
      ["Run lint before tests", "Run tests before lint", false],
      [
        "Do cache all build outputs between every CI run on main for each team and repo",
        "Do not cache all build outputs between every CI run on main for each team and repo",
        false,
      ],
      ["🙂", "🙃", false],
    ]
  ) {
    it(`without a judge, ${same ? "joins" : "keeps apart"} "${one}" and "${other}"`, () => {
      const labels = mergeIdeas([set("a", one), set("b", other)]).clusters.map(({ label }) =>
        label
      );
      assert.deepEqual(labels, same ? ["UNIVERSAL"] : ["CANDIDATE", "CANDIDATE"]);
    });
  }

  it("rejects a near-verbatim repeat from an earlier round, whatever the judge said", () => {
    const earlier = [{ id: "old", idea_text: "Cache the build." }];
    const judgement = { clusters: [{ ideas: ["a1"] }] };
    const { rejected, warnings } = mergeIdeas([set("a", "cache the build")], {
      earlier,
      judgement,
    });
    assert.deepEqual([rejected[0].verdict, warnings], ["REJECTED-DUPLICATE", []]);
  });

  it("keeps apart ideas that swap one word, however long they are", () => {
    const idea = (word) =>
      `Have each team run its ${word} checks on every change that reaches the shared branch ` +
      "during working hours so that people hear about faults while they still remember why";
    const clusters = (a, b) => mergeIdeas([set("a", idea(a)), set("b", idea(b))]).clusters.length;
    const pairs = [["slow", "fast"], ["C++", "C#"], ["lint", "lints"], ["slow", "very slow"]];
    assert.deepEqual(pairs.map((pair) => clusters(...pair)), [2, 2, 1, 1]);
    const bridged = [set("a", idea(""), idea("slow"), idea("fast"))];
    assert.equal(mergeIdeas(bridged).clusters.length, 2);
  });

  it("refuses a script's judgement with a word that it does not know", () => {
    const merge = (ruling) => () =>
      mergeIdeas([set("a", "x")], { judgement: { clusters: [{ ideas: ["a1"], ...ruling }] } });
    assert.throws(merge({ failed: ["Hallucinated"] }), /failed has "Hallucinated", but takes/);
    assert.throws(merge({ failed: "theme" }), /failed must be a list/);
    assert.throws(merge({ failed: ["mode"], retag: "other" }), /retag has "other"/);
  });

  it("trims each engine to an equal share of 36, starving no mode", () => {
    const many = MODES.flatMap((mode) =>
      Array.from({ length: 10 }, (_, n) => ({ mode, idea_text: `${mode} ${n}` }))
    );
    const { clusters, rejected } = mergeIdeas([set("a", ...many), set("b", "p"), set("c", "q")]);
    const mine = clusters.filter(({ engines }) => engines[0] === "a");
    assert.deepEqual(MODES.map((mode) => mine.filter((it) => it.mode === mode).length), [
      3,
      3,
      3,
      3,
    ]);
    assert.equal(rejected.filter(({ verdict }) => verdict === "TRIMMED").length, 28);
  });

  it("gives a new id to an idea that has none, or that shares one", () => {
    const sets = [set("a", { id: "x", idea_text: "p" }, { id: undefined, idea_text: "q" })];
    const { clusters } = mergeIdeas([...sets, set("b", { id: "x", idea_text: "r" })]);
    assert.deepEqual(clusters.map(({ id }) => id), ["a-expand-01", "x", "b-expand-01"]);
  });

  it("places each idea once, never mixes modes, and ignores the order of its inputs", async () => {
    const names = ["claude", "codex", "agy", "zed"];
    const idea = fc.record({
      mode: fc.constantFrom(...MODES),
      idea_text: fc.constantFrom("one", "two", "three", "One!"),
    });
    const id = fc.tuple(fc.constantFrom(...names), fc.integer({ min: 1, max: 6 }));
    const ruling = fc.record({
      ideas: fc.array(id.map((parts) => parts.join("")), { maxLength: 4 }),
      failed: fc.subarray(CHECKS, { maxLength: 2 }),
      retag: fc.option(fc.constantFrom(...MODES), { nil: undefined }),
    });
    await fc.assert(
      fc.property(
        fc.array(fc.array(idea, { maxLength: 14, size: "max" }), { maxLength: 4 }),
        fc.option(fc.array(ruling), { nil: undefined }),
        (lists, clusters) => {
          const sets = lists.map((ideas, index) => set(names[index], ...ideas));
          const merged = mergeIdeas(sets, { judgement: clusters && { clusters } });
          const shown = [...merged.clusters, ...merged.tangents];
          const ids = (ideas) => ideas.map(({ id }) => id).sort();
          const written = sets.flatMap(({ ideas }) => ideas);
          assert.deepEqual(
            ids([...shown.flatMap((it) => it.ideas), ...merged.rejected]),
            ids(written),
          );
          for (const { ideas } of shown) {
            const modes = ideas.map(({ id }) => written.find((idea) => idea.id === id).mode);
            assert.equal(new Set(modes).size, 1);
          }
          const reversed = (items) =>
            items.map((it) => ({ ...it, ideas: it.ideas.toReversed() })).reverse();
          const judgement = clusters && { clusters: reversed(clusters) };
          assert.deepEqual(mergeIdeas(reversed(sets), { judgement }), merged);
        },
      ),
      { seed: 4, numRuns: 400 },
    );
  });
});
