import { readIdeas } from "../../lib/riff/round/ask_for_ideas.ts";
import { assert, describe, it } from "../support/testing.ts";

const read = (reply, author = {}) =>
  readIdeas(typeof reply === "string" ? reply : JSON.stringify(reply), {
    name: "a",
    modes: ["expand"],
    earlier: [],
    ...author,
  });
const ids = ({ ideas }) => ideas.map(({ id, idea_text }) => `${id} ${idea_text}`);

describe("readIdeas", () => {
  it("sets the engine's name, keeps right ids, and mends the others", () => {
    const given = ["a-expand-02", "a-expand-02", "claude-expand-01", 7, "a-expand-01"];
    const set = read({ engine: "gpt", ideas: given.map((id, n) => ({ id, idea_text: `t${n}` })) });
    assert.equal(set.engine, "a");
    assert.deepEqual(set.ideas.map(({ id }) => id.slice(-2)), ["02", "03", "04", "05", "01"]);
  });

  it("numbers on from earlier rounds", () => {
    const earlier = ["a-expand-01", "a-expand-03", "b-expand-09"].map((id) => ({ id }));
    const reply = { ideas: [{ id: "a-expand-01", idea_text: "x" }, { idea_text: "y" }] };
    assert.deepEqual(ids(read(reply, { earlier })), ["a-expand-04 x", "a-expand-05 y"]);
  });

  it("does not let a bad idea cost the others", () => {
    const ideas = [null, "text", { idea_text: " " }, { mode: "sing", idea_text: "x" }];
    const good = { id: {}, Mode: "Expand", idea_text: "ok", rationale: ["a"], extra: 1 };
    assert.deepEqual(ids(read({ ideas: [...ideas, good], engine_notes: null })), [
      "a-expand-01 ok",
    ]);
  });

  it("reads a tab in a string, and ideas that are wrapped in another object", () => {
    assert.deepEqual(ids(read('{"ideas": [{"idea_text": "x\ty"}]}')), ["a-expand-01 x\ty"]);
    assert.deepEqual(ids(read({ engine_notes: "n", result: { ideas: [{ idea_text: "x" }] } })), [
      "a-expand-01 x",
    ]);
  });

  it("sees past an echo of the example, and takes a bare list or a cut reply", () => {
    for (
      const reply of [
        'Like {"ideas": [{"idea_text": "…"}]}? Here: {"ideas": [{"idea_text": "x"}]}',
        '{"ideas": [{"idea_text": "x"}]} and again {"ideas": [{"idea_text": "x"}]} {"ideas": []}',
        '```json\n[{"idea_text": "x"}]\n```',
        '{"ideas": [{"idea_text": "x"}, {"idea_text": "cut sh',
      ]
    ) assert.deepEqual(ids(read(reply)), ["a-expand-01 x"]);
  });

  it("joins several blocks, and notes an idea whose JSON is broken", () => {
    const set = read(
      '{"ideas": [{"idea_text": "x"}]} {"ideas": [{"idea_text": "\\d"}, {"idea_text": "y"}]}',
    );
    assert.deepEqual(ids(set), ["a-expand-01 x", "a-expand-02 y"]);
    assert.match(set.unreadable[0], /1 idea: the JSON is broken/);
  });

  it("says what is wrong with a reply that has no valid idea", () => {
    assert.throws(() => read("Some thoughts."), /no JSON with anything under the key "ideas"/);
    assert.throws(
      () => read('{"ideas": [{"idea_text": "x",,}]}'),
      /JSON is not valid: .*position 29/,
    );
    assert.throws(() => read({ ideas: [{ text: "x" }] }), /idea_text is missing/);
    const modes = ["expand", "propose"];
    assert.throws(() => read({ ideas: [{ idea_text: "x" }] }, { modes }), /mode must be one of/);
  });
});
