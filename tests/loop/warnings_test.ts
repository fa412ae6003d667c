import { readLoopStatus } from "../../lib/loop/view/read_loop_status.ts";
import { applyPatch, checkLoop, planPatch } from "../../mod.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, needs, project } from "./project.ts";

const NOTE = "on_build() { first_time && echo 'Write 2 too' >output/NOTES.md; work; }";

describe("warnings", () => {
  it("are in the summary, the record and the status, once each, and outlast a resume", async () => {
    using loop = project({
      top: "PROTECTED_PATHS=(docs/); LOOP_COMMIT=1",
      files: { "docs/a": "" },
      objective: `${needs("2.txt")}; test -e x || OBJECTIVE_GAP="no x"`,
      agent: "on_plan() { write_plan 1 2; }; on_build() { echo >>docs/new; work; }",
    });
    await commitAll(loop);
    loop.write(".git/hooks/commit-msg", "#!/bin/sh\n[ -e 2.txt ]\n", { mode: 0o755 });
    await loop.exits(4, ["custom", "2"]);
    const shown = await loop.exits(0);
    const { warnings } = await readLoopStatus(loop.dir);
    assert.match(
      warnings.join("\n"),
      /^New file.*docs\/new\n.*returns 0.*no x.*$/,
    );
    const recorded = loop.record("warning").map(({ message }) => message);
    assert.deepEqual(recorded.filter((text) => !/^(Not |Left un)committed/.test(text)), warnings);
    assert.ok(shown.includes(`Warnings:\n${warnings.map((text) => `  - ${text}\n`).join("")}`));

    loop.edit("loop.sh", (script) => script.replace("Every file", "Each file"));
    await loop.exits(4, ["custom", "1"]);
    assert.doesNotMatch((await readLoopStatus(loop.dir)).warnings.join(), /docs\/new/);
  });

  it("come from loop check, for a gate that forgets to fail and a path that matches nothing", async () => {
    using loop = project({
      top: `PROTECTED_PATHS=("*.test.ts" 'a b' # c\n "$HOME/x" '*.tset.ts')`,
      files: { "src/a.test.ts": "", "a b": "" },
      objective: 'test -f x || OBJECTIVE_GAP="no x"',
    });
    Deno.chmodSync(loop.path("loop.sh"), 0o755);
    const { warnings, gates } = await checkLoop(loop.path("loop.sh"), { gates: true });
    assert.match(
      warnings.join("\n"),
      /^verify_objective.*always returns 0.*\n\*\.tset\.ts is off.*$/,
    );
    assert.match(gates[1].feedback, /returns 0.*no x/);
  });
});

describe("a note that comes during the last call", () => {
  it("is delivered before the run is done", async () => {
    using loop = project({ agent: NOTE });
    await loop.exits(0);
    assert.match(loop.prompt(3), /Write 2 too/);
  });

  it("is a warning until a call is left for it", async () => {
    using loop = project({ agent: NOTE });
    assert.match(await loop.exits(4, ["custom", "2"]), /No call has been given the note/);
    assert.doesNotMatch(await loop.exits(0), /No call has been given/);
  });
});

describe("a command check", () => {
  async function checking(command) {
    const loop = project();
    loop.remove("loop.sh");
    const answers = { objective: "Pass", objective_checks: [{ command }] };
    await applyPatch(await planPatch(loop.path("loop.sh"), answers));
    return loop;
  }

  it("puts all of its output in the log, and an early failure in the prompt", async () => {
    using loop = await checking(
      "seq 1600 | sed 's/.*/ok & should be equal/; s/^ok 100 /# adds\\nnot &/'; false",
    );
    await loop.exits(4, ["custom", "3"]);
    assert.match(loop.prompt(3), /# adds\nnot ok 100 /);
    assert.equal(loop.read(loop.record("gate").at(-1).log).match(/^(not )?ok /gm).length, 1600);
  });

  it("is cut off at the output limit", async () => {
    using loop = await checking("yes a line without end");
    await loop.exits(4, ["custom", "1"]);
    const [{ outcome, log }] = loop.record("baseline");
    assert.equal(outcome, "printed too much");
    assert.ok(Deno.statSync(loop.path(log)).size <= 100 * 2 ** 20);
  });
});
