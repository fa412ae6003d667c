import * as fc from "fast-check";
import { findJson } from "../../lib/text/find_json.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("findJson", () => {
  const cases = {
    "in a fence": ['Sure:\n```json\n{"a": 1}\n```', [{ a: 1 }]],
    "after prose with braces": ['Use {x} or {"y} here: {"a": "}"} ok', [{ a: "}" }]],
    "several, in order": ['{"a": 1} then [{"b": null}]', [{ a: 1 }, [{ b: null }]]],
    "with escaped quotes": ['{"a": "\\"{\\\\"}', [{ a: '"{\\' }]],
    "the whole parts of a cut reply": ['{"ideas": [{"a": 1}, {"b": 2}, {"c', [{ a: 1 }, { b: 2 }]],
    "the whole parts round a stray comma": ['{"ideas": [{"a": 1},, 2]}', [{ a: 1 }]],
    "with a last comma, or a raw line end": ['{"a": ["b,]\nc",],}', [{ a: ["b,]\nc"] }]],
    "nothing in prose": ["No JSON [here] {at all}", []],
  };
  for (const [name, [text, values]] of Object.entries(cases)) {
    it(`finds ${name}`, () => assert.deepEqual(findJson(text), values));
  }

  it("finds any object after any prose that opens no object", async () => {
    const prose = fc.string().map((text) => text.replace(/[{[]/g, ""));
    const object = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.stringify({ key: value }));
    await fc.assert(
      fc.property(prose, object, fc.string(), (before, json, after) => {
        assert.deepEqual(findJson(before + json + after)[0], JSON.parse(json));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("never throws, and reads each character a bounded number of times", async () => {
    const piece = fc.constantFrom(
      "{",
      "}",
      "[",
      "]",
      '"',
      "\\",
      '{"',
      "[{",
      ":",
      ",",
      "a",
      "1",
      " ",
    );
    await fc.assert(
      fc.property(fc.array(piece, { minLength: 1, maxLength: 6 }), (pieces) => {
        const text = pieces.join("").repeat(400);
        let reads = 0;
        const counting = new Proxy(new String(text), {
          get(_, key) {
            reads++;
            if (key === Symbol.toPrimitive) return () => text;
            return key === "slice" ? text.slice.bind(text) : text[key];
          },
        });
        assert.deepEqual(findJson(counting), findJson(text));
        assert.ok(reads <= 20 * text.length, `${reads} reads of ${text.length} characters`);
      }),
      { seed: 2, numRuns: 400 },
    );
  });
});
