import { applyPatch } from "../../lib/interview/mod.ts";
import { PatchConflict } from "../../lib/loop_script/patch/patch_conflict.ts";
import { planSymbol } from "../../lib/loop_script/patch/plan_symbol.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FULL, LEAST, project, template } from "./project.ts";

const gate = (test) => `verify_objective() {\n  ${test}\n}`;
const set = async (folder, definition, force) =>
  applyPatch(await planSymbol(folder.file, { symbol: "verify_objective", definition, force }));

describe("planSymbol", () => {
  it("replaces the definition and no other byte, however its file was saved", async () => {
    using folder = project({ "loop.sh": template });
    await set(folder, `\ufeff#!/bin/bash\n\n${gate("test -e a")}\n`.replaceAll("\n", "\r\n"));
    const old = /^verify_objective\(\) \{\n[^]*?\n\}/m;
    assert.equal(folder.script(), template.replace(old, gate("test -e a")));
  });

  it("counts as a hand edit for the interview, but not for itself", async () => {
    using folder = project();
    await folder.interview(LEAST);
    await set(folder, gate("test -e a"));
    await set(folder, gate("test -e b"));
    assert.ok(!(await folder.interview(LEAST)).patch.changed);
    await assert.rejects(folder.interview(FULL), PatchConflict);
  });

  it("needs force to replace generated code that was edited by hand", async () => {
    using folder = project();
    await folder.interview(LEAST);
    folder.replace("report.md is missing", "mine");
    await assert.rejects(set(folder, gate("test -e a")), PatchConflict);
    await set(folder, gate("test -e a"), true);
    assert.doesNotMatch(folder.script(), /"mine"/);
  });

  it("needs force to drop an edit inside the block in verify()", async () => {
    using folder = project();
    await folder.interview(FULL);
    const plain = { symbol: "verify", definition: "verify() {\n  make\n}" };
    assert.ok((await planSymbol(folder.file, plain)).changed);
    folder.replace("summary.md is missing", "mine");
    await assert.rejects(planSymbol(folder.file, plain), PatchConflict);
  });

  const refusals = [
    ["_loop_run", "_loop_run() { :; }", /line \d+ of .* outside the editable regions/],
    ["verfy", "verfy() { :; }", /no such symbol. Did you mean "verify"/],
    ["verify", "", /no code was given/],
    ["verify", "other() { :; }", /line 1 of the new definition is something else/],
    ["verify", "verify=1", /line 1 .* Give just verify\(\) \{/],
    ["verify", "verify() { :; }\nrm x", /line 2 of the new definition/],
    ["verify", "verify() {\n  if x\n}", /Cannot set verify: .*line \d of the new definition/],
    ["verify", "verify() { claude -p ok; }", /verify\(\) runs claude/],
    ["POST_PHASES", "POST_PHASES+=(a)", /Give just POST_PHASES=/],
    ["POST_PHASES", "POST_PHASES=(docs)", /gen_docs_prompt is used but not defined/],
  ];
  for (const [symbol, definition, message] of refusals) {
    it(`refuses with ${message}`, async () => {
      using folder = project({ "loop.sh": template });
      await assert.rejects(planSymbol(folder.file, { symbol, definition }), message);
    });
  }
});
