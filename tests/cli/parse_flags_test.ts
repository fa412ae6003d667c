import { findCommand } from "../../lib/cli/main.ts";
import { parseFlags } from "../../lib/cli/parse_flags.ts";
import { assert, describe, it } from "../support/testing.ts";

async function parse(...args) {
  const { name, rest } = await findCommand(args);
  return { name, ...parseFlags(name, rest) };
}

describe("parseFlags", () => {
  it("gives --topic every word up to the next flag", async () => {
    const typed = await parse(
      "rally",
      "--topic",
      "why",
      "is",
      "-1",
      "-h",
      "--rounds",
      "-2",
      "--repo",
    );
    assert.deepEqual(["topic", "rounds"].map(typed.value), ["why is -1 -h", "-2"]);
    assert.ok(typed.has("repo"));
  });

  it("takes text that only looks like a flag as text", async () => {
    assert.equal(
      (await parse("rally", "--topic", "--force is risky")).value("topic"),
      "--force is risky",
    );
    assert.equal((await parse("rally", "--topic=--force")).value("topic"), "--force");
    assert.deepEqual((await parse("riff", "reply", "s", "- a-b c", "--", "--no")).args, [
      "s",
      "- a-b c",
      "--no",
    ]);
  });

  it("takes common flags on either side of the command, and repeated ones", async () => {
    const typed = await parse("--dir", "riff", "--json", "riff", "--persona", "a", "--persona=b c");
    assert.deepEqual([typed.name, typed.value("dir")], ["riff", "riff"]);
    assert.deepEqual(typed.values("persona"), ["a", "b c"]);
  });

  it("sees a call for help wherever it stands, but not after --", async () => {
    const wantsHelp = async (line) => (await findCommand(line.split(" "))).wantsHelp;
    const lines = ["--dir a help init", "init -h", "riff reply s -- --help"];
    assert.deepEqual(await Promise.all(lines.map(wantsHelp)), [true, true, false]);
  });

  const refusals = {
    "rally --topc x": /no flag --topc\. Did you mean "--topic"/,
    "rally -topic x": /no flag -topic\. Did you mean "--topic"/,
    "rally -undefined x": /no flag -undefined/,
    "rally --constructor": /no flag --constructor/,
    "rally --topic --repo": /--topic needs a value/,
    "rally --repo=yes": /--repo takes no value/,
    "rally --rounds 1 --rounds 2": /--rounds is given twice/,
    "rally caching": /"caching" is not expected/,
    "riff pick s": /ID is missing/,
    "riff pik s": /Did you mean "pick"/,
    "lop check": /Did you mean "loop"/,
  };
  for (const [line, message] of Object.entries(refusals)) {
    it(`refuses ${line}`, async () => {
      await assert.rejects(parse(...line.split(" ")), { name: "InputError", message });
    });
  }
});
