import { LIMITS } from "../../lib/files/limits.ts";
import { readScript } from "../../lib/loop_script/bash/read_script.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

function read(content) {
  using folder = scratch({ "loop.sh": content });
  return readScript(folder.path("loop.sh"));
}

describe("readScript", () => {
  it("keeps every character", () => {
    const source = "echo '😀 \ufeff a\rb'\t \n\n\nlast";
    assert.equal(read(source), source);
  });

  const REFUSED = {
    "CRLF": ["a\nb\r\n", /loop\.sh as bash: line 2 .*\(CRLF\); save the file with LF/],
    "a BOM": ["\ufeffa\n", /line 1 .*\(BOM\); save it as UTF-8 without/],
    "a BOM and CRLF in one message": ["\ufeffa\r\n", /BOM.*CRLF/],
    "CR": ["a\rb\r", /\(CR\); save the file with LF/],
    "a NUL byte": ["a\n\0", /line 2 holds a NUL/],
    "a file past the limit": ["#".repeat(LIMITS.script + 1), /over the limit of 1 MiB/i],
  };
  for (const [what, [content, message]] of Object.entries(REFUSED)) {
    it(`refuses ${what}`, () =>
      assert.throws(() => read(content), { name: "InputError", message }));
  }
});
