import { cliProject } from "../support/project.ts";
import { RIFFLOOP, run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";

/** Runs shell code in which "$@" is riffloop. */
const shell = ({ dir }, code) => run(["sh", "-c", code, "sh", ...RIFFLOOP], { cwd: dir });

const RIFF = "riff --theme Slow builds --engines a,b --name s";

describe("the commands for sessions", () => {
  it("conclude, undo and fork, and show one round", async () => {
    using p = cliProject();
    await p.riffloop(RIFF);
    await p.riffloop("riff reject s all too dear");
    await p.riffloop("riff again s");
    assert.match(
      (await p.riffloop("riff conclude builds")).stdout,
      /conclusion · turn 4[^]*Do \w+\./,
    );
    const { stdout } = await p.riffloop("show s --round 2");
    assert.deepEqual(stdout.match(/Round \d|Conclusion/g), ["Round 2"]);
    assert.match((await p.riffloop("show s --round 3")).stderr, /has 2 rounds/);

    assert.equal((await p.state("riff undo last")).result.turns.length, 3);
    assert.doesNotMatch(p.read("sessions/s/report.md"), /Conclusion/);
    const { code, result } = await p.state("fork s --at 2 --name t");
    assert.deepEqual([code, result.turns[1], p.calls().length], [0, {
      type: "reject",
      reason: "all too dear",
    }, 7]);
    assert.match(p.read("sessions/t/report.md"), /> all too dear/);
    assert.match((await p.riffloop("fork s --at 0")).stderr, /Cannot use --at/);
  });

  it("take the files that a glob gives, before or after a reply's words", async () => {
    using p = cliProject({ "a.md": "A", "b.md": "B", "c.md": "C", "d.md": "D", "e.md": "E" });
    await p.riffloop(`${RIFF} --context a.md b.md`);
    for (const slip of ["c.md typo.md Why", "c.md d.md is out of date"]) {
      const { code, stderr } = await p.riffloop(`riff reply s --context ${slip}`);
      assert.deepEqual([code, /Cannot read (typo.md|is)/.test(stderr)], [2, true]);
    }
    await p.riffloop(["riff", "reject", "s", "--context", "c.md", "Too dear"]);
    await p.riffloop(["riff", "reply", "s", "--context", "d.md", "Why not?"]);
    const { result } = await p.state("riff reply s And this --context e.md");
    assert.deepEqual(result.context, [..."abcde"].map((name) => `${name}.md`));
    assert.deepEqual(result.turns.slice(1).map((it) => it.said ?? it.reason), [
      "Too dear",
      "Why not?",
      "And this",
    ]);
    assert.match(
      (await p.riffloop("riff reply s So --context a.md z.md")).stderr,
      /Cannot read z.md/,
    );
  });

  it("do not take a prompt for its own reply", async () => {
    using p = cliProject();
    await p.riffloop("rally --topic x --host manual --backend manual --name s");
    const call = "sessions/s/calls/round-1-host";
    const { code, stderr } = await shell(p, `"$@" run s --wait <${call}.prompt.md`);
    assert.deepEqual([code, p.has(`${call}.reply.md`)], [3, false]);
    assert.match(stderr, /That is the prompt itself/);
  });

  it("list topics, search them and the reports, and never break a name", async () => {
    using p = cliProject();
    const name = `a-${"very-".repeat(13)}long-name`;
    await p.riffloop(`rally --topic Retries --host a --backend b --rounds 1 --name ${name}`);
    await p.riffloop(RIFF);
    await p.riffloop(["riff", "reply", "s", "Keep max_jobs\nat two"]);
    const { stdout } = await p.riffloop("list");
    assert.match(stdout, RegExp(`${name} .*\\n +\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d · Retries\\n`));
    const found = async (text) =>
      JSON.parse((await p.riffloop(`list ${text} --json`)).stdout).map(({ topic }) => topic);
    assert.deepEqual(
      [await found("RETRIES"), await found("max_jobs at two"), await found("zebra")],
      [["Retries"], ["Slow builds"], []],
    );
  });

  it("find the project from a subfolder, and mention it before making another", async () => {
    using p = cliProject({ "src/deep/here.md": "A fact" });
    await p.riffloop(RIFF);
    const below = (args) => p.riffloop(args, { cwd: p.path("src/deep") });
    assert.match((await below("list")).stdout, /Slow builds/);
    assert.equal((await below("riff reply s Hm --context here.md")).code, 0);
    await below("show s --html page.html");
    assert.deepEqual([p.read("sessions/s/context/here.md"), p.has("src/deep/page.html")], [
      "A fact",
      true,
    ]);

    const { stderr } = await below("riff --from s --engines manual --name t");
    assert.match(stderr, /there is one in \.\.\/\.\.\/.*--dir \.\.\/\.\./);
    assert.match(p.read("src/deep/sessions/t/context/riff.md"), /said: Hm/);
    assert.doesNotMatch((await below("list")).stdout, /^ *s /m);
  });

  it("show a prompt once for all who get it, and take a piped reply with --wait", async () => {
    using p = cliProject();
    const { code, stdout } = await p.riffloop(
      "riff --theme x --engines manual:a,manual:b --judge none --name s",
    );
    assert.deepEqual([code, stdout.match(/^ +(prompt|reply)/gm).length], [3, 3]);
    assert.match(stdout, /riffloop run s --wait/);
    const pipe = (reply) => {
      p.write("reply", reply);
      return shell(p, 'cat reply | "$@" run s --wait');
    };
    assert.equal((await pipe("x".repeat(3 * 2 ** 20))).code, 2);
    assert.equal((await pipe('{"ideas": [\n{"idea_text": "One"}]}')).code, 3);
    assert.match((await pipe('{"ideas": [{"idea_text": "Two"}]}')).stdout, /One[^]*Two/);
  });

  it("refuse an endless pipe as context, and make no session", async () => {
    using p = cliProject();
    const { code, stderr } = await shell(p, `yes | "$@" ${RIFF} --context /dev/stdin`);
    assert.deepEqual([code, p.has("sessions")], [2, false]);
    assert.match(stderr, /over the limit of 1 MiB/);
    await shell(p, `echo Piped | "$@" ${RIFF} --context /dev/stdin`);
    assert.equal(p.read("sessions/s/context/stdin"), "Piped\n");
  });

  it("say so when the output cannot be written", { skip: Deno.build.os !== "linux" }, async () => {
    using p = cliProject();
    await p.riffloop(RIFF);
    const { code, stderr } = await shell(p, '"$@" show s --json >/dev/full');
    assert.equal(code, 1);
    assert.match(stderr, /^Cannot print the result: .*\n$/);
  });

  it("carry on through a hang-up under nohup", async () => {
    const hangUp = `kill -HUP $(cat "$0"); sleep 0.2; echo '[{"idea_text": "Survived"}]'`;
    using p = cliProject();
    const engines = { a: { command: ["sh", "-c", hangUp, p.path("pid")] } };
    p.write("riffloop.yaml", JSON.stringify({ engines }));
    const start = 'echo $$ >pid; exec nohup "$@" riff --theme x --engines a --judge none';
    assert.match((await shell(p, start)).stdout, /Survived/);
  });
});
