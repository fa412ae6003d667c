import { SETTINGS } from "../../lib/loop_script/hooks/settings.ts";
import { assert, describe, it } from "../support/testing.ts";
import { needs, project } from "./project.ts";

describe("loop.sh starting", () => {
  const mistakes = [
    [["cluade"], {}, 'no agent "cluade"'],
    [["custom", "ten"], {}, 'max_calls must be a whole number, not "ten"'],
    [["-1"], {}, "max_calls must be a whole number"],
    [["5", "custom"], {}, "too many arguments"],
    [["custom"], { LOOP_AGENT: "" }, "needs a shell command in LOOP_AGENT"],
    [["custom"], { LOOP_TIMEOUT: "30m" }, "LOOP_TIMEOUT must be a number"],
    [["custom"], { LOOP_STALL: "a[$(touch ran)]" }, "LOOP_STALL must be a whole number"],
    [["custom"], { LOOP_COMMIT: "yes" }, "LOOP_COMMIT must be 0 or 1"],
    [["custom"], { LOOP_COMMIT: "1" }, "needs a git repository"],
    [["claude"], { LOOP_BUDGET_USD: "$5" }, "LOOP_BUDGET_USD must be a number"],
    [["codex"], { LOOP_BUDGET_USD: "5" }, "codex reports no cost"],
    [["gemini"], { LOOP_MODEL: "flash" }, "is an alias"],
    [["claude"], { LOOP_AGENT_ARGS: "--name 'a" }, "quoted as in a shell"],
  ];
  for (const [args, env, cause] of mistakes) {
    it(`exits 2 before any call: ${cause}`, async () => {
      using loop = project();
      const shown = await loop.scriptExits(2, args, env);
      assert(shown.includes(cause), shown);
      assert.equal(loop.phases(), "");
      assert.deepEqual([...Deno.readDirSync(loop.dir)].map((entry) => entry.name), ["loop.sh"]);
    });
  }

  it("refuses a post phase that has no prompt", async () => {
    using loop = project({ top: "POST_PHASES=(e2e)" });
    assert.match(await loop.exits(2), /function named gen_e2e_prompt/);
  });

  it("is not stopped by a wrong model of an engine that it does not use", async () => {
    using loop = project({
      files: {
        "riffloop.yaml": "engines: { gemini: { model: flash }, mine: { command: [agent] } }",
      },
    });
    await loop.exits(0, ["mine"]);
  });

  it("takes the model from the name, or else LOOP_MODEL, or else riffloop.yaml", async () => {
    const files = { "riffloop.yaml": "engines: { mine: { command: [agent], model: file } }" };
    for (
      const [name, LOOP_MODEL, model] of [["mine@name", "env", "name"], ["mine", "env", "env"], [
        "mine",
        "",
        "file",
      ]]
    ) {
      using loop = project({ files });
      await loop.exits(4, [name, "1"], { LOOP_MODEL });
      assert.equal(loop.record("call")[0].model, model);
    }
  });

  it("says when the agent is not installed", async () => {
    using loop = project();
    loop.home.remove("bin/codex");
    const { code, stderr } = await loop.shell(
      'ln -s "$(command -v dirname)" "$HOME/bin"; ' +
        "PATH=$HOME/bin bash loop.sh codex",
    );
    assert.equal(code, 1);
    assert.match(stderr, /codex is not on PATH/);
    assert.match(
      await loop.exits(1, ["custom"], { LOOP_AGENT: "agnet" }),
      /agnet: .*not found/,
    );
  });

  it("says that it needs git, before any call", async () => {
    using loop = project();
    assert.match(
      await loop.exits(1, ["custom"], { PATH: loop.home.path("bin") }),
      /git is not on PATH/,
    );
  });

  it("lists every setting that it reads in --help", async () => {
    using loop = project();
    const help = await loop.scriptExits(0, ["--help"]);
    assert.deepEqual(help.match(/LOOP_\w+/g), Object.keys(SETTINGS));
  });

  for (const LC_ALL of ["C", "C.UTF-8"]) {
    it(`works in its own folder, whatever its name, in the locale ${LC_ALL}`, async () => {
      using loop = project({
        top: 'KEY_OBJECTIVE="보고서 🎯"; PROTECTED_PATHS=("*.md")',
        objective: needs("1.txt"),
      });
      const FOLDER = `it's "a" $(폴더) [é]`;
      loop.write(`${FOLDER}/my loop.sh`, loop.read("loop.sh"));
      loop.write(`${FOLDER}/보호.md`, "");
      const { code, stderr } = await loop.shell('bash "$FOLDER/my loop.sh" custom', {
        FOLDER,
        LC_ALL,
      });
      assert(loop.has(`${FOLDER}/1.txt`));
      assert.deepEqual([code, stderr], [0, ""]);
      assert.match(loop.prompt(1), /보고서 🎯/);
    });
  }

  it("runs under a looprinter top: strict, in its folder, with its own arguments", async () => {
    using loop = project();
    loop.write(
      "app/loop.sh",
      loop.read("loop.sh").replace(
        "PROTECTED_PATHS=()",
        () =>
          `set -euo pipefail; cd "$(dirname "$0")"; TOOL=codex
          if [ "\${1:-}" = gemini ]; then TOOL=$1; shift; fi; MAX_ITERATIONS=\${1:-0}`,
      ),
    );
    const { code, stdout } = await loop.shell("bash app/loop.sh gemini 2");
    assert.equal(code, 0);
    assert.match(stdout, /with gemini\. Call limit: 2\./);
    assert(loop.has("app/1.txt"));
  });

  it("runs its gates under a top that takes every argument", async () => {
    using loop = project({
      top: `MAX_ITERATIONS=0
        while [ $# -gt 0 ]; do
          case $1 in codex) TOOL=$1 ;; [0-9]*) MAX_ITERATIONS=$1 ;; *) exit 2 ;; esac; shift
        done`,
    });
    assert.match(await loop.scriptExits(0, ["codex", "2"]), /with codex\. Call limit: 2\./);
  });

  it("takes its lock again when the agent deletes working-records/", async () => {
    using loop = project({
      agent: `on_plan() { write_plan 1; rm -r working-records; }
        on_build() { first_time && bash loop.sh custom 2>second; work; }`,
    });
    await loop.exits(0);
    assert.match(loop.read("second"), /already running/);
  });
});
