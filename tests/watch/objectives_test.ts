import { InputError } from "../../lib/errors.ts";
import { readObjectives } from "../../lib/loop/plan/lists/read_list.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

function read(text) {
  using folder = scratch({ "queue.md": text });
  return readObjectives(folder.path("queue.md"));
}

const numbered = (count) => Array.from({ length: count }, (_, n) => `- Job ${n}\n`).join("");

describe("readObjectives", () => {
  it("gives each top-level item of every list, with all that is nested in it", () => {
    const text = "# Queue\n\n- Parse dates\n  - [x] ISO\n  - zones\n\n  ```\n  -[ ]a\n  ```\n" +
      "- [ ] Print dates\n\nThen:\n\n1. Ship\n2) [ ] Tell people\n\n### [ ] A heading\n";
    assert.deepEqual(read(text), {
      objectives: [
        "Parse dates\n- [x] ISO\n- zones\n\n```\n-[ ]a\n```",
        "Print dates",
        "Ship",
        "Tell people",
      ],
      notes: ["Left out: 1 box in code blocks or comments."],
    });
  });

  it("says what it leaves out", () => {
    const text = "- A\n- [x] B\n- [ ]* C\n- D (optional)\n- [ ] A\n- Later:\n  - E\n" +
      "## Out of scope\n- F\n";
    assert.deepEqual(read(text), {
      objectives: ["A"],
      notes: [
        'Left out, as ticked: "B".',
        'Left out, as optional: "(optional) C", "D (optional)".',
        'Left out, as a repeat: "A".',
        'Left out, under "Later:": "Later:".',
        'Left out, under "Out of scope": "F".',
      ],
    });
  });

  it("takes no item from code, a comment or front matter", () => {
    const text = "---\ntags:\n  - no\n---\n\n    - no\n\n```\n- no\n```\n<!--\n- no\n-->\n- A\n" +
      "\n<details>\n<!--\n- no\n-->\n- B\n</details>\n";
    assert.deepEqual(read(text).objectives, ["A", "B"]);
  });

  it("reads a file as Windows saves it", () => {
    assert.deepEqual(read("\ufeff- A \r\n  b\r\n\r\n* [X] C\r\n- D").objectives, ["A\nb", "D"]);
  });

  it("gives none if all are ticked, and up to 200", () => {
    assert.deepEqual(read("- [x] A\n"), { objectives: [], notes: ['Left out, as ticked: "A".'] });
    assert.equal(read(`${numbered(200)}- [x] Old\n`).objectives.length, 200);
  });

  for (
    const [what, text, cause] of [
      ["an empty file", "", /queue.md: it has no list items/],
      ["prose", "# Ideas\n\nBe fast.\n\n```\n- no\n```\n", /it has no list items/],
      ["an unclear box", "- A\n- [?] B\n", /not clear whether "\[\?\] B" is finished/],
      ["an empty box", "- A\n- [ ]\n", /box 1 has no text/],
      ["a status in words", "- [done] A\n", /not clear whether "\[done\] A"/],
      ["an item that is struck out", "- ~~A~~\n", /not clear whether/],
      ["a merge conflict", "<<<<<<< a\n- A\n=======\n- B\n>>>>>>> b\n", /line 1 .* merge conflict/],
      ["too many", numbered(201), /over 200 objectives/],
    ]
  ) {
    it(`refuses ${what}`, () => {
      assert.throws(() => read(text), InputError);
      assert.throws(() => read(text), cause);
    });
  }
});
