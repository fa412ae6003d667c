// GitHub cannot be run here, so this lints the workflow in docs/, and plays its shell steps.
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { gitProject } from "../branch/project.ts";
import { installFromConda } from "../support/install.ts";
import { run } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const WORKFLOW = join(ROOT, "docs/workflow.yml");
const linter = await installFromConda("actionlint");

const VALUES = {
  "matrix.name": "a",
  "matrix.objective": '--help says "$HOME"',
  "matrix.check": "test -e A.txt",
  "secrets.ANTHROPIC_API_KEY": "made-up",
};

// Only a review has no phase.
const REVIEWS = String
  .raw`[ "$LOOP_PHASE" ] || { echo '{"type": "result", "subtype": "success", "result": "{\"problems\": []}"}'; exit; }`;

/** Runs the job in a shallow clone, as the checkout action makes one. Returns each step's exit code. */
async function playJob(loop) {
  await loop.sh("git rm -q loop.sh");
  await loop.riffloop("init");
  await loop.riffloop("loop vendor");
  await loop.sh(
    'git add -A && git commit -qm Vendor && git clone -q --depth 1 "file://$PWD" ~/job',
  );
  const text = Deno.readTextFileSync(WORKFLOW).replace(
    /\$\{\{ (\S+) \}\}/g,
    (_, key) => VALUES[key],
  );
  const { env, steps } = parse(text).jobs.loop;
  const machine = {
    HOME: loop.home.dir,
    PATH: [loop.home.path("bin"), dirname(Deno.execPath()), "/usr/bin:/bin"].join(":"),
    RUNNER_TEMP: loop.home.dir,
    GITHUB_STEP_SUMMARY: loop.home.path("summary"),
  };
  const codes = [];
  for (const step of steps.filter(({ run }) => run?.includes("$RIFFLOOP"))) {
    const all = Object.entries({ ...machine, ...env, ...step.env }).map(([k, v]) => [k, `${v}`]);
    const options = { cwd: loop.home.path("job"), clearEnv: true, env: Object.fromEntries(all) };
    codes.push((await run(["bash", "-ec", step.run], options)).code);
  }
  return codes;
}

describe("the GitHub Actions workflow", () => {
  it("passes actionlint", { skip: !linter }, async () => {
    const { code, stdout } = await run([join(linter, "actionlint"), WORKFLOW]);
    assert.equal(code, 0, stdout);
  });

  it("hands over the report, and a branch that can be fetched", async () => {
    using loop = await gitProject({ agent: REVIEWS });
    assert.deepEqual(await playJob(loop), [0, 0]);
    assert.match(loop.home.read("summary"), /Done: [^]*help says "\\?\$HOME"/);
    assert.ok(loop.home.has("result/report.html"));
    await loop.sh("git fetch -q ~/result/branch.bundle 'refs/heads/*:refs/heads/*'");
    await loop.sh("git merge -q riffloop/a");
    assert.ok(loop.has("A.txt"));
  });

  it("fails the job, and still reports, if the run made no commit", async () => {
    using loop = await gitProject({ agent: "build() { :; }" });
    assert.deepEqual(await playJob(loop), [5, 0]);
    assert.match(loop.home.read("summary"), /Not done/);
  });
});
