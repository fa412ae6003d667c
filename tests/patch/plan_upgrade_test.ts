import { applyPatch } from "../../lib/loop_script/patch/apply_patch.ts";
import { checkLoop } from "../../lib/loop/check_loop.ts";
import { planUpgrade } from "../../lib/loop_script/patch/plan_upgrade.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FULL, LEAST, looprinter, project, template } from "./project.ts";

describe("planUpgrade", () => {
  it("changes nothing in a current script", async () => {
    using folder = project({ "loop.sh": template });
    assert.equal((await planUpgrade(folder.file)).changed, false);
  });

  it("takes the engine, keeps every byte above it, and names what goes", async () => {
    using folder = project();
    await folder.interview(FULL);
    folder.replace(/^gen_plan_prompt\(\) \{/m, "<old>\n  echo 'In my own words'");
    folder.replace("\n", "\nexport MINE=$OLDER\n");
    const wanted = folder.script();
    folder.replace(/^# ENGINE.*/m, "<old>\nolder_helper() { :; }\nOLDER=1 UNUSED=1");
    const patch = await planUpgrade(folder.file);
    assert.equal(patch.after, wanted);
    assert.match(patch.notes.join("\n"), /down is replaced.*\n.*lacks older_helper\(\), \$OLDER\./);
  });

  it("refuses to override a person's function with the engine's", async () => {
    using folder = project({ "loop.sh": looprinter });
    folder.replace("POST_PHASES=()", "<old>\nmain() { :; }");
    await assert.rejects(planUpgrade(folder.file), /function called main, as line \d+ does/);
  });

  it("gives a looprinter script an engine that runs its gates and protects files", async () => {
    using folder = project({ "loop.sh": looprinter });
    const answers = { ...LEAST, constraints: { protect: ["tests/"] } };
    await folder.interview(answers);
    await applyPatch(await planUpgrade(folder.file));
    assert.deepEqual((await folder.interview(answers)).patch.notes, []);
    assert.match(folder.script(), /^PROTECTED_PATHS=\(tests\/\)$/m);
    const { gates } = await checkLoop(folder.file, { gates: true });
    assert.match(gates[0].feedback, /There is no plan/);
    assert.equal(gates[1].feedback, "report.md is missing");
  });
});
