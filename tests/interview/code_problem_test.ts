import * as fc from "fast-check";
import { commandProblem, customProblem } from "../../lib/interview/checks/code_problem.ts";
import { assert, describe, it } from "../support/testing.ts";

const CANNOT_FAIL = [
  "true",
  ":",
  "/bin/true",
  "env CI=1 true",
  "echo done",
  "printf 'a; b && c' > out.txt",
  'echo "$(npm test)"',
  "exit 0",
  "exit 0; npm test",
  "# npm test",
  "READY=1",
  "! false",
  "ls -la",
  "mkdir -p out && touch out/done",
  "[ 1 -eq 1 ]",
  "test -d .",
  "npm test || true",
  "npm test ||:",
  "npm test 2>&1 || echo failed",
  "npm test || exit 0",
  "npm test && echo ok || echo failed",
  "npm test &",
  "npm test | head",
  "npm test; echo $?",
  "set +e; npm test; echo $?",
  "true || npm test",
  "true && echo ok",
  "(npm test || true)",
  "npm test || { echo failed; }",
  "[[ -f a && -f b ]] || true",
  "if npm test; then echo ok; else echo failed; fi",
  "if grep -q x a; then echo found; fi",
  "for f in *.md; do echo $f; done",
  "bash -c 'npm test || true'",
  "eval true",
  "echo one\nnpm test || true",
  "set +e\nnpm test\necho done",
];

const RUNS_A_MODEL = [
  "claude -p 'is it done?'",
  "npx claude",
  "npx -y @anthropic-ai/claude-code@latest -p hi",
  "npm exec -- @openai/codex exec hi",
  "pnpm dlx @google/gemini-cli",
  "deno run -A npm:@openai/codex",
  "./node_modules/.bin/codex exec review",
  "/usr/local/bin/gemini -p x",
  "KEY=1 timeout 30s ollama run qwen3",
  "sudo -u ci agy",
  "cat report.md | claude -p judge | grep -q yes",
  "npm test && 'claude' -p ok",
  '[ "$(claude -p "done?")" = yes ]',
  "test `gemini -p x` = yes",
  "grep -q yes <(codex exec x)",
  'grep -q yes <<< "$(codex exec x)"',
  "sh -c 'claude -p x'",
  "ls *.md | xargs -I {} claude -p {}",
  "find . -name '*.md' -exec claude -p {} +",
  "if claude -p x; then exit 1; fi",
  "npm test\nllm 'is it good'",
];

const HONEST = [
  "npm test",
  "false",
  "npm test 2>&1 | tail -n 5",
  "npm test | tee log.txt",
  "{ npm test; echo done; }",
  "npm test | tail\nnpm run lint | tail",
  "grep -q claude notes.md",
  "grep -q 'a | claude' notes.md",
  "grep -q '|| true' run.sh",
  "test -f CLAUDE.md",
  "test -d .claude",
  "command -v claude",
  "npm run codex",
  "npm test unit",
  "yarn export",
  "pnpm --filter gemini test",
  "npm --prefix packages/codex test",
  "npx vitest run gemini",
  "ls | xargs -0 grep -q claude",
  "python3 claude_test.py",
  "./echo_test.sh",
  "echo start && npm test",
  "echo start; npm test",
  "npm test && echo ok",
  "npm test # || true",
  "npm test &> log.txt",
  "npm test || exit 1",
  "npm test || { echo failed; exit 1; }",
  "rm -f a || true; npm test",
  "make lint || true && make test",
  "echo 1 | ./calc | grep -q 1",
  "cut -d, -f1 a.csv | sort -c",
  "set -o pipefail; npm test | tail",
  "set -e; npm test; echo ok",
  "bash -ec 'npm test; echo ok'",
  "npm test\necho ok",
  "! grep -rq TODO src",
  "[[ -f a || -f b ]]",
  '[ "$(wc -l < a)" -ge 3 ]',
  "(( $(wc -l < a) > 3 ))",
  "ls dist/app.js",
  "cat list | xargs cat",
  "out=$(npm test)",
  "if grep -q TODO a; then exit 1; fi",
  'for f in *.sh; do bash -n "$f" || exit; done',
  "case $(cat a) in ok) true;; *) false;; esac",
  "python3 - <<'PY'\nclaude = 1\nassert claude\nPY",
];

describe("commandProblem", () => {
  for (const command of CANNOT_FAIL) {
    it(`sees that ${JSON.stringify(command)} cannot fail`, () => {
      assert.match(commandProblem(command), /^cannot fail/);
    });
  }
  for (const command of RUNS_A_MODEL) {
    it(`sees the model in ${JSON.stringify(command)}`, () => {
      assert.match(commandProblem(command), /^runs \w+.*never calls a model/);
    });
  }
  for (const command of HONEST) {
    it(`accepts ${JSON.stringify(command)}`, () =>
      assert.equal(commandProblem(command), undefined));
  }

  it("ends, without throwing, on any jumble of shell syntax", () => {
    const pieces = "( ) (( { } $( ` ' \" \\ ; ;; & && | || ! < <<X X \n # [[ ]] if then elif fi " +
      "for do done case esac function f() true x eval";
    const jumble = fc.array(fc.constantFrom(" ", " ", ...pieces.split(" ")), { maxLength: 30 });
    const judged = (code) => /^(string|undefined)$/.test(typeof commandProblem(code));
    fc.assert(fc.property(jumble, (parts) => judged(parts.join(""))), { seed: 1, numRuns: 3000 });
    for (const piece of ["( ", "$(", "eval ", "x && ", "if x; then ", "elif x; then ", "x||"]) {
      assert.ok(judged("if x; then " + piece.repeat(3900 / piece.length)));
    }
  });
});

describe("customProblem", () => {
  const cases = {
    "^cannot fail": [
      "true",
      "[ -s a.txt ]",
      "echo 'gaps+=(x)'",
      "# gaps+=(x)",
      "[ -s a ] || gaps+=()",
      '[ -s a ] || errors+=("wrong array")',
      "true || gaps+=(x)",
      "make | head || gaps+=(x)",
      "if false; then gaps+=(x); fi",
      "( [ -s a ] || gaps+=(x) )",
      'ls | while read -r f; do gaps+=("$f"); done',
    ],
    "^uses exit or return": ["[ -s a ] && return 0; gaps+=(x)", "[ -s a ] || exit 1"],
    "^resets gaps": ["gaps=(); [ -s a ] || gaps+=(x)", "local gaps=(); [ -s a ] || gaps+=(x)"],
    "^runs claude": ["claude -p ok || gaps+=(x)", 'gaps+=("$(claude -p faults)")'],
  };
  for (const [expected, codes] of Object.entries(cases)) {
    for (const code of codes) {
      it(`refuses ${JSON.stringify(code)}`, () => {
        assert.match(customProblem(code, ["gaps"]), new RegExp(expected));
      });
    }
  }

  for (
    const code of [
      '[ -s a.txt ] || gaps+=("a.txt is empty (or missing)")',
      'grep -q claude a || { gaps+=("no exit; return"); }',
      'for f in a b; do\n  [ -s "$f" ] || gaps+=("$f")\ndone',
      'while read -r f; do gaps+=("$f"); done < <(grep -l TODO ./*)',
      "case $(cat a) in\n  ok) ;;\n  *) gaps+=(x) ;;\nesac",
      'need() { [ -s "$1" ] && return; gaps+=("$1"); }; need a',
      "(cd app || exit; make) || gaps+=(x)",
      "(make || exit 1) || gaps+=(x)",
      "make | tee log || gaps+=(x)",
      'need () { [ -s "$1" ] && return; gaps+=("$1"); }; need a',
      'declare -a gaps_seen; test -e a || gaps+=(\n  "a is missing"\n)',
    ]
  ) {
    it(`accepts ${JSON.stringify(code)}`, () => {
      assert.equal(customProblem(code, ["gaps"]), undefined);
    });
  }
});
