import { join } from "node:path";
import { profileFor } from "../../lib/process/sandbox_exec.ts";
import { shellWord } from "../../lib/text/phrases.ts";
import { gitProject } from "../branch/project.ts";
import { RIFFLOOP } from "../support/run.ts";
import { assert, describe, it, snapshot } from "../support/testing.ts";
import { guarded } from "./project.ts";

const ON_LINUX = { skip: Deno.build.os !== "linux" };
const WRITES_HOME = { agent: 'touch "$PERSON/new" 2>/dev/null' };

/** Runs riffloop on a branch, as a real process that `words` start. */
function starter(loop, words) {
  return async (line, env) => {
    const command = `${words.map(shellWord).join(" ")} ${line}`;
    const { code, stdout, stderr } = await loop.shell(command, { LOOP_BRANCH: "night", ...env });
    return { code, shown: (stdout + stderr).replace(/\s+/g, " ") };
  };
}

describe("on a system with no Landlock", ON_LINUX, () => {
  const words = ["python3", join(import.meta.dirname, "without_landlock.py"), ...RIFFLOOP];
  const NOT_CONFINED = /Writes are not confined, since this system has no Landlock/;

  it("auto runs, and says so in the confirmation, at the start, in the report and in doctor", async () => {
    using loop = await guarded(WRITES_HOME);
    const riffloop = starter(loop, words);
    assert.match(
      (await riffloop("loop start Ship --check 'test -e A.txt' --force")).shown,
      NOT_CONFINED,
    );
    assert.match(
      (await riffloop("doctor")).shown,
      /writes are not confined, since this system has no Landlock/,
    );
    const { code, shown } = await riffloop("loop run custom", { LOOP_SANDBOX: "Auto" });
    assert.equal(code, 0, shown);
    assert.match(shown.split("baseline")[0], NOT_CONFINED);
    assert.ok(loop.person.has("new"));
    const report = JSON.parse((await loop.riffloop("loop report --json")).stdout);
    assert.equal(report.confined, false);
    assert.match(report.warnings.join(), NOT_CONFINED);
  });

  it("1 refuses to start, and makes no branch", async () => {
    using loop = await guarded();
    const { code, shown } = await starter(loop, words)("loop run custom", { LOOP_SANDBOX: "1" });
    assert.equal(code, 2, shown);
    assert.match(
      shown,
      /LOOP_SANDBOX is 1, and writes cannot be confined: this system has no Landlock/,
    );
    assert.deepEqual([loop.phases(), await loop.sh("git branch --list night")], ["", ""]);
  });

  it("0 runs with no warning", async () => {
    using loop = await guarded();
    const { code, shown } = await starter(loop, words)("loop run custom", { LOOP_SANDBOX: "0" });
    assert.equal(code, 0, shown);
    assert.doesNotMatch(shown, /confined/);
  });
});

describe("on a system that says it is macOS, with a stand-in for sandbox-exec", () => {
  async function mac(sandboxExec) {
    const loop = await guarded();
    loop.home.write("bin/sandbox-exec", `#!/bin/sh\n${sandboxExec}\n`, { mode: 0o755 });
    loop.home.write(
      "mac.js",
      'Object.defineProperty(Deno, "build", { value: { ...Deno.build, os: "darwin" } });',
    );
    const words = RIFFLOOP.toSpliced(2, 0, "--preload", loop.home.path("mac.js"));
    return Object.assign(loop, { run: (env) => starter(loop, words)("loop run custom", env) });
  }

  it("starts the agent under a profile that has its worktree, and not the checkout", async () => {
    using loop = await mac('[ -z "$LOOP_TASK" ] || echo "$2" >~/profile; shift 2; exec "$@"');
    const { code, shown } = await loop.run();
    assert.equal(code, 0, shown);
    const profile = loop.person.read("profile");
    assert.match(profile, /\(subpath "[^"]*\/riffloop\/worktrees\/[^"]*\/main"\)/);
    assert.ok(!profile.includes(`"${loop.dir}"`) && !profile.includes(`"${loop.person.dir}"`));
  });

  it("falls back if that cannot start, unless LOOP_SANDBOX is 1", async () => {
    using loop = await mac(
      'echo "sandbox-exec: sandbox_apply: Operation not permitted" >&2; exit 71',
    );
    assert.equal((await loop.run({ LOOP_SANDBOX: "1" })).code, 2);
    const { code, shown } = await loop.run();
    assert.equal(code, 0, shown);
    assert.match(
      shown,
      /Writes are not confined, since sandbox-exec does not start: .*sandbox_apply/,
    );
  });
});

snapshot(
  "the profile for sandbox-exec",
  () => profileFor(["/private/tmp", "/Users/a b/é", '/a") (subpath "/\\']),
);

describe("a checkout that the agent can reach", () => {
  const agent = `build() { (cd "$HOME/checkout"
    echo new >edited; echo new >.env; echo new >clean; git checkout -q reverted; rm deleted; touch made
    echo Note >output/NOTES.md; echo more >>run.log); work; }`;
  const reasons = {
    "as LOOP_SANDBOX is 0": [guarded, "0"],
    "as it is in a temporary folder": [gitProject, ""],
  };
  for (const [why, [open, LOOP_SANDBOX]] of Object.entries(reasons)) {
    it(`has each file that changed during a call named, ${why}`, async () => {
      const files = {
        ".gitignore": "output/\n.env\n",
        edited: "",
        clean: "",
        reverted: "",
        untouched: "",
      };
      using loop = await open({ agent, files });
      await loop.sh("mkdir output; echo old | tee edited reverted untouched deleted .env");
      await loop.riffloop("loop run custom 2", { env: { LOOP_BRANCH: "night", LOOP_SANDBOX } });
      const { warnings } = JSON.parse((await loop.riffloop("loop report --json")).stdout);
      assert.deepEqual(
        warnings.filter((it) => it.startsWith("Changed")).map((it) => it.split(": ")[1]),
        [
          ".env, clean, deleted, edited, made, reverted",
        ],
      );
    });
  }

  it("is reported as not confined if any start was not", async () => {
    using loop = await guarded();
    await loop.night(4, { LOOP_SANDBOX: "0" }, ["custom", "1"]);
    await loop.night(0);
    assert.match((await loop.riffloop("loop report")).stdout, /Writes were not confined\./);
  });
});

it("LOOP_SANDBOX refuses any other value", async () => {
  using loop = await guarded();
  assert.match(
    await loop.night(2, { LOOP_SANDBOX: "off" }),
    /LOOP_SANDBOX must be one of auto, 1, 0/,
  );
});
