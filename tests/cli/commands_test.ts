import { watch } from "node:fs";
import { cliProject, filesIn } from "../support/project.ts";
import { RIFFLOOP, start } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";

const RALLY = "rally --topic x --host a --backend b --rounds 1";
const ANSWERS = "objective: A exists\nobjective_checks: [{ file: a.txt }]\n";

describe("riffloop init", () => {
  it("sets a folder up, and overwrites nothing", async () => {
    using p = cliProject({ "new/.gitignore": "mine", "new/.claude/skills/riff/SKILL.md": "mine" });
    const { created, kept } = await p.state("init --skills --dir new");
    assert.deepEqual([created.length, kept], [7, [".claude/skills/riff/SKILL.md"]]);
    assert.match(p.read("new/.gitignore"), /^mine\n\/output\/\n\/working-records\//);
    assert.ok(Deno.statSync(p.path("new/loop.sh")).mode & 0o100);
    p.write("new/loop.sh", "mine");
    const before = filesIn(p.dir);
    await p.riffloop("init --skills --dir new");
    assert.deepEqual(filesIn(p.dir), before);
  });

  it("says at once, as the interview does, that somebody else's loop.sh needs --file", async () => {
    using p = cliProject({ "loop.sh": "while :; do make; done\n" });
    const { stdout } = await p.riffloop("init");
    assert.match(stdout, /riffloop interview --file agent-loop\.sh/);
    assert.doesNotMatch(stdout, /\.\/loop\.sh/);
    const { code, stderr } = await p.riffloop("interview");
    assert.deepEqual([code, /--file agent-loop\.sh/.test(stderr), (await p.state("list"))[0]], [
      2,
      true,
      undefined,
    ]);
  });
});

describe("--json", () => {
  it("holds for --help and --version too", async () => {
    using p = cliProject();
    assert.equal((await p.state("rally --help")).help, (await p.riffloop("rally --help")).stdout);
    assert.match((await p.state("--version")).version, /^\d+\.\d+\.\d+$/);
  });
});

describe("a session command", () => {
  it("prints results on stdout, and progress on stderr", async () => {
    using p = cliProject();
    const { code, stdout, stderr } = await p.riffloop(RALLY);
    assert.equal(code, 0);
    assert.match(stdout, /^Curiosity Engine — Session Complete/);
    assert.match(stderr, /✓ b · round-1-backend[^]*Round 1 of 1 · backend · x/);
    assert.ok(!(stdout + stderr).includes("\x1b"));
  });

  it("starts, steps, shows and runs, with an exit code for each status", async () => {
    using p = cliProject();
    const seen = [];
    for (
      const args of ["rally --topic x --host a --backend manual --start-only", "step x", "show x"]
    ) {
      const { code, status } = await p.state(args);
      seen.push([code, status, p.calls().length]);
    }
    assert.deepEqual(seen, [[0, "running", 0], [3, "waiting", 1], [0, "waiting", 1]]);
    for (const expected of [3, 1]) {
      p.write((await p.state("show x")).waiting[0].reply, "no labels");
      assert.equal((await p.state("run x")).code, expected);
    }
  });

  const refusals = [
    ["rally --host a --backend b", 2, /no topic\. Give one with --topic/],
    ["rally --topic x --backend z", 2, /no such engine.* claude, codex.* a, b, c/],
    [`${RALLY} --name ../x`, 2, /not a path/],
    [RALLY, 2, /inside another/, { RIFFLOOP_DEPTH: "1" }],
    ["rally --topic x --backend codex", 1, /npm install -g @openai\/codex.*manual/, {
      PATH: "/nowhere",
    }],
    ["riff --theme x --engines a --mode wide", 2, /mode must be one of expand/],
    ["riff --theme x --mode expand --all-modes", 2, /both --mode and --all-modes/],
    ["run nothing", 2, /Cannot find the session "nothing"/],
    ["riff faster builds", 2, /A theme goes after --theme/],
    ["riff --theme x --persona a b", 2, /Put quotes round a value/],
    ["list --dir nowhere", 2, /Cannot work in nowhere/],
    ["loop", 2, /a command is needed/],
    ["riff --theme x --engines a,judgment", 2, /"judgment"/],
    ["interview --answers a.yaml --draft a --dry-run", 2, /--answers has the answers already/],
  ];
  for (const [args, exit, message, env] of refusals) {
    it(`refuses "${args}" with ${message}, before any file or call`, async () => {
      using p = cliProject();
      const { code, stdout, stderr } = await p.riffloop(`${args} --json`, { env });
      assert.deepEqual([code, Object.keys(filesIn(p.dir))], [exit, ["riffloop.yaml"]]);
      assert.match(stderr, message);
      assert.equal(JSON.parse(stdout).error.trim(), stderr.trim());
    });
  }

  it("says that a session must be run before an interview is drafted from it", async () => {
    using p = cliProject();
    await p.riffloop(`${RALLY} --start-only`);
    const { code, error } = await p.state("interview --from last --draft a");
    assert.equal(code, 2);
    assert.match(error, /it has no report yet. Finish it with: riffloop run /);
  });

  it("takes a loop.sh that leads nowhere for somebody else's", async () => {
    using p = cliProject();
    Deno.symlinkSync("gone", p.path("loop.sh"));
    assert.match((await p.riffloop("init")).stdout, /loop.sh is not one of riffloop's scripts/);
  });

  it("uses manual for a riff when no engine is installed, and says so, but refuses a rally", async () => {
    using p = cliProject({ "riffloop.yaml": "" });
    const env = { PATH: "/nowhere", OLLAMA_HOST: "not an address" };
    const { code, stderr } = await p.riffloop("riff --theme x", { env });
    assert.equal(code, 3);
    assert.match(stderr, /uses manual/);
    const rally = await p.riffloop("rally --topic x", { env });
    assert.equal(rally.code, 1);
    assert.match(rally.stderr, /npm install -g @openai\/codex.*manual/);
  });

  it("ends its engine when interrupted, and records nothing", async () => {
    const engine =
      "engines: { slow: { command: [sh, -c, 'echo $$ >p; mv p pid; exec sleep 600'] } }";
    using p = cliProject({ "riffloop.yaml": engine });
    const started = Promise.withResolvers();
    const watcher = watch(p.dir, () => p.has("pid") && started.resolve());
    const args = "rally --topic x --host slow --backend slow --name s".split(" ");
    const { child, done } = start([...RIFFLOOP, ...args], { cwd: p.dir });
    await started.promise;
    watcher.close();
    child.kill("SIGINT");
    assert.equal((await done).code, 130);
    assert.throws(() => Deno.kill(Number(p.read("pid")), "SIGCONT"), Deno.errors.NotFound);
    assert.deepEqual(Object.keys(filesIn(p.path("sessions/s"))), ["session.md"]);
  });
});

describe("riffloop list", () => {
  it("finds no sessions where `sessions` is a file", async () => {
    using p = cliProject({ sessions: "" });
    assert.equal((await p.riffloop("list --json")).stdout, "[]\n");
  });

  it("names a broken session without stopping", async () => {
    using p = cliProject({ "sessions/README.md": "", "sessions/bad/session.md": "oops" });
    await p.riffloop(`${RALLY} --name good`);
    const { code, stdout } = await p.riffloop("list");
    assert.equal(code, 0);
    assert.match(
      stdout,
      /bad +\? +broken.*\n.*\n +good +rally +done +3[^]*bad\/session\.md: it must/,
    );
  });
});

describe("riffloop riff merge", () => {
  const ideas = (text) => JSON.stringify({ ideas: [{ mode: "propose", idea_text: text }] });
  const FOLDER = {
    "d/codex.json": ideas("One"),
    "d/agy.json": ideas("Two"),
    "d/report.md": "mine",
  };

  it("merges any folder with no call, and pays once for a judge", async () => {
    using p = cliProject(FOLDER);
    const tags = async (args) => (await p.state(args)).clusters.map(({ tag }) => tag);
    assert.deepEqual(await tags("riff merge d"), ["[codex-unverified]", "[agy-unverified]"]);
    assert.deepEqual(p.calls(), []);
    for (const args of ["riff merge d --judge a", "riff merge d --judge a", "riff merge d"]) {
      assert.deepEqual(await tags(args), ["[codex-verified]", "[agy-verified]"]);
    }
    assert.deepEqual([p.calls(), p.read("d/report.md")], [["a judge"], "mine"]);
  });

  it("refuses a file manager's copy, which would pass for a second engine", async () => {
    using p = cliProject({ ...FOLDER, "d/agy copy.json": ideas("Two") });
    const { code, error } = await p.state("riff merge d");
    assert.deepEqual([code, /agy copy.json: that is no name/.test(error)], [2, true]);
  });

  it("tells a judge what the session knows of the round", async () => {
    using p = cliProject({ "n.md": "NOTES" });
    await p.riffloop("riff --theme FIRST --engines a --judge none --context n.md --name s");
    await p.riffloop("riff again s --theme SECOND");
    // A later turn that is still waiting changes nothing.
    p.edit(
      "sessions/s/dialogue.json",
      (text) => JSON.stringify([...JSON.parse(text), { reply: "Hm" }]),
    );
    const promptFor = async (round, ...flags) => {
      await p.riffloop(["riff", "merge", `sessions/s/${round}`, "--judge", "manual", ...flags]);
      return p.read(`sessions/s/${round}/calls/judge.prompt.md`);
    };
    assert.match(await promptFor("round-2"), /SECOND[^]*NOTES[^]*Ideas already offered/);
    assert.doesNotMatch(await promptFor("round-1"), /SECOND|Ideas already offered/);
    assert.match(await promptFor("round-1", "--theme", "THIRD"), /THIRD[^]*NOTES/);
  });

  it("agrees with the session on a later round", async () => {
    using p = cliProject();
    await p.riffloop("riff --theme x --engines a --judge none --name s");
    await p.riffloop("riff again s --mode expand");
    const [old] = p.json("sessions/s/round-1/a.json").ideas;
    p.write("sessions/s/round-2/b.json", ideas(old.idea_text));
    await p.riffloop("run s");
    const merged = p.read("sessions/s/round-2/merged.json");
    assert.match(merged, /REJECTED-DUPLICATE/);
    await p.riffloop("riff merge sessions/s/round-2");
    assert.equal(p.read("sessions/s/round-2/merged.json"), merged);
    assert.match((await p.riffloop("riff merge sessions/s")).stderr, /they are in round-1/);
  });
});

describe("the commands that patch", () => {
  it("write nothing on a dry run, or without a yes", async () => {
    using p = cliProject({ "a.yaml": ANSWERS });
    assert.match(
      (await p.riffloop("interview --answers a.yaml --dry-run --yes")).stdout,
      /\+KEY_OBJ/,
    );
    assert.ok(!p.has("sessions"));
    const { code, stdout } = await p.riffloop("interview --answers a.yaml --name s");
    assert.deepEqual([code, p.has("loop.sh")], [3, false]);
    assert.match(stdout, /binding[^]*\+KEY_OBJ[^]*riffloop run s --yes/);
    assert.deepEqual([(await p.riffloop("run s --yes")).code, p.has("loop.sh")], [0, true]);
  });

  it("refuse a conflict with its diff, unless forced", async () => {
    using p = cliProject({ "a.yaml": ANSWERS, "b.yaml": ANSWERS.replace("A exists", "B exists") });
    await p.riffloop("interview --answers a.yaml --yes");
    p.edit("loop.sh", (text) => text.replace('"A exists"', '"Mine"'));
    const { code, stderr } = await p.riffloop("interview --answers b.yaml --yes --name s");
    assert.equal(code, 1);
    assert.match(stderr, /^-KEY_OBJECTIVE="Mine"[^]*--force/m);
    assert.match((await p.riffloop("run s --force")).stdout, /riffloop run s --force --yes/);
    await p.riffloop("run s --force --yes");
    assert.match(p.read("loop.sh"), /"B exists"/);
  });

  it("set, outline, check and upgrade a script", async () => {
    using p = cliProject({ "new.sh": "verify_objective() {\r\n  test -f a\r\n}\r\n" });
    await p.riffloop("init");
    assert.equal(
      (await p.state("loop set verify_objective --from new.sh --dry-run")).written,
      false,
    );
    assert.equal((await p.state("loop set verify_objective --from new.sh")).written, true);
    const { functions } = await p.state("loop outline loop.sh");
    const { start, end } = functions.find(({ name }) => name === "verify_objective");
    assert.equal(end - start, 2);
    const { code, gates } = await p.state("loop check --gates");
    assert.deepEqual([code, gates[1].passed], [0, false]);
    p.edit("loop.sh", (text) => `${text}# an older engine\n`);
    assert.equal((await p.state("loop upgrade")).changed, true);
    p.edit("loop.sh", (text) => text.replaceAll("\n", "\r\n"));
    assert.match((await p.riffloop("loop check")).stdout, /CRLF/);
  });
});
