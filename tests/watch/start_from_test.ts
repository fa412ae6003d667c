import { addRiffMove, startInterview, startRally, startRiff } from "../../mod.ts";
import { gitProject } from "../branch/project.ts";
import { models } from "../support/model.ts";
import { assert, describe, it } from "../support/testing.ts";

const FLAGS = "--agent custom --check 'test -e A.txt' --yes";
const CONCLUSION = {
  recommendation: "Write the letters.",
  objective: "Every file is written",
  next_steps: ["Begin with $(A)", "Ask the team"],
  constraints: ["No `new` packages", "Three weeks"],
};

/** A repository with no loop.sh, in which `riff` makes a session that comes to a conclusion. */
async function deciding() {
  const loop = await gitProject();
  await loop.sh("git rm -q loop.sh .gitignore && git commit -qm Bare");
  const options = (name, reply) => {
    const a = ({ kind }) => reply[kind] && JSON.stringify(reply[kind]);
    return { dir: loop.dir, name, engines: models({ a }).engines };
  };
  return Object.assign(loop, {
    async riff(name, conclusion = CONCLUSION, moves = [{ conclude: true }]) {
      const riff = await startRiff({ theme: name, engines: ["a"] }, options(name, { conclusion }));
      for (const move of moves) await riff.run().then(() => addRiffMove(riff, move));
      await riff.run();
    },
    async rally(name) {
      const summary = { takeaway: "Letters matter.", exchange: 1, why: "W", open_threads: ["Q?"] };
      const request = { topic: name, host: "a", backend: "a", rounds: 1 };
      await (await startRally(request, options(name, { summary }))).run();
    },
    options,
  });
}

describe("loop start --from SESSION", () => {
  it("puts the objective and every constraint in the script, and gives the planner the steps", async () => {
    using loop = await deciding();
    await loop.riff("fix");
    const { code, stdout, stderr } = await loop.riffloop(`loop start --from fix ${FLAGS}`);
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /Every file is written[^]*Begin with[^]*Three weeks/);
    assert.match(loop.prompt(1), /1\. Begin with \$\(A\)\n2\. Ask the team/);
    assert.match(loop.prompt(2), /decided: Write the letters.\n- No `new` packages\n- Three weeks/);
    assert.doesNotMatch(loop.prompt(2), /Ask the team/);
  });

  it("lets those constraints go with the objective, and keeps the person's own", async () => {
    using loop = await deciding();
    const answers = {
      objective: "Old",
      objective_checks: [{ file: "x" }],
      constraints: { notes: ["Mine"] },
    };
    await (await startInterview({ answers }, { dir: loop.dir })).run({ yes: true });
    await loop.riff("fix");
    const notes = async (line) => {
      const { code, stderr } = await loop.riffloop(`loop start ${line} ${FLAGS} --plan-only`);
      assert.equal(code, 3, stderr);
      return loop.read("loop.sh").match(/Mine|Three weeks/g);
    };
    assert.deepEqual(await notes("--from fix"), ["Mine", "Three weeks"]);
    assert.deepEqual(await notes("'Every file is written' --protect x"), ["Mine", "Three weeks"]);
    assert.deepEqual(await notes("'Another job'"), ["Mine"]);
  });

  it("joins several sessions of any kind, with what was said after a conclusion", async () => {
    using loop = await deciding();
    await loop.riff("one");
    const other = { recommendation: "Sort them.", constraints: ["Only Linux"] };
    await loop.riff("two", other, [{ conclude: true }, { reply: "Never by date" }]);
    await loop.rally("why");
    const { stdout } = await loop.riffloop(`loop start --from one,two why ${FLAGS} --plan-only`);
    assert.match(stdout, /may be out of date/);
    assert.match(loop.prompt(1), /Every file is written\n\nSort them[^]*Letters matter/);
    assert.match(loop.read("loop.sh"), /Three weeks\n- Only Linux\n- Said after .*Never by date/);
  });

  it("takes an interview's checks", async () => {
    using loop = await deciding();
    const answers = { objective: "Old", objective_checks: [{ file: "proof.txt" }] };
    await startInterview({ answers }, { dir: loop.dir, name: "asked" });
    assert.match(
      (await loop.riffloop("loop start --from asked --agent custom")).stdout,
      /proof\.txt/,
    );
  });

  it("refuses what has no conclusion, and what is not there", async () => {
    using loop = await deciding();
    await loop.riff("open", {}, [{ pick: ["1"] }]);
    await loop.rally("why");
    const refusals = {
      open: /no conclusion[^]*riff conclude open/,
      why: /no conclusion[^]*riff --from why/,
      opem: /no file or session "opem".*open/,
      "README.md why": /one file, or else sessions/,
    };
    loop.write("README.md", "Read me");
    for (const [from, message] of Object.entries(refusals)) {
      const { code, stderr } = await loop.riffloop(`loop start --from ${from} ${FLAGS}`);
      assert.deepEqual([code, loop.has("loop.sh")], [2, false]);
      assert.match(stderr, message);
    }
  });
});

describe("--from", () => {
  it("adds a conclusion's constraints to the answers of an interview", async () => {
    using loop = await deciding();
    await loop.riff("fix", CONCLUSION, [{ conclude: true }, { reply: "Not billing" }]);
    const own = "constraints: {notes: [Own, Three weeks]}";
    loop.write("a.yaml", `objective: Mine\nobjective_checks: [{file: x}]\n${own}`);
    const rules = /decided: Write the letters[^]*Three weeks[^]*Not billing[^]*Own/;
    assert.match(
      (await loop.riffloop("interview --from fix --answers a.yaml --dry-run")).stdout,
      rules,
    );
    await loop.riffloop("interview --from fix --answers a.yaml --yes");
    assert.match(loop.read("loop.sh"), rules);

    await loop.riffloop("interview --yes");
    await loop.riffloop(`loop start Other ${FLAGS} --plan-only`);
    assert.deepEqual(loop.read("loop.sh").match(/decided:|billing|Three weeks|- Own/g), [
      "Three weeks",
      "- Own",
    ]);
  });

  it("lets forks rejoin in a riff, with a rally and an interview too", async () => {
    using loop = await deciding();
    await loop.riff("one");
    await loop.riff("two", { recommendation: "Sort them." });
    await loop.rally("why");
    const answers = { objective: "Asked for", objective_checks: [{ file: "x" }] };
    await (await startInterview({ answers }, { dir: loop.dir, name: "asked" })).run({ yes: true });
    const request = { from: ["one", "two", "why", "asked"], engines: ["a"] };
    const { report } = await (await startRiff(request, loop.options("all", {}))).run();
    assert.match(report, /From \[one\].*\[two\].*\[why\].*\[asked\]/);
    assert.match(
      loop.read("sessions/all/calls/round-1-ideas-a.prompt.md"),
      /Write the letters[^]*Sort them[^]*Letters matter[^]*Asked for/,
    );
  });
});
