import { writeText } from "../../lib/files/write_text.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("writeText", () => {
  it("keeps a file's mode, and a symlink to it", () => {
    using folder = scratch({ real: "old" });
    Deno.chmodSync(folder.path("real"), 0o750);
    Deno.symlinkSync("real", folder.path("link"));
    writeText(folder.path("link"), "new");
    assert.equal(folder.read("real"), "new");
    assert.equal(Deno.statSync(folder.path("real")).mode & 0o777, 0o750);
    assert.ok(Deno.lstatSync(folder.path("link")).isSymlink);
  });

  it("leaves a file alone that already holds the text", () => {
    using folder = scratch({ f: "same" });
    const { ino } = Deno.statSync(folder.path("f"));
    writeText(folder.path("f"), "same");
    assert.equal(Deno.statSync(folder.path("f")).ino, ino);
  });

  it("explains a folder that it cannot write in", () => {
    using folder = scratch({ f: "" });
    assert.throws(() => writeText(folder.path("f", "g"), "x"), /^RiffloopError: Cannot write .*g:/);
  });
});
