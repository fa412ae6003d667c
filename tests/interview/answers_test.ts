import blank from "../../templates/answers.yaml" with { type: "text" };
import { InputError } from "../../lib/errors.ts";
import { formatYaml } from "../../lib/files/yaml.ts";
import { ownCycleChecks, parseAnswers } from "../../lib/interview/answers/answers.ts";
import { describeAnswers } from "../../lib/interview/answers/describe_answers.ts";
import { assert, describe, it } from "../support/testing.ts";

const LEAST = "objective: Done\nobjective_checks: [{ command: npm test }]\n";
const FILLED = blank.replace(/^ {2}# /gm, "  ").replace("objective:", "objective: All regions");
const parse = (text) => parseAnswers(text, "answers.yaml");
const withCheck = (check) => `objective: Done\nobjective_checks:\n  - ${check}\n`;

describe("parseAnswers", () => {
  it("needs only an objective and a check", () => {
    assert.deepEqual(parse(LEAST), {
      objective: "Done",
      objective_checks: [{ command: "npm test" }],
    });
  });

  it("accepts every example in the blank file, and reads back what it writes", () => {
    const answers = parse(FILLED);
    assert.equal(answers.objective_checks.length, 5);
    assert.deepEqual(parse(formatYaml(answers)), answers);
  });

  it("reads values as people type them", () => {
    const typed = `Objective: 2024
Kind: Report
objective-checks: { File: ./docs//a.md, contains: [404, "end "], Executable: No }
deliverables: a.md
cycle_checks: none
constraints: { protect: tests/, follow patterns: yes, tools: None }
post_phases: { name: E2E, task: 1.10 }`;
    assert.deepEqual(parse(typed), {
      objective: "2024",
      kind: "report",
      objective_checks: [{ file: "docs/a.md", contains: ["404", "end "], executable: false }],
      deliverables: [{ path: "a.md" }],
      constraints: { protect: ["tests/"], follow_patterns: true },
      post_phases: [{ name: "e2e", task: "1.10" }],
    });
    assert.deepEqual(parse(formatYaml(parse(typed))), parse(typed));
  });

  const refusals = [
    ["", /objective is missing\s+objective_checks needs at least one check/],
    [blank, /objective is missing\s+objective_checks needs at least one check/],
    [withCheck("npm test"), /objective_checks\[1\] must say its kind, as in \{ command/],
    [withCheck("comand: make"), /unknown key "comand". Did you mean "command"/],
    [withCheck("contains: x"), /objective_checks\[1\] needs one of the keys file, count/],
    [withCheck("{ file: a, command: make }"), /has both file and command/],
    [withCheck("{ command: make, contains: ok }"), /contains, which goes with file/],
    [withCheck("file: a\n    contains: ## End"), /contains\[1\] is empty. Put quotes round/],
    [withCheck("file: ."), /file must name a file or a folder/],
    [withCheck("file: ~/a"), /starts with ~/],
    [withCheck("{ file: a, matches: 'a(' }"), /matches\[1\] is not a valid grep -E pattern/],
    [withCheck("{ file: a, matches: '\\d+' }"), /write \[0-9\]/],
    [withCheck("{ file: a, matches: '[\\w-]+' }"), /uses \\w, which grep -E reads as a letter/],
    [withCheck("{ file: a, matches: 'a\\tb' }"), /for a tab, \[\[:space:\]\]/],
    [withCheck("{ file: a, matches: '[:digit:]' }"), /second pair of brackets/],
    [withCheck("{ file: a, matches: 'x[z-a]' }"), /not a valid grep -E/],
    [withCheck("{ file: a, matches: [0-9] }"), /Write "\[0-9\]" in quotes/],
    [withCheck("count: a.json"), /needs at_least/],
    [withCheck("{ count: a.json, at_least: 0 }"), /at_least must be 1 or more/],
    [withCheck("{ count: a.json, at_least: many }"), /at_least must be a number/],
    [withCheck("command: true"), /objective_checks\[1\].command cannot fail/],
    [withCheck("command: [ -f a ]"), /command .*Put quotes round/],
    [withCheck("command: npm\u00a0test"), /command has a no-break space/],
    [withCheck("custom: test -s a"), /custom cannot fail: it never adds to gaps/],
    [withCheck(`command: ${"x".repeat(5000)}`), /over 4000 characters/],
    [LEAST + "cycle_checks: { command: codex exec x }", /cycle_checks\[1\].command runs codex/],
    [LEAST + "cycle_checks: { syntax: a.ts }", /syntax can check .* with command/],
    [LEAST + "deliverables: ../a", /deliverables\[1\].path is outside the project/],
    [LEAST + 'constraints: { notes: "a\\0b" }', /notes\[1\] holds a control character/],
    [LEAST + "post_phases: { name: Build, task: x }", /name cannot be "build"/],
    [LEAST + "post_phases: { name: a b, task: x }", /name must be a letter and then/],
    [LEAST + "post_phases: [{ name: a, task: x }, { name: A, task: y }]", /two phases named "a"/],
  ];
  for (const [text, message] of refusals) {
    it(`refuses with ${message}`, () => {
      assert.throws(() => parse(text), InputError);
      assert.throws(() => parse(text), { message });
    });
  }

  it("accepts patterns that grep -E reads and JavaScript would not", () => {
    const { objective_checks } = parse(
      withCheck("{ file: a, matches: ['[]a(]', '[[:digit:](]'] }"),
    );
    assert.deepEqual(objective_checks[0].matches, ["[]a(]", "[[:digit:](]"]);
  });
});

const REPEATING = parse(`objective: Done
objective_checks:
  - { command: npm test }
  - { file: a.md, contains: [One, Two] }
cycle_checks:
  - { command: npm  test }
  - { file: ./a.md, contains: Two }
  - { file: a.md, contains: Three }
  - { command: npm run lint }`);

describe("ownCycleChecks", () => {
  it("keeps a check that differs only by the spaces in a pattern", () => {
    const cycle_checks = [{ command: "grep 'a  b' f" }];
    const objective_checks = [{ command: "grep 'a b' f" }];
    assert.deepEqual(ownCycleChecks({ objective_checks, cycle_checks }), cycle_checks);
  });

  it("leaves out what the objective gate already asks", () => {
    assert.deepEqual(ownCycleChecks(REPEATING), [
      { file: "a.md", contains: ["Three"] },
      { command: "npm run lint" },
    ]);
  });
});

describe("describeAnswers", () => {
  const words = (answers) =>
    describeAnswers({ answers, own: [] }).flatMap((block) =>
      block.list ?? [Object.values(block)[0]]
    )
      .map((line) => [line].flat().map((span) => span.code ?? span.strong ?? span).join(""));

  it("gives every answer in plain words", () => {
    const lines = words(parse(FILLED));
    for (
      const line of [
        "All regions",
        "The objective gate becomes binding: the loop is not done until",
        "regions.json holds at least 10 entries at items",
        "report.md, markdown, tracked in git",
        "run.sh is valid shell",
        "tests/ is off limits",
        "e2e: Try the report's links",
      ]
    ) assert.ok(lines.includes(line), line);
  });

  it("says which cycle checks stay with the objective", () => {
    assert.match(words(REPEATING).join("\n"), /kept there only:\nnpm {2}test exits 0\na.md exists/);
  });
});
