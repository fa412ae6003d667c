import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FINISHED_PLAN, FULL, LEAST, looprinter, project } from "./project.ts";

// Each check, then the states that a project goes through and what the gate says of each.
const STORIES = [
  [{ file: "dist" }, [{}, "dist is missing"], [{ "dist/a": "" }, "passes"]],
  [
    { file: "-a b.md", contains: ["-n $5.*", "one\ntwo"], matches: ["^x[0-9]+$"] },
    [{}, "-a b.md is missing"],
    [
      { "-a b.md": "-n $5 each\ntwo\none\nx1y\n" },
      "-a b.md lacks this text: -n $5.*\n-a b.md lacks this text: one\ntwo\n" +
      "-a b.md has no line that matches: ^x[0-9]+$",
    ],
    [{ "-a b.md": "-n $5.*\none\ntwo\nx12\n" }, "passes"],
  ],
  [
    { command: "bash test.sh" },
    [{ "test.sh": "seq 100; exit 1" }, "This command must exit 0: bash test.sh"],
    [{ "test.sh": "cat; echo fine" }, "passes"],
  ],
  [
    { command: "source test.sh" },
    [{ "test.sh": "exit 1" }, "This command must exit 0: source test.sh"],
    [{ "test.sh": "cd /" }, "passes"],
  ],
  [
    { command: "! grep -q 'TODO' a # none left" },
    [{ a: "TODO" }, "This command must exit 0: ! grep -q 'TODO' a # none left"],
    [{ a: "" }, "passes"],
  ],
  [
    { command: "test -f a\ntest -f b" },
    [{ b: "" }, "Each line must exit 0: test -f a\ntest -f b"],
    [{ a: "" }, "passes"],
  ],
  ...[
    "sh a.sh; sh b.sh",
    'for f in a.sh b.sh; do sh "$f"; done',
    'for f in a.sh b.sh; do ! grep -q 1 "$f"; done',
    'for f in a.sh b.sh; do test -f "$f" && sh "$f"; done; echo fine',
    "sh a.sh | tail -n 1; sh b.sh",
    'sh a.sh | tee "log-$(id -u)"; sh b.sh',
    'cd . && for f in a.sh b.sh; do sh "$f"; done && echo fine',
  ].map((command) => [
    { command },
    [{ "a.sh": "exit 1", "b.sh": "exit 0" }, /^This command must exit 0/],
    [{ "a.sh": "exit 0" }, "passes"],
  ]),
  // In each of these, a command that fails is the answer that was hoped for.
  ...[
    'n=$(grep TODO a | wc -l); [ "$n" -eq 0 ]',
    "grep -q TODO a; [ $? -eq 1 ]",
    "! { cat a; false; } | grep TODO",
    'n=0; for f in a a; do grep -q TODO "$f" && n=$((n + 1)); done; [ "$n" = 0 ]',
    "if ! grep -q TODO a && test -f a; then echo fine; else false; fi",
  ].map((command) => [
    { command },
    [{ a: "TODO" }, /^This command must exit 0/],
    [{ a: "" }, "passes"],
  ]),
  [
    { count: "a.json", path: "data.0.it's", at_least: 2 },
    [{}, "a.json is missing"],
    [{ "a.json": "{" }, "a.json must be valid JSON, with an array at data.0.it's"],
    [{ "a.json": `{"data": [{"it's": "long text"}]}` }, /must be valid JSON, with an array/],
    [{ "a.json": `{"data": [{"it's": [1]}]}` }, /^a.json needs at least 2 entries .*has 1$/],
    [{ "a.json": `\ufeff{"data": [{"it's": [1, "한"]}]}` }, "passes"],
  ],
  [
    { count: "a.json", at_least: 1 },
    [{ "a.json": "[]" }, "a.json needs at least 1 entry at the top level, but has 0"],
    [{ "a.json": "[0]", "json.py": "raise SystemExit(1)" }, "passes"],
  ],
  [{ signal: "ok" }, [{}, "The signal file ok has not appeared"], [{ ok: "" }, "passes"]],
  [
    { syntax: "a.sh" },
    [{ "a.sh": "if x\n" }, /^a.sh must be valid shell\na.sh: line 2: syntax error/],
    [{ "a.sh": "exit 1" }, "passes"],
  ],
  [
    { command: "! grep -q TODO a # none\ntest -f b && cat <<E\n&&\nE\ntest -f a" },
    [{ a: "" }, /^Each line must exit 0/],
    [{ a: "TODO", b: "" }, /^Each line must exit 0/],
    [{ a: "" }, "passes"],
  ],
  [
    { syntax: "a.json" },
    [{ "a.json": "[1,,]" }, /^a.json must be valid JSON\n.*line 1/],
    [{ "a.json": "[NaN]" }, "a.json must be valid JSON\nNaN"],
    [{ "a.json": "[1]" }, "passes"],
  ],
  [
    { command: "grep -q TODO a && exit 1\ntest -f b" },
    [{ a: "TODO", b: "" }, /^Each line must exit 0/],
    [{ a: "" }, "passes"],
  ],
  [
    { command: 'set +e\nn=$(grep -c TODO a)\n[ "$n" = 0 ]' },
    [{ a: "TODO" }, /^This command must exit 0/],
    [{ a: "" }, "passes"],
  ],
  [
    { count: "a.json", path: "$.years.2024[]", at_least: 1 },
    [{ "a.json": '{"years": {"2024": []}}' }, /but has 0$/],
    [{ "a.json": '{"years": {"2024": [1]}}' }, "passes"],
  ],
  [
    { custom: "if sort a | grep -q 'gaps+='; then gaps+=(found); fi" },
    [{ a: "gaps+=\n".repeat(100_000) }, "found"],
    [{ a: "errors+=" }, "passes"],
  ],
  [
    { syntax: "a.py" },
    [{}, "a.py is missing"],
    [{ "a.py": "\ndef f(:" }, /"a.py", line 2.*SyntaxError/s],
    [{ "a.py": "raise SystemExit(1)" }, "passes"],
  ],
  [
    { custom: "diff -q a - >/dev/null <<END || gaps+=('a differs')\n\tone\nEND" },
    [{ a: "one\n" }, "a differs"],
    [{ a: "\tone\n" }, "passes"],
  ],
];

async function follow(folder, gate, states) {
  for (const [files, expected] of states) {
    for (const [name, text] of Object.entries(files)) folder.write(name, text);
    assert[expected instanceof RegExp ? "match" : "equal"](await folder.gate(gate), expected);
  }
}

describe("generated checks", () => {
  it("run in the project's folder after custom code that leaves it", async () => {
    using folder = project({ "web/a": "" });
    const custom = 'cd web && [ -e a ] || gaps+=("no web/a")';
    await folder.interview({ ...LEAST, objective_checks: [{ custom }, { file: "a" }] });
    await follow(folder, "verify_objective", [[{}, "a is missing"], [{ a: "" }, "passes"]]);
  });

  for (const [check, ...states] of STORIES) {
    it(`${JSON.stringify(check)} fails, then passes, as the objective`, async () => {
      using folder = project();
      await folder.interview({ ...LEAST, objective_checks: [check] });
      await follow(folder, "verify_objective", states);
    });

    it(`${JSON.stringify(check)} does the same as a cycle check in strict mode`, async () => {
      using folder = project({ "loop.sh": looprinter });
      folder.replace("PYTHON=python3", 'PYTHON="python3 -I"');
      await folder.interview({ ...LEAST, cycle_checks: [check] });
      folder.write("output/plan.json", FINISHED_PLAN["output/plan.json"]);
      await follow(folder, "verify", states);
    });
  }

  it("asks for deliverables and the executable bit in verify()", async () => {
    using folder = project();
    await folder.interview({
      ...LEAST,
      deliverables: [{ path: "a.md" }, { path: "a.json", format: "JSON" }, { path: "run.sh" }],
      cycle_checks: [{ file: "run.sh", executable: true }],
    });
    await follow(folder, "verify", [
      [FINISHED_PLAN, "a.md is missing\na.json is missing\nrun.sh is missing"],
      [{ "a.md": "", "a.json": "1", "run.sh": "" }, "run.sh is not executable; chmod +x it"],
    ]);
    Deno.chmodSync(folder.path("run.sh"), 0o755);
    assert.equal(await folder.gate("verify"), "passes");
  });

  it("collects every gap, and clears the last one on a pass", async () => {
    using folder = project();
    await folder.interview({ ...LEAST, objective_checks: [{ file: "a" }, { file: "b" }] });
    assert.equal(await folder.gate(), "a is missing\nb is missing");
    assert.equal(
      await folder.call('verify_objective; touch a b; verify_objective; echo "$? $OBJECTIVE_GAP"'),
      "GAP: a is missing\nb is missing\nMET\n0 \n",
    );
  });

  const lacksShellCheck = () => run(["sh", "-c", "command -v shellcheck"]).then(({ code }) => code);
  it("is clean under ShellCheck", async (test) => {
    if (await lacksShellCheck()) return test.skip("ShellCheck is not installed");
    using folder = project();
    const awkward = ["$HOME `id`", "“it’s”", '‘a’ "b"', "it's $(x)", "a\\", "done", "*", "a,b"];
    await folder.interview({
      ...FULL,
      objective: `Several lines\n${awkward.join("\n")}`,
      objective_checks: [
        ...FULL.objective_checks,
        ...STORIES.map(([check]) => check),
        ...awkward.map((text) => ({ file: text, contains: [text] })),
      ],
      constraints: { protect: awkward, notes: awkward },
    });
    const { stdout, code } = await run(["shellcheck", folder.file]);
    assert.deepEqual({ stdout, code }, { stdout: "", code: 0 });
  });
});
