import { COMMANDS } from "../../lib/cli/commands.ts";
import { help } from "../../lib/cli/help.ts";
import { assert, describe, it, snapshot } from "../support/testing.ts";

describe("help", () => {
  it("fits 80 columns for every command", () => {
    const lines = ["", "loop", ...Object.keys(COMMANDS)].flatMap((name) => help(name).split("\n"));
    assert.deepEqual(lines.filter((line) => line.length > 80), []);
  });
});

snapshot("the help for riffloop and for riff", () => help("") + help("riff"));
