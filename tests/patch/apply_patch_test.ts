import { namesIn } from "../../lib/files/exists.ts";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { applyPatch } from "../../lib/interview/mod.ts";
import { addToGitignore } from "../../lib/loop_script/git_files.ts";
import { planSymbol } from "../../lib/loop_script/patch/plan_symbol.ts";
import { project as loopProject } from "../loop/project.ts";
import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FULL, LEAST, project, template } from "./project.ts";

const PLAN = '{"tasks": []}';
const modeOf = (path) => Deno.statSync(path).mode & 0o777;
const git = (folder, ...args) => run(["git", ...args], { cwd: folder.dir });
const LAST_RUN = { "output/plan.json": PLAN, "output/progress.txt": "b" };

describe("applyPatch", () => {
  it("makes a new script executable, and leaves git's own files alone", async () => {
    using folder = project();
    const { backup } = await folder.interview(LEAST);
    assert.deepEqual([backup, modeOf(folder.file)], [undefined, 0o755]);
    assert.deepEqual([".gitignore", ".gitattributes"].filter(folder.has), []);
  });

  it("keeps a symlink and a mode, and backs up each version", async () => {
    using folder = project({ "scripts/real.sh": template });
    Deno.chmodSync(folder.path("scripts/real.sh"), 0o640);
    Deno.symlinkSync("scripts/real.sh", folder.file);
    const [first, second] = [await folder.interview(LEAST), await folder.interview(FULL)];
    assert.ok(Deno.lstatSync(folder.file).isSymlink);
    assert.equal(folder.read("scripts/real.sh"), second.patch.after);
    assert.deepEqual([folder.file, first.backup].map(modeOf), [0o640, 0o640]);
    assert.equal(Deno.readTextFileSync(first.backup), template);
    assert.equal(Deno.readTextFileSync(second.backup), first.patch.after);
  });

  it("refuses if the script changed, or appeared, since the plan", async () => {
    using folder = project();
    const patch = await planPatch(folder.file, LEAST);
    folder.write("loop.sh", template);
    await assert.rejects(applyPatch(patch), /has changed since the diff was made/);
    const second = await planPatch(folder.file, LEAST);
    folder.write("loop.sh", `${template}# mine\n`);
    await assert.rejects(applyPatch(second), /has changed since/);
    assert.equal(folder.script(), `${template}# mine\n`);
  });

  it("refuses while a loop holds the lock", async () => {
    using folder = project({ "loop.sh": template, "working-records/loop.lock": "4321" });
    {
      using lock = Deno.openSync(folder.path("working-records/loop.lock"));
      lock.lockSync(true);
      await assert.rejects(folder.interview(LEAST), /a loop is running there, as process 4321/);
      assert.equal(folder.script(), template);
    }
    assert.ok((await folder.interview(LEAST)).patch.changed);
  });

  it("has git ignore exactly the untracked deliverables", async () => {
    using folder = project({ "loop.sh": template });
    const paths = ["a.md", "#b", "!c", "d/[id]*.ts", "e\\f", "한 글/"];
    await folder.interview({
      ...LEAST,
      deliverables: [...paths.map((path) => ({ path, tracked: false })), { path: "kept.md" }],
    });
    const kept = ["d/i.ts", "docs/a.md", "kept.md"];
    for (const path of [...paths, ...kept]) folder.write(path.replace(/\/$/, "/x"), "");
    await git(folder, "init");
    const { stdout } = await git(folder, "ls-files", "-o", "--exclude-standard", "-x", "loop.sh");
    assert.deepEqual(stdout.trim().split("\n"), [".gitignore", ...kept, "tests/a.lock"]);
  });

  it("leaves output/ to a project that tracks a file in it, all but the loop's own", async () => {
    using folder = project({
      "output/plan.json": "floors",
      "output/model.bin": "",
      "output/progress.txt": "",
    });
    await git(folder, "init");
    await git(folder, "add", "output/plan.json");
    await folder.interview(LEAST);
    assert.deepEqual(namesIn(folder.path("output")), ["model.bin", "plan.json"]);
  });

  it("moves a run's files to the backup, only when the script changes", async () => {
    using folder = project({ "loop.sh": template, ...LAST_RUN, "output/results.csv": "" });
    const { patch, notes } = await folder.interview(LEAST);
    assert.match(patch.notes.join(), /moves the last run's files from output\//);
    assert.match(notes.join(), /Moved .*backups\/1\/output/);
    assert.equal(folder.read("working-records/backups/1/output/progress.txt"), "b");
    assert.deepEqual(namesIn(folder.path("output")), ["results.csv"]);

    for (const [name, text] of Object.entries(LAST_RUN)) folder.write(name, text);
    assert.deepEqual((await folder.interview(LEAST)).backup, undefined);
    const definition = "KEY_OBJECTIVE=Other";
    await applyPatch(await planSymbol(folder.file, { symbol: "KEY_OBJECTIVE", definition }));
    assert.ok(folder.has("output/plan.json"));
  });

  it("moves a file that a run made in output/, and not one of the person's that it edited", async () => {
    using loop = loopProject({
      files: { "output/mine.csv": "a\n" },
      agent: "on_build() { echo b | tee -a output/mine.csv output/made.csv; work; }",
    });
    await loop.exits(0);
    await applyPatch(await planPatch(loop.path("loop.sh"), LEAST, { force: true }));
    assert.deepEqual(namesIn(loop.path("output")), ["mine.csv"]);
  });

  it("cleans the records only when told to, and never a backup", async () => {
    using folder = project({ "loop.sh": template, "working-records/logs/1": "", ...LAST_RUN });
    await folder.interview(LEAST);
    assert.ok(folder.has("working-records/logs/1"));
    await folder.interview(FULL, { cleanRecords: true });
    assert.deepEqual(namesIn(folder.path("working-records")), [
      ".gitignore",
      "backups",
      "engine.sh",
    ]);
    assert.equal(folder.read("working-records/backups/1/output/plan.json"), PLAN);
  });

  it("loses nothing if it stops at any rename and is run again", async () => {
    const answers = { ...LEAST, deliverables: [{ path: "a.md", tracked: false }] };
    const { renameSync } = Deno;
    let stop = 0;
    for (let stopped = true; stopped; stop++) {
      using folder = project({ "loop.sh": template, ...LAST_RUN });
      let renames = 0;
      Deno.renameSync = (...paths) => renames++ === stop ? assert.fail() : renameSync(...paths);
      stopped = await folder.interview(answers, { cleanRecords: true }).then(
        () => false,
        () => true,
      );
      Deno.renameSync = renameSync;
      await folder.interview(answers, { cleanRecords: true });

      const saved = (name) =>
        [1, 2].map((number) => `working-records/backups/${number}/${name}`).filter(folder.has);
      assert.deepEqual(Object.keys(LAST_RUN).flatMap(saved).map(folder.read), [PLAN, "b"]);
      assert.equal(folder.read(saved("loop.sh")[0]), template);
      assert.equal(folder.read(".gitignore"), "/a.md\n");
      assert.match(folder.script(), /The report is done/);
    }
    assert.ok(stop > 6);
  });
});

describe("addToGitignore", () => {
  it("appends only what is missing, in the file's own line ends", () => {
    using folder = project({ ".gitignore": "\ufeffoutput\r\na.md\r\nlast" });
    assert.deepEqual(addToGitignore(folder.dir, ["output/", "/a.md", "b/", "b/"]), ["b/"]);
    assert.equal(folder.read(".gitignore"), "\ufeffoutput\r\na.md\r\nlast\r\nb/\r\n");
  });
});
