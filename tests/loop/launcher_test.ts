import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { shellWord } from "../../lib/text/phrases.ts";
import { DENO_ENV } from "../support/engine_env.ts";
import { until } from "../support/processes.ts";
import { RIFFLOOP, run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { project, TEMPLATE } from "./project.ts";

const ANSWERS =
  "objective: A exists\nobjective_checks: [{ file: a.txt }, { command: test -s a.txt }]\n";
const AGENT = `echo '{"tasks": []}' >output/plan.json; echo a >a.txt`;

/** A machine with no riffloop, Deno or Python on PATH. */
async function bareMachine() {
  const place = scratch({ "app/a.yaml": ANSWERS, "bin/.keep": "" });
  for (const tool of ["bash", "dirname", "cat", "tail", "git"]) {
    const { stdout } = await run(["sh", "-c", `command -v ${tool}`]);
    Deno.symlinkSync(stdout.trim(), place.path("bin", tool));
  }
  const env = { PATH: place.path("bin"), HOME: place.path("home"), ...DENO_ENV, LOOP_AGENT: AGENT };
  const inside = (folder, command, more) =>
    run(command, { cwd: place.path(folder), clearEnv: true, env: { ...env, ...more } });
  return Object.assign(place, { inside });
}

describe("the launcher", () => {
  it("is short, and holds no path of this machine", async () => {
    assert(TEMPLATE.split("\n").length < 200);
    const { after } = await planPatch("none.sh", {
      objective: "A",
      objective_checks: [{ file: "a" }],
    });
    assert(!after.includes(Deno.cwd()) && !after.includes(Deno.execPath()));
  });

  it("runs with nothing installed, as does a copy in another folder", async () => {
    using place = await bareMachine();
    const made = await place.inside("app", [...RIFFLOOP, "interview", "--answers=a.yaml", "--yes"]);
    assert.equal((made.stdout + made.stderr).split("loop vendor").length, 2);
    place.write("other/loop.sh", place.read("app/loop.sh"), { mode: 0o755 });
    for (const folder of ["app", "other"]) {
      const { code, stdout, stderr } = await place.inside(folder, ["./loop.sh", "custom"]);
      assert.equal(code, 0, stdout + stderr);
    }
    place.remove("home");
    const lost = await place.inside("other", ["./loop.sh", "custom"]);
    assert.deepEqual([lost.code, /needs riffloop[^]*loop vendor/.test(lost.stderr)], [1, true]);
  });

  it("takes the first engine that is there", async () => {
    using place = await bareMachine();
    const places = [
      "app/.riffloop/engine.sh",
      "app/working-records/engine.sh",
      "bin/riffloop",
      "home/.local/state/riffloop/engine.sh",
    ];
    for (const path of places) {
      place.write(path, `#!/bin/sh\nexec bash -c 'echo ${path}'\n`, { mode: 0o755 });
    }
    place.write("app/loop.sh", TEMPLATE, { mode: 0o755 });
    const found = async (env) =>
      (await place.inside("app", ["./loop.sh", "a b"], env)).stdout.trim();
    assert.equal(await found({ RIFFLOOP: `bash -c 'echo "$4"' ${shellWord("my name")}` }), "a b");
    for (const path of places) {
      assert.equal(await found(), path);
      place.remove(path);
    }
  });

  it("passes over a pointer to a riffloop that has gone, and leaves none for the user beside one on PATH", async () => {
    using place = await bareMachine();
    place.write("bin/riffloop", "#!/bin/sh\necho installed\n", { mode: 0o755 });
    await place.inside("app", [...RIFFLOOP, "init"]);
    assert(!place.has("home/.local"));
    place.edit("app/working-records/engine.sh", (text) => text.replace("/mod.", "/gone."));
    assert.equal((await place.inside("app", ["./loop.sh"])).stdout, "installed\n");
  });

  it("runs in a clone with core.autocrlf=true", async () => {
    using place = await bareMachine();
    await place.inside("app", [...RIFFLOOP, "init"]);
    const clone =
      `git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a &&
      git clone -q -c core.autocrlf=true . ../clone && ../clone/loop.sh custom`;
    const { code, stderr } = await place.inside("app", ["bash", "-c", clone]);
    assert.equal(code, 0, stderr);
    assert.match(place.read("clone/a.yaml"), /\r\n/);
  });

  it("carries on through a hang-up under nohup", async () => {
    using loop = project({
      agent:
        `on_build() { echo $PPID >"$HOME/engine"; until [ -e "$HOME/go" ]; do sleep 0.05; done; work; }`,
    });
    const done = loop.shell('echo $$ >"$HOME/shell"; exec nohup bash loop.sh custom', {
      LOOP_AGENT: "exec agent",
    });
    await until(() => loop.home.has("engine") && loop.home.read("engine"));
    for (const name of ["shell", "engine"]) Deno.kill(Number(loop.home.read(name)), "SIGHUP");
    loop.home.write("go", "");
    assert.equal((await done).code, 0);
  });

  it("ends with 141 when nothing reads its output", async () => {
    using loop = project({ agent: "on_build() { echo more >>1.txt; }" });
    assert.equal(
      (await loop.shell("set -o pipefail; bash loop.sh custom 0 | head -n 1")).code,
      141,
    );
  });
});
