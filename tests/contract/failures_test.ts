import { assert, describe, it } from "../support/testing.ts";
import { CLIS, KEY, LIMIT, sandbox } from "./sandbox.ts";

// The kind of failure, and how many requests each of CLIS may make before it is reported.
const FAILURES = [
  ["a 401", { status: 401, message: `bad key ${KEY}` }, "signed out", [2, 2, 1, 1, 3, 1]],
  ["a 429", LIMIT, "rate limited", [1, 1, 3, 1, 1, 4]],
  ["a 503", { status: 503, message: "Service Unavailable" }, "overloaded", [3, 30, 3, 5, 6, 4]],
  ["a cut stream", { text: "Half", cut: true }, "malformed", [6, 6, 1, 30, 6, 4]],
  ["a reply with no text", { text: "" }, "empty", [2, 1, 1, 1, 1, 1]],
];

for (const cli of CLIS) {
  describe(cli, () => {
    for (const [what, move, expected, mostRequests] of FAILURES) {
      it(`reports ${what} as ${expected}`, async () => {
        await using box = sandbox(() => move);
        const { kind, message } = await box.ask(cli);
        assert.equal(kind, expected, message);
        assert.ok(
          box.requests.length <= mostRequests[CLIS.indexOf(cli)],
          `${box.requests.length} requests`,
        );
        assert.ok(!message.includes(KEY), message);
      });
    }

    it("reports having no key as signed out", async () => {
      const play = ({ headers }) =>
        [...headers.values()].join().includes(KEY) ? { text: "Hello" } : { status: 401 };
      await using box = sandbox(play);
      for (const name in box.env) if (name.endsWith("_KEY")) delete box.env[name];
      assert.equal((await box.ask(cli)).kind, "signed out");
    });
  });
}

describe("a model that the program does not know", () => {
  for (const cli of ["opencode", "pi"]) {
    it(`is named as the cause by ${cli}`, async () => {
      await using box = sandbox(() => ({ text: "Hello" }));
      assert.match(
        (await box.ask(`${cli}@nonesuch`)).message,
        /nonesuch.*Name a model that it has/,
      );
    });
  }
});

describe("gemini alone", () => {
  it("reports a Google account that is signed out, and opens no browser", async () => {
    await using box = sandbox(() => ({ text: "Hello" }));
    box.home.edit(
      ".gemini/settings.json",
      (text) => text.replace("gemini-api-key", "oauth-personal"),
    );
    box.env.DISPLAY = ":none";
    assert.equal((await box.ask("gemini")).kind, "signed out");
  });

  it("moves past a retired model and a failing one", async () => {
    await using box = sandbox((_, number) =>
      [{ status: 404 }, { status: 500 }, { text: "Hi" }][number - 1]
    );
    assert.equal((await box.ask("gemini")).text, "Hi");
    assert.deepEqual(
      box.requests.map(({ model }) => model),
      ["gemini-2.5-flash", "gemini-2.5-pro", "gemini-2.5-flash-lite"],
    );
  });
});
