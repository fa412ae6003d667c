import { assert, describe, it } from "../support/testing.ts";
import { CLIS, PRICED, sandbox } from "./sandbox.ts";

const TURN = "ANSWER: Jitter spreads the retries out.\nQUESTION: Who pays for a rate_limit?";
const SUMMARY = { exchange: 1, why: "It surprised.", open_threads: ["Why?", "When?"] };
const IDEA = {
  mode: "expand",
  idea_text: "Assume that retries cause the outage.",
  rationale: "They add load.",
  connection_to_theme: "It questions the theme.",
};

const NATIVE_SCHEMA = {
  claude: ({ tools }) => tools.find(({ name }) => name === "StructuredOutput").input_schema,
  codex: ({ text }) => text.format.schema,
};

for (const cli of CLIS) {
  describe(cli, () => {
    it("plays both sides of a plain rally if it is the only CLI, and its tokens are saved", async () => {
      await using box = sandbox((_, number) => ({
        text: number < 3 ? TURN : JSON.stringify(SUMMARY),
      }));
      box.keepOnly(cli);
      const run = await box.riffloop("rally", "--topic", "Retries", "--rounds=1", "--name=r");
      assert.equal(run.code, 0, run.stderr);
      assert.match(
        box.project.read("sessions/r/report.md"),
        /not independent[^]*Jitter spreads[^]*It surprised/,
      );
      const records = [...Deno.readDirSync(box.project.path("sessions/r/calls"))]
        .filter(({ name }) => name.endsWith(".json"))
        .map(({ name }) => box.project.json(`sessions/r/calls/${name}`));
      assert.deepEqual(
        records.map((
          { inputTokens, outputTokens, costUsd },
        ) => [inputTokens, outputTokens, costUsd > 0]),
        Array(3).fill([100, 7, PRICED.includes(cli)]),
      );
      assert.equal(box.requests.length, 3);
    });

    it("takes two seats and judges in a plain riff, if it is the only CLI", async () => {
      await using box = sandbox(({ raw }) => {
        const ideas = [...new Set(raw.match(/idea-[0-9a-f]{6}/g))];
        const reply = ideas.length > 0 ? { clusters: [{ ideas, failed: [] }] } : { ideas: [IDEA] };
        return { text: JSON.stringify(reply) };
      });
      box.keepOnly(cli);
      const run = await box.riffloop("riff", "--theme", "Retries", "--name=r");
      assert.equal(run.code, 0, run.stderr);
      const { judged, engines } = box.project.json("sessions/r/round-1/merged.json");
      assert.deepEqual([judged, engines, box.requests.length], [true, [cli, `${cli}-2`], 3]);
      assert.match(box.project.read("sessions/r/report.md"), /One model, .*, gave all of these/);
    });

    it("gives ideas to a riff, with the model named and a native schema if it has one", async () => {
      await using box = sandbox(() => ({ text: JSON.stringify({ ideas: [IDEA] }) }));
      const model = { claude: "claude-opus-5", codex: "gpt-9", gemini: "gemini-2.5-pro" }[cli] ??
        "other";
      const provider = cli === "opencode" || cli === "pi" ? "mock/" : "";
      const engines = [`--engines=${cli}@${provider}${model}`, "--judge=none"];
      const run = await box.riffloop("riff", "--theme", "Retries", "--name=r", ...engines);
      assert.equal(run.code, 0, run.stderr);
      const { clusters } = box.project.json("sessions/r/round-1/merged.json");
      assert.equal(clusters[0].ideas[0].idea_text, IDEA.idea_text);
      const [request, ...others] = box.requests;
      assert.deepEqual([request.model, others], [model, []]);
      if (cli in NATIVE_SCHEMA) {
        assert.ok(NATIVE_SCHEMA[cli](request.body).required.includes("ideas"));
      }
      if (cli === "codex") assert.doesNotMatch(JSON.stringify(request.body.text), /minLength/);
    });

    it("sends a 600 KB prompt whole, though it starts like a slash command", async () => {
      await using box = sandbox(() => ({ text: "Hello" }));
      const prompt = `/help ${"word ".repeat(120_000)}end`;
      assert.equal((await box.ask(cli, { prompt })).text, "Hello");
      assert.ok(box.requests[0].raw.includes(prompt));
    });
  });
}

describe("riffloop doctor", () => {
  it("finds each real version and sign-in without a request to a model", async () => {
    await using box = sandbox(() => ({ text: "Hello" }));
    const { engines } = JSON.parse((await box.riffloop("doctor", "--json")).stdout);
    assert.deepEqual(
      engines.filter(({ name }) => CLIS.includes(name)).map(({ version, state }) =>
        `${version} ${state}`
      ),
      [
        "2.1.358 ready",
        "0.177.3 ready",
        "0.72.0 installed",
        "1.19.5 installed",
        "1.0.102 installed",
        "1.10.0 ready",
      ],
    );
    assert.deepEqual(box.requests, []);
  });
});
