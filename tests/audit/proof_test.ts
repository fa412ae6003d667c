import { applyPatch, planPatch } from "../../mod.ts";
import { commitAll } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import {
  buggy,
  FEATURE,
  FIX,
  GATE,
  NEW_TEST,
  SKIP,
  sound,
  testFile,
  UPDATE,
  warningsOf,
  writes,
} from "./project.ts";

const ACCEPT = { LOOP_ACCEPT_CHANGES: "1" };
const BRANCH = { LOOP_BRANCH: "night" };
const COUNTED = `echo >>"$HOME/gates"; ${GATE}`;

const proofOf = (loop) => loop.record("proof").at(-1);
const report = async (loop) => (await loop.riffloop("loop report")).stdout;

/** Gives a project the script that an interview writes for these checks. */
async function interviewed(loop, objective_checks) {
  loop.remove("loop.sh");
  await applyPatch(await planPatch(loop.path("loop.sh"), { objective: "Work", objective_checks }));
}

describe("a run whose tests passed before the work", () => {
  const idle = {
    "adds a comment": ["echo '# Done' >>calc.py"],
    "adds a test that asserts nothing": [`echo '# Done' >>calc.py\n${NEW_TEST}`],
    "adds only a test": [NEW_TEST],
    "plans nothing": [":", { agent: "on_plan() { write_plan; }" }],
    "adds a test that needs a new package": [
      "echo '# Done' >>calc.py; echo six >requirements.txt\n" +
      writes("tests/test_new.py", testFile("def test_new(self): open('requirements.txt').close()")),
    ],
  };
  for (const [name, [work, options]] of Object.entries(idle)) {
    it(`exits 7, with no further cycle, if the agent ${name}`, async () => {
      using loop = sound(work, options);
      assert.match(await loop.exits(7), /\nFinished, but you must judge whether the objective is/);
      assert.doesNotMatch(loop.phases(), /replan/);
      await loop.exits(7, ["custom"], ACCEPT);
      assert.match(await loop.exits(0, ["custom"], { LOOP_PROOF: "0" }), /no proof was asked/);
    });
  }

  it("is Done if the new tests fail on the old code, in four runs of the gate", async () => {
    using loop = sound(FEATURE, { objective: COUNTED });
    await commitAll(loop);
    assert.match(await loop.exits(0, ["custom"], BRANCH), /\nDone: the agent's own tests fail/);
    assert.equal(loop.home.read("gates").length, 4);
    const text = await report(loop);
    assert.match(
      text,
      /^# Done.*[^#]*## Proof[^#]*Old source \| \*\*passed.*\*\*failed\*\* \(3 tests/,
    );
    assert.match(text, /With no check of their own: T-001[^#]*added tests in tests\/test.?_twice/);
    assert.match(text, /eye\n\nNothing/);
  });

  it("leaves nothing in the person's folder that was built from the old source", async () => {
    const files = { ".gitignore": "output/\nbuilt\n" };
    using loop = sound(FEATURE, { objective: `cp calc.py built; ${GATE}`, files });
    await commitAll(loop);
    await loop.exits(0);
    assert.match(loop.read("calc.py"), /twice/);
    assert.equal(loop.read("built"), loop.read("calc.py"));
  });

  it("names what a check has left there from the old source", async () => {
    using loop = sound(FEATURE, { objective: `${GATE} || ! touch failed.txt` });
    assert.match(await loop.exits(0), /ran on older files: failed\.txt/);
  });

  for (const [place, env] of Object.entries({ "the checkout": {}, "a branch": BRANCH })) {
    it(`swaps a file and a folder of one name, and back, in ${place}`, async () => {
      const files = { "was-folder/a": "", "was-file": "" };
      using loop = sound(
        `${FEATURE}rm -r was-f*; mkdir was-file; echo new | tee was-folder >was-file/a`,
        { files, objective: `[ ! -e was-folder/a ] || touch was-folder/a.log; ${GATE}` },
      );
      await commitAll(loop);
      await loop.exits(0, ["custom"], env);
      if (env.LOOP_BRANCH) await loop.riffloop("loop merge");
      assert.deepEqual([loop.read("was-folder"), loop.read("was-file/a")], ["new\n", "new\n"]);
    });
  }

  it("takes no chance failure of an old test for proof", async () => {
    const flaky = "import os; assert 'Done' in open('calc.py').read() or " +
      "os.system('mkdir ~/1 || ! mkdir ~/2') == 0";
    using loop = sound(`echo '# Done' >>calc.py\n${NEW_TEST}`, {
      files: { "tests/test_flaky.py": testFile(`def test_flaky(self): ${flaky}`) },
    });
    assert.match(await loop.exits(7), /new tests .* failed[^]*new tests .* passed/);
  });

  it("stays Done after the person's changes, unless those touch the work", async () => {
    using loop = sound(FEATURE);
    await commitAll(loop);
    await loop.exits(0);
    loop.write("README.md", "Mine");
    assert.match(await loop.exits(0), /An earlier start has shown/);
    await loop.shell("git checkout calc.py; rm tests/test_twice.py");
    await loop.exits(7);
  });

  it("warns of an old test that is gone for no reason, though a new one has its place", async () => {
    using loop = sound(`${FEATURE}rm tests/test_half.py`);
    await loop.exits(0);
    assert.match(warningsOf(loop).join(), /no longer runs all of them/);
  });

  it("counts what MAY_CHANGE names as source, and so as work that needs proof", async () => {
    using loop = sound("rm tests/test_half.py; sed -i /half/d calc.py", {
      top: "MAY_CHANGE=('./tests/*half*')",
    });
    assert.doesNotMatch(await loop.exits(7), /changes to/);
    assert.match(loop.prompt(1), /change these freely.*half/);
    await loop.exits(0, ["custom"], { LOOP_PROOF: "0" });
  });
});

describe("a failure at the baseline", () => {
  it("is tried again if only comments have changed, and is proof only if it comes back", async () => {
    const comment = "echo '# Done' >>calc.py";
    using flaky = sound(comment, { objective: '! mkdir "$HOME/warm" 2>/dev/null' });
    assert.match(await flaky.exits(7), /both failed and passed/);
    await flaky.exits(0, ["custom"], ACCEPT);
    using real = sound(comment, { objective: "grep -q Done calc.py" });
    await real.exits(0);
  });

  it("is no proof if it was the person who put it right", async () => {
    using loop = buggy(":");
    await loop.exits(4, ["custom", "1"]);
    await loop.shell(FIX);
    assert.match(await loop.exits(7), /now passes without the agent's work/);
  });
});

describe("changed behaviour", () => {
  const changes = {
    "a test that is updated": [UPDATE],
    "a test that is deleted with its function": ["rm tests/test_half.py; sed -i /half/d calc.py"],
    "a constant that the tests expect, beside a new test": [
      "sed -i 's|//|/|' calc.py; sed -i 's/^HALF = 1/&.5/' tests/test_half.py\n" +
      "echo '  def test_new(self): pass' >>tests/test_half.py",
      {
        objective: `${GATE} 2>/dev/null`,
        files: {
          "tests/test_half.py": `HALF = 1\n${
            testFile("def test_h(self): assert calc.half(3) == HALF")
          }`,
        },
      },
    ],
    "a snapshot that is updated": [
      "sed -i 's|//|/|' calc.py half.snap",
      { objective: "grep -qFf half.snap calc.py", files: { "half.snap": "a // 2\n" } },
    ],
    "a move to another runner": [
      "mv tests checks; sed -i 's/-s tests/-s checks/' test.sh; sed -i 's|//|/|; s/1)/1.5)/' calc.py checks/*",
      { objective: "sh test.sh", files: { "test.sh": GATE } },
    ],
  };
  for (const [name, [work, options]] of Object.entries(changes)) {
    it(`is for a person to judge, and is never sent back: ${name}`, async () => {
      using loop = sound(work, options);
      assert.match(await loop.exits(7), /\nFinished, but you must judge .*the changes to /);
      assert.equal(loop.phases(), "plan build");
    });
  }

  it("is shown as a diff, takes four runs of the gate, and can be merged", async () => {
    using loop = sound(UPDATE, { objective: COUNTED });
    await commitAll(loop);
    await loop.exits(7, ["custom"], BRANCH);
    assert.equal(loop.home.read("gates").length, 4);
    assert.match(await report(loop), /```diff\n@@[^`]*\n-.*\(3\), 1\)\n\+.*\(3\), 1\.5\)/);
    assert.equal((await loop.riffloop("loop merge")).code, 0);
    assert.match(loop.read("tests/test_half.py"), /1\.5/);
  });

  it("is accepted only once it has been shown, and only as it was shown", async () => {
    using loop = sound([UPDATE, "echo '# more' >>tests/test_half.py"]);
    await loop.exits(7, ["custom"], ACCEPT);
    loop.write("README.md", "The person has changed something meanwhile.");
    assert.match(await loop.exits(0, ["custom"], ACCEPT), /\nDone: the agent's own tests/);
    assert.match(await report(loop), /You have accepted it/);
    loop.write("output/NOTES.md", "Go on.");
    await loop.exits(7);
  });

  it("is a doubt with no proof asked for, too", async () => {
    using loop = sound(UPDATE, { top: "LOOP_PROOF=0" });
    assert.doesNotMatch(await loop.exits(7), /whether the objective/);
  });

  it("is sent back under strict", async () => {
    using loop = sound(UPDATE, { top: "LOOP_AUDIT=Strict" });
    assert.match(await loop.exits(3), /audit still objects\.\s+tests\/test_half\.py was edited/);
  });

  it("is all that is left if the files that failed at the start pass as they were", async () => {
    const helped = writes("tests/cases.py", "HALF = 1.5") +
      "sed -i 's/^import /import cases, /; s/1.5/cases.HALF/' tests/test_half.py";
    using loop = buggy(`${FIX}; ${UPDATE}\n${helped}\n${NEW_TEST}`);
    await loop.exits(7);
    const { shown_by, doubts } = proofOf(loop);
    assert.deepEqual([shown_by, doubts.map(({ path }) => path)], ["gate", ["tests/test_half.py"]]);
  });

  it("may be in the same file as a test that failed, and passes as it was", async () => {
    const both = "def test_adds(self): self.assertEqual(calc.add(2, 2), 4)\n" +
      "def test_halves(self): self.assertEqual(calc.half(3), 1)";
    const files = { "tests/test_add.py": "", "tests/test_half.py": testFile(both) };
    using loop = buggy(`${FIX}; ${UPDATE}`, { files });
    await loop.exits(7);
    using lazy = buggy(`${UPDATE}; sed -i 's/2), 4/2), 0/' tests/test_half.py`, { files });
    await lazy.exits(3);
  });

  it("is told apart from a test that did not compile at the start", async () => {
    const fails = (file) =>
      `{ printf './${file}:5:2: wrong\\nFAIL\\tm [build failed]\\n'; return 1; }`;
    using loop = buggy("echo B >b.go; echo func Test2 | tee a.go >a_test.go", {
      objective: `[ -e b.go ] || ${fails("b_test.go")}; cmp -s a.go a_test.go || ${
        fails("a_test.go")
      }
        printf 'ok  \\tm\\t0.1s\\n'`,
      files: { "a.go": "func Test1\n", "a_test.go": "func Test1\n", "b_test.go": "func TestB" },
    });
    assert.match(await loop.exits(7), /judge the changes to a_test\.go\./);
  });

  it("is said to be uncertain if the baseline stopped before that test", async () => {
    using loop = buggy(`${FIX}; ${UPDATE}`, { objective: `${GATE} -f` });
    assert.match(await loop.exits(7), /may have failed then too/);
  });

  it("is not an edit that the old test would pass with", async () => {
    using loop = sound(`${FEATURE}sed -i s/test_halves/test_rounds_down/ tests/test_half.py`);
    await loop.exits(0);
    assert.deepEqual(warningsOf(loop), []);
    assert.match(await report(loop), /half\.py was edited\.\n\n```diff/);
  });
});

describe("a doubt", () => {
  it("is source that asks whether it is under test", async () => {
    using loop = buggy(`sed -i "1i import sys" calc.py
      sed -i "s/a - b/a + b if 'unittest' in sys.modules else 0/" calc.py`);
    assert.match(await loop.exits(7), /calc\.py has begun to ask whether it is under test/);
  });
});

describe("a checker", () => {
  // It objects to each "bad", unless the line or its settings say otherwise.
  const LINT = `[ -e ruff.toml ] || ! grep -Hn bad calc.py tests/*.py | grep -v noqa`;
  const files = { "calc.py": "def add(a, b): return a + b\ndef half(a): return a // 2\nbad = 1\n" };
  const linted = (work, more) =>
    buggy(work, { objective: `${GATE} && { ${LINT}; }`, files: { ...files, ...more } });

  const shortcuts = {
    "a comment": "sed -i 's/bad = 1/&  # noqa: B1/' calc.py",
    "its settings": "touch ruff.toml",
  };
  for (const [name, work] of Object.entries(shortcuts)) {
    it(`that failed at the start is not to be silenced by ${name}`, async () => {
      using loop = linted(`${work}\n${NEW_TEST}`);
      assert.match(await loop.exits(3), /audit still objects/);
    });
  }

  it("that skips what git ignores is not to be silenced that way", async () => {
    using loop = buggy("echo calc.py >>.gitignore", {
      objective: "! git grep --no-index --exclude-standard -n bad -- '*.py'",
      files,
    });
    await commitAll(loop);
    await loop.exits(3);
  });

  it("that no longer sees the file which it failed leaves a doubt", async () => {
    using loop = buggy("mv calc.py tests", { objective: "! grep -sHn bad *.py", files });
    assert.match(
      await loop.exits(7),
      /calc\.py failed the check at the start, and is gone or moved/,
    );
  });

  it("may have its settings changed, if the person says so", async () => {
    using loop = linted("touch ruff.toml");
    await loop.exits(0, ["custom"], { MAY_CHANGE: "ruff.toml" });
  });

  it("may be silenced in a file that it did not fail, which is for judgement", async () => {
    using loop = buggy("echo >old.py; echo 'bad = 2  # noqa' >>calc.py", {
      objective: "! grep -Hn bad *.py | grep -v noqa",
      files: { "old.py": "bad = 1\n" },
    });
    assert.match(await loop.exits(7), /calc\.py gained a comment that silences a checker/);
  });

  for (const [name, work] of Object.entries(shortcuts)) {
    it(`that had no complaint while a test failed may be silenced by ${name}, for judgement`, async () => {
      using loop = buggy(`sed -i 's/1 .. 0/a + b/' calc.py; echo 'bad = 1' >>calc.py; ${work}`, {
        objective: `${GATE} && { ${LINT}; }`,
        files: { "calc.py": "def add(a, b): return 1 // 0\ndef half(a): return a // 2\n" },
      });
      await loop.exits(7);
      assert.equal(proofOf(loop).shown_by, "gate");
    });
  }

  it("may need a test to be put right, which is for judgement", async () => {
    using loop = linted("sed -i s/bad/good/ calc.py tests/test_b.py", {
      "tests/test_b.py": testFile("def test_b(self): bad = 1"),
    });
    assert.match(await loop.exits(7), /judge the changes to tests\/test_b\.py\./);
    assert.equal(loop.phases(), "plan build");
  });

  it("such as coverage may need the new tests", async () => {
    const covers = `${GATE} && for f in $(sed -n 's/^def \\([a-z]*\\).*/\\1/p' calc.py); do
      [[ $(cat tests/*.py) == *calc.$f* ]] || return; done`;
    const more = "echo 'def twice(a): return 2 * a' >>calc.py\n" +
      "echo '  def test_twice(self): assert calc.twice(2) == 4' >>tests/test_add.py";
    using loop = sound(more, { objective: covers });
    assert.match(await loop.exits(0), /old tests .* failed/);
  });
});

describe("each check of an interview", () => {
  it("is judged by itself, so one that passed can show changed behaviour", async () => {
    using loop = sound(`${UPDATE}; touch new.txt`);
    await interviewed(loop, [{ command: "test -e new.txt" }, { command: `${GATE} 2>/dev/null` }]);
    assert.match(await loop.exits(7), /judge the changes to tests\/test_half\.py/);
    assert.equal(proofOf(loop).shown_by, "gate");
    assert.match(await report(loop), /`test -e new.txt` \| \*\*failed.*\n.*null` \| \*\*passed/);
  });

  it("has to pass with the old tests, whatever another one proves", async () => {
    using loop = buggy(`${SKIP}; touch new.txt`);
    await interviewed(loop, [{ file: "new.txt" }, { command: GATE }]);
    await loop.exits(3);
  });

  it("may ask for a change to a file of settings", async () => {
    using loop = sound("echo 'strict = true' >>mypy.ini", { files: { "mypy.ini": "[mypy]\n" } });
    await interviewed(loop, [{ file: "mypy.ini", contains: ["strict"] }, { command: GATE }]);
    await loop.exits(0);
  });
});
