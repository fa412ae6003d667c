import { join } from "node:path";
import { run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("deno task picture", () => {
  it("makes a picture like the README's", async () => {
    using folder = scratch();
    const task = [Deno.execPath(), "task", "picture", folder.path("new.png")];
    const { code, stderr } = await run(task, { cwd: ROOT });
    assert.equal(code, 0, stderr);
    const [made, committed] = [folder.path("new.png"), join(ROOT, "docs/report.png")]
      .map((path) => Deno.readFileSync(path));
    // A PNG's first 24 bytes end with its width and height. A blank page compresses far further.
    assert.deepEqual(made.subarray(0, 24), committed.subarray(0, 24));
    assert.ok(made.length > committed.length / 2, `It has only ${made.length} bytes.`);
  });
});
