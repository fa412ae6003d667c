import { assert, describe, it } from "../support/testing.ts";
import { machine, prints } from "./stand_ins.ts";

const signedIn = (code) => `[ "$1" = models ] && exit; ${code}`;
const ends = (result) =>
  prints({ event: "init" }, { event: "result", result: { status: "SUCCESS", ...result } });
const denied = ({ flag }) => JSON.parse(flag("--settings")).permissions.deny;

describe("agy", () => {
  it("is asked in one event on stdin, with its tools denied", async () => {
    const usage = { input_tokens: 80, cache_read_tokens: 20, output_tokens: 7, thinking_tokens: 2 };
    using box = machine({ agy: signedIn(ends({ response: "Hello", usage })) });
    const reply = await box.ask("agy", { prompt: "two\nlines" });
    assert.deepEqual(reply, { text: "Hello", inputTokens: 100, outputTokens: 7 });
    const [, call] = box.calls();
    assert.equal(call.input, '{"event":"user","message":{"content":"two\\nlines"}}\n');
    assert.ok(!call.args.includes("-p"));
    for (const rule of ["write_file(*)", "command(*)", "read_file(*)"]) {
      assert.ok(denied(call).includes(rule));
    }
  });

  it("may read the project with repo, and gives a structured value", async () => {
    using box = machine({ agy: signedIn(ends({ structured_output: { a: 1 } })) });
    const { text } = await box.ask("agy", { repo: true, schema: { type: "object" } });
    const [, call] = box.calls();
    assert.deepEqual([JSON.parse(text), call.flag("--add-dir")], [{ a: 1 }, box.project]);
    assert.deepEqual(denied(call).filter((rule) => rule.includes("file")), ["write_file(*)"]);
  });

  it("is never asked while signed out", async () => {
    using box = machine({ agy: "echo 'Error: Please sign in to view available models.'; exit 1" });
    assert.equal((await box.ask("agy")).kind, "signed out");
    assert.deepEqual(box.calls().map(({ args }) => args), [["models"]]);
  });

  for (
    const [what, code, kind] of [
      [
        "AGY_ERROR",
        `echo 'AGY_ERROR: {"error_code":429}' >&2; ${
          ends({ status: "ERROR", error: "No" })
        }; exit 3`,
        "rate limited",
      ],
      ["an error under exit 0", ends({ status: "ERROR", response: "Half" }), "failed"],
      [
        "a turn cut short",
        ends({ response: "Half", finished_reason: "print_timeout" }),
        "malformed",
      ],
      ["a denied tool that ends the turn", ends({ response: "", denied_actions: [{}] }), "empty"],
      ["silence", "true", "empty"],
    ]
  ) {
    it(`reports ${what} as ${kind}`, async () => {
      using box = machine({ agy: signedIn(code) });
      assert.equal((await box.ask("agy")).kind, kind);
    });
  }
});
