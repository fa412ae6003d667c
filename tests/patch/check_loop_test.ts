import { checkLoop, describeLoopCheck } from "../../lib/loop/check_loop.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FINISHED_PLAN, FULL, LEAST, looprinter, project, template } from "./project.ts";

describe("checkLoop", () => {
  it("finds nothing amiss after an interview, and runs no gate unasked", async () => {
    using folder = project();
    await folder.interview({ ...FULL, objective_checks: [{ command: "cp loop.sh ran" }] });
    const { file: _, ...result } = await checkLoop(folder.file);
    assert.deepEqual(result, { sound: true, problems: [], warnings: [] });
    assert.ok(!folder.has("ran"));
  });

  it("warns of the guard, the mode, a prompt without the objective and an old engine", async () => {
    using folder = project({ "loop.sh": looprinter });
    folder.replace("gen_build_prompt() {\n    _objective_block", "gen_build_prompt() {");
    const { sound, warnings } = await checkLoop(folder.file);
    assert.ok(sound);
    assert.match(warnings.join("\n"), /gen_build.*\nNothing checks.*\n.*chmod.*\n.*loop upgrade/);
  });

  it("warns of a gate that checks nothing, even if its guard is only a comment", async () => {
    using folder = project({ "loop.sh": template });
    folder.replace(/echo "WARNING: nothing.*/, "return 0 # LOOPRINTER_OBJECTIVE_TODO");
    assert.match((await checkLoop(folder.file)).warnings[0], /^Nothing checks the objective/);
  });

  const problems = [
    ["POST_PHASES=()", "POST_PHASES=(e2e) # soon", /gen_e2e_prompt is used but not defined/],
    ["verify() {", "check() {", /^verify is used but not defined/],
    [
      "POST_PHASES=()",
      "<old>\n_loop_run() { :; }",
      /_loop_run\(\) is defined on lines \d+ and \d+/,
    ],
    [/^verify_objective\(\) \{/m, "<old>\n  codex exec ok", /verify_objective\(\) runs codex/],
    [/^# PROMPTS.*/m, "", /"# PROMPTS" marker is missing/],
    [/^verify\(\) \{/m, "<old>\n  if x", /line \d+.*syntax error/],
    [/\n/g, "\r\n", /CRLF/],
  ];
  for (const [old, text, problem] of problems) {
    it(`reports ${problem}, and then runs no gate`, async () => {
      using folder = project({ "loop.sh": template });
      folder.replace(old, text);
      const result = await checkLoop(folder.file, { gates: true });
      assert.deepEqual([result.sound, result.gates], [false, undefined]);
      assert.match(result.problems[0], problem);
      assert.deepEqual(describeLoopCheck(result)[1], { list: result.problems });
    });
  }

  it("runs both gates when asked", async () => {
    using folder = project();
    await folder.interview(LEAST);
    for (const [name, text] of Object.entries(FINISHED_PLAN)) folder.write(name, text);
    assert.deepEqual(describeLoopCheck(await checkLoop(folder.file, { gates: true })).slice(1), [
      { heading: ["verify() passes"], level: 3 },
      { heading: ["verify_objective() fails"], level: 3 },
      { verbatim: "report.md is missing" },
    ]);
  });

  it("says how to get a script that is not there", async () => {
    using folder = project();
    await assert.rejects(checkLoop(folder.file), /no such file.*riffloop init/);
  });
});
