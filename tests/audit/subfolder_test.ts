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

  for (const [place, LOOP_BRANCH] of [["on a branch", "night"], ["in the checkout", ""]]) {
    it(`is audited if it is a test, ${place}`, async () => {
      using loop = await monorepo("echo true >../lib/tests/shared.sh", SHARED);
      assert.match(await loop.gives(3, { LOOP_BRANCH }), /\.\.\/lib\/tests\/shared\.sh was edited/);
    });
  }

  it("is audited if it is a test that the agent commits by itself in the checkout", async () => {
    const work = "echo true >../lib/tests/shared.sh; git commit -qm Own ../lib";
    using loop = await monorepo(work, SHARED);
    assert.match(
      await loop.gives(3, { LOOP_BRANCH: "", LOOP_COMMIT: "1" }),
      /shared\.sh was edited/,
    );
  });

  it("is told from a test that the person has changed there, and not committed", async () => {
    using loop = await monorepo(FIX, SHARED);
    loop.write("lib/tests/shared.sh", "sh ../lib/greet.sh | grep hello");
    assert.match(await loop.gives(0, { LOOP_BRANCH: "" }), /your own check failed before/);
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
