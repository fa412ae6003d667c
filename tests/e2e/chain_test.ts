import { cpSync } from "node:fs";
import { cliProject, filesIn } from "../support/project.ts";
import { DEMO_AGENT, run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("the whole job", () => {
  it("goes rally → riff → pick → interview → loop.sh → exit 0", async () => {
    using p = cliProject();
    cpSync(`${ROOT}/demo/project`, p.dir, { recursive: true });
    const ok = async (args) => {
      const state = await p.state(args);
      assert.equal(state.code, 0, state.error);
      return state;
    };
    await ok("rally --topic flaky tests --host a --backend b");
    const { result } = await ok("riff --from rally --engines a,b,c");
    const [idea] = result.turns[0].merged.clusters[0].ideas;
    await ok(`riff pick riff ${idea.id}`);
    assert.equal(p.calls().length, 7 + 4 + 1);

    const { waiting: [form] } = await p.state("interview --from riff");
    p.edit(
      form.reply,
      (text) => text.replace("# - command: npm test", "- command: sh tests/check.sh"),
    );
    await ok("run interview --yes");
    assert.ok(p.read("loop.sh").includes(`KEY_OBJECTIVE="${idea.idea_text}"`));

    const env = { LOOP_AGENT: DEMO_AGENT };
    assert.equal((await run([p.path("loop.sh"), "custom"], { env })).code, 0);
    const { gates } = await ok("loop status");
    assert.equal(gates.length, 2);

    const before = filesIn(p.dir);
    for (const session of ["rally", "riff", "interview"]) await ok(`run ${session}`);
    assert.deepEqual(filesIn(p.dir), before);
  });

  it("is shown by the demo, which does not believe a lazy agent", async () => {
    using temp = scratch();
    const demo = [Deno.execPath(), "task", "--quiet", "demo"];
    const { code, stdout } = await run(demo, { cwd: ROOT, env: { TMPDIR: temp.dir } });
    assert.equal(code, 0);
    assert.match(
      stdout,
      /Converged naturally[^]*1 VERIFIED-DIVERGENT[^]*check.sh:14 not found[^]*objected[^]*\+KEY_OBJECTIVE/,
    );
    assert.match(stdout, /green already[^]*Finished, but you must judge[^]*Done: the agent's own/);
    assert.deepEqual(stdout.match(/(?<=Exit code: )\d/g), ["0", "7", "0"]);
  });
});
