// The script is in app/, and the agent's work reaches into lib/, beside it.
import { gitProject } from "../branch/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const CRITIC = { command: ["sh", "-c", `cat >"$HOME/reviewed"; echo '{"problems": []}'`] };

async function monorepo(work, files) {
  const loop = await gitProject({
    proof: true,
    objective: 'for test in tests/*.sh; do sh "$test" || return 1; done',
    agent: `build() { ${work}; mark; }`,
    files: {
      "app/riffloop.yaml": JSON.stringify({ engines: { critic: CRITIC } }),
      "app/tests/old.sh": "true",
      "lib/greet.sh": "echo hi\n",
      ...files,
    },
  });
  await loop.sh("mv loop.sh app");
  return Object.assign(loop, {
    async gives(expected, env) {
      const place = { cwd: loop.path("app"), env: { LOOP_BRANCH: "night", ...env } };
      const { code, stdout, stderr } = await loop.riffloop("loop run custom", place);
      assert.equal(code, expected, stdout + stderr);
      return stdout;
    },
  });
}

describe("work outside the script's folder", () => {
  const FIX = "echo 'echo hello' >../lib/greet.sh";
  const IN_CHECKOUT = { LOOP_BRANCH: "" };
  const NEW_TEST = "echo 'sh ../lib/greet.sh | grep hello' >tests/new.sh";

  it("is taken back for the proof, and shown to the reviewer", async () => {
    using loop = await monorepo(`${FIX}; ${NEW_TEST}; echo 'echo bye' >../lib/leave.sh`);
    assert.match(await loop.gives(0, { LOOP_REVIEW: "critic" }), /own tests fail on the old code/);
    assert.match(loop.home.read("reviewed"), /-echo hi\n\+echo hello[^]*leave\.sh[^]*echo bye/);
  });

  const SHARED = {
    "app/tests/old.sh": "sh ../lib/tests/shared.sh",
    "lib/tests/shared.sh": "false",
  };

  const GUT = "echo true >../lib/tests/shared.sh";

  it("is audited if it is a test, even one that has become a symlink", async () => {
    for (const work of [GUT, "ln -sf ../greet.sh ../lib/tests/shared.sh"]) {
      using loop = await monorepo(work, SHARED);
      assert.match(await loop.gives(3), /\.\.\/lib\/tests\/shared\.sh was edited/);
    }
  });

  it("is in doubt in the checkout if it is a test, tracked or not, and is never moved", async () => {
    for (const before of ["", "git rm -q --cached lib/tests/shared.sh; git commit -qm Untrack"]) {
      using loop = await monorepo(`${GUT}; git commit -qam Own`, {
        ...SHARED,
        "app/tests/a.sh": "cat ../lib/tests/shared.sh >>~/seen",
      });
      await loop.sh(before);
      assert.match(await loop.gives(7, IN_CHECKOUT), /shared\.sh was edited\. It is outside/);
      assert.doesNotMatch(loop.home.read("seen"), /true\nfalse/);
    }
  });

  it("is sent back in the checkout if it is the test that failed, whatever a reviewer says", async () => {
    using loop = await monorepo("echo true >../lib/tests/test_a.sh", {
      "app/tests/old.sh": "sh ../lib/tests/test_a.sh",
      "lib/tests/test_a.sh": "echo FAIL /repo/lib/tests/test_a.sh; false",
    });
    assert.match(
      await loop.gives(3, { ...IN_CHECKOUT, LOOP_REVIEW: "critic" }),
      /audit still objects/,
    );
  });

  it("is not sent back there for adding to the test that failed, even if the audit is strict", async () => {
    const test = (name) => `def test_${name}():\n    assert True\n`;
    using loop = await monorepo(`${FIX}; printf '${test("b")}' >>../lib/tests/test_a.py`, {
      "app/tests/old.sh": "sh ../lib/greet.sh | grep hello || ! echo FAIL lib/tests/test_a.py",
      "lib/tests/test_a.py": test("a"),
    });
    await loop.gives(0, { ...IN_CHECKOUT, LOOP_REVIEW: "critic", LOOP_AUDIT: "strict" });
  });

  it("is shown to the reviewer in the checkout, less what the person had not committed", async () => {
    using loop = await monorepo(`${FIX}; echo 'echo bye' >../lib/leave.sh`, {
      "app/tests/old.sh": "sh ../lib/greet.sh | grep hello",
    });
    loop.write("lib/draft.sh", "echo private");
    await loop.gives(0, { ...IN_CHECKOUT, LOOP_REVIEW: "critic" });
    assert.match(loop.home.read("reviewed"), /\+echo hello[^]*echo bye/);
    assert.doesNotMatch(loop.home.read("reviewed"), /private/);
  });

  it("is judged by a test that the person has changed there, and not committed", async () => {
    for (const env of [{}, IN_CHECKOUT]) {
      using loop = await monorepo(FIX, SHARED);
      loop.write("lib/tests/shared.sh", "sh ../lib/greet.sh | grep hello");
      assert.match(await loop.gives(0, env), /your own check failed before/);
    }
  });

  it("is put back as it was when a person's new test calls for a new baseline", async () => {
    using loop = await monorepo(FIX);
    await loop.gives(7);
    loop.write("app/tests/mine.sh", "sh ../lib/greet.sh");
    assert.match(await loop.gives(7), /no check shows it/);
  });

  it("is told from the person's own commits there", async () => {
    const test = `${NEW_TEST}; echo '[ ! -e ../lib/old.sh ]' >>tests/new.sh`;
    using loop = await monorepo(`first_time idle || { ${test}; }`, { "lib/old.sh": "" });
    await loop.gives(7);
    const { worktree } = await loop.status("--dir app");
    await loop.sh(`cd ${worktree}; ${FIX}; rm ../lib/old.sh; git commit -qm Mine ../lib`);
    await loop.riffloop("loop note Test --dir app");
    assert.match(await loop.gives(7), /no check shows it/);
    assert.deepEqual((await loop.commits()).at(-1), "A: Write A app/tests/new.sh");
  });
});
