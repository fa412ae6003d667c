import * as fc from "fast-check";
import { parseTurn } from "../../lib/rally/parse_turn.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("parseTurn", () => {
  for (
    const reply of [
      "ANSWER: a\nQUESTION: q",
      "answer: a\r\n\r\nQuestion : q\r\n",
      "**ANSWER:** a\n**QUESTION**: q",
      "**ANSWER: a**\n__Question:__ q",
      "## Answer\n\na\n\n### **Question:**\nq",
      "Sure! Here is my turn.\n\nANSWER:\na\nQUESTION:\nq",
      "QUESTION: the one I was asked\nANSWER: a\nQUESTION: q",
      "```text\nANSWER: a\nQUESTION: q\n```",
      "Here:\n~~~\nANSWER: a\nQUESTION: q\n~~~\nHope that helps.",
      "The format:\n```\nANSWER: x\nQUESTION: y\n```\nANSWER: a\nQUESTION: q",
      "## Answer\n\nANSWER: a\n\n## Question\n\nQUESTION: q",
      "**ANSWER: ** a\n### QUESTION: ###\nq",
      "Mine:\n> **ANSWER:** a\n>\n> **QUESTION:** q",
      "> QUESTION: the one I was asked\n\nANSWER: a\nQUESTION: q",
      "ANSWER\u00a0: a\n\n---\n\nQUESTION\u202f: q",
      "1. ANSWER: a\n2. **QUESTION:** q",
      "      ANSWER: a\n      QUESTION: q",
    ]
  ) {
    it(`reads ${JSON.stringify(reply)}`, () => {
      assert.deepEqual(parseTurn(reply), { answer: "a", question: "q" });
    });
  }

  for (
    const answer of [
      "The QUESTION: label in mid-line",
      "a\n```\nQUESTION: in code\n```\nb",
      "```js\nQUESTION: in code\n```",
      "a\n\n    QUESTION: in indented code",
      "a\nQuestion everything.\nQuestions: many",
      "**bold** start",
      "a\n> QUESTION: in a quotation",
      "a\n## Question\nin a heading",
      "a\n- Question: in a list",
    ]
  ) {
    it(`keeps ${JSON.stringify(answer)} as the answer, fenced or not`, () => {
      const reply = `ANSWER: ${answer}\nQUESTION: q\nmore`;
      assert.deepEqual(parseTurn(reply), { answer, question: "q\nmore" });
      assert.deepEqual(parseTurn("````\n" + reply + "\n````"), { answer, question: "q\nmore" });
    });
  }

  it("reads a fenced reply whose answer has a fence of the same length", () => {
    const reply = "```\nANSWER: a\n```js\nx\n```\nQUESTION: q\n```";
    assert.deepEqual(parseTurn(reply), { answer: "a\n```js\nx\n```", question: "q" });
  });

  it("gives nothing for a field that is empty or missing", () => {
    assert.deepEqual(parseTurn("ANSWER:\nQUESTION: q"), { answer: "", question: "q" });
    assert.deepEqual(parseTurn("ANSWER: a QUESTION: q"), { answer: "a QUESTION: q", question: "" });
    assert.deepEqual(parseTurn("chatter"), { answer: "", question: "" });
  });

  it("never throws, and gives only text from the reply", async () => {
    const piece = fc.constantFrom("ANSWER:", "QUESTION:", "\n", "```", "**", "#", " ", "x", "\t");
    await fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        const { answer, question } = parseTurn(pieces.join(""));
        const count = (text) => text.split("x").length - 1;
        assert.ok(count(answer) + count(question) <= count(pieces.join("")));
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});
