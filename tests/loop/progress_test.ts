import { touchedAt } from "../../lib/files/stat.ts";
import { Git } from "../../lib/git/git.ts";
import { repositoryOf } from "../../lib/git/repository.ts";
import { RunFolder } from "../../lib/loop/run/run_folder.ts";
import { watchCall } from "../../lib/loop/workspace/watch_call.ts";
import { openCheckout } from "../../lib/loop/workspace/workspace.ts";
import { assert, describe, it } from "../support/testing.ts";
import { commitAll, project } from "./project.ts";

const FILES = { ".gitignore": "built/\n", "app/a.py": "a", "app/src/b.py": "b", "c.py": "c" };

/** Whether `command`, run in the folder app/, counts as progress on a task with this target. */
async function counts(command, { targetFile, inGit = true, earlier = "true", files } = {}) {
  using loop = project({
    files: { ...FILES, ...files, "app/built/d.js": "d", "app/.ci/e": "e", "app/src/.rc": "" },
  });
  if (inGit) await commitAll(loop);
  const dir = loop.path("app");
  const repository = await repositoryOf(dir);
  const [git, folder] = [repository && new Git(repository), new RunFolder(loop.home.path("run"))];
  const workspace = openCheckout(dir, { git, folder });
  await workspace.files.snapshot();
  await loop.shell(
    `cd app && ${earlier} && sleep 0.03 && mkdir working-records && touch working-records/start`,
  );
  const call = await watchCall({ workspace });
  assert.equal((await loop.shell(`cd app && ${command}`)).code, 0);
  const began = touchedAt(`${dir}/working-records/start`);
  return await call.madeProgress({ began, targets: [targetFile] });
}

describe("Progress", () => {
  const cases = [
    [true, "echo >>a.py"],
    [true, "rm src/b.py"],
    [true, "echo >'new file'"],
    [false, "printf a >a.py"],
    [false, "echo >>.ci/e; echo >test.log; mkdir output; echo >output/progress.txt"],
    [true, "echo >>.ci/e", ".ci"],
    [false, "echo >>src/.rc"],
    [true, "echo >>src/.rc", "src"],
    [true, "echo >>a.py", "a.py, b.py"],
    [true, "echo >>built/d.js", "built/d.js (new)"],
    [true, "echo >>built/d.js", ["other", "built/*.js"]],
  ];
  for (const inGit of [true, false]) {
    for (const [expected, command, targetFile] of cases) {
      it(`${expected ? "counts" : "does not count"} ${command}${inGit ? "" : ", outside git"}`, async () => {
        assert.equal(await counts(command, { targetFile, inGit }), expected);
      });
    }
  }

  it("counts a commit, and a change elsewhere in the repository", async () => {
    assert(await counts("git commit -q --allow-empty -m step"));
    assert(await counts("echo >>../c.py"));
    assert(await counts("rm ../c.py"));
  });

  it("looks at a project whose whole folder git ignores", async () => {
    assert(await counts("echo >>a.py", { files: { ".gitignore": "app/\n" } }));
  });

  it("does not count what an earlier call did", async () => {
    assert(!await counts("true", { earlier: "echo >>a.py; git commit -qam step; rm src/b.py" }));
  });

  it("does not look into an ignored folder under a target", async () => {
    assert(!await counts("echo >>built/d.js", { targetFile: "." }));
  });
});

describe("loop.sh progress", () => {
  it("goes on while a gate prints figures that rise", async () => {
    using loop = project({
      agent: "on_build() { mark; }",
      objective: `n=$(grep -c . output/progress.txt); echo "coverage \${n}0.5%"; [ "$n" = 5 ]`,
    });
    await loop.exits(0);
  });

  for (const saved of [">run.txt", "| tee run.txt"]) {
    it(`does not take its own output for progress: ${saved}`, async () => {
      using loop = project({ agent: "on_build() { mark; }", objective: "false" });
      assert.equal((await loop.shell(`set -o pipefail; bash loop.sh custom ${saved}`)).code, 5);
    });
  }

  it("does not take a gate's report for progress", async () => {
    using loop = project({ agent: "on_build() { mark; }", objective: "echo >>junit.xml; false" });
    await loop.exits(5);
    assert.equal(loop.record("call").length, 6);
  });
});
