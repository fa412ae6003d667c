import { run } from "../support/run.ts";
import { cliProject, project } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const FILES = {
  ".gitignore": ".env\n*secret*\n",
  ".env": "API_KEY=Zx81kqPw7mN2\n",
  "secret plans.md": "We buy the quince farm in spring.\n",
  "notes.md": "Marmalade sells well.\n",
};
const PRIVATE = /Zx81kq|quince/;

async function git(folder, line) {
  const { code, stdout, stderr } = await run(["bash", "-ec", line], { cwd: folder.dir });
  assert.equal(code, 0, stderr);
  return stdout;
}

async function inGit(folder) {
  await git(
    folder,
    "git init -q; git config user.name Test; git config user.email test@example.com",
  );
  return folder;
}

const staged = (folder) => git(folder, "git add -A; git diff --cached");

describe("a --context file that git ignores", () => {
  const context = [".env", "secret plans.md", "notes.md"];

  it("is in each prompt of a rally, and in nothing that git would track, even if a model quotes it", async () => {
    const quoting = ({ kind }) =>
      kind === "turn"
        ? `ANSWER: Zx81kqPw7mN2. ${FILES["secret plans.md"]}\nQUESTION: Why?`
        : undefined;
    using p = await inGit(project({ b: quoting }, FILES));
    await (await p.rally({ context, rounds: 1 })).run();
    for (const { prompt } of p.calls) {
      assert.match(prompt, /API_KEY=Zx81kqPw7mN2\n.*private.*\n<\/file>[^]*quince[^]*Marmalade/);
    }
    const diff = await staged(p);
    assert.doesNotMatch(diff, PRIVATE);
    assert.match(diff, /context\/notes\.md[^]*Marmalade/);
    assert.match(diff, /ANSWER: \[API_KEY\]/);
  });

  it("stays private in a later move, a fork and a riff that starts from it", async () => {
    using p = await inGit(cliProject(FILES));
    for (
      const line of [
        "riff --theme Jam --engines a --judge none --context .env --name s",
        "riff reply s More --context 'secret plans.md'",
        "fork s --name t",
        "riff --from t --engines a --judge none --name u",
      ]
    ) assert.equal((await p.riffloop(line)).code, 0, line);
    assert.doesNotMatch(await staged(p), PRIVATE);

    const { stderr } = await p.riffloop("riff --from u --engines manual --judge none --name v");
    const [, file] = /private files is\s+(\S+)/.exec(stderr);
    assert.match(p.read(file), /Zx81kqPw7mN2[^]*quince/);
    assert.doesNotMatch(await staged(p), PRIVATE);
  });

  it("is not needed by a clone, which replays with no call, and is told if it goes on without", async () => {
    using p = await inGit(
      cliProject({ ...FILES, ".gitignore": `${FILES[".gitignore"]}calls.log\n` }),
    );
    await p.riffloop([
      "riff",
      "--theme",
      "Jam",
      "--engines",
      "a",
      "--name",
      "s",
      "--context",
      ...context,
    ]);
    using clone = scratch();
    await git(p, `git add -A; git commit -qm Riff; git clone -q . '${clone.dir}'`);
    const inClone = (line) => p.riffloop(line, { cwd: clone.dir });
    const { status, stale } = JSON.parse((await inClone("run s --json")).stdout);
    assert.deepEqual([status, stale, await git(clone, "git status --porcelain --ignored")], [
      "done",
      [],
      "",
    ]);
    const { code, stderr } = await inClone("riff reply s More");
    assert.equal(code, 0, stderr);
    assert.match(stderr, /goes without a private --context file/);
  });

  it("may be reached by a link, or be in another repository", async () => {
    using other = await inGit(scratch(FILES));
    using p = await inGit(project({}, { ".gitignore": "clone/\n", "clone/a.md": "A quince." }));
    await git(p, "git init -q clone");
    Deno.symlinkSync(other.path("secret plans.md"), p.path("plans.md"));
    await (await p.rally({ context: [other.path(".env"), "plans.md", "clone/a.md"], rounds: 1 }))
      .run();
    assert.match(p.calls[0].prompt, /Zx81kq[^]*quince/);
    assert.doesNotMatch(await staged(p), PRIVATE);
  });
});

it("a reply that quotes the project's .env is saved without its secrets", async () => {
  using p = await inGit(
    project({
      b: ({ kind }) => kind === "turn" ? "ANSWER: Zx81kqPw7mN2\nQUESTION: Why?" : undefined,
    }, FILES),
  );
  await (await p.rally({ repo: true, rounds: 1 })).run();
  assert.match(p.read("sessions/s/report.md"), /API.{1,2}KEY/);
  assert.doesNotMatch(await staged(p), PRIVATE);
});

describe("a secret of the project that a person gives to a session", () => {
  it("makes a --context file private", async () => {
    using elsewhere = scratch({ "error.txt": "The key Zx81kqPw7mN2 was refused." });
    using p = await inGit(project({}, FILES));
    await (await p.rally({ context: [elsewhere.path("error.txt")], rounds: 1 })).run();
    assert.match(p.calls[0].prompt, /Zx81kqPw7mN2 was refused/);
    assert.doesNotMatch(await staged(p), PRIVATE);
  });

  it("is refused in a topic, a move or a check, and nothing is saved", async () => {
    using p = await inGit(cliProject(FILES));
    await p.riffloop("riff --theme Jam --engines a --judge none --name s");
    for (
      const line of [
        "rally --topic Why Zx81kqPw7mN2 fails --host a --backend b",
        "riff reply s Try Zx81kqPw7mN2",
        "loop start Ship --check 'grep -q Zx81kqPw7mN2 a' --agent a --yes",
      ]
    ) {
      const { code, stderr } = await p.riffloop(line);
      assert.equal(code, 2, line);
      assert.match(stderr, /secret API_KEY from \.env/);
    }
    assert.doesNotMatch(await staged(p), PRIVATE);
  });
});
