import blank from "../../templates/answers.yaml" with { type: "text" };
import { testCommand } from "../../lib/ecosystems/test_command.ts";
import { readPartialAnswers, savePartialAnswers } from "../../lib/interview/form.ts";
import { SessionFiles } from "../../lib/session/folder/session_files.ts";
import { filesIn } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("a draft of the answers", () => {
  it("starts empty from the blank form, and is read back as it was saved", () => {
    using folder = scratch({ "answers.yaml": blank });
    const files = new SessionFiles(folder.dir, true);
    assert.deepEqual(readPartialAnswers(files), {});
    for (const objective of ["Fix bug #4", "Fix bug #5"]) {
      savePartialAnswers(files, { objective, deliverables: [], constraints: { tools: [] } });
      assert.deepEqual(readPartialAnswers(files), { objective });
    }
    assert.deepEqual(Object.keys(filesIn(folder.dir)), ["answers.yaml"]);
  });

  it("keeps a copy of a file that has a person's comments", () => {
    const mine = "objective: x # ask the team first\n";
    using folder = scratch({ "answers.yaml": mine });
    savePartialAnswers(new SessionFiles(folder.dir, true), { objective: "y" });
    assert.deepEqual(Object.values(filesIn(folder.dir)), [mine, "objective: y\n"]);
  });
});

describe("testCommand", () => {
  it("finds the project's own, but not npm's placeholder", async () => {
    using folder = scratch({
      "package.json": '{"scripts": {"test": "echo \\"Error\\" && exit 1"}}',
    });
    assert.equal(await testCommand(folder.dir), undefined);
    folder.write("Makefile", "all:\ntest: all\n");
    assert.equal(await testCommand(folder.dir), "make test");
  });

  it("reads a Deno task that has a description, and passes over what is no file", async () => {
    using folder = scratch({ "Makefile/a": "" });
    Deno.symlinkSync("gone", folder.path("package.json"));
    assert.equal(await testCommand(folder.dir), undefined);
    folder.write(
      "deno.json",
      '{"tasks": {"test": {"description": "All", "command": "deno test"}}}',
    );
    assert.equal(await testCommand(folder.dir), "deno task test");
  });
});
