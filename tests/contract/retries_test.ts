import { assert, describe, it } from "../support/testing.ts";
import { CLIS, sandbox } from "./sandbox.ts";

describe("a passing failure", () => {
  const brief = { status: 429, headers: { "retry-after": "1" } };
  for (const cli of CLIS) {
    for (
      const [what, move] of [["a limit of one second", brief], ["a dropped connection", {
        drop: true,
      }]]
    ) {
      it(`costs ${cli} no reply: ${what}`, async () => {
        await using box = sandbox((_, number) => number === 1 ? move : { text: "Hello" });
        const { text, message } = await box.ask(cli);
        assert.equal(text, "Hello", message);
      });
    }
  }
});

describe("opencode alone", () => {
  it("is given all the time that a retried request takes", async () => {
    await using box = sandbox((_, number) =>
      number === 1 ? { status: 500 } : { text: "Hello", seconds: 16 }
    );
    assert.equal((await box.ask("opencode")).text, "Hello");
  });
});
