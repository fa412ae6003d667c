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

const OBJECTIVE = '--help says "$HOME"';

// Only a review has no phase.
const REVIEWS = String
  .raw`[ "$LOOP_PHASE" ] || { echo '{"type": "result", "subtype": "success", "result": "{\"problems\": []}"}'; exit; }`;

/** Runs both jobs in a shallow clone, as the checkout action makes one. Returns each step's exit code. */
async function playJobs(loop) {
  await loop.sh("git rm -q loop.sh");
  await loop.riffloop("init");
  await loop.riffloop("loop vendor");
  loop.write("queue.md", `- [x] Finished\n- ${OBJECTIVE}\n`);
  await loop.sh(
    'git add -A && git commit -qm Vendor && git clone -q --depth 1 "file://$PWD" ~/job',
  );
  const { env, jobs } = parse(Deno.readTextFileSync(WORKFLOW));
  const machine = {
    HOME: loop.home.dir,
    PATH: [loop.home.path("bin"), dirname(Deno.execPath()), "/usr/bin:/bin"].join(":"),
    RUNNER_TEMP: loop.home.dir,
    GITHUB_STEP_SUMMARY: loop.home.path("summary"),
    GITHUB_OUTPUT: loop.home.path("output"),
    ...env,
    CHECK: "test -e A.txt",
  };
  const codes = [];
  async function play({ steps }, values) {
    for (const step of steps.filter(({ run }) => run?.includes("$RIFFLOOP"))) {
      const own = Object.entries(step.env ?? {}).map((
        [name, it],
      ) => [name, values[it.slice(4, -3)] ?? ""]);
      const options = {
        cwd: loop.home.path("job"),
        clearEnv: true,
        env: { ...machine, ...Object.fromEntries(own) },
      };
      codes.push((await run(["bash", "-ec", step.run], options)).code);
    }
  }
  await play(jobs.list, {});
  for (const { objective } of JSON.parse(/^queue=(.*)\n$/.exec(loop.home.read("output"))[1]).runs) {
    await play(jobs.loop, {
      "matrix.objective": objective,
      "secrets.ANTHROPIC_API_KEY": "made-up",
    });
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
    assert.deepEqual(await playJobs(loop), [0, 0, 0]);
    assert.match(loop.home.read("summary"), /Done: [^]*help says "\\?\$HOME"/);
    assert.ok(loop.home.has("result/report.html"));
    await loop.sh("git fetch -q ~/result/branch.bundle 'refs/heads/*:refs/heads/*'");
    await loop.sh("git merge -q $(git branch --list 'riffloop/*')");
    assert.ok(loop.has("A.txt"));
  });

  it("fails the job, and still reports, if the run made no commit", async () => {
    using loop = await gitProject({ agent: "build() { :; }" });
    assert.deepEqual(await playJobs(loop), [0, 5, 0]);
    assert.match(loop.home.read("summary"), /Not done/);
  });
});
