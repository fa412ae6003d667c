import { checkSyntax } from "../../lib/loop_script/bash/read_script.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

async function withVariable(name, value, work) {
  const before = Deno.env.get(name);
  Deno.env.set(name, value);
  try {
    await work();
  } finally {
    if (before === undefined) Deno.env.delete(name);
    else Deno.env.set(name, before);
  }
}

describe("checkSyntax", () => {
  it("names the line of a fault, however much follows it", async () => {
    const source = `a\nfi\n${"echo more\n".repeat(50_000)}`;
    await assert.rejects(checkSyntax(source), { name: "InputError", message: /line 2 .*`fi'/ });
  });

  it("refuses what bash complains of but exits 0 on", async () => {
    await assert.rejects(checkSyntax("a\ncat <<END\nb\nc\n"), /line 2 .*put END alone/);
    await assert.rejects(checkSyntax("a\n[[ a b ]]\n"), /line 2 /);
  });

  it("allows extended patterns only in a script that turns them on", async () => {
    await checkSyntax("shopt -s nullglob extglob\nls !(a|b)\n");
    await assert.rejects(checkSyntax("# shopt -s extglob\nls !(a|b)\n"), /line 2 /);
  });

  it("runs nothing, and takes no options from the environment", async () => {
    using folder = scratch();
    const touch = `: >'${folder.path("ran")}'`;
    folder.write("env.sh", touch);
    await withVariable("BASH_ENV", `$(${touch})${folder.path("env.sh")}`, () => checkSyntax(":"));
    await withVariable(
      "SHELLOPTS",
      "verbose",
      () => checkSyntax(`set +n\n${touch}\n$(${touch})\n`),
    );
    assert.equal(folder.has("ran"), false);
  });

  it("says so when there is no bash", async () => {
    using empty = scratch();
    await withVariable("PATH", empty.dir, () => assert.rejects(checkSyntax(":"), /not on PATH/));
  });
});
