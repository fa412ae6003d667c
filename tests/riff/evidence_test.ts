import { addRiffMove, mergeIdeas, startRiff } from "../../mod.ts";
import { ideasIn } from "../support/model.ts";
import { filesIn, project } from "../support/project.ts";
import { run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const KEYS = `"""Key functions."""

def hashkey(*args, **kwargs):
    if kwargs:
        return _HashedTuple(args + sum(sorted(kwargs.items()), _kwmark))
    return _HashedTuple(args)
`;
const FILES = {
  ".gitignore": "build/\nlocal.md\n",
  "src/cache/keys.py": KEYS,
  "src/cache/__init__.py": "MAXSIZE = 128\n",
  "tests/__init__.py": "import unittest\n",
  "app/[id]/page.tsx": "export default Page;\n",
  "docs/Read me.md": "\ufeffFirst\r\nIt is\r\nthread-safe.\r\n",
  "Makefile": "test:\n\tpytest\n",
  "build/out.py": "GENERATED = True\n",
};

async function git(p, line) {
  const identity = "-c user.name=t -c user.email=t@example.com";
  const { code, stdout, stderr } = await run(["sh", "-c", `git ${identity} ${line}`], {
    cwd: p.dir,
  });
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** A repository in which engine a has these ideas, and a judge that finds no fault. */
async function repository(ideas, files = {}) {
  const reply = () => JSON.stringify(ideas.map((idea, n) => ({ idea_text: `Idea ${n}`, ...idea })));
  const p = project({ a: ({ kind }) => kind === "ideas" ? reply() : undefined }, FILES);
  await git(p, "init -q && git add -A");
  await git(p, "commit -qm First");
  for (const [name, text] of Object.entries(files)) p.write(name, text);
  return Object.assign(p, {
    async play(request = {}) {
      const riff = await p.riff({ engines: ["a"], repo: true, ...request });
      const state = await riff.run();
      const [round] = state.result.turns;
      const cardOf = ({ id }) => round.merged.clusters.find((it) => it.id === id);
      return { ...state, riff, round, labels: round.ideas.map((it) => cardOf(it).label) };
    },
    judged: () => p.calls.findLast(({ kind }) => kind === "judge").prompt,
  });
}

const quoting = (path, quote) => ({ evidence: [{ path, quote }] });
const saying = (idea_text) => ({ idea_text });

describe("a citation", () => {
  it("that is there is found, however it is written", async () => {
    const rows = [];
    using p = await repository(rows, { "new.py": "NEW = 1\n" });
    const cases = [
      [quoting("src/cache/keys.py", "def hashkey(*args, **kwargs):"), "src/cache/keys.py:3"],
      [
        quoting("./src/cache/keys.py", "if kwargs: return _HashedTuple( args"),
        "src/cache/keys.py:4",
      ],
      [quoting("src/cache/keys.py:6", "return _HashedTuple(args"), "src/cache/keys.py:6"],
      [quoting("src/cache/keys.py:99", "Key functions"), "src/cache/keys.py:1"],
      [quoting(p.path("src/cache/keys.py"), "if kwargs"), "src/cache/keys.py:4"],
      [quoting("src\\cache\\keys.py", "if kwargs"), "src/cache/keys.py:4"],
      [quoting("__init__.py", "import unittest"), "tests/__init__.py:1"],
      [quoting("docs/read me.md", "It is thread-safe."), "docs/Read me.md:2"],
      [quoting("new.py", "NEW = 1"), "new.py:1"],
      [{ Evidence: { File: "x", path: "Makefile", Quote: "pytest" } }, "Makefile:2"],
      [{ evidence: ["Makefile:1", { path: "…", quote: "…" }] }, "Makefile:1"],
      [
        quoting("`/src/cache/keys.py:hashkey`", "`def hashkey(...): if kwargs`"),
        "src/cache/keys.py:3",
      ],
      [{ evidence: [{ file: "Makefile (line 2)" }, "N/A"] }, "Makefile:2"],
      [{ evidence: { Makefile: "pytest" } }, "Makefile:2"],
      [saying("See @src/cache/keys.py:L5"), "src/cache/keys.py:5"],
      [saying("Reuse (`src/cache/keys.py:3-6`)."), "src/cache/keys.py:3"],
      [saying("参见keys.py:6中的代码"), "src/cache/keys.py:6"],
      [saying("See [it](app/[id]/page.tsx#L1)"), "app/[id]/page.tsx:1"],
      [{ rationale: "As Makefile:2 does" }, "Makefile:2"],
    ];
    rows.push(...cases.map(([idea]) => idea));
    const { round, labels } = await p.play();
    assert.deepEqual(
      round.ideas.map(({ citations }) => citations.map((it) => `${it.path}:${it.line}`).join()),
      cases.map(([, place]) => place),
    );
    assert.deepEqual(new Set(labels), new Set(["VERIFIED-DIVERGENT"]));
  });

  it("that is not there keeps its idea from being verified, whatever the judge says", async () => {
    using outside = scratch({ "secret.txt": "OUTSIDE TEXT\n" });
    const cases = [
      [saying("Reuse the flag in src/compat.py:41"), "no file"],
      [saying("Reuse compat.rb:4"), "no file"],
      [saying("Reuse src/cache/gone:4"), "no file"],
      [saying("As Dockerfile:2 does"), "no file"],
      [saying("See src/cache/keys.py:7"), "no line"],
      [saying("See src/cache/keys.py:0"), "no line"],
      [{ ...saying("See src/cache/keys.py:3-900"), ...quoting("keys.py", "def") }, "no line"],
      [saying("See `src/compat.py`:41"), "no file"],
      [saying("See compat.R:L41"), "no file"],
      [{ evidence: [{ path: "Makefile", line: 9 }] }, "no line"],
      [{ evidence: [{ path: "Makefile", snippet: "nose" }] }, "no quote"],
      [{ evidence: { Makefile: "nose" } }, "no quote"],
      [quoting("src/cache/keys.py", "if kwargs ... def hashkey"), "no quote"],
      [quoting("report.md", "invented"), "no file"],
      [saying("See __init__.py:1"), "ambiguous"],
      [quoting("src/cache/keys.py", "def typedkey("), "no quote"],
      [quoting("src/cache/keys.py", "MAXSIZE = 128"), "no quote"],
      [quoting("src/cache/keys.py", "DEF HASHKEY"), "no quote"],
      [quoting("lib/cache/keys.py", "def hashkey"), "no file"],
      [quoting("build/out.py", "GENERATED"), "no file"],
      [quoting("ignored-link", "GENERATED"), "no file"],
      [quoting(".env", "MODE"), "no file"],
      [quoting(".git/HEAD", "ref"), "no file"],
      [quoting(outside.path("secret.txt"), "OUTSIDE"), "no file"],
      [quoting(`../${outside.dir.split("/").at(-1)}/secret.txt`, "OUTSIDE"), "no file"],
      [quoting("link", "OUTSIDE"), "no file"],
      [quoting("sessions/s/calls/round-1-ideas-a.reply.md", "idea_text"), "no file"],
      [{ evidence: [{ quote: "def hashkey" }] }, "no file"],
      [{ evidence: "It is in the code" }, "no file"],
      [{ evidence: Array(30).fill({ path: "Makefile", quote: "pytest" }) }, "too many"],
    ];
    using p = await repository(cases.map(([idea]) => idea), {
      ".env": "MODE=fast\n",
      "sessions/old/session.md": "",
      "sessions/old/report.md": "invented",
    });
    Deno.symlinkSync(outside.path("secret.txt"), p.path("link"));
    Deno.symlinkSync("build/out.py", p.path("ignored-link"));
    const { round, labels, report } = await p.play();
    assert.deepEqual(
      round.ideas.map(({ citations }) => citations.at(-1).fault),
      cases.map(([, fault]) => fault),
    );
    assert.deepEqual([new Set(labels), round.merged.breakthrough], [new Set(["CANDIDATE"]), null]);
    assert.match(report, /`src\/compat.py:41` \*\*not found:\*\* there is no such file/);
    assert.doesNotMatch(p.judged(), /OUTSIDE TEXT|= True|=fast/);
  });

  it("is not made of an address, an image or a time, and a new path is only reported", async () => {
    const text =
      "At 10:30 run redis:7 or ghcr.io/a/b:1 on localhost:80, db.prod:5432, example.com:443 and " +
      "http://x.test:81/a.py:3, and/or os.path, e.g. in a new src/cache/ttl.py beside keys.py.";
    using p = await repository([saying(text)]);
    const { labels } = await p.play();
    const [{ citations, paths_that_exist }] = ideasIn(p.judged());
    assert.deepEqual([labels, citations, paths_that_exist], [
      ["VERIFIED-DIVERGENT"],
      undefined,
      { "src/cache/ttl.py": false, "keys.py": true },
    ]);
  });

  it("is shown to the judge with its lines, unless the engines may not read the project", async () => {
    for (const repo of [true, false]) {
      using p = await repository([quoting("Makefile", "pytest"), quoting("notes.md", "two")], {
        "notes.md": "We are\ntwo engineers\n",
      });
      const { labels, report } = await p.play({ repo, context: ["notes.md"] });
      const lines = ideasIn(p.judged()).map(({ citations }) => citations[0].lines?.join("|"));
      assert.deepEqual(
        new Set(lines),
        new Set([repo ? "1: test:|2: \tpytest" : undefined, "1: We are|2: two engineers"]),
      );
      assert.deepEqual(new Set(labels), new Set(["VERIFIED-DIVERGENT"]));
      assert.ok(report.includes("[`Makefile:2`](../../Makefile#L2) **found**"));
      assert.match(p.calls[0].prompt, /"evidence"/);
    }
  });

  it("is not asked for where there is nothing to cite", async () => {
    using p = project();
    await (await p.riff()).run();
    assert.doesNotMatch(p.calls[0].prompt, /evidence/);
  });

  it("is saved with the commit, and replays the same after the code has changed", async () => {
    using p = await repository([saying("See Makefile:2"), saying("See later.py:1")]);
    const { riff, labels, round, report } = await p.play();
    assert.equal(round.ideas[0].citations[0].commit, await git(p, "rev-parse HEAD"));
    p.remove("Makefile");
    p.write("later.py", "1\n");
    await git(p, "commit -qam Second");
    const again = await riff.run({ refresh: true });
    assert.deepEqual([again.report, again.stale, p.calls.length], [report, [], 2]);

    p.remove("sessions/s/round-1/judgement.evidence.json");
    const { result, stale } = await riff.run();
    assert.deepEqual([labels, result.turns[0].merged.breakthrough, stale], [
      ["VERIFIED-DIVERGENT", "CANDIDATE"],
      "a-expand-02",
      ["round-1-judge-of-1"],
    ]);
  });

  it("is looked up when a person adds it to an idea's file", async () => {
    using p = await repository([{}]);
    const { riff } = await p.play();
    p.edit("sessions/s/round-1/a.json", (text) => text.replace("Idea 0", "See gone.py:1"));
    assert.equal((await riff.run()).result.turns[0].merged.clusters[0].label, "CANDIDATE");
  });

  it("in a turn of format 2 is left alone, until that turn's judge is asked anew", async () => {
    using p = await repository([saying("See gone.py:1")]);
    const riff = await p.riff({ engines: ["a"], judge: "b" });
    p.edit("sessions/s/session.md", (text) => text.replace("format: 3", "format: 2"));
    const label = async () => (await riff.run()).result.turns[0].merged.clusters[0].label;
    assert.equal(await label(), "CANDIDATE");
    p.remove("sessions/s/round-1/judgement.evidence.json");
    assert.deepEqual([await label(), p.calls.length], ["VERIFIED-DIVERGENT", 2]);
    p.remove("sessions/s/calls/round-1-judge-of-1.reply.md");
    assert.deepEqual([await label(), (await riff.read()).stale], ["CANDIDATE", []]);
    assert.match(p.judged(), /NOT FOUND/);
  });

  it("is looked up outside git too", async () => {
    const ideas = [quoting("Makefile", "pytest"), quoting(".env", "A"), saying("See gone.py:1")];
    using p = await repository(ideas, { ".env": "A=1" });
    p.remove(".git");
    assert.deepEqual((await p.play()).labels, ["VERIFIED-DIVERGENT", "CANDIDATE", "CANDIDATE"]);
  });

  it("puts no private file and no secret in the session", async () => {
    const token = "made-up-0123456789abcdefXYZ";
    using p = await repository([
      quoting("local.md.note", "The merger closes in May"),
      quoting("local.md.note", "The merger is off"),
      saying("See local.md.note:1"),
      quoting("settings.py", "DEBUG"),
      quoting("local.md", ["Do not share", "closes in May"]),
      quoting("local.md", "It closes in May!"),
      quoting("Makefile", "closes in May"),
      quoting("Makefile", "pytest"),
    ], {
      "local.md": "Do not share.\nThe merger\n closes in May. pytest\n",
      ".env": `API_TOKEN=${token}\n`,
      "settings.py": `DEBUG = 1\n${"#".repeat(180)} ${token}\n`,
    });
    const { labels } = await p.play({ context: ["local.md"] });
    assert.deepEqual(labels.map((it) => it === "CANDIDATE"), [
      false,
      true,
      false,
      false,
      false,
      true,
      true,
      false,
    ]);
    assert.match(
      p.calls[0].prompt,
      /pytest\n\[This file is private, and your reply will be shared/,
    );
    const saved = Object.values(filesIn(p.path("sessions/s"))).join();
    assert.doesNotMatch(saved, /closes in May|Do not share|made-up/);
  });

  it("from a private file is withheld in any shape that is read, and other JSON is left alone", async () => {
    const other = '{"file": "local.md", "at_least": 2}';
    const reply = `[{"idea_text": "A", "evidence": {"local.md": "closes in May"}},
      {"idea_text": "B", "evidence": [{"path": "local.md", "quote": "closes\tin May"}]}] ${other}`;
    using p = await repository([], { "local.md": "The merger closes in May.\n" });
    p.scripts.a = ({ kind }) => kind === "ideas" ? reply : undefined;
    const { labels } = await p.play({ context: ["local.md"] });
    assert.deepEqual(labels, ["VERIFIED-DIVERGENT", "VERIFIED-DIVERGENT"]);
    assert.doesNotMatch(Object.values(filesIn(p.path("sessions/s"))).join(), /in May/);
    assert.ok(p.read("sessions/s/calls/round-1-ideas-a.reply.md").includes(other));
  });

  it("reaches the conclusion's prompt, and the conclusion's own are looked up", async () => {
    using p = await repository([{ ...quoting("Makefile", "nose"), rationale: "It is there" }]);
    const { riff } = await p.play();
    p.scripts.a = () =>
      JSON.stringify({ recommendation: "Edit gone.py:3.", ...quoting("Makefile", "pytest") });
    await addRiffMove(riff, { conclude: true });
    const { result, report } = await riff.run();
    assert.match(p.calls.at(-1).prompt, /Why: It is there\n.*Cites Makefile "nose" \(NOT FOUND/);
    assert.deepEqual(result.conclusion.citations.map(({ found }) => found), [true, false]);
    assert.match(
      report,
      /> Edit gone.py:3.\n\n\*\*The conclusion has 1 citation that riffloop could not find/,
    );
  });

  it("is not taken on trust by mergeIdeas", () => {
    const ideas = [{ mode: "propose", idea_text: "One", ...quoting("a.py", "x") }];
    const judgement = { clusters: [{ ideas: ["a-propose-01"] }] };
    assert.equal(mergeIdeas([{ engine: "a", ideas }], { judgement }).breakthrough, null);
  });
});

describe("a judge", () => {
  const rulings = [
    [{ failed: ["unchecked"], reason: "No way to tell" }, "CANDIDATE", "No way to tell"],
    [{ failed: "Unchecked" }, "CANDIDATE", "It could not check this."],
    [{ failed: [], unchecked: true }, "CANDIDATE", "It could not check this."],
    [{ verdict: "unchecked" }, "CANDIDATE", "It could not check this."],
    [
      { failed: [], unchecked: false, reason: "I could not check this" },
      "VERIFIED-DIVERGENT",
      "I could not check this",
    ],
  ];
  for (const [ruling, label, reason] of rulings) {
    it(`that says ${JSON.stringify(ruling)} gives a ${label}, with its reason`, async () => {
      const judge = ({ prompt }) =>
        JSON.stringify({ clusters: ideasIn(prompt).map(({ id }) => ({ ideas: [id], ...ruling })) });
      using p = project({ c: judge });
      const { result, report } = await (await p.riff({ judge: "c", mode: "all" })).run();
      assert.deepEqual(
        new Set(result.turns[0].merged.clusters.map((it) => it.label)),
        new Set([label]),
      );
      assert.ok(report.includes(`**The judge:** ${reason}`));
    });
  }
});

describe("a judge of format 2", () => {
  it('that was corrected for writing "unchecked" replays as it did', async () => {
    const ruling = (prompt, extra) =>
      JSON.stringify({ clusters: ideasIn(prompt).map(({ id }) => ({ ideas: [id], ...extra })) });
    using p = project({
      c: ({ kind, prompt }) => kind === "judge" ? "Hm" : ruling(prompt, { unchecked: true }),
    });
    const riff = await p.riff({ judge: "c" });
    p.edit("sessions/s/session.md", (text) => text.replace("format: 3", "format: 2"));
    await riff.run();
    const first = ruling(p.calls.at(-1).prompt, { failed: ["unchecked"] });
    p.write("sessions/s/calls/round-1-judge-of-2.reply.md", first);
    for (const name of ["judgement.evidence", "judgement"]) {
      p.remove(`sessions/s/round-1/${name}.json`);
    }
    const { clusters } = (await riff.run()).result.turns[0].merged;
    assert.deepEqual([clusters[0].label, p.calls.length], ["VERIFIED-DIVERGENT", 4]);
  });
});

describe("a folder as context", () => {
  it("leaves out what a repository inside it ignores", async () => {
    using p = await repository([{}], {
      "src/x/a": "KEPT",
      "src/x/b": "HIDDEN",
      "src/x/c": "HIDDEN",
    });
    await git(p, "init -q src/x");
    p.write("src/x/.git/info/exclude", "b\n");
    p.write("src/x/.gitignore", "c\n");
    await p.play({ context: ["src"] });
    assert.deepEqual(p.calls[0].prompt.match(/KEPT|HIDDEN/g), ["KEPT"]);
  });

  it("is its text files that git does not ignore, kept as one, and can be cited", async () => {
    using p = await repository(
      [quoting("src/cache/keys.py", "if kwargs"), saying("See keys.py:7")],
      {
        "src/logo.png": "\0PNG",
        "src/.env": "MODE=fast",
        "src/build/made.py": "MADE",
      },
    );
    Deno.symlinkSync("../Makefile", p.path("src/link"));
    const { round, labels } = await p.play({ repo: false, context: ["src"] });
    assert.deepEqual(p.calls[0].prompt.match(/(?<===> )\S+/g), [
      "src/cache/__init__.py",
      "src/cache/keys.py",
    ]);
    assert.deepEqual(Object.keys(filesIn(p.path("sessions/s/context"))), ["src.folder"]);
    assert.deepEqual([round.ideas[0].citations[0].lines[3], labels[1]], [
      "4:     if kwargs:",
      "CANDIDATE",
    ]);
  });

  for (const rule of ["build/", "build/*"]) {
    it(`stays out of the session if git ignores ${rule}, and its quotes are still checked`, async () => {
      const ideas = [quoting("build/out.py", "GENERATED"), quoting("build/b.py", "GENERATED")];
      using p = await repository(ideas, { ".gitignore": rule, "build/b.py": "B" });
      const { labels } = await p.play({ context: ["build"] });
      assert.match(p.calls[0].prompt, /GENERATED/);
      assert.deepEqual(labels, ["VERIFIED-DIVERGENT", "CANDIDATE"]);
      assert.doesNotMatch(Object.values(filesIn(p.path("sessions/s"))).join(), /GENERATED/);
    });
  }

  it("is refused if it is too large or has no text, and no session is made", async () => {
    using p = project({}, { "big/a": "a".repeat(6e5), "big/b": "b".repeat(6e5), "none/a": "\0" });
    await assert.rejects(p.riff({ context: ["big"] }), /its text is over 1 MiB/);
    await assert.rejects(p.riff({ context: ["none"] }), /no text file/);
    assert.ok(!p.has("sessions"));
  });
});

describe("--from", () => {
  it("carries --repo on, unless a script says not to", async () => {
    using p = project();
    await (await p.rally({ rounds: 1, repo: true })).run();
    for (const repo of [undefined, false]) {
      await (await startRiff({ from: "s", engines: ["c"], repo }, {
        ...p.options,
        name: `${repo}`,
      })).run();
      assert.equal(p.calls.at(-1).repo, repo === false ? undefined : p.dir);
    }
  });
});
