import { parseAnswers } from "../../lib/interview/answers/answers.ts";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { readBackFile } from "../../lib/interview/patch/read_back.ts";
import { PatchConflict } from "../../lib/loop_script/patch/patch_conflict.ts";
import { applyPatch, planUpgrade } from "../../mod.ts";
import { run } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FINISHED_PLAN, FULL, LEAST, looprinter, project, template } from "./project.ts";

const MINE = '[ -e mine ] || gaps+=("mine is missing")';
const [A, B, C] = ["a", "b", "c"].map((name) => ({ command: `test -e ${name}` }));
const checking = (...objective_checks) => ({ objective: "Ship", objective_checks });
const failing = async (folder, gate) =>
  (await folder.gate(gate)).replace(/This command must exit 0: test -e | is missing/g, "").split(
    "\n",
  );
const conflictOf = async (folder, answers, options) => {
  const error = await planPatch(folder.file, answers, options).catch((error) => error);
  assert.ok(error instanceof PatchConflict, `${error.diff ?? error}`);
  return error.conflicts;
};

/** A project whose script has these answers, and then some hand edits. */
async function edited(answers, ...edits) {
  const folder = project(FINISHED_PLAN);
  await folder.interview(answers, { keepOutput: true });
  for (const [old, text] of edits) folder.replace(old, text);
  return folder;
}

describe("a merge of checks", () => {
  it("keeps one that was added by hand, through every later change", async () => {
    using folder = await edited(checking(A), [/^ *test -e a .*/m, `<old>\n  ${MINE}`]);
    const { patch } = await folder.interview(checking(A, B), { keepOutput: true });
    assert.deepEqual(patch.notes, ["Merged the answers with your edits to verify_objective."]);
    assert.deepEqual(await failing(folder), ["a", "b", "mine"]);
    await folder.interview(checking(C));
    assert.deepEqual(await failing(folder), ["c", "mine"]);
    assert.equal((await planPatch(folder.file, checking(C))).changed, false);
  });

  it("keeps one that was copied from a generated line", async () => {
    const copy = 'test -e c || gaps+=("This command must exit 0: test -e c")';
    using folder = await edited(checking(A), [/^ *test -e a .*/m, `<old>\n  ${copy}`]);
    for (const check of [B, A]) await folder.interview(checking(check));
    assert.deepEqual(await failing(folder), ["a", "c"]);
  });

  it("keeps every comment, and the indent, even of a check that goes", async () => {
    using folder = await edited(
      checking(A, { file: "b", contains: ["x"] }),
      [/^ *test -e a .*/m, "  # above\n<old> # beside"],
      [/^ *grep .*/m, "    # inside\n<old>"],
    );
    folder.edit(
      "loop.sh",
      (text) =>
        text.replace(
          /(?<=^verify_objective.*\n)[^]*?(?=^\})/m,
          (body) => body.replaceAll("  ", "\t"),
        ),
    );
    await folder.interview(checking(C));
    assert.match(folder.script(), /\t# above\n\t# beside\n\ttest -e c .*\n\s+# inside\n/);
    assert.deepEqual(await failing(folder), ["c"]);
  });

  it("leaves a check changed or deleted, while the answers leave it alone", async () => {
    using folder = await edited(checking(A, B), ["test -e a ||", "test -e z ||"], [
      /^ *test -e b.*\n/m,
      "",
    ]);
    folder.write("a", "");
    await folder.interview(checking(A, B, C));
    assert.deepEqual(await failing(folder), ["c", "a"]);
  });

  for (const [side, standing] of Object.entries({ mine: "z", answers: "b", both: "bz" })) {
    it(`settles a check that both have changed, and nothing else: ${side}`, async () => {
      using folder = await edited(
        checking(A),
        [/^ *test -e a .*/m, `  ${MINE} # stays\n<old>`],
        ['0: test -e a")', '0: test -e z")'],
      );
      const [conflict, other] = await conflictOf(folder, checking(B, C));
      assert.deepEqual([conflict.mine.at(-3), conflict.answers.at(-3), other], [
        "z",
        "b",
        undefined,
      ]);
      const options = side === "answers" ? { force: true } : { settled: { [conflict.id]: side } };
      await folder.interview(checking(B, C), options);
      assert.deepEqual((await failing(folder)).sort(), [...standing, "c", "mine"].sort());
      assert.match(folder.script(), /# stays/);
      assert.equal((await planPatch(folder.file, checking(B, C))).changed, false);
    });
  }

  for (
    const [what, old, text] of [
      ["returns first", /^ *local gaps=.*/m, "<old>\n  return 0"],
      ["forgets its gaps", /^ *test -e a .*/m, "<old>\n  gaps=()"],
      ["no longer fails", /(?<=GAP: .*\n *)return 1/, "# return 1"],
      ["has no room", /^ *local gaps=\(\)/m, "<old>; : mine"],
    ]
  ) {
    it(`is a conflict in a gate that ${what}`, async () => {
      using folder = await edited(checking(A), [old, text]);
      const [{ id, isItem }] = await conflictOf(folder, checking(A, B));
      assert.equal(isItem, false);
      const gate = () => folder.call("declare -f verify_objective");
      const before = await gate();
      await folder.interview(checking(A, B), { settled: { [id]: "mine" } });
      assert.equal(await gate(), before);
      assert.equal((await planPatch(folder.file, checking(A, B))).changed, false);
    });
  }

  it("does not take a check below the report for one that counts", async () => {
    const late = 'test -e b || gaps+=("This command must exit 0: test -e b")';
    using folder = await edited(checking(A), ["  echo MET", `  ${late}\n<old>`]);
    assert.deepEqual(readBackFile(folder.file).answers.objective_checks, [A]);
    const { patch } = await folder.interview(checking(A, B));
    assert.deepEqual(await failing(folder), ["a", "b"]);
    assert.match(patch.notes.join(), /after they are reported/);
  });

  it("replaces a check where it stands, and adds none amid a person's own code", async () => {
    const counted = (most) => ({ custom: `[[ $n -le ${most} ]] || gaps+=(many)` });
    const own = `  n=5\n  ${counted(9).custom}\n  cd tests\n  ${MINE}\n  cd ..`;
    using folder = await edited(checking(A), [/^ *test -e a .*/m, `<old>\n${own}`]);
    const { answers: seen } = readBackFile(folder.file);
    await folder.interview(checking(counted(2), { custom: MINE }, B), { seen });
    folder.write("tests/b", "");
    assert.deepEqual(await failing(folder), ["b", "many", "mine"]);
  });

  it("gives a new check the set-up that the generated ones have, but not their cd", async () => {
    const using = { custom: '[ -n "$READY" ] || gaps+=(unready)' };
    using folder = await edited(checking(A), [/^ *test -e a .*/m, "  READY=1\n<old>"]);
    await folder.interview(checking(using, A));
    folder.replace("READY=1", "cd tests; <old>");
    await folder.interview(checking(using, A, B));
    folder.write("b", "");
    assert.deepEqual(await failing(folder), ["a"]);
  });

  it("takes all the lines of a changed custom check for one conflict", async () => {
    const sized = (name) => ({ custom: `${name}=1\n[ "$${name}" -gt 0 ] || gaps+=(small)` });
    using folder = await edited(checking(sized("size")), ["-gt 0 ] ||", "-gt 100 ] ||"]);
    const [{ mine }] = await conflictOf(folder, checking(sized("n")));
    assert.match(mine, /^size=1\n.*100/);
    await folder.interview(checking(sized("n")), { force: true });
    assert.equal(await folder.gate(), "passes");
  });

  it("does not take an unrelated check for a change to one that both sides drop", async () => {
    using folder = await edited(checking(A, B), [/test -e a .*/, MINE]);
    await folder.interview(checking(B));
    assert.deepEqual(await failing(folder), ["mine", "b"]);
  });

  it("sees through a formatter's layout", async () => {
    const answers = {
      ...checking({ file: "a", contains: ["x"] }, B),
      constraints: { notes: ["Old"] },
    };
    using folder = await edited(
      answers,
      [/<<'PROMPT_EOF'/g, '<< "PROMPT_EOF"'],
      [/\]\]; then/g, "]]\n  then"],
      ["b || gaps", "b \\\n    ||gaps"],
    );
    assert.deepEqual(readBackFile(folder.file).generated, answers);
  });

  it("names a line that can pass the gate early", async () => {
    using folder = await edited(checking(A), [
      /^ *test -e a .*/m,
      "  test -e z && return 0\n<old>",
    ]);
    assert.match(
      (await planPatch(folder.file, checking(B))).notes.join(),
      /Line \d+ can make verify_objective\(\) pass/,
    );
  });

  it("names a line whose failure nothing heeds", async () => {
    const lines = "  make test\n  [[ -e a ]]\n  . ./env\n  n=$(date)\n  cd .\n  note";
    using folder = await edited(checking(A), [/^ *test -e a .*/m, `${lines}\n<old>`], [
      /^verify\(\)/m,
      "note() { gaps+=(a); }\n<old>",
    ]);
    const { notes } = await planPatch(folder.file, checking(A));
    const named = notes.flatMap((it) => /heeds whether line (\d+)/.exec(it)?.[1] ?? []);
    assert.deepEqual(named.map((line) => folder.script().split("\n")[line - 1].trim()), [
      "make test",
      "[[ -e a ]]",
    ]);
  });

  it("puts nothing between a command and the line that reads its status", async () => {
    using folder = await edited(checking(A), [
      /test -e a .*/,
      "ls mine\n  [ $? = 0 ] || gaps+=(mine)",
    ]);
    const { patch } = await folder.interview(checking(A, B));
    assert.deepEqual(await failing(folder), ["b", "mine"]);
    assert.doesNotMatch(patch.notes.join(), /heeds/);
  });

  it("refuses to leave no check at all", async () => {
    using idle = await edited(checking(A), ["gaps=()", "<old>\n  export CI=1"]);
    await assert.rejects(planPatch(idle.file, checking()), /no check would be left/);
    using folder = await edited(checking(A, B), [/^ *test -e a .*\n/m, ""]);
    await assert.rejects(planPatch(folder.file, checking(A)), /no check would be left/);
    using blank = project();
    await assert.rejects(planPatch(blank.file, checking()), /needs at least one check/);
  });

  it("works in verify() and verify_task(), which outlast the answers' checks", async () => {
    const own = MINE.replace("gaps", "errors");
    using folder = await edited({ ...LEAST, cycle_checks: [A], task_checks: [A] }, [
      /^ *test -e a .*/gm,
      `<old>\n  ${own}`,
    ]);
    const ofTask = () => folder.call('verify_task >/dev/null; echo "$BUILD_ERRORS"');
    await folder.interview(LEAST, { keepOutput: true });
    assert.deepEqual([await failing(folder, "verify"), await ofTask()], [
      ["mine"],
      "mine is missing\n",
    ]);
    const checks = [{ syntax: "a.json" }, { count: "b.json", at_least: 1 }];
    await folder.interview({ ...LEAST, cycle_checks: checks, task_checks: checks }, {
      keepOutput: true,
    });
    assert.deepEqual(await failing(folder, "verify"), ["a.json", "b.json", "mine"]);
    assert.equal(folder.script().match(/local (errors=\(\) )?count out$/gm).length, 2);
    await folder.interview(LEAST);
    assert.doesNotMatch(folder.script(), /local.* count/);
  });

  it("names what was written for the old objective", async () => {
    using folder = await edited(checking(A), [/^ *test -e a .*/m, `<old>\n  ${MINE}`]);
    const { notes } = await planPatch(folder.file, { ...checking(B), objective: "Other" });
    assert.ok(notes.some((it) => it.includes("objective is new") && it.includes(MINE)), `${notes}`);
    assert.ok(notes.includes("These checks go with the old objective: `test -e a`"));
  });
});

describe("a merge of other parts", () => {
  const protecting = (...protect) => ({ ...LEAST, constraints: { protect } });
  const paths = (folder) => folder.call('echo "${PROTECTED_PATHS[@]}"');

  for (
    const list of [
      "(mine a b)",
      "( a 'b' \"mine\" )",
      "(\n  a # why\n  # and\n  b\n  mine\n)",
      "(a b)\nPROTECTED_PATHS+=(mine)",
    ]
  ) {
    it(`keeps a path that was added by hand: ${JSON.stringify(list)}`, async () => {
      using folder = await edited(protecting("a", "b"), ["(a b)", list]);
      for (const answers of [["b", "c"], [], ["d e"]]) {
        await folder.interview(protecting(...answers));
        assert.deepEqual(
          (await paths(folder)).trim().split(" ").sort(),
          [...answers.flatMap((it) => it.split(" ")), "mine"].sort(),
        );
      }
      assert.equal(/# why\n *# and/.test(folder.script()), list.includes("why"));
    });
  }

  it("keeps paths from before the first interview", async () => {
    using folder = project({ "loop.sh": template });
    folder.replace("PROTECTED_PATHS=()", 'PROTECTED_PATHS=(mine "$MORE")');
    await folder.interview(protecting("a"));
    assert.match(folder.script(), /^PROTECTED_PATHS=\(a mine "\$MORE"\)$/m);
  });

  it("puts post phases in the answers' order, beside a person's own", async () => {
    const phases = (...names) => ({
      ...LEAST,
      post_phases: names.map((name) => ({ name, task: "Do" })),
    });
    using folder = await edited(phases("a", "b"), [
      "(a b)",
      "(a b mine)\ngen_mine_prompt() { :; }",
    ]);
    await folder.interview(phases("b", "a"));
    assert.match(folder.script(), /^POST_PHASES=\(b a mine\)$/m);
  });

  it("keeps a rule that was added to a prompt's block", async () => {
    using folder = await edited(protecting("a"), ["delete `a`.", "<old>\n- Never use eval"]);
    await folder.interview({ ...LEAST, constraints: { notes: ["$(touch ran)\nOn two lines"] } });
    assert.match(
      await folder.call("gen_build_prompt"),
      /\n\n- \$\(touch ran\)\nOn two lines\n- Never use eval\n$/,
    );
    await folder.interview(LEAST);
    assert.match(await folder.call("gen_build_prompt"), /Constraints\n\n- Never use eval\n$/);
  });

  it("takes no rule for a change to a path that the prompt never named", async () => {
    using folder = await edited(protecting("a"), ["(a)", "(a mine)"], [
      "delete `a`.",
      "<old>\nNever deploy",
    ]);
    for (const answers of [protecting("a", "mine", "b"), protecting("a")]) {
      await folder.interview(answers, { seen: readBackFile(folder.file).answers });
    }
    assert.deepEqual([await paths(folder), folder.script().includes("Never deploy")], [
      "a\n",
      true,
    ]);
  });

  it("enforces the paths that a looprinter script could only ask for, once it is upgraded", async () => {
    using folder = project({ "loop.sh": looprinter });
    await folder.interview(protecting("tests/"));
    await applyPatch(await planUpgrade(folder.file));
    const { answers } = readBackFile(folder.file);
    await folder.interview(answers, { seen: answers });
    assert.match(folder.script(), /^PROTECTED_PATHS=\(tests\/\)$/m);
  });

  it("reads back many long rules under a fingerprint that has no keys", async () => {
    const notes = [1, 2, 3, 4, 5, 6].map((n) => `Rule ${n}, except\nhere\nand there`);
    using folder = await edited({ ...LEAST, constraints: { protect: ["a", "b"], notes } });
    folder.edit("loop.sh", (text) => text.replace(/(fingerprint( \w+){3}).*/g, "$1"));
    assert.deepEqual(readBackFile(folder.file).generated.constraints.notes, notes);
  });

  it("adds no text to a heredoc in which it would run, or that it would end", async () => {
    const noting = (note) => ({ ...LEAST, constraints: { protect: ["a"], notes: [note] } });
    using live = await edited(protecting("a"), [
      /'PROMPT_EOF'(?=\n\n## Constraints)/,
      "PROMPT_EOF",
    ]);
    await conflictOf(live, noting("$(touch ran)"));
    using quoted = await edited(protecting("a"), ["delete `a`.", "<old>\nMine"]);
    await conflictOf(quoted, noting("a\nPROMPT_EOF\ntouch ran"));
  });

  it("keeps lines and comments that were added to a function", async () => {
    const answers = (word) => ({
      ...{ ...LEAST, objective: `Two\n${word}`, run: { setup: `echo ${word}` } },
      post_phases: [{ name: "e2e", task: word }],
    });
    const opening = /^(setup_worktree|gen_objective|gen_e2e_prompt)\(\) \{/gm;
    using folder = await edited(answers("old"), [opening, "<old>\n  # why\n  echo mine"]);
    await folder.interview(answers("new"));
    const printed = await folder.call("setup_worktree; gen_objective; gen_e2e_prompt");
    assert.deepEqual(
      printed.match(/old|new|mine/g).join(" "),
      "mine new mine new mine mine new new",
    );
  });

  it("keeps a command that was added under the generated one, and an export", async () => {
    const running = (setup, jobs) => ({ ...LEAST, run: { setup, jobs } });
    using folder = await edited(running("echo a", 2), ["  echo a\n", "<old>  echo mine\n"], [
      /^LOOP_JOBS/m,
      "export <old>",
    ]);
    assert.deepEqual(readBackFile(folder.file).own, [{
      symbol: "setup_worktree",
      code: "echo mine",
    }]);
    await folder.interview(running("echo b", 3));
    assert.equal(await folder.call("setup_worktree; printenv LOOP_JOBS"), "b\nmine\n3\n");
    await folder.interview(LEAST);
    assert.equal(await folder.call("setup_worktree"), "mine\n");
  });

  it("leaves the comments of a function that goes", async () => {
    using folder = await edited({ ...LEAST, run: { setup: "make" } }, [
      "  make\n",
      "  make # why\n",
    ]);
    await folder.interview(LEAST);
    assert.deepEqual(folder.script().match(/# why|setup_worktree\(/g), ["# why"]);
  });
});

describe("readBack", () => {
  const RUN = {
    agent: "codex",
    proof: false,
    may_change: ["a b"],
    jobs: 2,
    restore: true,
    writable: ["~/a", "/b"],
    setup: "a && b; c",
  };
  const ALL = { ...FULL, objective: "Two\nlines", task_checks: [A], run: RUN };

  for (const [shape, blank] of Object.entries({ template, looprinter })) {
    it(`gives back every answer that was written into the ${shape}`, async () => {
      using folder = project({ "loop.sh": blank });
      await folder.interview(ALL);
      const { answers, generated } = readBackFile(folder.file);
      assert.deepEqual([answers, generated], [ALL, ALL]);
    });
  }

  it("shows any other way of setting something, and takes a function's call for custom code", async () => {
    const call = 'helper || gaps+=("This command must exit 0: helper")';
    const lines = [
      "export LOOP_JOBS=2 LOOP_AUDIT=strict",
      'KEY_OBJECTIVE+=" too"',
      '[ -z "$CI" ] || LOOP_REVIEW=none',
    ];
    using folder = await edited(
      checking(A),
      [/^_objective_block\(/m, `helper() { :; }\n${lines.join("\n")}\n<old>`],
      [/^ *test -e a .*/m, `<old>\n  ${call}`],
    );
    const { answers, own } = readBackFile(folder.file);
    assert.deepEqual([answers, [...new Set(own.map(({ code }) => code))]], [
      checking(A, { custom: call }),
      lines,
    ]);
  });

  it("gives hand edits as answers where it can, and as code where it cannot", async () => {
    using folder = await edited(
      { ...checking(A), run: { agent: "claude" } },
      ['"Ship"', "'Mine.' # why\nLOOP_MODEL=big\nLOOP_JOBS=4"],
      ["AGENT-claude", "AGENT:-codex"],
      ["PROTECTED_PATHS=()", "<old>\nPROTECTED_PATHS+=(docs/ $MORE)"],
      [/^ *test -e a .*/m, `<old>\n  ${MINE}\n  make || return 1`],
      ["  # === DELIVERABLE", "  make lint\n<old>"],
    );
    const { answers, own, generated } = readBackFile(folder.file);
    assert.deepEqual(answers, {
      ...{ objective: "Mine", objective_checks: [A, { custom: MINE }] },
      ...{ constraints: { protect: ["docs/"] }, run: { agent: "codex", jobs: 4 } },
    });
    assert.deepEqual(own.map(({ code }) => code), [
      "LOOP_MODEL=big",
      "make lint",
      "$MORE",
      "make || return 1",
    ]);
    assert.deepEqual(generated, { objective_checks: [A] });
    assert.equal((await planPatch(folder.file, answers, { seen: answers })).changed, false);

    const next = {
      objective: "Next",
      objective_checks: [B, { custom: MINE }],
      run: { agent: "pi" },
    };
    await folder.interview(next, { seen: answers });
    assert.deepEqual(readBackFile(folder.file).answers, next);
    // The person's check was among those answers, and is theirs all the same.
    await folder.interview({ ...next, objective_checks: [C] });
    assert.deepEqual(
      readBackFile(folder.file).answers.objective_checks,
      [C, { custom: MINE }],
    );
  });
});

for (const format of [1, 2, 3]) {
  const frozen = (name) =>
    Deno.readTextFileSync(`${ROOT}/tests/fixtures/interviewed-scripts/${name}`);
  const answers = parseAnswers(frozen("answers.yaml"), "answers.yaml");
  const files = { "loop.sh": frozen(format < 3 ? `format-${format}.sh` : "with-keys.sh") };
  const more = { ...answers, objective_checks: [...answers.objective_checks.slice(1), B] };

  describe(`a script that release ${format} interviewed`, () => {
    it("is read back whole, and needs no change", async () => {
      using folder = project(files);
      const read = readBackFile(folder.file);
      assert.deepEqual([read.answers, read.generated, read.own], [answers, answers, []]);
      assert.equal((await planPatch(folder.file, answers)).changed, false);
    });

    it("is merged with added checks, rules, paths and comments", async () => {
      using folder = project(files);
      folder.replace(/^ *\[\[ -e output\/approved/m, `  # why\n  ${MINE}\n<old>`);
      folder.replace("- Required tool: zod", "<old>\n- Mine");
      folder.replace("=(tests/", "=(mine tests/");
      await folder.interview({ ...more, constraints: { protect: ["*.lock"] } });
      const { objective_checks, constraints } = readBackFile(folder.file).answers;
      assert.deepEqual(
        objective_checks.filter(({ custom }) => custom !== MINE),
        more.objective_checks,
      );
      assert.deepEqual(constraints, { protect: ["mine", "*.lock"], notes: ["Mine"] });
      const { stdout } = await run([
        "bash",
        "-c",
        `. <(sed '/^# SETUP/,$d' loop.sh); verify_objective &>/dev/null; echo "$OBJECTIVE_GAP"`,
      ], { cwd: folder.dir });
      assert.match(stdout, /test -e tested[^]*mine is missing[^]*test -e b/);
    });

    it("never guesses what a changed check was", async () => {
      using folder = project(files);
      folder.replace(/make test(?= )/, "make all");
      const [{ isItem }] = await conflictOf(folder, checking(B));
      assert.equal(isItem, format === 3);
    });
  });
}
