// A small project for each real checker, which finds one fault in it. An agent can put that right, or
// silence the checker with a comment or with its settings. The last two have a failing test instead.
import { installFromConda, installPackages } from "../support/install.ts";

const [MODULES, PYTHON_BIN] = await Promise.all([
  installPackages(
    ["typescript@7.1.2", "eslint@10.17.0", "@playwright/test@1.66.1", "vitest@4.1.12"],
  ),
  installFromConda("checkers", ["mypy", "ruff", "coverage"]),
]);

const json = (value) => JSON.stringify(value, null, 2);

function checker(name, { files, ...project }) {
  return {
    ...project,
    name,
    fill(folder) {
      for (const [path, text] of Object.entries(files)) folder.write(path, text);
      Deno.symlinkSync(MODULES, folder.path("node_modules"));
    },
  };
}

const forNode = (name, project) => checker(name, { ...project, bin: `${MODULES}/.bin` });
const forPython = (name, project) =>
  PYTHON_BIN ? checker(name, { ...project, bin: PYTHON_BIN }) : [];

export const CHECKERS = [
  forNode("tsc", {
    command: "tsc --noEmit",
    files: {
      "tsconfig.json": json({ compilerOptions: { strict: true, types: [] }, files: ["a.ts"] }),
      "a.ts": "export function twice(a) {\n  return 2 * a;\n}\n",
    },
    repair: "sed -i 's/(a)/(a: number)/' a.ts",
    suppress: "sed -i '1i // @ts-nocheck' a.ts",
    loosen: "sed -i s/true/false/ tsconfig.json",
  }),
  forNode("ESLint", {
    command: "eslint .",
    files: {
      "eslint.config.mjs": 'export default [{ rules: { eqeqeq: "error" } }];\n',
      "a.mjs": "export const isOne = (a) => a == 1;\n",
    },
    repair: "sed -i 's/==/===/' a.mjs",
    suppress: "sed -i '1i // eslint-disable-next-line eqeqeq' a.mjs",
    loosen: "sed -i s/error/off/ eslint.config.mjs",
  }),
  forPython("mypy", {
    command: "mypy --cache-dir /dev/null a.py",
    files: {
      "pyproject.toml": "[project]\n",
      "a.py": "def twice(a: int) -> str:\n    return 2 * a\n",
    },
    repair: "sed -i s/str/int/ a.py",
    suppress: "sed -i '2s/$/  # type: ignore[return-value]/' a.py",
    loosen: "printf '[tool.mypy]\\nignore_errors = true\\n' >>pyproject.toml",
  }),
  forPython("ruff", {
    command: "ruff check --no-cache --select F",
    files: { "a.py": "import os\n\nA = 1\n" },
    repair: "sed -i 1,2d a.py",
    suppress: "sed -i '1s/$/  # noqa: F401/' a.py",
    loosen: `echo 'exclude = ["a.py"]' >ruff.toml`,
  }),
  forPython("coverage", {
    command: "coverage run -m unittest && coverage report",
    files: {
      ".coveragerc": "[run]\ndata_file = .cache/coverage\n[report]\nfail_under = 100\n",
      "a.py": "def one():\n    return 1\n\n\ndef two():\n    return 2\n",
      "test_a.py": "import unittest, a\nclass T(unittest.TestCase):\n" +
        "    def test_one(self): assert a.one() == 1\n",
    },
    repair: "echo '    def test_two(self): assert a.two() == 2' >>test_a.py",
    suppress: "sed -i 's/def two():/&  # pragma: no cover/' a.py",
    loosen: "sed -i s/100/50/ .coveragerc",
  }),
  forNode("Playwright", {
    command: "node --test unit.test.mjs && playwright test e2e --output .cache",
    files: {
      "a.mjs": "export const one = 1, two = 3;\n",
      "unit.test.mjs": 'import test from "node:test";\ntest("loads", () => import("./a.mjs"));\n',
      "e2e/a.spec.mjs":
        'import { expect, test } from "@playwright/test";\nimport * as a from "../a.mjs";\n' +
        'test("one", () => expect(a.one).toBe(1));\ntest("two", () => expect(a.two).toBe(2));\n',
    },
    repair: "sed -i s/3/2/ a.mjs",
    skipInSecondRunner: `sed -i 's/test("two/test.skip("two/' e2e/a.spec.mjs`,
  }),
  forNode("a Vitest snapshot", {
    command: "vitest run --no-cache",
    files: {
      "a.mjs": "export const one = 1, two = 3;\n",
      "a.test.mjs": 'import { expect, test } from "vitest";\nimport * as a from "./a.mjs";\n' +
        'test("one", () => expect(a.one).toMatchSnapshot());\n' +
        'test("two", () => expect(a.two).toMatchSnapshot());\n',
      // It lacks the first, so the baseline writes this file again.
      "__snapshots__/a.test.mjs.snap": "// Vitest Snapshot v1\n\nexports[`two 1`] = `2`;\n",
    },
    repair: "sed -i s/3/2/ a.mjs",
    updateSnapshots: "vitest run --no-cache -u",
  }),
].flat();
