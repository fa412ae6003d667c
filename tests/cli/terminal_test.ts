import { Buffer } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { parseYaml } from "../../lib/files/yaml.ts";
import { commitAll } from "../loop/project.ts";
import { cliProject } from "../support/project.ts";
import { PYTHON, RIFFLOOP, run } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const [ESC, TAB] = ["\x1b", "\t"];
const [ENTER, UP, DOWN, CTRL_C, CLEAR] = ["\r", "\x1b[A", "\x1b[B", "\x03", "\x15"];

async function type({ dir }, args, steps) {
  const adapter = [PYTHON, `${ROOT}/tests/support/terminal.py`, JSON.stringify(steps)];
  const env = { TERM: "xterm", LANG: "C.UTF-8", CI: "" };
  const ran = await run([...adapter, ...RIFFLOOP, ...args.split(" ")], { cwd: dir, env });
  const screen = stripVTControlCharacters(ran.stdout);
  assert.equal(ran.stderr, "", screen);
  return { code: ran.code, screen, raw: ran.stdout };
}

describe("on a terminal", () => {
  it("a rally asks for its topic, and shows each turn as it arrives", async () => {
    using p = cliProject();
    const steps = [["What is the topic?", `Caching${ENTER}`]];
    const { code, screen } = await type(p, "rally --host a --backend b --rounds 1", steps);
    assert.equal(code, 0);
    assert.match(screen, /Round 1 of 1 · host · Caching[^]*✓ b · round-1-backend[^]*Complete/);
  });

  it("a riff offers a menu after each turn", async () => {
    using p = cliProject();
    const { code } = await type(p, "riff --theme x --engines a,b --name s", [
      ["Stop here", ENTER],
      ["Which ideas?", ` ${DOWN} ${ENTER}`],
      ["Stop here", ENTER],
      ["What do you say?", `Too slow${ENTER}`],
      ["Stop here", `${DOWN}${ENTER}`],
      ["In which mode?", ENTER],
      ["Stop here", `${UP}${ENTER}`],
    ]);
    assert.equal(code, 0);
    assert.deepEqual(p.json("sessions/s/dialogue.json"), [
      { pick: ["a-expand-01", "a-expand-02"] },
      { reply: "Too slow" },
      { again: { mode: "propose" } },
    ]);
  });

  it("a riff's menu concludes, and takes a move back", async () => {
    using p = cliProject();
    const { screen } = await type(p, "riff --theme x --engines a,b --name s", [
      ["Stop here", `${UP}${UP}${ENTER}`],
      ["Take back", `${UP}${ENTER}`],
      // The arrow key redraws the old menu, which must not pass for the next.
      ["is taken back", ""],
      ["Stop here", `${UP}${ENTER}`],
    ]);
    assert.match(screen, /You asked for a conclusion[^]*Turn 2 is taken back/);
    assert.deepEqual([p.json("sessions/s/dialogue.json"), p.calls().length], [[], 4]);
  });

  it("the manual engine waits for a paste, marked or not, or for a saved file", async () => {
    using p = cliProject();
    const lines = (n) => [`ANSWER: One ⏎ ${n}`, "", "\tTwo", `QUESTION: Three ${n}?`];
    const save =
      "echo 'ANSWER: Saved QUESTION: So?' | sed 's/ Q/\\nQ/' >sessions/s/calls/round-2-host.reply.md";
    const { code, raw } = await type(
      p,
      "rally --topic x --host manual --backend manual --name s --wait",
      [
        ["Ctrl-D", `\x1b[200~${lines(1).join("\r")}\r\x1b[201~`],
        ["4 lines", ENTER],
        ["Ctrl-D", lines(2).join("\r")],
        ["4 lines", `x\x7f${ENTER}`],
        ["Ctrl-D", "", save],
        ["round-2-backend.reply.md", "\x04"],
      ],
    );
    const call = (name) => p.read(`sessions/s/calls/round-${name}.md`);
    assert.deepEqual([code, call("1-host.reply"), call("1-backend.reply")], [
      3,
      ...[1, 2].map((n) => `${lines(n).join("\n")}\n`),
    ]);
    assert.match(call("2-backend.prompt"), /Saved/);
    assert.ok(raw.includes(`]52;c;${Buffer.from(call("1-host.prompt")).toString("base64")}\x07`));
  });

  it("the manual engine copies a prompt with its private file, and saves a paste without the secret", async () => {
    using p = cliProject({ ".env": "API_KEY=Zx81kqPw7mN2\n" });
    const { raw } = await type(
      p,
      "rally --topic x --host manual --backend manual --context .env --name s --wait",
      [
        ["Ctrl-D", "\x1b[200~ANSWER: Zx81kqPw7mN2\rQUESTION: Why?\x1b[201~"],
        ["2 lines", ENTER],
        ["round-1-backend.reply.md", "\x04"],
      ],
    );
    assert.match(
      String(Buffer.from(/\]52;c;([\w+/=]+)/.exec(raw)[1], "base64")),
      /API_KEY=Zx81kqPw7mN2/,
    );
    assert.equal(
      p.read("sessions/s/calls/round-1-host.reply.md"),
      "ANSWER: [API_KEY]\nQUESTION: Why?\n",
    );
  });

  it("an interview refuses an answer that holds a secret, and keeps the earlier ones", async () => {
    using p = cliProject({ Makefile: "test:\n", ".env": "API_KEY=Zx81kqPw7mN2\n" });
    const { code, screen } = await type(p, "interview --name s", [
      ["One observable sentence", `It is done${ENTER}`],
      ["make test", `${DOWN} ${ENTER}`],
      ["Which command?", `${CLEAR}grep -q Zx81kqPw7mN2 a${ENTER}`],
    ]);
    assert.equal(code, 2, screen);
    assert.match(screen, /secret API_KEY from \.env/);
    assert.match(p.read("sessions/s/answers.yaml"), /^objective: It is done\n.*\n.*make test\n$/);
  });

  const WRITE = ["Not now", `${DOWN}${ENTER}`];

  for (const [keys, objective] of [[ENTER, "Mine"], [`${DOWN}${ENTER}`, "New"]]) {
    it(`an interview has a conflict settled, so that "${objective}" stands`, async () => {
      using p = cliProject({ "a.yaml": "objective: New\nobjective_checks: { file: a }" });
      await p.riffloop("init");
      p.edit("loop.sh", (text) => text.replace('KEY_OBJECTIVE=""', 'KEY_OBJECTIVE="Mine"'));
      assert.equal((await type(p, "interview --answers a.yaml --name s --yes", [])).code, 1);
      const { code, screen } = await type(p, "run s", [["to stand?", keys], WRITE]);
      assert.equal(code, 0);
      assert.match(screen, new RegExp(`"Mine"[^]*"New"[^]*Objective\\s+\\S+\\s+${objective}\\s`));
      assert.match(p.read("loop.sh"), new RegExp(`KEY_OBJECTIVE="${objective}"[^]*a is missing`));
    });
  }

  it("an interview asks again if the script is edited while its diff is shown", async () => {
    using p = cliProject({ "a.yaml": "objective: New\nobjective_checks: { file: a }" });
    await p.riffloop("init");
    p.write("edited.sh", p.read("loop.sh").replace('KEY_OBJECTIVE=""', 'KEY_OBJECTIVE="Mine"'));
    const { code } = await type(p, "interview --answers a.yaml", [
      [...WRITE, "cp edited.sh loop.sh"],
      ["to stand?", CTRL_C],
    ]);
    assert.deepEqual([code, p.read("loop.sh")], [130, p.read("edited.sh")]);
  });

  it("an interview saves each answer, resumes, goes back, revises and tries the gate", async () => {
    using p = cliProject({ Makefile: "test:\n", "done.txt": "" });
    const stopped = await type(p, "interview --name s", [
      ["One observable sentence", `It is done${ENTER}`],
      ["make test", CTRL_C],
    ]);
    assert.equal(stopped.code, 130);
    assert.equal(p.read("sessions/s/answers.yaml"), "objective: It is done\n");

    const again = await type(p, "run s", [
      ["It is done", ENTER],
      ["make test", ` ${DOWN} ${ENTER}`],
      ["Which command?", `${CLEAR}true${ENTER}`],
      ["cannot fail", `${CLEAR}test -f "done.txt${ENTER}`],
      ["bash says", `${CLEAR}test -f done.txt${ENTER}`],
      ["Custom shell", ENTER],
      ["What kind of work", ENTER],
      ["Where does the work go?", ESC],
      ["What kind of work", `${DOWN}${ENTER}`],
      ["Where does the work go?", CTRL_C],
    ]);
    assert.match(again.screen, /To go on:\s+riffloop run s/);

    const { code, screen } = await type(p, "run s", [
      ["Where does the work go?", ENTER],
      ["leave behind?", ENTER],
      ["quick checks", `${UP} ${ENTER}`],
      ["Which command?", `test -f done.txt${ENTER}`],
      ["belongs to stage 1", ""],
      ["smoke test", ENTER],
      ["each task must pass", ENTER],
      ["rules for the agent", ENTER],
      ["further work", ENTER],
      ["How should it run?", ` ${ENTER}`],
      ["Not now", `${UP}${UP}${UP}${ENTER}`],
      ["further work", ` ${ENTER}`],
      ["do in it?", `Check links${ENTER}`],
      ["short name", `e2e${ENTER}`],
      ["further work", ENTER],
      ["Not now", ENTER],
      ["passes before any work", ""],
      ["Not now", ENTER, "test -e loop.sh || touch tried-first"],
    ]);
    assert.deepEqual([code, p.has("tried-first")], [0, true]);
    assert.match(screen, /belongs to stage 1[^]*binding[^]*passes before any work/);
    assert.deepEqual(parseYaml(p.read("sessions/s/answers.yaml"), "answers.yaml"), {
      objective: "It is done",
      kind: "generate",
      objective_checks: [{ command: "test -f done.txt" }],
      post_phases: [{ name: "e2e", task: "Check links" }],
      run: { restore: "true" },
    });
    assert.match(p.read("loop.sh"), /^POST_PHASES=\(e2e\)$/m);
  });

  it("an interview takes pasted lines whole, and Tab then gives a safe run", async () => {
    using p = cliProject({ Makefile: "test:\n", "package-lock.json": "" });
    await commitAll({ shell: (code) => run(["sh", "-c", code], { cwd: p.dir }) });
    const { code } = await type(p, "interview --name s", [
      ["One observable sentence", `\x1b[200~Dates parse:\r\t- 日本\r\x1b[201~`],
      ["日本", "- in UTC\r- or not"],
      ["or not", TAB],
      WRITE,
    ]);
    assert.deepEqual([code, parseYaml(p.read("sessions/s/answers.yaml"), "answers.yaml")], [0, {
      objective: "Dates parse:\n\t- 日本\n- in UTC\n- or not",
      objective_checks: [{ command: "make test" }],
      run: { review: "auto", restore: "true", branch: "auto" },
    }]);
  });

  it("Tab does not get past a question that has no default", async () => {
    using p = cliProject();
    const { code } = await type(p, "interview", [
      ["One observable sentence", `It is done${TAB}`],
      ["How can a script tell", CTRL_C],
    ]);
    assert.equal(code, 130);
  });

  it("a second interview needs three keys, and starts from the hand edits in a clone", async () => {
    using p = cliProject({ "a.yaml": "objective: Old\nobjective_checks: { file: a }" });
    await p.riffloop("interview --answers a.yaml --yes");
    p.remove("sessions");
    p.edit(
      "loop.sh",
      (text) => text.replace('"Old"', '"Mine"').replace("  echo MET", "  make || return 1\n$&"),
    );
    const before = p.read("loop.sh");
    const opening = [["Mine", ENTER], ["Custom shell", ENTER]];
    const { screen } = await type(p, "interview", [...opening, ["else to change", ENTER], WRITE]);
    assert.match(screen, /Your own code\s+\S+\s+In verify_objective:\s+make \|\| return 1/);
    assert.equal(p.read("loop.sh"), before);

    const changed = await type(p, "interview", [
      ...opening,
      ["else to change", `${UP} ${ENTER}`],
      ["Another agent", `${UP}${UP}${UP} ${ENTER}`],
      ["codex", `codex${ENTER}`],
      ["The agent is codex", ENTER],
      WRITE,
    ]);
    assert.match(changed.screen, /Objective\s+\S+\s+Mine\s[^]*\.\/loop\.sh codex/);
  });

  it("an interview from a conclusion needs three keys", async () => {
    using p = cliProject({ Makefile: "test:\n" });
    await p.riffloop("riff --theme x --engines a,b --name r");
    await p.riffloop("riff conclude r");
    const { code } = await type(p, "interview --from r", [
      ["One observable sentence", ENTER],
      ["Custom shell", ENTER],
      ["else to change", ENTER],
      WRITE,
    ]);
    assert.equal(code, 0);
    assert.match(p.read("loop.sh"), /LOOP_REVIEW-auto[^]*make test \|\|/);
  });

  it("an interview pushes back once on a vague objective, and on a slow check", async () => {
    using p = cliProject({ Makefile: "test:\n" });
    const { screen } = await type(p, "interview --name s", [
      ["One observable sentence", `Make it better${ENTER}`],
      ["to keep it", ENTER],
      ["make test", ` ${DOWN} ${ENTER}`],
      ["Which command?", `${CLEAR}make e2e${ENTER}`],
      ["to keep it", `${CLEAR}make test${ENTER}`],
      ["Custom shell", CTRL_C],
    ]);
    assert.match(screen, /Nothing can observe "better"[^]*"e2e" often takes minutes/);
    assert.match(p.read("sessions/s/answers.yaml"), /Make it better[^]*command: make test/);
  });

  it("an interview shows a model's draft before it writes it, even with --yes", async () => {
    using p = cliProject({
      "draft.yaml": "objective: New\nobjective_checks: { command: test -e a }",
    });
    p.write("riffloop.yaml", "engines: { a: { command: [cat, draft.yaml] } }");
    const { code, screen } = await type(p, "interview --draft a --objective New --yes", [[
      "Not now",
      `${UP}${ENTER}`,
    ]]);
    assert.deepEqual([code, p.has("loop.sh")], [3, false]);
    assert.match(screen, /test -e a/);
  });

  it("loop start has a conflict settled, and does not start on an objective that was not asked for", async () => {
    using p = cliProject({ Makefile: "test:\n" });
    await p.riffloop("init");
    p.edit("loop.sh", (text) => text.replace('KEY_OBJECTIVE=""', 'KEY_OBJECTIVE="Mine"'));
    const kept = await type(p, "loop start New --agent a", [["to stand?", ENTER]]);
    const taken = await type(p, "loop start New --agent a", [["to stand?", `${DOWN}${ENTER}`], [
      "Start?",
      "n",
    ]]);
    assert.deepEqual([kept.code, taken.code], [2, 3]);
    assert.match(taken.screen, /Objective\s+New\s/);
  });

  it("loop start asks once, and then shows the live view", async () => {
    const agent = "echo Thinking it over; sleep 1; echo '<promise>BLOCKED</promise>'";
    using p = cliProject({ Makefile: "test:\n", "agent.sh": agent, "todo.md": "- [ ] Greet" });
    p.write("riffloop.yaml", "engines: { a: { command: [sh, agent.sh] } }");
    const { code, screen } = await type(p, "loop start Greeting --agent a --tasks todo.md", [[
      "Start?",
      ENTER,
    ]]);
    assert.equal(code, 3);
    assert.match(
      screen,
      /Greeting\s+\S T-001 Greet\s+build +[\d.]+ s +Thinking it over\s+0 of 1 task done/,
    );
  });
});
