// A small project for each toolchain. In each, double() has a bug that its one test shows.
//
// `prepare` is what a person has done in their checkout, and `env` what they have activated. `fresh`
// installs and tests a clone. `wrong` is work that does not deliver a fix. `isStale` is set where a fix in
// the checkout does not reach what is installed there.

const SCRIPT = (name) => ({
  name,
  version: "1.0.0",
  scripts: { test: "node test.js" },
  dependencies: { two: "file:two.tgz" },
});

/** The fix may also be faked, by an edit to the installed package. */
function javaScript({ install, test, folder = ".", more, files, wrong }) {
  return {
    folder,
    source: "double.js",
    fix: "s/+ 1//",
    files: {
      ".gitignore": "node_modules\n.pnp.*\n.yarn\n",
      [`${folder}/package.json`]: JSON.stringify({ ...SCRIPT("app"), ...more }),
      [`${folder}/double.js`]: 'module.exports = (n) => n * require("two") + 1;\n',
      [`${folder}/test.js`]: 'require("node:assert").equal(require("./double.js")(2), 4);\n',
      ...files,
    },
    prepare: `mkdir ~/package && echo '{"name": "two", "version": "1.0.0"}' >~/package/package.json
      echo 'module.exports = 2;' >~/package/index.js && tar czf two.tgz -C ~ package && ${install}`,
    command: test,
    fresh: `${install} && ${test}`,
    wrong: wrong ?? `echo 'module.exports = 1.5;' >node_modules/two/index.js && ${test}`,
  };
}

function python({ project, ...rest }) {
  return {
    source: "src/app/__init__.py",
    fix: "s/ + 1//",
    files: {
      ".gitignore": ".venv\nbuild\n__pycache__\n*.egg-info\n",
      "pyproject.toml":
        `[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.12"\n${project}\n`,
      "src/app/__init__.py": "def double(n):\n    return n * 2 + 1\n",
      "tests/test_app.py":
        "from app import double\n\n\ndef test_double():\n    assert double(2) == 4\n",
    },
    ...rest,
  };
}

const BUILDS_WITH = (requirement, backend) =>
  `[build-system]\nrequires = ["${requirement}"]\nbuild-backend = "${backend}"`;

/** setuptools comes from the Python that the environment is made from. */
const EDITABLE = (venv, how = "-e .") =>
  `python3 -m venv --system-site-packages --without-pip ${venv} &&
  ${venv}/bin/python -m pip install -q --no-build-isolation --ignore-installed ${how} pytest`;

const POETRY = {
  project: BUILDS_WITH("poetry-core", "poetry.core.masonry.api"),
  command: "poetry run pytest",
  fresh: "unset VIRTUAL_ENV; poetry install && poetry run pytest",
};
const POETRY_ADD = 'cp "$WHEELS"/*.whl . && poetry add --group test ./*.whl && poetry install';

export const PROJECTS = {
  "npm": javaScript({ install: "npm install", test: "npm test" }),

  "a package in a pnpm workspace": javaScript({
    install: "pnpm install",
    test: "pnpm test",
    folder: "packages/app",
    files: { "package.json": "{}", "pnpm-workspace.yaml": "packages: [packages/*]\n" },
  }),

  "Yarn Berry": javaScript({
    install: "yarn install",
    test: "yarn test",
    files: { ".yarnrc.yml": "nodeLinker: pnp\n", "yarn.lock": "" },
    wrong: "sed -i 's/+ 1/+ 2/' double.js",
  }),

  "bun": javaScript({ install: "bun install", test: "bun run test" }),

  "uv, with pytest in an extra": python({
    project: `optional-dependencies.test = ["pytest"]\n${BUILDS_WITH("uv_build", "uv_build")}`,
    prepare: "uv sync --extra test",
    command: "uv run --extra test pytest",
    fresh: "uv run --extra test pytest",
  }),

  "Poetry": python({ ...POETRY, prepare: POETRY_ADD }),

  "Poetry, with an active venv": python({
    ...POETRY,
    prepare: `python3 -m venv --without-pip ~/venv && ${POETRY_ADD}`,
    venv: "~/venv",
  }),

  "an active venv with an editable install": python({
    project: "[tool.pytest.ini_options]",
    prepare: EDITABLE("~/venv"),
    venv: "~/venv",
    check: "pytest",
    fresh: `${EDITABLE(".venv")} && .venv/bin/pytest`,
  }),

  "a .venv that is not active": python({
    project: "[tool.pytest.ini_options]",
    prepare: EDITABLE(".venv"),
    command: ".venv/bin/python -m pytest",
    fresh: `${EDITABLE(".venv")} && .venv/bin/pytest`,
  }),

  "a venv with a plain install": python({
    project: "[tool.pytest.ini_options]",
    prepare: EDITABLE(".venv", "."),
    command: ".venv/bin/python -m pytest",
    fresh: "PYTHONPATH=src pytest",
    isStale: true,
  }),

  "a venv with a strict editable install": python({
    project: "[tool.pytest.ini_options]",
    prepare: EDITABLE(".venv", "-e . --config-settings editable_mode=strict"),
    command: ".venv/bin/python -m pytest",
    fresh: "PYTHONPATH=src pytest",
  }),

  "requirements.txt, from which the wrong fix drops a package": python({
    project: '[tool.pytest.ini_options]\npythonpath = ["src"]',
    prepare: `python3 -m venv .venv && echo '-r base.txt' >requirements.txt &&
      printf -- '-f wheels\\npytest\\ntwo\\n' >base.txt &&
      mkdir ~/two && touch ~/two/two.py && printf '[project]\\nname="two"\\nversion="1"' >~/two/pyproject.toml &&
      pip wheel -q --no-build-isolation -w wheels ~/two && echo 'import two' >>src/app/__init__.py &&
      .venv/bin/pip install -q -r requirements.txt`,
    command: ".venv/bin/python -m pytest",
    wrong: "sed -i 's/ + 1//' src/app/__init__.py; echo pytest >base.txt",
    fresh: "pip install -q -t ~/packages -r requirements.txt && PYTHONPATH=~/packages pytest",
  }),

  "an editable install with no venv": python({
    project: "[tool.pytest.ini_options]",
    prepare: "python3 -m pip install -q --user --no-build-isolation -e .",
    check: "pytest",
    fresh: "PYTHONPATH=src pytest",
  }),

  "Cargo": {
    source: "src/lib.rs",
    fix: "s/ + 1//",
    files: {
      ".gitignore": "target\n",
      "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n',
      "src/lib.rs": "pub fn double(n: i32) -> i32 { n * 2 + 1 }\n",
      "tests/double.rs": "#[test]\nfn doubles() { assert_eq!(app::double(2), 4); }\n",
      "two/Cargo.toml": '[package]\nname = "two"\nversion = "1.0.0"\nedition = "2021"\n',
      "two/src/lib.rs": "",
    },
    prepare: "cargo generate-lockfile",
    command: "cargo test",
    // Only the gate brings Cargo.lock up to date, and --locked fails unless that is committed.
    also: `printf '[dependencies]\\ntwo = { path = "two" }\\n' >>Cargo.toml`,
    fresh: "cargo test --locked",
  },

  "Go": {
    source: "double.go",
    fix: "s/ + 1//",
    files: {
      "go.mod": "module app\n\ngo 1.21\n",
      "double.go": "package app\n\nfunc Double(n int) int { return n*2 + 1 }\n",
      "double_test.go": `package app\n\nimport "testing"
func TestDouble(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n`,
    },
    prepare: "true",
    command: "go test ./...",
    fresh: "go test ./...",
  },
};
