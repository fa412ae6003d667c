import template from "../../templates/loop.sh" with { type: "text" };
import { addRiffMove, startInterview } from "../../mod.ts";
import { filesIn, project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const YAML = "# mine\nobjective: 2024\nobjective_checks: { file: a.txt, contains: [404] }\n";
const FORM = "sessions/s/answers.yaml";

describe("interviewFlow", () => {
  it("waits for answers, then for a yes, and only then patches", async () => {
    using p = project();
    const interview = await startInterview({}, p.options);
    assert.deepEqual((await interview.run({ yes: true })).waiting, [{ prompt: FORM, reply: FORM }]);
    p.write(FORM, YAML);
    const { waiting: [confirm] } = await interview.run();
    assert.match(p.read(confirm.prompt), /binding[^]*\+KEY_OBJECTIVE="2024"/);
    assert.ok(!p.has("loop.sh"));

    p.write(confirm.reply, "no");
    assert.match((await interview.run()).error, /left alone/);
    p.write(confirm.reply, "Yes\r\n");
    assert.deepEqual([(await interview.read()).status, p.has("loop.sh")], ["running", false]);
    assert.equal((await interview.run()).status, "done");
    assert.match(p.read("loop.sh"), /KEY_OBJECTIVE="2024"/);
    assert.ok(!JSON.stringify(filesIn(p.path("sessions"))).includes(p.dir));
  });

  it("does not take a yes for answers that have since changed", async () => {
    using p = project({}, { "a.yaml": YAML });
    const interview = await startInterview({ answers: "a.yaml" }, p.options);
    p.write((await interview.run()).waiting[0].reply, "yes");
    p.edit(FORM, (text) => text.replace("2024", "2025"));
    assert.deepEqual([(await interview.run()).status, p.has("loop.sh")], ["waiting", false]);
  });

  it("does not take a yes for a script that has since changed", async () => {
    using p = project({}, { "a.yaml": YAML, "loop.sh": template });
    const interview = await startInterview({ answers: "a.yaml" }, p.options);
    p.write((await interview.run()).waiting[0].reply, "yes");
    p.edit("loop.sh", (text) => text.replace('KEY_OBJECTIVE=""', 'KEY_OBJECTIVE="Mine"'));
    const { waiting: [again] } = await interview.run({ force: true });
    assert.match(p.read(again.prompt), /^-KEY_OBJECTIVE="Mine"/m);
    assert.match(p.read("loop.sh"), /"Mine"/);
  });

  it("patches once: a finished session leaves later edits to loop.sh alone", async () => {
    using p = project({}, { "a.yaml": YAML });
    const interview = await startInterview({ answers: "a.yaml" }, p.options);
    await interview.run({ yes: true });
    p.write("loop.sh", "# all mine now\n");
    const before = filesIn(p.dir);
    assert.equal((await interview.run({ yes: true, force: true })).status, "done");
    assert.deepEqual(filesIn(p.dir), before);
  });

  it("refuses bad answers before making a session, and names them in one", async () => {
    using p = project({}, { "a.yaml": "objective: x\nobjective_checks: { command: 'true' }" });
    await assert.rejects(startInterview({ answers: "a.yaml" }, p.options), /a\.yaml.*cannot fail/);
    assert.ok(!p.has("sessions"));
    const interview = await startInterview({}, p.options);
    p.write(FORM, "objective: x");
    await assert.rejects(interview.run(), /answers\.yaml: objective_checks needs at least one/);
    assert.equal((await interview.read()).status, "waiting");
  });

  it("starts a second interview from the last answers for that script", async () => {
    using p = project({}, { "a.yaml": YAML, "b.yaml": YAML.replace("2024", "other") });
    const start = (name, request) => startInterview(request, { dir: p.dir, name });
    await (await start("z", { answers: "a.yaml" })).run({ yes: true });
    await (await start("y", { answers: "b.yaml", file: "sub/loop.sh" })).run({ yes: true });
    const second = await start("s", {});
    assert.deepEqual([p.read(FORM), (await second.run()).waiting[0].reply], [YAML, FORM]);
    assert.equal((await second.run({ yes: true })).result.applied.changed, false);
  });

  it("describes the script as it will be, though the answers say otherwise", async () => {
    using p = project({}, { "a.yaml": YAML, "b.yaml": `${YAML}run: { agent: codex }` });
    const start = (answers, name) => startInterview({ answers }, { dir: p.dir, name });
    await (await start("a.yaml", "z")).run({ yes: true });
    p.edit("loop.sh", (text) => text.replace('"2024"', '"Mine"'));
    const second = await start("b.yaml", "s");
    const { waiting } = await second.run();
    const texts = [
      p.read(waiting[0].prompt),
      (await second.read()).report,
      (await second.run({ yes: true })).report,
    ];
    for (const text of texts) assert.match(text, /## Objective\s+> Mine\n/);
    assert.match(texts[2], /^\.\/loop\.sh codex$/m);
  });

  it("leaves a person's check theirs, however often its form is changed", async () => {
    using p = project({}, { "a.yaml": YAML, ".env": "API_KEY=Zx81kqPw7mN2\n" });
    await (await startInterview({ answers: "a.yaml" }, { dir: p.dir })).run({ yes: true });
    p.remove("sessions");
    const mine = "[ -s b ] || gaps+=(b)\n  grep -q Zx81kqPw7mN2 c || gaps+=(c)";
    p.edit("loop.sh", (text) => text.replace("gaps=()", `$&\n  ${mine}`));
    const second = await startInterview({}, p.options);
    for (const [old, text] of [["a.txt", "x.txt"], ["x.txt", "y.txt"]]) {
      p.edit(FORM, (form) => form.replace(`file: ${old}`, `file: ${text}`));
      await second.run({ yes: true });
    }
    const third = await startInterview({ objective: "New" }, { dir: p.dir, name: "t" });
    p.edit(
      "sessions/t/answers.yaml",
      (form) => form.replace(/^objective_checks:$/m, "$& { file: z }"),
    );
    assert.match((await third.run({ yes: true })).report, /objective is new.*-s b/);
    assert.ok(p.read("loop.sh").includes(mine) && !p.read("loop.sh").includes("y.txt"));
    assert.doesNotMatch(JSON.stringify(filesIn(p.path("sessions"))), /Zx81/);
  });

  for (const [what, script] of [["deleted"], ["replaced", template]]) {
    it(`writes all of its answers into a script that was ${what} since it was read`, async () => {
      using p = project({}, { "a.yaml": YAML });
      await (await startInterview({ answers: "a.yaml" }, { dir: p.dir })).run({ yes: true });
      const [second, whole] = [await startInterview({}, p.options), p.read("loop.sh")];
      if (script) p.write("loop.sh", script);
      else p.remove("loop.sh");
      await second.run({ yes: true });
      assert.equal(p.read("loop.sh"), whole);
    });
  }

  it("drafts the objective from a riff's pick, as text, and links back", async () => {
    using p = project({ b: () => '[{"idea_text": "Try: $& #1"}]' });
    const riff = await p.riff();
    await riff.run();
    const start = () => startInterview({ from: "s" }, { dir: p.dir, name: "next" });
    await assert.rejects(start(), /it has no conclusion[^]*riff pick/);
    await addRiffMove(riff, { pick: ["b-expand-01"] });
    await riff.run();
    const { status, report } = await (await start()).run();
    assert.match(p.read("sessions/next/answers.yaml"), /^objective: "Try: \$& #1"$/m);
    assert.deepEqual([status, report.includes("(../s/report.md)")], ["waiting", true]);
  });
});
