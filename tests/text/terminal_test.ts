import stringWidth from "fast-string-width";
import { fitted, toTerminal } from "../../lib/text/terminal.ts";
import { assert, describe, it } from "../support/testing.ts";

const PLAIN = { columns: 40, color: false };
const everyBlock = (text) => [
  { heading: text, level: 1 },
  { heading: text, level: 3 },
  { paragraph: [text, { strong: text }, { code: text }] },
  { quote: text },
  { list: [text] },
  { table: [["a", text], [text, text]] },
];

describe("toTerminal", () => {
  for (const text of ["long words ".repeat(20), "빌드가느린이유".repeat(12), "🙂x".repeat(50)]) {
    it(`fits the screen: ${text.slice(0, 6)}`, () => {
      const widths = toTerminal(everyBlock(text), PLAIN).split("\n").map((l) => stringWidth(l));
      assert.ok(Math.max(...widths) <= 40);
    });
  }

  it("prints nothing that a terminal would obey", () => {
    const text = "a\x1b[2Jb\x1b]0;title\x07c\rd\x9be\u202ef\x08";
    const drawn = toTerminal([...everyBlock(text), { verbatim: text }, { markdown: text }], PLAIN);
    assert.doesNotMatch(drawn, /(?!\n)[\p{Cc}\u202e]/u);
    assert.match(drawn, /abcdef/);
  });

  it("lines up a table by the width of its characters", () => {
    const table = [["Name", "N"], ["한글", "1"], ["a", "2"]];
    assert.equal(toTerminal([{ table }], PLAIN), "Name  N\n────  ─\n한글  1\na     2\n");
  });

  it("uses colour only when it may", () => {
    const blocks = [{ paragraph: { strong: "a" } }];
    assert.equal(toTerminal(blocks, PLAIN), "a\n");
    assert.equal(toTerminal(blocks, { ...PLAIN, color: true }), "\x1b[1ma\x1b[22m\n");
  });
});

describe("fitted", () => {
  it("marks a line that it cut", () => {
    assert.deepEqual([fitted("one two three", 9), fitted("one", 9)], ["one two…", "one"]);
  });
});
