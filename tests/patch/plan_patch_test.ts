import { InputError } from "../../lib/errors.ts";
import { PatchConflict } from "../../lib/loop_script/patch/patch_conflict.ts";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { hashOf } from "../../lib/loop_script/patch/fingerprints.ts";
import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { format1, FULL, LEAST, looprinter, project, template } from "./project.ts";

const PROMPTS = ["gen_plan_prompt", "gen_build_prompt", "gen_replan_prompt 2 '' ''"];
const LONG = { ...LEAST, objective: "First line.\nPROMPT_EOF\n  $(touch ran) `last`." };
const engineOf = (script) => script.slice(script.search(/^# SETUP/m));

for (const [shape, blank] of Object.entries({ template, looprinter })) {
  describe(`planPatch on the ${shape}`, () => {
    it("puts each answer in its own prompt, and the objective once in all", async () => {
      using folder = project({ "loop.sh": blank });
      await folder.interview(FULL);
      const [plan, build, replan, e2e] = await folder.call(
        [...PROMPTS, "gen_e2e_prompt"].join("; printf '\\0'; "),
      ).then((all) => all.split("\0"));
      const where = (text) => [plan, build, replan, e2e].map((it) => it.split(text).length - 1);
      assert.deepEqual(where("The report covers all regions\n"), [1, 1, 1, 1]);
      assert.deepEqual(where("`summary.md`, markdown"), [1, 0, 0, 0]);
      assert.deepEqual(where("No new dependencies"), [0, 1, 0, 0]);
      assert.deepEqual(where("`tests/`"), [0, 1, 0, 0]);
      assert.deepEqual(where("<promise>E2E_DONE</promise>"), [0, 0, 0, 1]);
      assert.equal(await folder.call("echo ${POST_PHASES[@]}"), "e2e\n");
      assert.doesNotMatch(await folder.call("declare -f verify_objective"), /OBJECTIVE_TODO/);
      assert.equal(engineOf(folder.script()), engineOf(blank));
    });

    it("changes nothing the second time", async () => {
      using folder = project({ "loop.sh": blank });
      await folder.interview(FULL);
      const { changed, diff } = await planPatch(folder.file, FULL);
      assert.deepEqual({ changed, diff }, { changed: false, diff: "" });
    });

    it("leaves no trace of earlier answers", async () => {
      using folder = project({ "loop.sh": blank });
      const { after } = await planPatch(folder.file, LEAST);
      for (const answers of [FULL, LONG, { ...FULL, ...LONG }, LEAST]) {
        await folder.interview(answers);
      }
      assert.equal(folder.script(), after);
    });

    it("moves a long objective to gen_objective", async () => {
      using folder = project({ "loop.sh": blank });
      await folder.interview(LONG);
      assert.ok((await folder.call("gen_build_prompt")).includes(`\n${LONG.objective}\n`));
      assert.equal(
        await folder.call('_objective_block >/dev/null; echo "[$KEY_OBJECTIVE]"; gen_objective'),
        `[]\n${LONG.objective}\n`,
      );
      assert.ok(!folder.has("ran"));
    });

    it("adds to a prompt that was reworded before the first interview", async () => {
      using folder = project({ "loop.sh": blank });
      folder.replace(/^gen_plan_prompt\(\) \{\n/m, "<old>  echo 'In my own words'\n");
      await folder.interview(FULL);
      assert.match(await folder.call("gen_plan_prompt"), /^In my own words.*summary\.md/s);
    });
  });
}

describe("planPatch", () => {
  it("writes task_checks as verify_task, and takes it out with them", async () => {
    using folder = project({ "loop.sh": template });
    const { after } = await planPatch(folder.file, LEAST);
    await folder.interview({ ...LEAST, task_checks: [{ file: "a.txt" }] });
    const check = "if verify_task &>/dev/null; then echo passes; else echo fails; fi";
    assert.equal(await folder.call(check), "fails\n");
    folder.write("a.txt", "text");
    assert.equal(await folder.call(check), "passes\n");
    await folder.interview(LEAST);
    assert.equal(folder.script(), after);
  });

  it("leaves alone a verify_task that a person wrote", async () => {
    const own = "verify_task() { make lint; }\n";
    using folder = project({ "loop.sh": template });
    folder.replace(/^verify\(\) \{\n/m, `${own}\n<old>`);
    await folder.interview(FULL);
    assert.ok(folder.script().includes(own));
  });

  it("starts from the template, and writes nothing", async () => {
    using folder = project();
    const patch = await planPatch(folder.file, LEAST);
    assert.deepEqual([patch.before, patch.changed, patch.notes], [undefined, true, []]);
    assert.match(patch.diff, /^\+KEY_OBJECTIVE="The report is done"$/m);
    assert.deepEqual([...Deno.readDirSync(folder.dir)].map(({ name }) => name), ["tests"]);
  });

  it("never runs the script", async () => {
    using folder = project();
    folder.write("loop.sh", template.replace("\n", `\ntouch '${folder.path("ran")}'\n`));
    await folder.interview(FULL);
    assert.ok(!folder.has("ran"));
  });

  it("leaves globs in PROTECTED_PATHS for the engine to expand", async () => {
    using folder = project();
    await folder.interview(FULL);
    assert.equal(await folder.call('printf "%s|" "${PROTECTED_PATHS[@]}"'), "tests/|*.lock|");
  });

  it("keeps a repeated cycle check in the objective gate only, and says so", async () => {
    using folder = project();
    const { after, notes } = await planPatch(folder.file, {
      ...LEAST,
      cycle_checks: LEAST.objective_checks,
    });
    assert.equal(after, (await planPatch(folder.file, LEAST)).after);
    assert.match(notes.join(), /Cycle check 1 repeats an objective check/);
  });

  it("points out paths that will not do what they seem to", async () => {
    using folder = project({ ".gitignore": "/b.md\n/output/\n" });
    const { notes } = await planPatch(folder.file, {
      ...LEAST,
      location: "output",
      deliverables: [
        { path: "output/*.md" },
        { path: "output/a", tracked: true },
        { path: "b.md", tracked: true },
        { path: "c.md" },
      ],
      constraints: { protect: ["tests", "tset", "*.lock", "*.{a,b}"] },
    });
    assert.deepEqual(notes.map((note) => note.split(/\. |: /)[0]), [
      "output/*.md is taken as one exact name",
      "output/a is to be tracked, but git ignores output/",
      "b.md is to be tracked, but .gitignore lists it",
      "c.md is looked for beside the script",
      "tset is off limits, but is not there",
      "*.{a,b} is off limits, but is not there",
    ]);
  });

  it("points out a check whose status find ignores", async () => {
    using folder = project();
    const notesOn = async (command) =>
      (await planPatch(folder.file, { ...LEAST, objective_checks: [{ command }] })).notes.join();
    assert.match(await notesOn("find tests -exec sh {} \\;"), /cannot fail/);
    assert.match(await notesOn("(cd tests && find . -execdir sh {} ';' -print)"), /cannot fail/);
    assert.equal(await notesOn("find tests -exec shellcheck {} +"), "");
  });

  it("refuses answers that were never parsed, and code that bash cannot read", async () => {
    using folder = project();
    const plan = (check) => planPatch(folder.file, { ...LEAST, objective_checks: [check] });
    await assert.rejects(plan({ command: "true" }), /cannot fail/);
    await assert.rejects(
      plan({ command: "grep 'a b" }),
      /Cannot use the check "grep 'a b": line 1 of it/,
    );
    await assert.rejects(plan({ custom: "gaps+=(a); }\nverify() { :" }), InputError);
  });

  it("refuses custom code that poses as the end of its block", async () => {
    using folder = project();
    const cycle_checks = [{ custom: "# <<< from the interview\n[ -s a ] || errors+=(a)" }];
    await assert.rejects(planPatch(folder.file, { ...LEAST, cycle_checks }), /line \d+/);
  });

  it("refuses a command that a function of the script would stand in for", async () => {
    using folder = project();
    const answers = { ...LEAST, objective_checks: [{ command: "verify --all" }] };
    await assert.rejects(planPatch(folder.file, answers), /verify is a function in .*\.\/verify/);
  });

  it("takes a gate that only reports an empty list of gaps for a blank one", async () => {
    using folder = project({ "loop.sh": looprinter });
    folder.replace(
      /^verify_objective\(\) \{/m,
      '<old>\nlocal gaps=()\nif [[ ${#gaps[@]} -gt 0 ]]; then\nOBJECTIVE_GAP="${gaps[*]}"\nreturn 1\nfi',
    );
    assert.deepEqual((await planPatch(folder.file, LEAST)).notes, []);
  });

  it("puts checks above the report of errors, though a later if counts them too", async () => {
    using folder = project({ "loop.sh": looprinter });
    folder.replace(/^ {4}BUILD_ERRORS=""/m, "    if ((${#errors[@]} == 0)); then :; fi\n<old>");
    await folder.interview({ ...LEAST, deliverables: [{ path: "a.md" }] });
    assert.match(await folder.gate("verify"), /a.md is missing/);
  });

  it("says what a looprinter engine cannot enforce", async () => {
    using folder = project({ "loop.sh": looprinter });
    const { after, notes } = await planPatch(folder.file, FULL);
    assert.match(notes.join("\n"), /cannot enforce protect.*\n.*post_phases no call limit/);
    assert.doesNotMatch(after, /PROTECTED_PATHS=/);
    assert.match(after, /complete."\n {4}fi\n {4}# riffloop.*interview\n\n {4}# Tell the next/s);
  });

  it("makes a looprinter loop run until the objective is met", async () => {
    using folder = project({ "loop.sh": looprinter });
    await folder.interview(LEAST);
    const agent = `#!/bin/bash\necho '{"tasks": []}' >output/plan.json
      [[ $2 != *"report.md is missing"* ]] || touch report.md`;
    folder.write("bin/claude", agent, { mode: 0o755 });
    const env = { PATH: `${folder.path("bin")}:${Deno.env.get("PATH")}` };
    const loop = async (cycles) => (await run(["bash", folder.file, cycles], { env })).code;
    assert.deepEqual([await loop("1"), await loop("2")], [1, 0]);
  });
});

describe("hand edits", () => {
  // A symbol, a hand edit to it, and other answers for it.
  const EDITS = [
    ["KEY_OBJECTIVE", 'covers all regions"', 'is mine"', { objective: "Other" }],
    ["gen_plan_prompt", "`summary.md`", "`mine.md`", { deliverables: [] }],
    ["gen_build_prompt", "tool: zod", "tool: mine", { constraints: { protect: ["tests/"] } }],
    ["gen_e2e_prompt", "report's links", "mine", { post_phases: [{ name: "e2e", task: "b" }] }],
    ["verify", "run.sh is missing", "mine", { cycle_checks: [] }],
    ["verify_objective", "a.txt is empty", "mine", { objective_checks: [{ file: "b" }] }],
  ];
  for (const [symbol, old, text, change] of EDITS) {
    it(`to ${symbol} stay, until its answers change too`, async () => {
      using folder = project();
      await folder.interview(FULL);
      const clean = await planPatch(folder.file, { ...FULL, ...change });
      folder.replace(old, text);

      const { changed, notes } = await planPatch(folder.file, FULL, { force: true });
      assert.deepEqual([changed, notes], [false, [`Kept your edits to ${symbol}.`]]);

      const conflict = await planPatch(folder.file, { ...FULL, ...change }).catch((error) => error);
      assert.ok(conflict instanceof PatchConflict && !(conflict instanceof InputError));
      assert.match(conflict.message, new RegExp(`change ${symbol}\\. .*--force`));
      assert.match(conflict.diff, /^-.*mine/m);

      await folder.interview({ ...FULL, ...change }, { force: true });
      assert.equal(...[folder.script(), clean.after].map((it) => it.replace(/\n+/g, "\n")));
    });
  }

  it("around the generated code never conflict", async () => {
    using folder = project();
    await folder.interview(FULL);
    const additions = [
      [/^KEY_OBJECTIVE=.*/m, "<old> # mine 1\nhelper() { echo mine 2; }"],
      [/^PROTECTED_PATHS=.*/m, "<old>\nPROTECTED_PATHS+=('mine 3')"],
      [/^verify\(\) \{\n.*/m, '<old>\n  [ -e b ] || errors+=("mine 4")'],
      [/^gen_replan_prompt\(\) \{/m, "<old>\n  echo mine 5"],
      [/^verify_objective\(\) \{/m, "# mine 6\n<old>"],
      [/^_objective_block\(\) \{/m, "<old>\n  echo mine 7"],
    ];
    for (const [old, text] of additions) folder.replace(old, text);
    for (const answers of [LONG, LEAST, FULL]) await folder.interview(answers);
    assert.equal(folder.script().match(/mine \d/g).length, 7);
  });

  it("to a prompt's wording never conflict, and those in its block do", async () => {
    using folder = project();
    await folder.interview(FULL);
    folder.replace(/^gen_build_prompt\(\) \{/m, "<old>\n  echo 'In my own words'");
    const withTool = (tool) => ({ ...FULL, constraints: { tools: [tool] } });
    await folder.interview(withTool("yup"));
    folder.replace("tool: yup", "tool: mine");
    await assert.rejects(folder.interview(withTool("joi")), PatchConflict);
    const { patch } = await folder.interview(withTool("joi"), { force: true });
    assert.match(patch.notes.join(), /overrides your edit in gen_build_prompt: .*tool: mine/);
    assert.match(await folder.call("gen_build_prompt"), /^In my own words.*tool: joi\n$/s);
  });

  it("to a prompt's wording do not conflict under a fingerprint of format 1", async () => {
    using folder = project({ "loop.sh": format1 });
    const answers = { ...LEAST, deliverables: [{ path: "other.py" }] };
    const { after } = await planPatch(folder.file, answers);
    assert.match(after, /Prefer small tasks[^]*- `other\.py`/);
    folder.replace("Python, tracked in git", "in my own words");
    await assert.rejects(planPatch(folder.file, answers), PatchConflict);
  });

  it("made before the first interview are not overwritten", async () => {
    for (
      const [old, text] of [
        [/^KEY_OBJECTIVE=.*/m, "KEY_OBJECTIVE='Mine'"],
        [/^KEY_OBJECTIVE=.*/m, "KEY_OBJECTIVE='TODO list app ships'"],
        [/echo "WARNING: nothing.*/, "if true; then\n  <old>\n  make test\nfi"],
        [/^verify_objective\(\) \{/m, "<old>\n  make test || return 1"],
        [/^verify_objective\(\) \{/m, "<old>\n  echo checking && make test"],
        ["POST_PHASES=()", "<old>\ngen_e2e_prompt() { echo mine; }"],
      ]
    ) {
      using folder = project({ "loop.sh": template });
      folder.replace(old, text);
      await assert.rejects(planPatch(folder.file, FULL), PatchConflict, text);
    }
  });

  it("that match the new answers are no conflict", async () => {
    using folder = project();
    await folder.interview(LEAST);
    folder.replace('"The report is done"', '"Other"');
    assert.deepEqual((await folder.interview({ ...LEAST, objective: "Other" })).patch.notes, []);
  });

  it("that delete generated code stay, until its fingerprint goes too", async () => {
    using folder = project();
    await folder.interview(FULL);
    const whole = folder.script();
    folder.replace(/(?<=fingerprint verify .*\n) *# >>>[^]*?# <<<.*\n/, "");
    const { changed, notes } = await planPatch(folder.file, FULL);
    assert.deepEqual([changed, notes], [false, ["Kept your edits to verify."]]);
    await assert.rejects(planPatch(folder.file, { ...FULL, deliverables: [] }), PatchConflict);
    folder.replace(/.*fingerprint verify .*\n/, "");
    assert.equal((await planPatch(folder.file, FULL)).after, whole);
  });

  it("that set KEY_OBJECTIVE beside a long objective are pointed out", async () => {
    using folder = project();
    await folder.interview(LONG);
    folder.replace('KEY_OBJECTIVE=""', "KEY_OBJECTIVE=Mine");
    assert.match((await planPatch(folder.file, LONG)).notes.join(), /KEY_OBJECTIVE is not used/);
  });

  it("that cut the objective out of the prompts are pointed out", async () => {
    using folder = project({ "loop.sh": looprinter });
    folder.replace("$KEY_OBJECTIVE\n", "Something else\n");
    assert.match((await planPatch(folder.file, LEAST)).notes.join(), /does not print \$KEY_OBJ/);
  });
});

describe("a script from another release", () => {
  it("is patched without conflict, however its template and checks were worded", async () => {
    const gate = "verify_objective() {\n  test -e report.md # in an older style\n}";
    const stamp = `# riffloop fingerprint verify_objective ${hashOf(LEAST.objective_checks)}`;
    const older = template.replaceAll("<<'PROMPT_EOF'\n", "$&Older wording\n")
      .replace(/^verify_objective\(\) \{\n[^]*?\n\}/m, `${stamp} ${hashOf(gate)}\n${gate}`);
    using folder = project({ "loop.sh": older });
    assert.deepEqual((await folder.interview(LEAST)).patch.notes, []);
    assert.ok(folder.script().includes(gate));
    assert.deepEqual((await folder.interview(FULL)).patch.notes, []);
    assert.match(await folder.call("gen_plan_prompt"), /Older wording/);
  });

  it("has fingerprints of the answers that this release still arrives at", async () => {
    using folder = project();
    const { after } = await planPatch(folder.file, FULL);
    assert.deepEqual(after.match(/(?<=# riffloop fingerprint )\w+ \w+/g), [
      "KEY_OBJECTIVE 4dc373a6",
      "PROTECTED_PATHS 15947ad9",
      "gen_plan_prompt 4bcecbf2",
      "gen_build_prompt b0d106cc",
      "POST_PHASES e5b1f54f",
      "gen_e2e_prompt 7a582422",
      "verify 8a62aeda",
      "verify_objective abb23784",
    ]);
  });
});

describe("planPatch on looprinter's own engine", () => {
  const guard = /if declare -f verify_objective.*/;
  for (
    const spelling of [
      'if grep -q "LOOPRINTER_OBJECTIVE_TODO" <<< "$(declare -f verify_objective)"; then',
      "if [[ $(type verify_objective) == *LOOPRINTER_OBJECTIVE_TODO* ]]\n    then",
    ]
  ) {
    it(`sees no checks to lose in: ${spelling.split("\n")[0]}`, async () => {
      using folder = project({ "loop.sh": looprinter });
      folder.replace(guard, spelling);
      assert.doesNotMatch((await planPatch(folder.file, LEAST)).after, /has no checks yet/);
    });
  }

  it("has the gate print its gaps, and offers no BLOCKED", async () => {
    using folder = project({ "loop.sh": looprinter });
    await folder.interview({ ...LEAST, post_phases: FULL.post_phases });
    assert.equal(await folder.call("verify_objective || :"), "GAP: report.md is missing\n");
    assert.match(await folder.call("gen_e2e_prompt"), /E2E_PROGRESS<\/promise> if not\.\n$/);
  });
});
