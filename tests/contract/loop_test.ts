import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { shellWord } from "../../lib/text/phrases.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { CLIS, sandbox } from "./sandbox.ts";

const GATE = `verify_objective() {
  grep -q hello greeting.txt || { OBJECTIVE_GAP="greeting.txt lacks the greeting"; return 1; }`;
const LOOP = Deno.readTextFileSync(join(ROOT, "templates/loop.sh")).replace(
  /^verify_objective\(\) \{/m,
  GATE,
);

function writesPlan(passes) {
  const task = {
    id: "T-001",
    title: "Greet",
    description: "Greet",
    targetFile: "greeting.txt",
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

for (const cli of CLIS) {
  describe(`loop.sh ${cli}`, () => {
    it("writes files until both gates pass, after one failed objective", async () => {
      await using box = sandbox((_, number) => moves[number - 1], { "loop.sh": LOOP });
      const moves = [
        ...cycle("bye", box.project.path("first")),
        ...cycle("hello", box.project.path("second")),
      ];
      const { code, stdout, stderr } = await box.start(["bash", "loop.sh", cli, "4"]).done;
      assert.equal(code, 0, stdout + stderr);
      assert.match(box.requests[5].raw, /greeting\.txt lacks the greeting/);
      const written = ["greeting.txt", "first", "second"].map((name) =>
        box.project.read(name).trim()
      );
      assert.deepEqual(written, ["hello", "changed", "changed"]);
    });

    it("feeds the live view and the logs", async () => {
      await using box = sandbox((_, number) => moves[number - 1], { "loop.sh": LOOP });
      const moves = cycle("hello", box.project.path("first"));
      moves.splice(2, 0, { shell: "sleep 1 && true" });
      const terminal = ["python3", join(ROOT, "tests/support/terminal.py"), "[]"];
      const { code, stdout } = await box.start([...terminal, "bash", "loop.sh", cli]).done;
      const screen = stripVTControlCharacters(stdout);
      assert.equal(code, 0, screen);
      assert.match(
        screen,
        /T-001 Greet\s+build +[\d.]+ s +Run sleep 1 && true\s+0 of 1 task done · 1 of 50/,
      );
      const logs = (await box.riffloop("loop", "logs")).stdout;
      assert.match(
        logs,
        /│ Planned\.[^]*▸ Run sleep 1 && true\n.*▸ (Write|Edit) first\n[^]*│ Built\./,
      );
      assert.doesNotMatch(logs, /"type"|Key objective/);
    });

    it("shows a tool that it was refused", async () => {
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
  });
}
