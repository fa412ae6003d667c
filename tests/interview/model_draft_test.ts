import { parseAnswers } from "../../lib/interview/answers/answers.ts";
import { applyPatch, planPatch, startInterview, startRally } from "../../mod.ts";
import { models } from "../support/model.ts";
import { cliProject, filesIn } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const reply = (command, more = "") =>
  `Here it is.\n\`\`\`yaml\nobjective: Dates parse\nobjective_checks:\n  - command: ${command}\n${more}\`\`\``;

function drafting(...replies) {
  const folder = scratch({ "issue.md": "\ufeffDates fail.\r\nAdd no package." });
  const { calls, engines } = models({ a: ({ nth }) => replies[nth - 1], b: () => {} });
  const options = { dir: folder.dir, engines, name: "s" };
  return {
    ...folder,
    calls,
    options,
    start: (request) => startInterview({ draft: "a", ...request }, options),
  };
}

describe("an interview with a draft", () => {
  it("lets the model read the project, and patches only once the draft has been seen", async () => {
    using p = drafting(reply("touch ran && test -e a", "run: { audit: 0, agent: gemini }\n"));
    const session = await p.start({ objective: "Fix dates", from: "issue.md" });
    assert.equal((await session.run({ yes: true })).status, "waiting");
    assert.match(p.calls[0].prompt, /Fix dates\n\nDates fail.\nAdd no package/);
    assert.ok(p.calls[0].repo);
    assert.deepEqual(parseAnswers(p.read("sessions/s/answers.yaml"), "").run, {
      review: "auto",
      restore: true,
    });
    assert.ok(!p.has("loop.sh"));

    p.edit("sessions/s/answers.yaml", (text) => text.replace("Dates parse", "Mine"));
    assert.equal((await session.run({ yes: true })).status, "done");
    assert.match(p.read("loop.sh"), /KEY_OBJECTIVE="Mine"/);
    assert.deepEqual([p.calls.length, p.has("ran")], [1, false]);
  });

  it("keeps the script's rules, and saves no secret that the script holds", async () => {
    using p = drafting(reply("test -e a"));
    const objective_checks = [{ command: "check Zx81kqPw7mN2" }];
    const constraints = { notes: ["Sign in with Zx81kqPw7mN2"] };
    await applyPatch(
      await planPatch(p.path("loop.sh"), { objective: "Old", objective_checks, constraints }),
    );
    p.write(".env", "API_KEY=Zx81kqPw7mN2\n");
    const session = await p.start({ objective: "Fix dates" });
    await session.run();
    assert.equal((await session.run({ yes: true })).status, "done");
    assert.doesNotMatch(JSON.stringify(filesIn(p.path("sessions"))), /Zx81/);
    assert.match(p.read("loop.sh"), /Sign in with Zx81kqPw7mN2/);
    assert.doesNotMatch(p.read("loop.sh"), /API_KEY/);
  });

  it("says where the prompt and the reply of a manual engine are", async () => {
    using p = cliProject();
    const { stdout } = await p.riffloop("interview --draft manual --objective Dates");
    assert.match(stdout, /calls\/draft\.prompt\.md\n.*calls\/draft\.reply\.md/);
  });

  it("passes on what the model says beside its draft", async () => {
    using p = drafting(`${reply("test -e a")}\nNothing checks the time zones.`);
    const said = [];
    p.options.onEvent = ({ message }) => said.push(message);
    await (await p.start({ objective: "Fix dates" })).run();
    assert.match(said.join(), /Nothing checks the time zones/);
  });

  it("holds the draft to the same rules, and has it corrected once", async () => {
    using p = drafting(reply("npm test || true"), reply("test -e 'a"));
    const { status } = await (await p.start({ objective: "Fix dates" })).run({ yes: true });
    assert.match(p.calls[1].prompt, /cannot fail/);
    assert.deepEqual([status, p.has("loop.sh")], ["failed", false]);
  });

  it("starts from a session's report", async () => {
    using p = drafting(reply("npm test"));
    await (await startRally({ topic: "Caching", host: "b", backend: "b", rounds: 1 }, {
      ...p.options,
      name: "r",
    })).run();
    await (await p.start({ from: "r" })).run();
    assert.match(p.calls.at(-1).prompt, /Caching/);
  });

  it("refuses a request that it cannot serve, and makes no session", async () => {
    using p = drafting();
    await assert.rejects(p.start({}), /--objective TEXT/);
    await assert.rejects(p.start({ draft: undefined, from: "issue.md" }), /Add --draft/);
    await assert.rejects(p.start({ draft: "nobody", objective: "x" }), /nobody/);
    assert.ok(!p.has("sessions"));
  });
});
