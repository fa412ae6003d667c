import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { shellWord } from "../../lib/text/phrases.ts";
import { PYTHON } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";
import { after, assert, before, describe, it } from "../support/testing.ts";
import { CLIS, LIMIT, PRICED, sandbox } from "./sandbox.ts";

// A prompt quotes both ends of what the gate prints, and so not the word in the middle.
const GATE = `verify_objective() {
  seq -f %060g 100; echo marma""lade; seq -f %060g 100
  grep -q hello greeting.txt || { OBJECTIVE_GAP="greeting.txt lacks the greeting"; return 1; }`;
const LOOP = Deno.readTextFileSync(join(ROOT, "templates/loop.sh")).replace(
  /^verify_objective\(\) \{/m,
  GATE,
);

function writesPlan(passes, check_command) {
  const task = {
    id: "T-001",
    title: "Greet",
    description: "Greet",
    targetFile: "greeting.txt",
    check_command,
    passes,
    notes: "",
  };
  return `echo ${shellWord(JSON.stringify({ tasks: [task] }))} >output/plan.json`;
}

/** The moves of one cycle. Its build writes `greeting` with a command, and a file with a tool. */
const cycle = (greeting, file) => [
  { shell: writesPlan(false) },
  { text: "Planned." },
  { write: file },
  { shell: `echo ${greeting} | tee greeting.txt >>output/progress.txt; ${writesPlan(true)}` },
  { text: "Built.\n<promise>CYCLE_DONE</promise>" },
];

/** A git repository that `riffloop init` has set up, so that git ignores the loop's files. */
async function initialised(play, files) {
  const box = sandbox(play, files);
  await box.start(["git", "init", "-q"]).done;
  await box.riffloop("init");
  box.project.write("loop.sh", LOOP);
  return box;
}

const GEMINI_IGNORE = "secret.txt\r\n";

/** Runs two cycles on a terminal. The first fails the objective, and its planner reads two files. */
async function twoCycles(cli) {
  const files = { ".geminiignore": GEMINI_IGNORE };
  const box = await initialised((_, number) => moves[number - 1], files);
  const [plan, ...first] = cycle("bye", box.project.path("first"));
  const second = cycle("$(echo hello)", box.project.path("second"));
  // OpenCode reports a tool only once it has ended, so the next reply must leave time to draw it.
  second.splice(2, 1, { shell: "sleep 1 && true" }, { ...second[2], seconds: 1 });
  const moves = [
    // The command itself must not hold the word that only reading the plan shows.
    { shell: plan.shell.replace("Greet", `Sal'""'ute`) },
    { read: box.project.path("output/plan.json") },
    { read: box.project.path("working-records/attached/0001-baseline.log") },
    ...first,
    ...second,
  ];
  const terminal = [PYTHON, join(ROOT, "tests/support/terminal.py"), "[]"];
  const { code, stdout } = await box.start([...terminal, "bash", "loop.sh", cli, "4"]).done;
  return Object.assign(box, { code, screen: stripVTControlCharacters(stdout) });
}

for (const cli of CLIS) {
  // A real CLI is slow to start, so these tests look at one run.
  describe(`two cycles of loop.sh ${cli}`, () => {
    let box;
    before(async () => void (box = await twoCycles(cli)));
    after(() => box[Symbol.asyncDispose]());

    it("write files, and run $(…), until both gates pass after one failed objective", () => {
      assert.equal(box.code, 0, box.screen);
      assert.match(box.requests[7].raw, /greeting\.txt lacks the greeting/);
      const written = ["greeting.txt", "first", "second"].map((it) => box.project.read(it).trim());
      assert.deepEqual(written, ["hello", "changed", "changed"]);
    });

    it("feed the live view and the logs", async () => {
      assert.match(
        box.screen,
        /T-001 Greet\s+build +[\d.]+ s +Run sleep 1 && true\s+0 of 1 task done · 3 of 4/,
      );
      const logs = (await box.riffloop("loop", "logs")).stdout;
      assert.match(
        logs,
        /│ Planned\.[^]*▸ Run sleep 1 && true\n.*▸ (Write|Edit) second\n[^]*│ Built\./,
      );
      assert.doesNotMatch(logs, /"type"|Key objective/);
    });

    it("let it read the plan and a log with its file tool, though git ignores them", () => {
      const seen = (word) => box.requests.slice(1, 4).map(({ raw }) => raw.includes(word));
      assert.deepEqual(seen("Salute"), [false, true, true]);
      assert.deepEqual(seen("marmalade"), [false, false, true]);
      assert.equal(box.project.read(".geminiignore"), GEMINI_IGNORE);
    });
  });

  describe(`loop start --agent ${cli}`, () => {
    it("ends with proof from a task's check, and a review by the same program", async () => {
      const check = "test -e greeting.txt";
      const moves = [
        { shell: writesPlan(false, check) },
        { text: "Planned." },
        {
          shell: `echo hello | tee greeting.txt >>output/progress.txt; ${writesPlan(true, check)}`,
        },
        { text: "Built." },
        { text: JSON.stringify({ parts: [], problems: [] }) },
      ];
      await using box = sandbox((_, number) => moves[number - 1]);
      const line = [
        "loop",
        "start",
        "Greet",
        "--check",
        "test -x /bin/sh",
        "--agent",
        cli,
        "--yes",
      ];
      await box.start(["git", "init", "-q"]).done;
      const { code, stdout, stderr } = await box.riffloop(...line);
      assert.equal(code, 0, stdout + stderr);
      assert.match(stdout, /Done: the agent's own checks[^]*Calls: 3\./);
      assert.match(box.requests[4].raw, /Its check passes: test -e greeting[^]*\+hello/);
    });
  });

  describe(`loop.sh ${cli}`, () => {
    // pi refuses nothing.
    it("shows a tool that it was refused", { skip: cli === "pi" }, async () => {
      // Gemini may write anywhere in its folder, but not a build file.
      const path = () => cli === "gemini" ? box.project.path("package.json") : "/riffloop-test.txt";
      const play = (_, number) => number === 1 ? { write: path() } : { text: "I could not." };
      await using box = sandbox(play, { "loop.sh": LOOP });
      const { stdout } = await box.start(["bash", "loop.sh", cli, "1"]).done;
      assert.match(stdout, /Refused: .+\n +The agent said: I could not\./);
    });

    it("stops at a refused key", async () => {
      await using box = sandbox(() => ({ status: 401 }), { "loop.sh": LOOP });
      const { code, stdout, stderr } = await box.start(["bash", "loop.sh", cli]).done;
      assert.equal(code, 3, stdout + stderr);
      assert.match(stdout + stderr, /signed out/);
    });

    it("spends no call on a limit", async () => {
      await using box = sandbox(() => ({ ...LIMIT, message: "Quota exceeded" }), {
        "loop.sh": LOOP,
      });
      box.env.LOOP_MAX_WAIT = "0";
      const { code, stdout } = await box.start(["bash", "loop.sh", cli]).done;
      assert.equal(code, 4, stdout);
      assert.match(stdout, /rate limited[^]*Calls: 0\./);
    });
  });
}

const callsOf = ({ project }) =>
  project.read("working-records/loop.jsonl").trim().split("\n").map((line) => JSON.parse(line))
    .filter(({ type }) => type === "call");

describe("LOOP_BUDGET_USD", () => {
  for (const cli of PRICED) {
    it(`ends a call of ${cli} that would never end`, async () => {
      await using box = sandbox(() => ({ shell: "sleep 0.3" }), { "loop.sh": LOOP });
      const budget = cli === "claude" ? 0.002 : 0.03;
      box.env.LOOP_BUDGET_USD = String(budget);
      const { code, stdout } = await box.start(["bash", "loop.sh", cli]).done;
      assert.equal(code, 4, stdout);
      assert.match(stdout, /Out of budget/);
      const [{ cost, tokens }, ...others] = callsOf(box);
      assert.deepEqual([cost >= budget, cost < 1.5 * budget, tokens.input > 0, others], [
        true,
        true,
        true,
        [],
      ]);
    });
  }

  it("takes subagents from OpenCode, which would not report their cost", async () => {
    await using box = sandbox(() => ({ text: "Hello" }), { "loop.sh": LOOP });
    await box.start(["bash", "loop.sh", "opencode", "1"]).done;
    box.env.LOOP_BUDGET_USD = "1";
    await box.start(["bash", "loop.sh", "opencode", "1"]).done;
    const offered = box.requests.map(({ body }) =>
      body.tools.some((it) => it.function.name === "task")
    );
    assert.deepEqual(offered, [true, false]);
  });
});

describe("loop.sh claude,codex", () => {
  it("has Codex finish the plan once Claude meets its limit", async () => {
    const play = ({ body }) => (body.input ? byCodex : byClaude).shift() ?? LIMIT;
    await using box = sandbox(play, { "loop.sh": LOOP });
    const byCodex = cycle("hello", box.project.path("first"));
    const byClaude = byCodex.splice(0, 2);
    const { code, stdout } = await box.start(["bash", "loop.sh", "claude,codex", "2"]).done;
    assert.equal(code, 0, stdout);
    assert.deepEqual(
      callsOf(box).map(({ phase, agent, outcome }) => `${phase} ${agent} ${outcome}`),
      ["plan claude ok", "build claude rate limited", "build codex ok"],
    );
    assert.doesNotMatch(stdout, /Waiting/);
  });
});

describe("a project made by riffloop init", () => {
  it("leaves the model to Gemini", async () => {
    await using box = await initialised(() => ({ text: "Hello" }));
    await box.start(["bash", "loop.sh", "gemini", "1"]).done;
    assert.match(box.requests[0].model, /^gemini-(?!2\.5)/);
    assert.ok(!box.project.has(".geminiignore"));
  });

  it("shows Claude a subfolder's CLAUDE.md, and no file that a gate names", async () => {
    const files = { "sub/a.txt": "a", "sub/CLAUDE.md": "quince", "secret.txt": "marmalade" };
    const play = (_, number) =>
      number === 1 ? { read: box.project.path("sub/a.txt") } : { text: "Hello" };
    await using box = await initialised(play, files);
    const mentions =
      `@secret.txt (@secret.txt) '@secret.txt' a,@secret.txt 。@secret.txt @'secret.txt'`;
    box.project.write("loop.sh", LOOP.replace("lacks the greeting", mentions));
    await box.start(["bash", "loop.sh", "claude", "1"]).done;
    assert.match(box.requests[0].raw, /@secret\.txt/);
    assert.match(box.requests[1].raw, /quince/);
    assert.doesNotMatch(box.requests[1].raw, /marmalade/);
  });
});
