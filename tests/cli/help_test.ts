import { COMMANDS } from "../../lib/cli/commands.ts";
import { help } from "../../lib/cli/help.ts";
import { assert, describe, it, snapshot } from "../support/testing.ts";

describe("help", () => {
  it("fits 80 columns for every command", () => {
    const lines = ["", "loop", ...Object.keys(COMMANDS)].flatMap((name) => help(name).split("\n"));
    assert.deepEqual(lines.filter((line) => line.length > 80), []);
  });

  it("names every command on one screen", () => {
    const lines = help("").split("\n");
    assert.ok(lines.length <= 24, `It has ${lines.length} lines.`);
    for (const [name, { job }] of Object.entries(COMMANDS)) {
      const words = lines.find((line) => line.startsWith(`  ${job} `)).split(" ");
      assert.ok(name.split(" ").every((word) => words.includes(word)), name);
    }
  });
});

snapshot("the help for riffloop and for riff", () => help("") + help("riff"));
