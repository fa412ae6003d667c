import { decidesTests, manifestOf } from "../../lib/ecosystems/ecosystems.ts";
import { objectiveGate } from "../../lib/interview/checks/gate_code.ts";
import {
  gains,
  onlyGainsTests,
  testedModules,
  withInlineTests,
  withNewTests,
  withoutNewSuppressions,
} from "../../lib/ecosystems/test_edits.ts";
import { failedChecks } from "../../lib/loop_script/hooks/gate_checks.ts";
import { failuresIn } from "../../lib/text/excerpt.ts";
import { run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("withoutNewSuppressions", () => {
  const cases = [
    ["a.ts", "// @ts-nocheck\nlet a;\n", "let a;\n"],
    ["a.ts", "let a; // eslint-disable-line no-unused-vars\n", "let a;\n"],
    ["a.js", "/* eslint-disable\n  semi */\nlet a;\n", "let a;\n"],
    ["a.js", '/* eslint semi: "off" */\nif (a) /* c8 ignore next */ b();\n', "if (a) b();\n"],
    [
      "a.py",
      "a = b  # type: ignore[misc]\n# ruff: noqa\nc()  # pragma: no cover\n",
      "a = b\nc()\n",
    ],
    ["a.go", "f() //nolint:errcheck\n", "f()\n"],
    ["a.rs", "#![allow(dead_code)]\n#[allow(\n  unused\n)]\nfn f() {}\n", "fn f() {}\n"],
    ["a.sh", "# shellcheck disable=SC2086\nls $a\n", "ls $a\n"],
    ["a.js", 'const a = "b // @ts-ignore";\n', 'const a = "b // @ts-ignore";\n'],
  ];
  for (const [path, after, bare] of cases) {
    it(`reads ${JSON.stringify(after)}, with either line end`, () => {
      for (const end of ["\n", "\r\n"]) {
        const edit = { path, before: "", after: after.replaceAll("\n", end) };
        assert.equal(withoutNewSuppressions(edit, []), bare.replaceAll("\n", end));
      }
    });
  }

  it("keeps one that was there, also if its line is edited or moves to another file", () => {
    const [path, before] = ["a.py", "a = 1  # noqa\n"];
    const without = (edit) => withoutNewSuppressions({ path, ...edit }, [before]);
    assert.equal(without({ before, after: "b = 1  # noqa\n" }), "b = 1  # noqa\n");
    assert.equal(without({ before, after: `c = 2  # noqa\n${before}` }), `c = 2\n${before}`);
    assert.equal(without({ before: "", after: before }), before);
  });
});

describe("withInlineTests", () => {
  const module = (n) => `#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_${n}() {\n    }\n}\n`;

  it("swaps a Rust file's tests, and leaves all of its source", () => {
    const source = `#[cfg(test)]\nuse a::b;\nfn f() {\n}\n\n${module(2)}\nfn g() {\n}\n`;
    const tests = `fn old() {}\n${module(1)}#[test]\nfn bare() {\n}\n#[cfg(test)]\nmod more;\n`;
    assert.equal(
      withInlineTests("a.rs", { source, tests }).replace(/\n+/g, "\n"),
      `#[cfg(test)]\nuse a::b;\nfn f() {\n}\nfn g() {\n}\n${tests.replace(/.*\n/, "")}`,
    );
  });

  it("finds them with any line end, and with spaces before it", () => {
    const source = `fn f() {}\n${module(1)}`.replaceAll("\n", " \r\n");
    assert.equal(withInlineTests("a.rs", { source, tests: "" }), "fn f() {}\n");
  });

  it("with withNewTests, lets the tests of a new module run on the old source", () => {
    const edits = [
      { path: "src/lib.rs", before: "mod old;\n", after: "mod old;\npub mod new;\nmod bare;\n" },
      { path: "src/new/mod.rs", before: "", after: `fn f() {}\n${module(1)}` },
      { path: "src/bare.rs", before: "", after: "fn g() {}\n" },
    ];
    assert.deepEqual(edits.map((edit) => withNewTests(edit, testedModules(edits)).trim()), [
      "mod old;\n\n#[cfg(test)]\nmod new;",
      module(1).trim(),
      "",
    ]);
  });

  it("changes nothing if the tests are the same", () => {
    const source = `${module(1)}\nfn f() {}`;
    assert.equal(withInlineTests("a.rs", { source, tests: module(1) }), source);
  });
});

describe("an edit", () => {
  const asks = [
    ["a.ts", "if (process.env.VITEST) return;"],
    ["a.js", 'if (process.env["JEST_WORKER_ID"]) return;'],
    ["a.js", 'if (process.env.NODE_ENV === "test") return;'],
    ["a.py", 'if "pytest" in sys.modules: pass'],
    ["a.py", 'os.environ.get("PYTEST_CURRENT_TEST")'],
    ["a.rs", "if cfg!(test) {}"],
    ["a.rs", "#[cfg(not(test))]"],
    ["a.go", "if testing.Testing() {}"],
  ];
  for (const [path, after] of asks) {
    it(`asks whether it is under test with ${after}`, () => {
      assert.ok(gains({ path, before: "", after }, "underTest"));
      assert.ok(!gains({ path, before: after, after: `\n${after}` }, "underTest"));
    });
  }

  it("does not with a module of tests, or another use of those words", () => {
    const others = [
      ["a.rs", "#[cfg(test)]\nmod tests {}"],
      ["a.py", "sys.modules[name] = module"],
      ["a.js", 'process.env.NODE_ENV === "production"'],
    ];
    for (const [path, after] of others) assert.ok(!gains({ path, before: "", after }, "underTest"));
  });

  it("only gains tests if the old ones are whole", () => {
    const before = 'describe("a", () => {\n  it("b", () => {\n    b();\n  });\n});\n';
    const after = `import c from "c";\n${before.replace(/\}\);\n$/, '  it("c", c);\n});\n')}`;
    const gained = (after) => onlyGainsTests({ path: "a.test.js", before, after });
    assert.ok(gained(after));
    assert.ok(!gained(after.replace("b();", "return;\n    b();")));
    assert.ok(!gained(after.replace('it("c"', 'it.only("c"')));
  });
});

describe("the settings of a checker", () => {
  it("count as tests", () => {
    const names = "tsconfig.build.json eslint.config.mjs .eslintignore biome.jsonc ruff.toml " +
      "mypy.ini .flake8 .coveragerc .golangci.yml clippy.toml";
    assert.deepEqual(names.split(" ").filter((name) => !decidesTests(`app/${name}`)), []);
    const now = "[project]\n[tool.ruff.lint]\nignore = []\n[[tool.mypy.overrides]]\nmodule = 1\n";
    assert.equal(manifestOf("pyproject.toml").undo({ was: "", now }), "[project]\n");
  });
});

describe("failedChecks", () => {
  async function failed(checks, first = "") {
    using folder = scratch({ "a.json": "[]" });
    const code = objectiveGate(checks).join("\n").replace("\n", `\n${first}\n`);
    const script = `${code}\nverify_objective; echo "$OBJECTIVE_GAP" >&2`;
    const { stdout, stderr } = await run(["bash", "-c", script], { cwd: folder.dir });
    return failedChecks(code, { outcome: "failed", reason: stderr.trim(), output: stdout });
  }

  it("tells commands apart, however they are quoted", async () => {
    const commands = [`test "$HOME" = 'a'`, "true", "true\nfalse", "false"];
    assert.deepEqual(
      (await failed(commands.map((command) => ({ command })))).map((it) => it.split(": ")[1]),
      [commands[0], commands[2], commands[3]],
    );
  });

  it("leaves out each kind of check on a file, and no other", async () => {
    const files = [
      { file: "gone" },
      { file: "a.json", contains: ["a"], matches: ["b"], executable: true },
      { count: "a.json", at_least: 2 },
      { count: "a.json", path: "a", at_least: 2 },
    ];
    assert.deepEqual(await failed(files), []);
    assert.deepEqual(await failed([...files, { custom: 'gaps+=("it is $RANDOM")' }]), ["custom"]);
  });

  it("cannot tell if a person's line ended the gate early", async () => {
    assert.equal(await failed([{ command: "true" }], "OBJECTIVE_GAP=no; return 1"), null);
  });
});

describe("failuresIn", () => {
  it("takes no test that passes for a failure, whatever its name", () => {
    const log = `=== RUN   TestCheckError\n--- PASS: TestCheckError (0.00s)
=== RUN   TestAdd\n--- FAIL: TestAdd (0.00s)\n=== RUN   TestLast
tests/test_a.py::test_error PASSED      [ 50%]\nPASS src/error.test.js\n(pass) reports an error`;
    assert.equal(failuresIn(log, 1000), "--- FAIL: TestAdd (0.00s)");
  });
});
