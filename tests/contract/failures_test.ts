import { isRunning, until } from "../support/processes.ts";
import { RIFFLOOP, run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { CLIS, KEY, sandbox } from "./sandbox.ts";

// The kind of failure, and how many requests each CLI may make before it is reported.
const FAILURES = [
  ["a 401", { status: 401, message: `bad key ${KEY}` }, "signed out", {
    claude: 1,
    codex: 2,
    gemini: 1,
  }],
  ["a 429", { status: 429 }, "rate limited", { claude: 1, codex: 1, gemini: 3 }],
  ["a 503", { status: 503 }, "overloaded", { claude: 3, codex: 30, gemini: 3 }],
  ["a cut stream", { text: "Half", cut: true }, "malformed", { claude: 2, codex: 6, gemini: 1 }],
  ["a reply with no text", { text: "" }, "empty", { claude: 2, codex: 1, gemini: 1 }],
];

async function descendantsOf(pid) {
  const table = (await run(["ps", "-A", "-o", "pid=", "-o", "ppid="])).stdout.trim().split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent) =>
    table.flatMap(([pid, ppid]) => ppid === parent ? [pid, ...below(pid)] : []);
  return below(pid);
}

for (const cli of CLIS) {
  describe(cli, () => {
    for (const [what, move, expected, mostRequests] of FAILURES) {
      it(`reports ${what} as ${expected}`, async () => {
        await using box = sandbox(() => move);
        const { kind, message } = await box.ask(cli);
        assert.equal(kind, expected, message);
        assert.ok(box.requests.length <= mostRequests[cli], `${box.requests.length} requests`);
        assert.ok(!message.includes(KEY), message);
      });
    }

    it("reports having no key as signed out", async () => {
      await using box = sandbox(() => ({ text: "Hello" }));
      for (const name in box.env) if (name.endsWith("_KEY")) delete box.env[name];
      assert.equal((await box.ask(cli)).kind, "signed out");
    });

    it("is timed out when the server never answers", async () => {
      await using box = sandbox(() => ({ hang: true }), { "riffloop.yaml": "timeout: 6" });
      assert.equal((await box.ask(cli)).kind, "timed out");
    });

    it("leaves no process behind after Ctrl-C", async () => {
      await using box = sandbox(() => ({ hang: true }));
      const { child, done } = box.start([...RIFFLOOP, "rally", "--topic=x", `--host=${cli}`]);
      await until(() => box.requests.length);
      const pids = await descendantsOf(child.pid);
      assert.ok(pids.length >= 2);
      child.kill("SIGINT");
      assert.notEqual((await done).code, 0);
      assert.deepEqual(pids.filter(isRunning), []);
    });
  });
}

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
