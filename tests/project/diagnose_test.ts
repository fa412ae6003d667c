import { BUILT_IN_NAMES } from "../../lib/engines/built_ins.ts";
import { engineScript } from "../../lib/loop_script/launcher/pointers.ts";
import { describeDiagnosis } from "../../lib/project/doctor/describe_diagnosis.ts";
import { machine, mockOllama, prints } from "../engines/stand_ins.ts";
import { TEMPLATE } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const SHELL = { bash: "echo 'GNU bash, version 3.2.57(1)'", python3: "echo Python 3.9.6" };
const cli = (otherwise) => `[ "$1" = --version ] && echo 'v12.2.3 (x)' && exit; ${otherwise}`;
const named = (findings, name) => findings.find((finding) => finding.name === name);

async function diagnosis(programs, { yaml, files, env, models = [] } = {}) {
  await using server = mockOllama({ models });
  files = { ...files, ...(yaml && { "project/riffloop.yaml": yaml }) };
  using box = machine(programs, { files, env: { ...server.env, ...env } });
  const found = await box.diagnose();
  assert.deepEqual(server.chats, []);
  return found;
}

describe("diagnose", () => {
  it("passes a machine with no engines, and says how to get each", async () => {
    const { ok, config, engines, tools } = await diagnosis(SHELL);
    assert.deepEqual([ok, config.state], [true, "absent"]);
    assert.deepEqual(
      engines.map(({ state }) => state),
      Array(BUILT_IN_NAMES.length).fill("not installed"),
    );
    assert.match(named(engines, "gemini").fix, /npm install -g @google\/gemini-cli/);
    assert.deepEqual(tools.map(({ version }) => version), [
      "3.2.57",
      "3.9.6",
      undefined,
      undefined,
    ]);
  });

  it("gives each engine's version and state", async () => {
    const programs = {
      claude: cli(prints({ loggedIn: true })),
      codex: cli("exit 1"),
      gemini: cli("exit 9"),
      agy: "exit 9",
      opencode: cli("exit 9"),
      pi: cli("echo No models available."),
    };
    const { ok, engines } = await diagnosis({ ...SHELL, ...programs }, { models: ["m"] });
    assert.deepEqual(engines.map(({ name, version, state, ok }) => [name, version, state, ok]), [
      ["claude", "12.2.3", "ready", true],
      ["codex", "12.2.3", "signed out", false],
      ["gemini", "12.2.3", "installed", true],
      ["agy", undefined, "failed", false],
      ["opencode", "12.2.3", "installed", true],
      ["copilot", undefined, "not installed", true],
      ["pi", "12.2.3", "signed out", true],
      ["ollama", "0.24.0", "ready", true],
    ]);
    assert.equal(ok, false);
    assert.match(named(engines, "codex").fix, /`codex login`/);
    assert.match(named(engines, "agy").fix, /Install it again/);
  });

  it("knows a version that is too old, by its numbers", async () => {
    const programs = {
      codex: "echo 0.144.6",
      claude: "echo 2.1.1000",
      git: "echo git version 2.9.5",
    };
    const { ok, engines, tools } = await diagnosis({ ...SHELL, ...programs });
    assert.deepEqual([ok, named(engines, "claude").problem, named(tools, "git").state], [
      false,
      undefined,
      "too old",
    ]);
    assert.partialDeepStrictEqual(named(engines, "codex"), {
      state: "too old",
      minimum: "0.160.1",
      fix: "Update it with `npm install -g @openai/codex`.",
    });
  });

  it("counts a fault in pi only if the settings choose it", async () => {
    const programs = { ...SHELL, pi: "echo 0.1.0" };
    assert.equal((await diagnosis(programs)).ok, true);
    assert.equal((await diagnosis(programs, { yaml: "rally: { host: pi }" })).ok, false);
  });

  const pointer = (path) => engineScript({ path, isBundle: true });
  const here = { "project/it's here/mod.js": "" };
  const gone = { "project/working-records/engine.sh": pointer("/gone/mod.ts") };
  for (
    const [engine, files, { env, programs } = {}] of [
      ["no script", { "project/loop.sh": "echo mine" }],
      ["built in", { "project/loop.sh": TEMPLATE.replace("format: 2", "format: 1") }],
      ["variable", gone, { env: { RIFFLOOP: "false" } }],
      ["vendored", { ...here, "project/.riffloop/engine.sh": pointer("it's here/mod.js") }],
      ["pointer", { ...here, "project/working-records/engine.sh": pointer("it's here/mod.js") }],
      ["path", gone, { programs: { riffloop: "exit 1" } }],
      ["last used", { "home/.local/state/riffloop/engine.sh": pointer("/bin/sh") }],
      ["missing", gone],
    ]
  ) {
    it(`tells where loop.sh finds its engine: ${engine}`, async () => {
      const setup = { env, files: { "project/loop.sh": TEMPLATE, ...files } };
      const { ok, loop } = await diagnosis({ ...SHELL, git: "echo 2.39.5", ...programs }, setup);
      assert.deepEqual([loop.engine, ok], [engine, engine !== "missing"]);
    });
  }

  it("fails without git, once the project has a loop", async () => {
    const setup = { files: { "project/loop.sh": TEMPLATE }, env: { RIFFLOOP: "false" } };
    const { ok, tools } = await diagnosis(SHELL, setup);
    assert.deepEqual([ok, named(tools, "git").ok], [false, false]);
  });

  it("does not call Codex signed out when it has a key or another provider", async () => {
    const files = { "home/.codex/config.toml": 'model_provider = "mine"' };
    for (const setup of [{ env: { CODEX_API_KEY: "made-up" } }, { files }]) {
      assert.equal((await diagnosis({ ...SHELL, codex: cli("exit 1") }, setup)).ok, true);
    }
  });

  it("fails for a missing engine that the settings rely on, and runs no command of theirs", async () => {
    const yaml = `
      rally: { host: Claude, backend: "manual:web" }
      riff: { judge: none }
      engines: { mine: { command: model }, gone: { command: gone }, gemini: { timeout: 9 } }`;
    const { engines, config } = await diagnosis({ ...SHELL, model: "exit 1" }, { yaml });
    assert.deepEqual(engines.filter(({ ok }) => !ok).map(({ name }) => name), ["claude", "gone"]);
    assert.deepEqual([named(engines, "mine").state, config.state], ["ready", "valid"]);
  });

  it("reports bad settings and still looks at the rest", async () => {
    for (
      const [yaml, problem] of [["timout: 1", /"timeout"\?/], [
        "rally: { host: codx }",
        /"codex"\?/,
      ]]
    ) {
      const { ok, config, engines } = await diagnosis(SHELL, { yaml });
      assert.deepEqual([ok, config.state, engines.length], [
        false,
        "invalid",
        BUILT_IN_NAMES.length,
      ]);
      assert.match(config.problems[0], problem);
    }
  });
});

describe("describeDiagnosis", () => {
  it("lists what must be fixed apart from what is optional, with commands to type", async () => {
    const blocks = describeDiagnosis(await diagnosis({}));
    const toFix = blocks.slice(blocks.findIndex(({ heading }) => heading?.[0] === "To fix"));
    const commands = (blocks) => blocks.flatMap(({ verbatim }) => verbatim ?? []);
    assert.ok(commands(blocks).includes("npm install -g @openai/codex"));
    assert.match(commands(toFix).join("\n"), /^[\w ]+ install bash$/);
    assert.match(JSON.stringify(blocks.at(-1)), /1 problem to fix.*manual/);
  });
});
