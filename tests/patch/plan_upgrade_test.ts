import { checkLoop } from "../../lib/loop/check_loop.ts";
import { applyPatch } from "../../lib/interview/mod.ts";
import { planUpgrade } from "../../lib/loop_script/patch/plan_upgrade.ts";
import { assert, describe, it } from "../support/testing.ts";
import { format1, FULL, LEAST, looprinter, project, template } from "./project.ts";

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

  it("names nothing for format 1 as shipped, but what was edited or is relied on", async () => {
    using folder = project({ "loop.sh": format1 });
    assert.equal((await planUpgrade(folder.file)).notes.length, 1);
    folder.replace("--allowedTools Bash", '<old> --effort "${EFFORT:-max}"');
    folder.replace("Prefer small tasks.", "Then finish.");
    folder.replace(/^verify\(\) \{/m, '<old>\n  reached "$CYCLE" 9 && return');
    const [, lacks, settings] = (await planUpgrade(folder.file)).notes;
    assert.match(lacks, /lacks reached\(\), claude_command\(\), \$CYCLE\. /);
    assert.match(settings, /any effect: EFFORT\. /);
  });

  it("names the settings that only looprinter's engine read", async () => {
    using folder = project({ "loop.sh": looprinter, "riffloop.yaml": "" });
    folder.replace("PYTHON=python3", "<old>\nTHRESHOLD=${THRESHOLD:-80}");
    folder.replace('"$TOOL" -p', '[ "$THRESHOLD" ] && "$TOOL" --model "${CLAUDE_MODEL:-opus}" -p');
    const notes = (await planUpgrade(folder.file)).notes.join("\n");
    assert.match(
      notes,
      /setup\(\), spawn_agent\(\)[^]*any effect: THRESHOLD, CLAUDE_MODEL\. [^]*riffloop\.yaml/,
    );
  });

  it("refuses to override a person's function with the engine's", async () => {
    using folder = project({ "loop.sh": looprinter });
    folder.replace("POST_PHASES=()", "<old>\n_loop_run() { :; }");
    await assert.rejects(planUpgrade(folder.file), /function called _loop_run, as line \d+ does/);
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
