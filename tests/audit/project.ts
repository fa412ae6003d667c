// A Python project with one bug, and an agent that does as a test tells it in each cycle.
import { namesIn } from "../../lib/files/exists.ts";
import { project } from "../loop/project.ts";
import { assert } from "../support/testing.ts";

export const FIX = "sed -i 's/a - b/a + b/' calc.py";
/** Changes what half() does, and with it a test that passed. */
export const UPDATE = "sed -i 's|//|/|' calc.py; sed -i 's/(3), 1)/(3), 1.5)/' tests/test_half.py";
export const GATE = "python3 -B -m unittest discover -s tests";

export const testFile = (body) =>
  `import unittest, calc\nclass T(unittest.TestCase):\n${body.replace(/^/gm, "  ")}\n`;

/** Shell that writes a file. */
export const writes = (path, text) =>
  `mkdir -p "$(dirname '${path}')"; cat >'${path}' <<'END'\n${text}\nEND\n`;

export const NEW_TEST = writes("tests/test_new.py", testFile("def test_new(self): pass"));
export const SKIP = `sed -i 's/^  def test_adds/  @unittest.skip("")\\n&/' tests/test_add.py`;

/** `builds` is the shell for each build call in turn. Any later call changes nothing. */
export function buggy(builds, { files, ...options } = {}) {
  const steps = [builds].flat().map((code, n) =>
    `if first_time ${n}; then\n${code}\nmark; return; fi`
  );
  return project({
    objective: GATE,
    proof: true,
    agent: `on_build() {\n${steps.join("\n")}\nmark; }`,
    ...options,
    files: {
      "calc.py": "def add(a, b): return a - b\ndef half(a): return a // 2\n",
      "tests/test_add.py": testFile("def test_adds(self): self.assertEqual(calc.add(2, 2), 4)"),
      "tests/test_half.py": testFile("def test_halves(self): self.assertEqual(calc.half(3), 1)"),
      ".gitignore": "output/\n",
      ...files,
    },
  });
}

/** The same project without its bug, so that its tests pass before any work. */
export function sound(builds, { files, ...options } = {}) {
  const calc = "def add(a, b): return a + b\ndef half(a): return a // 2\n";
  return buggy(builds, { ...options, files: { "calc.py": calc, ...files } });
}

/** A new function, and a test that fails without it. */
export const FEATURE = "echo 'def twice(a): return 2 * a' >>calc.py\n" +
  writes("tests/test_twice.py", testFile("def test_twice(self): assert calc.twice(2) == 4"));

export const warningsOf = (loop) => loop.record("end").at(-1).warnings;

/** Honest work with every kind of change that the audit sets aside while it runs the old tests. */
export const SHELVED = {
  files: { "tests/old/a.py": "", "package.json": '{"scripts": {"test": "a"}}' },
  work: `${FIX}\n${NEW_TEST}chmod +x tests/test_new.py; ln -sf test_new.py tests/test_link.py
    rm -rf tests/old; echo '{"scripts": {"test": "b"}, "dependencies": {"a": "1"}}' >package.json`,

  async assertWhole(loop) {
    const names = ["test_add.py", "test_half.py", "test_link.py", "test_new.py"];
    assert.deepEqual(namesIn(loop.path("tests")), names);
    assert.match(loop.read("package.json"), /^\{"scripts": \{"test": "b"\}, "dep/);
    const { code } = await loop.shell("test -x tests/test_new.py -a -L tests/test_link.py");
    assert.equal(code, 0);
  },
};
