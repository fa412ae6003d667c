import { tryGates } from "../../lib/loop/try_gates.ts";
import format1 from "../fixtures/format-1/loop.sh" with { type: "text" };
import looprinter from "../fixtures/looprinter.sh" with { type: "text" };
import { until } from "../support/processes.ts";
import { assert, describe, it } from "../support/testing.ts";
import { needs, project, TEMPLATE } from "./project.ts";

const OBJECTIVE = { only: "verify_objective" };

describe("tryGates", () => {
  it("runs both gates, with no agent and no trace", async () => {
    using loop = project({ top: "echo noise", objective: needs("1.txt") });
    assert.deepEqual(await tryGates(loop.path("loop.sh")), [
      {
        gate: "verify",
        passed: false,
        feedback: "output/plan.json was not written\noutput/progress.txt is missing or empty\n\n" +
          "The gate printed:\nnoise",
      },
      {
        gate: "verify_objective",
        passed: false,
        feedback: "1.txt is missing\n\nThe gate printed:\nnoise",
      },
    ]);
    assert.deepEqual([...Deno.readDirSync(loop.dir)].map((entry) => entry.name), ["loop.sh"]);
  });

  it("runs the objective gate alone", async () => {
    using loop = project({ objective: needs("1.txt"), files: { "1.txt": "" } });
    assert.deepEqual(await tryGates(loop.path("loop.sh"), OBJECTIVE), [
      { gate: "verify_objective", passed: true, feedback: "" },
    ]);
  });

  it("is not misled by a top that takes its arguments or quotes a format line", async () => {
    using loop = project({ top: 'set --; : "\n# riffloop loop format: 9\n"' });
    assert.equal((await tryGates(loop.path("loop.sh"), OBJECTIVE))[0].passed, true);
  });

  it("warns that the guard checks nothing", async () => {
    using loop = project({ files: { "loop.sh": TEMPLATE } });
    const [result] = await tryGates(loop.path("loop.sh"), OBJECTIVE);
    assert.match(result.feedback, /NOT CHECKED/);
  });

  it("keeps to the gate timeout", async () => {
    using loop = project({ top: "LOOP_GATE_TIMEOUT=0.2", objective: "sleep 300" });
    const [result] = await tryGates(loop.path("loop.sh"), OBJECTIVE);
    assert.equal(result.passed, false);
    assert.match(result.feedback, /timed out/);
  });

  it("ends the gate when it is cancelled", async () => {
    using loop = project({ objective: "sleep 300 & echo $! >pid; mv pid started; wait" });
    const controller = new AbortController();
    const running = tryGates(loop.path("loop.sh"), { ...OBJECTIVE, signal: controller.signal });
    await until(() => loop.has("started"));
    controller.abort();
    await assert.rejects(running, { name: "AbortError" });
    loop.home.write("pids", loop.read("started"));
    assert.deepEqual(loop.survivors(), []);
  });

  it("names the cause when the script is broken", async () => {
    using loop = project({ top: "if then" });
    await assert.rejects(tryGates(loop.path("loop.sh")), /line \d+ .*never closed/);
  });

  it("runs the gates of a format-1 script", async () => {
    using loop = project({ files: { "loop.sh": format1 } });
    const [verify] = await tryGates(loop.path("loop.sh"));
    assert.match(verify.feedback, /^output\/plan\.json was not written/);
  });

  it("runs the gates of a looprinter script, and none of its engine", async () => {
    using loop = project({ files: { "loop.sh": looprinter } });
    assert.deepEqual((await tryGates(loop.path("loop.sh"))).map(({ passed }) => passed), [
      false,
      true,
    ]);
    assert(!loop.has("output"));
  });
});
