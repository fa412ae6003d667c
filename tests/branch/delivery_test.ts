// The objective gate judges what the branch delivers, and nothing else.
import { needs } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

const IGNORING = (...lines) => ({ ".gitignore": ["output/", ...lines, ""].join("\n") });
/** Enough calls for a plan, its task, and the plan that follows a failure. */
const THREE = ["custom", "3"];

describe("the clean checkout", () => {
  const undelivered = {
    "source that git ignores": ["echo fixed >lib/a", "grep -q fixed lib/a", /ignores.*: lib\/a/],
    "an edit to an installed package": [
      "echo fixed >node_modules/dep/a",
      "grep -q fixed node_modules/dep/a",
      /installed packages: lib, node_modules\/dep\/a$/m,
    ],
    "an empty folder": ["mkdir made", "[ -d made ]", /empty folders.*: made/],
    "an edit to the person's test": [
      "echo true >tests/mine",
      "sh tests/mine",
      /own files.*: tests\/mine/,
    ],
    "a test that the person has deleted": [
      "touch tests/gone",
      "[ -e tests/gone ]",
      /own files.*: tests\/gone/,
    ],
    "an edit to a copied .env": ["echo fixed >.env", "grep -q fixed .env", /own files.*: \.env/],
  };
  for (const [what, [work, objective, told]] of Object.entries(undelivered)) {
    it(`lacks ${what}, and the planner is told so`, async () => {
      using loop = await gitProject({
        files: { ...IGNORING("lib/", "node_modules/", ".env"), "tests/gone": "" },
        top: "setup_worktree() { mkdir -p node_modules/dep; touch node_modules/dep/{a,b}; }",
        agent: `build() { sleep 0.02; mkdir -p lib; ${work}; work; }`,
        objective,
      });
      loop.write("tests/mine", "false");
      loop.remove("tests/gone");
      loop.write(".env", "");
      await loop.night(4, {}, THREE);
      assert.match(loop.prompt(3), /passes in your folder, but fails on what is delivered/);
      assert.match(loop.prompt(3), told);
    });
  }

  describe("with a copy of the person's Python", () => {
    /** They have `listed`, which requires `needed`, and two packages that the project does not list. */
    async function withPackages(work) {
      const loop = await gitProject({
        files: { ...IGNORING(".venv"), "setup.cfg": "Listed>=1\n", "old.py": "import used_before" },
        agent: `build() { ${work}; work; }`,
        objective: ".venv/bin/python new.py",
      });
      await loop.sh(`python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages
        for name in listed needed used_before stray; do
          mkdir $name-1.dist-info; touch $name.py; echo $name.py,, >$name-1.dist-info/RECORD
          echo "Name: $name" >$name-1.dist-info/METADATA
        done
        printf 'Requires-Dist: %s\\n' needed 'stray; extra == "dev"' >>listed-1.dist-info/METADATA`);
      return loop;
    }

    it("fails a new import of a package that the project does not list, until it does", async () => {
      using loop = await withPackages(
        "echo 'from stray import *' >new.py; first_time || echo stray >>setup.cfg",
      );
      await loop.night(0);
      assert.match(loop.prompt(3), /does not list.*\n- new.py imports stray, from stray/);
      assert.equal(loop.calls(), "A A");
    });

    it("passes one that is listed, required, optional or not new to the project", async () => {
      const lines = "'import json, listed, needed, used_before' 'try: import stray' 'except: pass'";
      using loop = await withPackages(`printf '%s\\n' ${lines} >new.py`);
      await loop.night(0);
      assert.equal(loop.calls(), "A");
    });
  });

  it("gives the agent's folder in place of its own, and tries no gate there without cause", async () => {
    using loop = await gitProject({ objective: 'pwd; basename "$PWD" >>~/gates; false' });
    await loop.night(4, {}, THREE);
    assert.equal(loop.home.read("gates"), "clean\nclean\n");
    assert.ok(loop.prompt(3).includes(`printed:\n${(await loop.status()).worktree}\n`));
  });

  it("keeps nothing that an earlier gate has built, but for a compiler's cache", async () => {
    using loop = await gitProject({
      files: { ...IGNORING("built", "target/"), source: "" },
      agent: "build() { rm -f source; work; }",
      objective: "[ ! -e source ] || cp source built; sh ~/compile; [ -e built -a -e A.txt ]",
    });
    const compile = "mkdir -p target; echo >>target/CACHEDIR.TAG; grep -c '' target/CACHEDIR.TAG";
    loop.home.write("compile", compile);
    await loop.night(4, {}, THREE);
    assert.match(loop.prompt(3), /printed:\n2\n/);
  });

  it("is set up once, again for a new dependency, and is removed when the run is done", async () => {
    using loop = await gitProject({
      files: { "package.json": "{}" },
      top: `setup_worktree() { basename "$PWD" >>~/set-ups; [ ! -e stale ] && touch stale ||
        [ "\${PWD##*/}" = main ]; }`,
      agent: `build() { echo >>count; [ "$(wc -l <count)" != 2 ] || echo >>package.json; work; }`,
      objective: '[ "$(wc -l <count)" = 3 ]',
    });
    await loop.night(0);
    assert.equal(await loop.sh("sort ~/set-ups | xargs"), "clean clean main main");
    assert.doesNotMatch(await loop.sh("git worktree list"), /clean/);
  });

  it("keeps what the set-up has made, and nothing that a gate has added to that", async () => {
    using loop = await gitProject({
      top: "setup_worktree() { echo >>~/set-ups; mkdir -p build; touch tool; }",
      objective: "ls tool && mkdir build/new || exit; [ -e A.txt ]",
    });
    await loop.night(0);
    assert.equal(loop.home.read("set-ups"), "\n\n");
  });

  it("is set up again if a gate has deleted what was installed", async () => {
    using loop = await gitProject({
      top: "setup_worktree() { touch tool; }",
      objective: "rm tool && [ -e A.txt ]",
    });
    await loop.night(0);
  });

  it("is set up for each gate if that builds the project's code", async () => {
    using loop = await gitProject({
      files: { ...IGNORING("dist/"), "a.ts": "old" },
      top: "setup_worktree() { mkdir -p dist; cp a.ts dist/a.js; }",
      agent: "build() { echo new >a.ts; mark; }",
      objective: "grep -q new dist/a.js",
    });
    await loop.night(0);
  });

  it("is set up for each gate if the install copies or indexes the source", async () => {
    using loop = await gitProject({
      files: { ...IGNORING("vendor/"), "composer.json": '{"autoload": {}}' },
      top: "setup_worktree() { mkdir -p vendor; ls >vendor/index; }",
      objective: "grep -q A.txt vendor/index",
    });
    await loop.night(0);
  });

  it("keeps, and does not commit, a file of the person's that the set-up copies", async () => {
    using loop = await gitProject({
      files: { "config": "example" },
      top: 'setup_worktree() { cp "$LOOP_CHECKOUT/config" .; }',
      objective: `grep -q secret config || return; ${needs("A.txt")}`,
    });
    loop.write("config", "secret");
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
  });

  it("has the loop's files only if the gate asks for them", async () => {
    using blind = await gitProject({
      objective: `! find -L . | grep 'json$' && ${needs("A.txt")}`,
    });
    await blind.night(0);
    using reading = await gitProject({
      top: "TASKS=output/plan.json",
      objective: 'grep -q true "$TASKS"',
    });
    await reading.night(0);
  });

  for (const jobs of ["", "2"]) {
    it(`has the deliverables that are meant to be untracked${jobs && ", from a lane"}`, async () => {
      using loop = await gitProject({
        agent: "build() { mkdir -p site; echo x | tee output/a.md 'site/the page'; mark; }",
      });
      loop.remove("loop.sh");
      loop.write(
        "answers.yaml",
        JSON.stringify({
          objective: "Write both",
          objective_checks: [{ file: "output/a.md" }, { file: "site/the page" }],
          deliverables: [{ path: "site/the page", tracked: false }],
        }),
      );
      await loop.riffloop("interview --answers answers.yaml --yes");
      await loop.night(0, { LOOP_JOBS: jobs });
      assert.deepEqual(await loop.commits(), []);
    });
  }

  it("has a signal file that the person puts in the worktree", async () => {
    using loop = await gitProject({ objective: needs("approved") });
    await loop.night(4, {}, ["custom", "2"]);
    await loop.sh(`touch ${(await loop.status()).worktree}/approved`);
    await loop.night(0);
  });

  it("does not pass a gate that rewrites a protected test", async () => {
    using loop = await gitProject({
      top: "PROTECTED_PATHS=(tests/)",
      objective: "[ ! -e A.txt ] || echo true >tests/mine; sh tests/mine",
    });
    loop.write("tests/mine", "false");
    assert.match(await loop.night(6), /tests\/mine was changed/);
  });
});

describe("a branch's commits", () => {
  it("hold a lock file that the install, the task's check or the gate has rewritten", async () => {
    const rewrite = (file) => `[ ! -e A.txt ] || echo new >${file}`;
    using loop = await gitProject({
      files: { "package.json": "{}", "yarn.lock": "", "go.sum": "", "Cargo.lock": "" },
      agent: "build() { echo >>package.json; work; }",
      top: `setup_worktree() { ${rewrite("yarn.lock")}; }; verify_task() { ${rewrite("go.sum")}; }`,
      objective: `${rewrite("Cargo.lock")}; git rev-parse HEAD >~/judged; ${needs("A.txt")}`,
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), [
      "A: Write A A.txt go.sum package.json yarn.lock",
      "Finish the objective Cargo.lock",
    ]);
    assert.equal(loop.home.read("judged").trim(), await loop.sh("git rev-parse night"));
  });

  it("hold files in any folder, but for a new cache or package folder at a project's root", async () => {
    const kept = [".cache/b", "src/.cache/a", "tests/app/node_modules/a", "tests/app/package.json"];
    const left = ["node_modules/a", "env/pyvenv.cfg", "web/node_modules/a", "src/__pycache__/a"];
    using loop = await gitProject({
      files: { ".cache/a": "", "web/go.mod": "" },
      agent: `build() { for f in ${[...kept, ...left].join(" ")}; do
        mkdir -p "$(dirname $f)"; touch $f; done; mark; }`,
    });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), [`A: Write A ${kept.join(" ")}`]);
  });

  const sentBack = {
    "a secret from a copied .env": ["cp .env a", /a holds the secret \w+ from .env/],
    "the password in one of its addresses": ["echo pa55word >a", /secret DATABASE/],
    "a password that is only words": ["echo correcthorsebattery >a", /secret DB_PASSWORD/],
    "a random text under any name": ["echo /Zx81kqPw7mN2Zx81 >a", /secret HOOK/],
    "a dependency outside the repository": ["echo 'a => ../lib' >go.mod", /leads out.*\.\.\/lib/],
    "the worktree's own path": ['echo "$PWD/b" >a', /a has the full path of your folder/],
    "a link to it": ['ln -s "$PWD/b" a', /a has the full path of your folder/],
  };
  const SECRET = [
    ...["export API_KEY='sekret123'", "DATABASE=db://me:pa55word@host"],
    ...["DB_PASSWORD=correcthorsebattery", "HOOK=https://example.com/Zx81kqPw7mN2Zx81"],
  ];
  const ORDINARY = [
    ...["URL=http://localhost:3000", "TEST_TOKEN=known123", "PASSWORD=changeme"],
    ...["AUTHOR_EMAIL=a1@example.com", "S3_KEY=uploads/2024/a.csv", "TOKEN_COOKIE=my-app.token"],
  ];
  const ENV = [...SECRET, ...ORDINARY, ""].join("\r\n");
  for (const [what, [work, told]] of Object.entries(sentBack)) {
    it(`lack ${what}`, async () => {
      using loop = await gitProject({
        files: { ...IGNORING(".env"), example: "known123" },
        agent:
          `build() { rm -f a go.mod; first_time && ${work}; tail -n 6 .env >b; mark; echo sekret123; }`,
      });
      loop.write(".env", ENV);
      await loop.night(0);
      assert.match(loop.lastPrompt("A"), told);
      assert.deepEqual(await loop.commits(), ["A: Write A b"]);
      assert.doesNotMatch(await loop.sh("git log -p night"), /sekret123/);
    });
  }

  it("hold what a hook has formatted and staged, as lint-staged does it", async () => {
    using loop = await gitProject();
    loop.hook("pre-commit", "echo formatted >A.txt; unset GIT_DIR; git add A.txt");
    await loop.night(0);
    assert.equal(await loop.sh("git show night:A.txt"), "formatted");
  });

  it("lack the person's edit to a tracked test, and the ending says to commit that", async () => {
    using loop = await gitProject({ files: { "tests/a": "old" }, objective: needs("A.txt") });
    loop.write("tests/a", "new");
    assert.match(await loop.night(0), /so commit them too: tests\/a/);
  });

  it("lack what the person ignores on disk, though they have not committed the rule", async () => {
    using loop = await gitProject({
      files: { "sub/a": "" },
      agent: "build() { mkdir sub/deep; touch key sub/deep/local local global; git add -A; mark; }",
    });
    loop.edit(".gitignore", (text) => `${text}key\r\n`);
    loop.write("sub/.gitignore", "\uFEFFlocal\n");
    loop.home.write(".config/git/ignore", "global\n");
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A local"]);
  });
});

describe("a submodule", () => {
  const GIT = "git -c protocol.file.allow=always -c user.name=T -c user.email=t@example.com";

  /** Its origin is gone, so only the person's copy has it. */
  async function withSubmodule(options) {
    const loop = await gitProject(options);
    await loop.sh(`git init -q ~/lib; cd ~/lib; echo old >a; git add a; ${GIT} commit -qm A
      cd ~/checkout; ${GIT} submodule -q add ~/lib lib; git commit -qm Lib; rm -rf ~/lib`);
    return loop;
  }

  it("is there for the checks, in a lane too", async () => {
    using loop = await withSubmodule({
      top: "verify_task() { [ -e lib/a ]; }",
      objective: "[ -e lib/a -a -e A.txt ]",
    });
    assert.doesNotMatch(await loop.night(0, { LOOP_JOBS: "2" }), /Warnings/);
  });

  it("delivers no commit that is made in it, and loses none", async () => {
    using loop = await withSubmodule({
      agent: `build() { echo new >lib/a; ${GIT} -C lib commit -qam Mine; git -C lib push; mark; }`,
      objective: "grep -q new lib/a",
    });
    const [, bundle] = /cannot deliver a change inside it.* are in (\S+)/.exec(await loop.night(5));
    assert.match(loop.lastPrompt("A"), /lib is a submodule/);
    assert.equal(await loop.sh("git -C lib log --all --format=%s"), "A");
    assert.match((await loop.riffloop("loop clean")).stdout, /unsaved work: lib/);
    await loop.sh(`git clone -q ${bundle} ~/kept; grep new ~/kept/a`);
    const { kept } = JSON.parse((await loop.riffloop("loop discard night --json")).stdout);
    assert.equal(await loop.sh(`git -C ${kept.at(-1).at}/lib log -1 --format=%s`), "Mine");
  });

  it("may be moved to a commit that its origin has", async () => {
    using loop = await withSubmodule({
      agent: "build() { git -C lib checkout -q origin/next; mark; }",
      objective: "grep -q new lib/a",
    });
    await loop.sh(`cd lib; git checkout -q --detach; echo new >a; ${GIT} commit -qam B
      git update-ref refs/remotes/origin/next HEAD; git checkout -q HEAD~`);
    await loop.night(0);
    assert.deepEqual((await loop.commits()).at(-1), "A: Write A lib");
  });

  it("keeps a person's edit when the worktree is set up again", async () => {
    using loop = await withSubmodule({ top: "setup_worktree() { echo First; }" });
    await loop.night(4, {}, ["custom", "1"]);
    const file = `${(await loop.status()).worktree}/lib/a`;
    Deno.writeTextFileSync(file, "mine");
    loop.edit("loop.sh", (text) => text.replace("echo First", "echo Second"));
    await loop.night(0);
    assert.equal(Deno.readTextFileSync(file), "mine");
  });

  it("delivers no edit", async () => {
    using loop = await withSubmodule({
      agent: "build() { echo new >lib/a; work; }",
      objective: "grep -q new lib/a",
    });
    assert.match(await loop.night(5), /cannot deliver a change inside it/);
  });
});
