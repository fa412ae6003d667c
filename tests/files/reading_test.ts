import { choice, flag, list, mapping, number, text } from "../../lib/files/fields.ts";
import { readJson } from "../../lib/files/json.ts";
import { readText } from "../../lib/files/read_text.ts";
import { validate } from "../../lib/files/validate.ts";
import { formatYaml, parseYaml } from "../../lib/files/yaml.ts";
import * as z from "../../lib/files/zod.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const schema = mapping({
  the_name: text(),
  tags: list(text()).optional(),
  size: number(z.int()).optional(),
  on: flag().optional(),
  mode: choice(["fast", "slow"]).optional(),
});
const read = (yaml) => validate(parseYaml(yaml, "f.yaml"), { schema, action: "use f.yaml" });

describe("readText", () => {
  it("drops a BOM and evens out line ends", () => {
    using folder = scratch({ f: "\ufeffa\r\nb\rc\n" });
    assert.equal(readText(folder.path("f")), "a\nb\nc\n");
  });

  it("names the cause when it cannot read", () => {
    using folder = scratch({ big: "x".repeat(2 ** 20 + 1) });
    Deno.writeFileSync(folder.path("utf16"), new Uint8Array([0xff, 0xfe, 0x61, 0]));
    assert.throws(() => readText(folder.path("big")), /big: it is over the limit of 1 MiB/);
    assert.throws(() => readText(folder.path("utf16")), /not UTF-8 text; save it as UTF-8/);
    assert.throws(() => readText(folder.path("none")), /none: no such file or directory$/);
  });
});

describe("YAML as people type it", () => {
  it("takes what looks like a number for text, and one value for a list", () => {
    assert.deepEqual(read("the_name: 1.10\ntags: 404"), { the_name: "1.10", tags: ["404"] });
  });

  it("allows comments, anchors that are used, and --- at either end", () => {
    const yaml = "---\n#a\nthe_name: &x C# # b\ntags: [*x, 'c #d'] #e\n---\n";
    assert.deepEqual(read(yaml), { the_name: "C#", tags: ["C#", "c #d"] });
  });

  it("ignores letter case, and keys left empty", () => {
    const value = read("The-Name: Wow! No\nSIZE: '3'\nOn: Yes\nmode: FAST\ntags:");
    assert.deepEqual(value, { the_name: "Wow! No", size: 3, on: true, mode: "fast" });
  });

  const refusals = {
    "the_name: a\nsize: 1\n'the_name': b": /line 3.*"the_name" is given twice/,
    "the_nme: a": /unknown key "the_nme"\. Did you mean "the_name"/,
    "the_name: a\nTHE_NAME: b": /unknown key "THE_NAME"/,
    "the_name: a\nthe_name: b": /line 2/,
    "{ the_name: this, then that }": /"then that"\. Inside \{ \}, put quotes round/,
    "size: 1\nthe_name: ! grep x": /line 2, a value starts with "!"/,
    "the_name: &more to come": /line 1, a value starts with "&"/,
    "size: 1\nthe_name: Fix bug #12 for good": /line 2, " #" cuts a value short/,
    "the_name: a\n---\nsize: 1": /line 2, --- starts a second document/,
    "```yaml\nthe_name: a\n```": /inside a Markdown code fence/,
    "size:\u00a01\nthe_name: a": /line 1 has a no-break space/,
    "the_name: a\nsize: 1.5": /size must be a whole number, not 1.5/,
    "the_name: a\nmode: fats": /mode must be one of fast, slow\. Did you mean "fast"/,
    "the_name: a\ntags: [b, {c: d}]": /tags\[2\] must be text/,
    "size: 1\n<<<<<<< HEAD\n=======\n>>>>>>> b": /line 2 starts a git merge conflict/,
  };
  for (const [yaml, message] of Object.entries(refusals)) {
    it(`refuses ${JSON.stringify(yaml)}`, () => assert.throws(() => read(yaml), message));
  }

  it("gives back typed values just as they were written", () => {
    const value = {
      a: 3,
      b: "3",
      c: "1.10",
      d: true,
      e: "true",
      f: null,
      g: [0.5, -1e21],
      h: "! x",
    };
    assert.deepEqual(parseYaml(formatYaml(value), "f", { typed: true }), value);
  });
});

describe("readJson", () => {
  it("names the file, the line and the fix", () => {
    using folder = scratch({ "f.json": '{\n"the_name": "a",\n}' });
    assert.throws(() => readJson(folder.path("f.json"), schema), /f\.json: .*line 3.*no comma/);
    for (
      const json of ['{\n"tags": [\n"a long first item",\n]\n, "the_name": "a name"}', "[\n\n\nx]"]
    ) {
      folder.write("f.json", json);
      assert.throws(() => readJson(folder.path("f.json"), schema), /token '.' at line 4\./);
    }
  });
});
