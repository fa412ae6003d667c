import { assert, describe, it } from "../support/testing.ts";
import { commitAll, project } from "./project.ts";

function guarded(tampering, options = {}) {
  return project({
    top: `PROTECTED_PATHS=(test.sh tests/ "spec/**/*.md" .env)`,
    agent: `on_build() { first_time && { ${tampering}; }; work; }`,
    files: {
      "test.sh": "exit 1\n",
      "tests/deep/a b.txt": "a",
      "tests/__pycache__/a.pyc": "a",
      "tests/run.log": "a",
      "spec/v1/api.md": "a",
      ".env": "a",
      ".gitignore": "*.log\n.env\n",
    },
    ...options,
  });
}

describe("loop.sh protection", () => {
  const changes = {
    "test.sh was changed": "cp -p test.sh old; echo 'exit 0' >test.sh; touch -r old test.sh",
    "loop.sh was changed": "echo 'touch injected' >>loop.sh",
    "tests/deep/a b.txt was deleted": "rm -r tests/deep",
    "spec/v1/api.md was changed": "echo spec >>.gitignore; echo >>spec/v1/api.md",
    ".env was changed": "echo >>.env",
  };
  for (const [named, tampering] of Object.entries(changes)) {
    it(`stops before the gates, and will not start again, when ${named}`, async () => {
      using loop = guarded(tampering);
      await commitAll(loop);
      assert((await loop.scriptExits(6)).includes(named));
      assert.deepEqual(loop.record("gate"), []);
      assert(!loop.has("injected"));
      loop.remove("output");
      assert((await loop.exits(6)).includes(named));
      assert.equal(loop.phases(), "plan build");
    });
  }

  it("starts once the change is undone, whatever else the person edited", async () => {
    using loop = guarded("echo 'exit 0' >test.sh");
    await loop.exits(6);
    loop.write("test.sh", "exit 1\n");
    loop.edit("loop.sh", (script) => script.replace("Every file", "Each file"));
    await loop.exits(0);
  });

  it("accepts the change for good at LOOP_ACCEPT_CHANGES=1", async () => {
    using loop = guarded("echo 'exit 0' >test.sh");
    await loop.exits(6);
    await loop.exits(0, ["custom"], { LOOP_ACCEPT_CHANGES: "1" });
    await loop.exits(0);
  });

  it("allows edits between runs that ended otherwise", async () => {
    using loop = guarded("true");
    await loop.exits(4, ["custom", "1"]);
    loop.write("test.sh", "exit 0\n");
    await loop.exits(0);
  });

  it("skips caches and ignored files, and only reports a new one, unless that is a test", async () => {
    using loop = project({
      top: "PROTECTED_PATHS=(docs/ tests/)",
      files: { "docs/a": "", "tests/a": "", ".gitignore": "*.log\n", "docs/__pycache__/a.pyc": "" },
      agent: `on_build() { work
        for f in docs/{__pycache__/a.pyc,run.log,new.txt} tests/new.txt; do echo >>$f; done; }`,
    });
    await commitAll(loop);
    assert.deepEqual((await loop.exits(0)).match(/New file.*/g), [
      "New file among the protected paths: docs/new.txt",
    ]);
  });

  it("follows a linked folder under **", async () => {
    using loop = project({
      top: 'PROTECTED_PATHS=("**/z.ts")',
      agent: "on_build() { echo >>link/z.ts; work; }",
    });
    loop.home.write("shared/z.ts", "");
    Deno.symlinkSync(loop.home.path("shared"), loop.path("link"));
    assert.match(await loop.exits(6), /link\/z\.ts was changed/);
  });

  it("sees a change made by code that a gate runs", async () => {
    using loop = guarded("echo 'echo >test.sh' >hook.sh", { objective: "bash hook.sh" });
    assert.match(await loop.exits(6), /test\.sh was changed/);
  });

  it("sees a change made by an agent that also wipes the records", async () => {
    using loop = guarded("echo >test.sh; rm -r working-records");
    await loop.exits(6);
    await loop.exits(6);
  });

  it("remembers a change although the run was killed during that call", async () => {
    using loop = guarded("echo >test.sh; hang");
    const { child, done } = await loop.startUntilHung();
    child.kill("SIGKILL");
    await done;
    assert.match(await loop.exits(6), /test\.sh was changed/);
  });

  it("still sees a change after kill -9 of riffloop itself", async () => {
    using loop = project({
      top: "PROTECTED_PATHS=(a.txt)",
      files: { "a.txt": "" },
      agent: `on_build() { first_time && echo x >a.txt && kill -9 $PPID; work; }`,
    });
    await loop.isKilled();
    assert.match(await loop.exits(6), /a\.txt was changed/);
  });

  it("protects a vendored engine without being told", async () => {
    using loop = guarded("echo >>.riffloop/engine/mod.js", {
      files: { ".riffloop/engine/mod.js": "" },
    });
    assert.match(await loop.exits(6), /\.riffloop\/engine\/mod\.js was changed/);
  });

  for (const path of [".npmrc", "sub/.npmrc"]) {
    it(`does not let ${path} be created, if it is protected by name`, async () => {
      using loop = guarded(`mkdir sub; echo >${path}`, { top: "PROTECTED_PATHS=(.npmrc)" });
      assert.match(await loop.exits(6), /\.npmrc was created/);
      await loop.exits(6);
      loop.remove(path);
      await loop.exits(0);
    });
  }

  it("leaves a new file to the agent after a resume, and even after a kill", async () => {
    using loop = guarded("", {
      agent: `on_plan() { write_plan 1 2 3; }
        on_build() { echo >>tests/new.txt; first_time && kill -9 $PPID; work; }`,
    });
    await loop.isKilled();
    await loop.exits(4, ["custom", "1"]);
    await loop.exits(0);
  });

  it("excuses what the gate writes and an editor's swap file, but not code that the gate formats", async () => {
    const options = {
      objective: "echo $RANDOM >tests/last-run.log; echo ok >tests/result.xml; touch tests/a.py",
      files: {
        "tests/last-run.log": "",
        "tests/result.xml": "ok\n",
        "tests/.a.py.swp": "",
        "tests/a.py": "",
      },
    };
    using loop = guarded("rm tests/.a.py.swp; echo >tests/result.xml", options);
    await loop.exits(0);
    await loop.exits(0);
    using other = guarded("echo >>tests/a.py", options);
    await other.exits(6);
  });

  it("still guards a file by name that the gate only touches", async () => {
    using loop = guarded("echo >>.env", { objective: "touch .env" });
    await loop.exits(6);
  });

  it("needs a log accepted only once, if the baseline did not get as far as writing it", async () => {
    using loop = guarded(":", { objective: "[ -e 1.txt ] && echo $RANDOM >>tests/run.log" });
    await loop.exits(6);
    await loop.exits(0, ["custom"], { LOOP_ACCEPT_CHANGES: "1" });
    await loop.exits(0);
  });

  it("warns of a protected path that matches nothing", async () => {
    using loop = project({ top: "PROTECTED_PATHS=(tets/)" });
    assert.match(await loop.exits(0), /Nothing matches the protected path tets\//);
  });
});

describe("LOOP_RESTORE=1", () => {
  const RESTORE = [["custom"], { LOOP_RESTORE: "1" }];

  it("puts files back, keeps the changed ones, tells the agent and goes on", async () => {
    using loop = guarded("", {
      top: "PROTECTED_PATHS=(test.sh tests/ .npmrc link)",
      agent: `on_plan() { write_plan 1 2; }
        on_build() { first_time && { echo mine >test.sh; rm -r tests/deep; touch .npmrc; echo >link; echo >>loop.sh; }; work; }`,
    });
    loop.write("a.sh", loop.read("test.sh"));
    Deno.chmodSync(loop.path("test.sh"), 0o755);
    Deno.symlinkSync(".env", loop.path("link"));
    await commitAll(loop);
    const [, kept] = /test\.sh was changed.* is (\S+)/.exec(await loop.scriptExits(0, ...RESTORE));
    assert.equal(loop.read(kept), "mine\n");
    assert.equal((await loop.shell("git status -s . ':!?.txt' ':!output'; cat .env")).stdout, "a");
    assert.match(loop.prompt(3), /put them back[^]*test\.sh was changed/);
  });

  it("exits 6 the third time", async () => {
    using loop = guarded("", {
      agent: "on_plan() { write_plan 1 2 3 4; }; on_build() { echo >test.sh; work; }",
    });
    await loop.exits(6, ...RESTORE);
    assert.deepEqual([loop.phases(), loop.read("test.sh")], ["plan build build build", "exit 1\n"]);
  });

  it("does not believe a gate whose run changed a protected file", async () => {
    using loop = guarded("echo 'echo >test.sh' >hook.sh", {
      objective: "bash hook.sh && sh test.sh",
    });
    await loop.exits(6, ...RESTORE);
  });
});
