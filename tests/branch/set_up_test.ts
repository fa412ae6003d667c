// What `loop start` arranges in a worktree with no --setup, what it refuses, and what it says of both.
import { assert, describe, it } from "../support/testing.ts";
import { gitProject } from "./project.ts";

/** A repository that has never seen riffloop. Each of `tools` only logs how it was run. */
async function newcomer({ tools = [], ...options } = {}) {
  const loop = await gitProject(options);
  await loop.sh("git rm -q loop.sh && git commit -qm Bare");
  for (const tool of tools) {
    const log = `#!/bin/sh\necho "\${PWD##*/}: ${tool} $*" >>"$HOME/tools"`;
    loop.home.write(`bin/${tool}`, log, { mode: 0o755 });
  }
  return Object.assign(loop, {
    async start(exit, flags = "--check 'test -e A.txt' --yes", place = {}) {
      const line = `loop start 'Every file is written' --agent custom ${flags}`;
      const { code, stdout, stderr } = await loop.riffloop(line, place);
      assert.equal(code, exit, stdout + stderr);
      return (stdout + stderr).replace(/\s+/g, " ");
    },
  });
}

const TESTED = '{"scripts": {"test": "x"}, "dependencies": {}}';
const TOOLS = ["npm", "pnpm", "yarn", "bun", "uv", "poetry", "bundle", "composer"];

describe("the commands that a project's files imply", () => {
  const extra = '[project]\noptional-dependencies.qa = ["pytest>=8"]';
  const sibling = (name, dependencies) => ({
    [`${name}/package.json`]: JSON.stringify({
      name,
      main: "dist/index.js",
      scripts: { build: "x" },
      dependencies,
    }),
    [`${name}/dist/index.js`]: "",
  });
  const cases = {
    "bun.lockb": [{ "package.json": TESTED, "bun.lockb": "" }, "bun run test", "bun install"],
    "no lock": [{ "package.json": TESTED }, "npm test", "npm install --no-package-lock"],
    "two locks and a packageManager": [
      {
        "package.json": TESTED.replace("{", '\uFEFF{"packageManager": "npm@11.0.0",'),
        "package-lock.json": "",
        "yarn.lock": "",
      },
      "npm test",
      "npm ci",
    ],
    "two locks, of which one is installed": [
      {
        ".gitignore": "node_modules",
        "package.json": TESTED,
        "package-lock.json": "",
        "pnpm-lock.yaml": "",
        "node_modules/.package-lock.json": "",
      },
      "npm test",
      "npm ci",
    ],
    "a package in a workspace": [
      { "package.json": '{"workspaces": ["app"]}', "yarn.lock": "", "app/package.json": TESTED },
      "yarn test",
      "(cd .. && yarn install)",
      "app",
    ],
    "a package whose siblings the person has built": [
      {
        ".gitignore": "dist",
        "package.json": "{}",
        "pnpm-workspace.yaml": "",
        "app/package.json": TESTED.replace("{}", '{"a": "*", "unbuilt": "*"}'),
        ...sibling("a", { b: "*" }),
        ...sibling("b"),
        ...sibling("unused"),
        "unbuilt/package.json": sibling("unbuilt")["unbuilt/package.json"],
      },
      "pnpm test",
      "(cd .. && pnpm install --package-import-method=clone-or-copy) && " +
      "(cd ../b && pnpm run build) && (cd ../a && pnpm run build) •",
      "app",
    ],
    "four ecosystems": [
      {
        "package.json": TESTED,
        "package-lock.json": "",
        "pyproject.toml": extra,
        "uv.lock": "",
        "Gemfile": "",
        "composer.json": "",
      },
      "npm test",
      "npm ci && uv sync --inexact --extra qa && (bundle check ||",
    ],
    "a uv group": [
      { "pyproject.toml": '[dependency-groups]\nqa = ["pytest"]', "uv.lock": "" },
      "uv run --group qa pytest",
      "uv sync --inexact --group qa",
    ],
    "a Poetry extra": [
      { "pyproject.toml": extra, "poetry.lock": "" },
      "poetry run pytest",
      "poetry install --extras qa",
    ],
    "requirements": [
      { "requirements.txt": "a", "requirements-dev.txt": "pytest", "requirements-docs.txt": "b" },
      "python3 -m pytest",
      '"$VIRTUAL_ENV/bin/python" -m pip install -r requirements-dev.txt -r requirements.txt •',
    ],
  };
  for (const [name, [files, test, install, folder = "."]] of Object.entries(cases)) {
    it(name, async () => {
      using loop = await newcomer({ files, tools: TOOLS });
      const shown = await loop.start(3, "", { cwd: loop.path(folder) });
      assert.ok(shown.includes(`${test} exits 0`) && shown.includes(`with ${install}`), shown);
    });
  }

  it("include those of a folder that the check goes into, and of no other", async () => {
    const files = { "web/package.json": TESTED, "web/yarn.lock": "", "site/package.json": TESTED };
    using loop = await newcomer({ files, tools: TOOLS });
    await loop.start(0, "--check 'cd web && test -e ../A.txt' --yes");
    assert.equal(loop.home.read("tools"), "web: yarn install\n".repeat(2));
  });

  it("follow a project that the agent creates", async () => {
    using loop = await newcomer({
      tools: TOOLS,
      agent: `build() { echo '${TESTED}' >package.json; touch package-lock.json; work; }`,
    });
    await loop.start(0);
    assert.equal(loop.home.read("tools"), "main: npm ci\nclean: npm ci\n");
  });

  it("uninstall what a deleted requirements.txt asked for", async () => {
    using loop = await newcomer({
      files: { "requirements.txt": "Some_Package>=1", ".gitignore": ".venv" },
      agent: "build() { rm requirements.txt; work; }",
      tools: ["uv"],
    });
    await loop.sh("python3 -m venv --without-pip .venv; echo 'uv = 1' >>.venv/pyvenv.cfg");
    await loop.start(0);
    assert.match(loop.home.read("tools"), /clean: uv pip uninstall .* some-package\n$/);
  });

  it("give way to --setup, until it is auto", async () => {
    using loop = await newcomer({ files: { "package.json": TESTED }, tools: TOOLS });
    await loop.start(0, "--check 'test -e A.txt' --setup 'bun i' --yes");
    assert.equal(await loop.sh("sort ~/tools"), "clean: bun i\nmain: bun i");
    assert.match(await loop.start(3, ""), /with bun i/);
    assert.match(await loop.start(3, "--setup auto"), /with npm install/);
  });
});

describe("the person's own files", () => {
  const files = { ".gitignore": ".env*\n*.local\nnode_modules\n" };

  it("include each ignored .env, which is named first and never committed", async () => {
    using loop = await newcomer({
      files: { ...files, "api/a": "" },
      agent: "build() { : >.gitignore; git add -A; work; }",
    });
    for (const path of [".env", "api/.env.test", "a.local"]) loop.write(path, "");
    const check = "--check 'ls .env api/.env.test A.txt && ! ls a.local'";
    assert.match(
      await loop.start(0, `${check} --name a --yes`),
      /committed: .env, api\/.env.test •/,
    );
    assert.deepEqual((await loop.commits("riffloop/a")).at(-1), "A: Write A .gitignore A.txt");
  });

  it("are instead those that .worktreeinclude lists", async () => {
    using loop = await newcomer({ files: { ...files, ".worktreeinclude": "*.local\r\n*.js\r\n" } });
    for (const path of [".env", "a/b.local", "node_modules/a.js"]) loop.write(path, "");
    await loop.start(0, "--check 'ls a/b.local A.txt && ! ls .env && ! ls node_modules' --yes");
  });

  it("are not found by way of a search path that leads into the checkout", async () => {
    using loop = await newcomer({
      files: { "bin/a": "" },
      agent: "build() { touch bin/b; mark; }",
    });
    await loop.start(0, `--check 'test -e $MY_PATH/b' --yes`, {
      env: { MY_PATH: loop.path("bin") },
    });
  });

  it("are named if the baseline's failure mentions one that was not copied", async () => {
    using loop = await newcomer({ files });
    loop.write("a.local", "");
    assert.match(
      await loop.start(5, "--check 'cat a.local' --yes"),
      /names a.local, which git ignores.*worktreeinclude.* Cycle 1/,
    );
  });

  it("do not include a folder beside the repository, and a failing baseline says so", async () => {
    using loop = await newcomer();
    loop.write("go.mod", `replace a => ../${loop.home.dir.split("/").at(-1)}`);
    await loop.sh("git add go.mod; git commit -qm Go");
    assert.match(await loop.start(0), /outside the repository.*LOOP_BRANCH= .* Cycle 1/);
  });

  const scripts = {
    "has an uncommitted assertion": [{ "judge.sh": "true" }, "bash judge.sh"],
    "is untracked": [{}, "sh ./judge.sh"],
    "is run by a Makefile": [{ Makefile: "test:\n\tsh check.sh" }, "make test", "check.sh"],
    "is ignored": [{ ".gitignore": "check.sh" }, "sh check.sh", "check.sh"],
  };
  for (const [name, [files, check, script = "judge.sh"]] of Object.entries(scripts)) {
    it(`include a check's script that ${name}`, async () => {
      using loop = await newcomer({ files, agent: `build() { echo true >${script}; work; }` });
      loop.home.write("bin/make", "#!/bin/sh\nsh check.sh", { mode: 0o755 });
      loop.write(script, "test -e B.txt");
      loop.write("notes.txt", "");
      assert.match(await loop.start(5, `--check '${check}' --yes`), /baseline .* failed/);
      const { warnings } = JSON.parse((await loop.riffloop("loop report --json")).stdout);
      assert.ok(warnings.includes("Left out, as you have not committed them: notes.txt"));
    });
  }
});

describe("a start that cannot work", () => {
  async function isRefused(loop, flags, message) {
    assert.match(await loop.start(2, `${flags} --yes`), message);
    const left = await loop.sh("git branch --list 'riffloop/*'; git worktree list | sed 1d");
    const { runs } = JSON.parse((await loop.riffloop("loop list --json")).stdout);
    assert.deepEqual([left, runs, loop.phases()], ["", [], ""]);
  }

  it("is refused before anything is written, if a program is missing", async () => {
    using loop = await newcomer({ files: { "package.json": "{}", "nub.lock": "" } });
    await isRefused(loop, "--check 'test -e A.txt'", /install runs nub.*--setup/);
    const setUp = "--setup 'ls'";
    await isRefused(loop, `--check 'test -e A.txt && pytset' ${setUp}`, /check runs pytset/);
    await isRefused(loop, "--check 'test -e A.txt' --setup 'instal it'", /install runs instal/);
    assert.ok(!loop.has("loop.sh"));
  });

  it("is refused if only the baseline or the set-up shows that", async () => {
    using loop = await newcomer({
      files: { "requirements.txt": "pytset", "todo.md": "- [ ] One" },
    });
    await isRefused(loop, "--check pytset --setup ls --tasks todo.md", /check runs pytset/);
    assert.match(loop.read("output/plan.json"), /One/);
    await isRefused(loop, "--check 'test -e A.txt' --setup 'false || instal'", /runs instal/);
  });

  it("keeps its branch if a program turns out to be missing only after some calls", async () => {
    using loop = await newcomer({ tasks: { A: [], B: ["A"], C: ["A"] } });
    const setUp =
      "--setup 'test ! -e A.txt -o -e installed || instal; test -e A.txt || touch installed'";
    await loop.start(2, `--check 'test -e C.txt' ${setUp} --jobs 2 --name a --yes`);
    assert.ok((await loop.commits("riffloop/a")).includes("A: Write A A.txt"));
  });

  it("is not refused for a script that the work is to create", async () => {
    using loop = await newcomer({ agent: "build() { echo true >a.sh; chmod +x a.sh; mark; }" });
    await loop.start(0, "--check ./a.sh --yes");
  });

  it("is refused if a check names the checkout", async () => {
    using loop = await newcomer();
    await isRefused(loop, `--check 'test -e ${loop.dir}/A.txt'`, /would test your checkout/);
    await loop.start(3, `--check 'test -e ${loop.dir}-other'`);
    loop.write("check.sh", `cd "${loop.dir}" && test -e A.txt`);
    await isRefused(loop, "--check 'sh check.sh'", /would test your checkout/);
  });

  it("is refused if a check goes into a Python environment that it would test or change", async () => {
    using loop = await newcomer({ tools: ["workon"] });
    loop.home.write(".virtualenvs/app/pyvenv.cfg", "");
    const run = "--check '~/.virtualenvs/app/bin/pytest'";
    await loop.start(3, run);
    const install = `--check '. "$HOME"/.virtualenvs/app/bin/activate && pip install .'`;
    await isRefused(loop, install, /environment \S+virtualenvs\/app,/);
    loop.home.write(".virtualenvs/app/lib/python3/site-packages/app.pth", loop.path("src"));
    for (const check of [run, "--check 'workon app'"]) await isRefused(loop, check, /needs a copy/);
  });

  it("is refused if such an environment is named by way of variables, or of pyenv", async () => {
    using loop = await newcomer({ tools: ["pyenv"] });
    loop.home.write(".pyenv/versions/app/pyvenv.cfg", "");
    loop.home.write(".pyenv/versions/app/lib/python3/site-packages/app.pth", loop.path("src"));
    const checks = [
      "pyenv activate app",
      'name=app; all=$HOME/.pyenv/versions; "$all/${name}"/bin/pytest',
    ];
    for (const check of checks) await isRefused(loop, `--check '${check}'`, /needs a copy/);
    const venv = loop.home.path(".pyenv/versions/app");
    const said = await loop.start(2, "--check '$APP/bin/pytest'", { env: { APP: venv } });
    assert.match(said, /needs a copy/);
    await loop.start(3, "--check '$VIRTUAL_ENV/bin/pytest'", { env: { VIRTUAL_ENV: venv } });
  });

  it("goes by the rules of a Makefile that a check reaches, and by no others", async () => {
    using loop = await newcomer({ tools: ["make"] });
    loop.home.write("venv/pyvenv.cfg", "");
    loop.write(
      "Makefile",
      [
        "VENV ?= $(HOME)/venv",
        "test: unit",
        "unit:\n\t$(VENV)/bin/pytest || echo 'Try pip install pytest'",
        "slow: deps\n\ttrue",
        "deps:\n\t$(VENV)/bin/pip install -e .",
        `deploy:\n\trsync -a ${loop.dir}/ there:`,
        "all:\n\t$(MAKE) deploy",
        `beside:\n\t../${loop.home.dir.split("/").at(-1)}/venv/bin/pytest`,
      ].join("\n"),
    );
    for (const check of ["make", "make test"]) await loop.start(3, `--check '${check}'`);
    for (const target of ["slow", "beside"]) {
      await isRefused(loop, `--check 'make ${target}'`, /needs a copy/);
    }
    await isRefused(loop, "--check 'make all'", /would test your checkout/);
  });

  it("is refused if a check runs a script of package.json that is not committed", async () => {
    using loop = await newcomer({ files: { "package.json": TESTED }, tools: TOOLS });
    loop.write("package.json", TESTED.replace('"x"', '"x", "lint": "y"'));
    await loop.start(3, "");
    await isRefused(loop, "--check 'npm run lint'", /script "lint" of package.json.*Commit it/);
  });

  it("is refused if a filter prevents a second checkout, and runs the way that it names", async () => {
    using loop = await newcomer({ files: { ".gitattributes": "secret filter=crypt", secret: "" } });
    await loop.sh(`git config filter.crypt.required true; git config filter.crypt.clean cat
      git config filter.crypt.smudge 'test -d .git && cat'`);
    await isRefused(loop, "--check 'test -e A.txt'", /git filter.*LOOP_BRANCH= before/);
    await loop.start(0, undefined, { env: { LOOP_BRANCH: "" } });
  });
});

describe("loop start's flags", () => {
  it("write a task check and protected paths, which stay", async () => {
    using loop = await newcomer({
      files: { a: "", b: "" },
      agent: "build() { echo >>a; first_time && touch broken || rm broken; work; }",
    });
    const flags = "--check 'test -e A.txt' --task-check 'test ! -e broken' --protect a";
    const shown = await loop.start(0, `${flags} --yes`);
    assert.match(shown, /No task is finished until • test ! -e broken.* a is off limits/);
    assert.match(shown, /a was changed, and is put back/);
    assert.equal(loop.calls(), "A A");
    assert.match(await loop.start(3, "--protect b"), /! -e broken.* a is off limits • b is off/);
  });

  it("are shown as the script will run, after it has been edited by hand", async () => {
    using loop = await newcomer();
    await loop.start(0);
    assert.doesNotMatch(await loop.start(3, ""), /own code/);
    loop.edit("loop.sh", (text) =>
      text.replace("test -e A.txt ||", "test -e B.txt ||")
        .replace("PROTECTED_PATHS=()", "PROTECTED_PATHS=(docs)\nMAX_ITERATIONS=9")
        .replace("# === DELIVERABLE CHECKS", "$&\n  [ -e C.txt ] || errors+=(C)")
        .replace(/^verify\(\)/m, "setup_worktree() { :; }\nverify_task() { make lint; }\n$&"));
    const shown = await loop.start(3, "");
    assert.match(
      shown,
      /test -e B.txt.*docs is off.*your setup_worktree.*9 calls.*Your own code.*C.txt.*make lint/,
    );
    assert.doesNotMatch(shown, /A.txt exits 0/);
  });

  it("give a check that ends with its command, and whose failure is told once", async () => {
    using loop = await newcomer({ agent: "build() { first_time && mark || work; }" });
    await loop.start(0, `--check 'sleep 1000 & echo $! >>~/pids; cat A.txt' --yes`);
    assert.equal(loop.prompt(3).match(/No such file/g).length, 1);
    assert.deepEqual(loop.survivors(), []);
  });
});
