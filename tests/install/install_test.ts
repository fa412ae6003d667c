// Each way to get riffloop, tried on a clone that is deleted before the command is used.
import { dirname, join } from "node:path";
import { filesShownIn, PAGES } from "../support/docs.ts";
import { filesIn } from "../support/project.ts";
import { DENO_ENV } from "../support/engine_env.ts";
import { run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const DENO = Deno.execPath();
const ANSWERS = "objective: A exists\nobjective_checks: [{ file: a.txt }]\n";
const LOOP_AGENT = `echo '{"tasks": []}' >output/plan.json; echo a >a.txt`;
const IDEAS = '{"ideas": [{"mode": "propose", "idea_text": "Cache the build"}]}';
const SCRIPTS = PAGES.flatMap(filesShownIn).filter(([name]) => name.endsWith(".ts"));

async function ok(command, options) {
  const { code, stdout, stderr } = await run(command, options);
  assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  return stdout.trim();
}

async function withClone() {
  const place = scratch({}, { prefix: "riffloop install " });
  await ok(["git", "clone", "-q", `file://${ROOT}`, place.path("clone")]);
  return place;
}

/** Uses the command with an empty home, and no Deno or Python on PATH. The project has a deno.json to ignore. */
async function useCommand(place, program) {
  place.remove("clone");
  const files = { "a.yaml": ANSWERS, "d/a.json": IDEAS, "d/b.json": IDEAS, "deno.json": "broken" };
  for (const [name, text] of Object.entries(files)) place.write(`project/${name}`, text);
  Deno.mkdirSync(place.path("path"));
  for (const tool of ["node", "bash", "git", "cat", "dirname"]) {
    Deno.symlinkSync(await ok(["sh", "-c", `command -v ${tool}`]), place.path("path", tool));
  }
  const env = { HOME: place.path("home"), PATH: place.path("path"), LOOP_AGENT };
  const options = { cwd: place.path("project"), clearEnv: true, env };
  const riffloop = (args) => ok([program, ...args.split(" ")], options);

  assert.match(await riffloop("init --skills"), /Created loop\.sh/);
  assert.match(await riffloop("interview --answers a.yaml --yes"), /\+KEY_OBJECTIVE="A exists"/);
  assert.match(await riffloop("riff merge d"), /1 UNIVERSAL/);
  assert.match(await ok(["./loop.sh", "custom"], options), /Done: /);
  // Without its pointers, the script finds the command on PATH.
  for (
    const path of ["project/working-records", "project/output", "project/a.txt", "home/.local"]
  ) {
    place.remove(path);
  }
  const onPath = { ...options, env: { ...env, PATH: `${env.PATH}:${dirname(program)}` } };
  assert.match(await ok(["./loop.sh", "custom"], onPath), /Done: /);
  place.write("project/todo.md", "- [ ] Write b.txt");
  assert.match(await riffloop("loop import todo.md"), /1 task/);
  await riffloop("loop vendor");
  const codeIn = (folder) => Object.values(filesIn(folder)).join("\n");
  const bundled = codeIn(place.path("project/.riffloop/engine"));
  const disposals = (code) => code.match(/^ *(await )?using \w+ =/gm).length;
  assert.equal(disposals(bundled), disposals(codeIn(join(ROOT, "lib"))));
  assert.ok(!bundled.includes(join(DENO_ENV.DENO_DIR, "npm")), "It names the package cache.");
  const waits = "rally --topic x --host manual --backend manual".split(" ");
  assert.equal((await run([program, ...waits], options)).code, 3);
}

describe("installing", () => {
  it("with `deno task install` gives a command that outlives the clone", async () => {
    using place = await withClone();
    const env = { DENO_INSTALL_ROOT: place.path("root") };
    for (const _again of [1, 2]) {
      await ok([DENO, "task", "install"], { cwd: place.path("clone"), env });
    }
    await useCommand(place, place.path("root/bin/riffloop"));
  });

  it("the tarball from `deno task dist` gives a command that needs only Node", async () => {
    using place = await withClone();
    const cwd = place.path("clone");
    const tarball = (await ok([DENO, "task", "dist"], { cwd })).match(/\.\/dist\/.*\.tgz/)[0];
    await ok(["npm", "i", "-g", "--prefix", place.path("root"), tarball], { cwd });
    assert.ok(place.has("root/lib/node_modules/riffloop/templates/prompts/rally-turn.md"));
    await useCommand(place, place.path("root/bin/riffloop"));
  });

  it("is not needed for a fresh clone of a project that has a vendored copy", async () => {
    using place = await withClone();
    const files = {
      "a.yaml": ANSWERS,
      ".gitignore": "*.js\n",
      "package.json": '{"type": "commonjs"}',
    };
    for (const [name, text] of Object.entries(files)) place.write(`project/${name}`, text);
    const options = { cwd: place.path("project"), env: { XDG_STATE_HOME: place.path("state") } };
    for (const args of ["interview --answers a.yaml --yes", "loop vendor"]) {
      await ok([DENO, "run", "-A", place.path("clone/mod.ts"), ...args.split(" ")], options);
    }
    const commit =
      "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a";
    await ok(["sh", "-c", `${commit} && git clone -q . ../fresh`], options);
    for (const path of ["clone", "project", "state"]) place.remove(path);

    // The second machine has a Deno that is too old, so npx fetches another.
    for (const deno of [`exec '${DENO}' "$@"`, "exit 1"]) {
      place.write("path/deno", `#!/bin/sh\n${deno}\n`, { mode: 0o755 });
      place.write("path/riffloop", "#!/bin/sh\nexit 9\n", { mode: 0o755 });
      const env = {
        LOOP_AGENT,
        PATH: `${place.path("path")}:${Deno.env.get("PATH")}`,
        DENO_DIR: place.path("no-packages"),
      };
      assert.match(
        await ok(["./loop.sh", "custom"], { cwd: place.path("fresh"), env }),
        /Done: /,
      );
    }
    assert.equal(await ok(["git", "status", "-s"], { cwd: place.path("fresh") }), "?? a.txt");
  });

  for (const configured of [false, true]) {
    it(`is not needed for a project ${configured ? "with" : "without"} a deno.json to import mod.ts, with types that suit the docs' scripts`, async () => {
      using place = await withClone();
      if (configured) place.write("app/deno.json", "{}");
      place.write(
        "app/main.ts",
        `import { startInterview } from "./riffloop/mod.ts";
        const answers = { objective: "A exists", objective_checks: [{ file: "a.txt" }] };
        console.log((await (await startInterview({ answers })).run({ yes: true })).status);`,
      );
      const cwd = place.path("app");
      const env = { XDG_STATE_HOME: place.path("state"), LOOP_AGENT };
      Deno.symlinkSync("../clone", place.path("app/riffloop"));
      for (const [name, code] of SCRIPTS) place.write(`app/${name}`, code);
      await ok([DENO, "check", "main.ts", ...SCRIPTS.map(([name]) => name)], { cwd });
      assert.equal(await ok([DENO, "run", "-A", "main.ts"], { cwd, env }), "done");
      assert.match(await ok(["./loop.sh", "custom"], { cwd, env }), /Done: /);
    });
  }
});
