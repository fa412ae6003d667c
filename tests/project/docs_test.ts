// Runs what the README and docs/ show. Each page gets a project of its own. The files that it shows
// are saved there, and then its commands are run in order. tests/install checks its scripts' types.
import { BUILT_INS } from "../../lib/engines/built_ins.ts";
import { help } from "../../lib/cli/help.ts";
import { SETTINGS } from "../../lib/loop_script/hooks/settings.ts";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readConfig } from "../../lib/engines/config.ts";
import { recordedSchema } from "../../lib/loop/run/events.ts";
import { shellWord } from "../../lib/text/phrases.ts";
import { commitAll } from "../loop/project.ts";
import { blocksOf, filesShownIn, PAGES, textOf } from "../support/docs.ts";
import { riffloop } from "../support/host.ts";
import { modelConfig } from "../support/model.ts";
import { filesIn } from "../support/project.ts";
import { PYTHON, RIFFLOOP, run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const FIRST_RUN = "docs/first-run.md";
const COMMAND = /^(riffloop |deno run -A \w+\.ts|(LOOP_\w+=('.*'|\S+) )*\.\/loop\.sh)/;

// An agent for loop.sh that needs a person at once.
const BLOCKED = "<promise>BLOCKED</promise>";

// One that first finishes a task, so that there is a commit to undo.
const ONE_TASK_AGENT = String.raw`
task() { printf '{"id": "%s", "title": "Work", "passes": false}' $1; }
case $LOOP_PHASE$LOOP_TASK in
  plan) echo "{\"tasks\": [$(task T-003), $(task T-004)]}" >output/plan.json ;;
  buildT-003) echo done >work.txt; sed -i '0,/false/s//true/' output/plan.json ;;
  *) echo '${BLOCKED}' ;;
esac`;

// Sets up what a page takes for granted.
const GIVEN = {
  "docs/branches.md"(project) {
    project.write("riffloop.yaml", "engines: { claude: { command: [sh, agent.sh] } }");
    project.write("agent.sh", ONE_TASK_AGENT);
    return commitAll(project);
  },
  // Its examples name servers, which `doctor` would try to reach.
  "docs/engines.md": (project) => project.write("riffloop.yaml", modelConfig("claude", "codex")),
  "docs/scripting.md": commitAll,
  "docs/troubleshooting.md": (project) => project.shell("./loop.sh"),
  "docs/week.md": (project) =>
    withFinishedRuns(project, { "leap-years": "Leap years", zones: "Dates may have a time zone" }),
};

// What each program in docs/scripting.md prints. Its engines are stand-ins, and its agents ask for a person.
const PRINTED = {
  "first_idea.ts": /You picked[^]*Talk \w+/,
  "batch.ts": /^(Faster (builds|reviews) done\n){2}3\n$/m,
  "write_loop.ts": /^waiting\ndone\n$/,
  "patch_loop.ts": /^\+KEY_OBJECTIVE=.Write a summary.$[^]*\ntrue\ntrue\n$/m,
  "overnight.ts": /^plan ok\nsummary blocked 2\n$/,
  "weekend.ts": /^Read week numbers blocked\nRead time zones blocked\n$/,
  "council.ts": /^Talk \w+/,
  "parrot.ts": /Converged naturally[^]*\d+ letters\./,
};

async function withFinishedRuns(project, objectives) {
  project.write("riffloop.yaml", "engines: { claude: { command: [sh, agent.sh] } }");
  project.write("agent.sh", "echo [] >output/plan.json");
  project.write("bin/npm", "#!/bin/sh\ntest -s agent.sh\n", { mode: 0o755 });
  await commitAll(project);
  for (const [name, objective] of Object.entries(objectives)) {
    const line =
      `riffloop loop start '${objective}' --name ${name} --check 'npm test' --no-proof --yes`;
    const { code, stdout, stderr } = await project.type(line);
    assert.equal(code, 0, stdout + stderr);
  }
}

async function projectForDocs() {
  const project = scratch({
    "README.md": "A project.",
    "riffloop.yaml": modelConfig("claude", "codex", "agy"),
    "my_agent.py": `print("${BLOCKED}")`,
  });
  const launcher = (command) => `#!/bin/sh\nexec ${command.map(shellWord).join(" ")} "$@"\n`;
  const programs = {
    riffloop: launcher(RIFFLOOP),
    deno: launcher([Deno.execPath()]),
    npx: launcher([Deno.execPath()]).replace("exec", "shift 2\nexec"),
    python3: launcher([PYTHON]),
    // These hide any real ones from `doctor`.
    ...Object.fromEntries(
      [...BUILT_INS.keys(), "phone-a-friend"].map((name) => [name, "#!/bin/sh\necho 99.0.0\n"]),
    ),
  };
  for (const [name, text] of Object.entries(programs)) {
    project.write(`bin/${name}`, text, { mode: 0o755 });
  }
  Deno.symlinkSync(ROOT, project.path("riffloop"));
  const PATH = `${project.path("bin")}:/usr/bin:/bin`;
  const place = {
    cwd: project.dir,
    env: { ...Deno.env.toObject(), PATH, OLLAMA_HOST: "127.0.0.1:1" },
  };
  await riffloop("init", place);
  const shell = (code) => run(["sh", "-c", code], place);

  /** The host runs a plain riffloop command, with the words that a shell makes of it. */
  async function type(line) {
    if (!/^riffloop [^|<>&]*$/.test(line)) return await shell(line);
    const { stdout } = await shell(`printf '%s\\0' ${line}`);
    return await riffloop(stdout.split("\0").slice(1, -1), place);
  }
  return { ...project, shell, type };
}

describe("the docs", () => {
  for (const page of PAGES) {
    const commands = blocksOf(page).filter(([, language]) => language === "sh")
      .flatMap(([, , code]) => code.split("\n")).filter((line) => COMMAND.test(line));
    if (commands.length === 0 || page === FIRST_RUN) continue;

    it(`show commands that run: ${page}`, async () => {
      using project = await projectForDocs();
      for (const [name, content] of filesShownIn(page)) project.write(name, content);
      await GIVEN[page]?.(project);
      for (const command of commands) {
        const { code, stdout, stderr } = await project.type(command);
        const waits = /\.\/loop\.sh|loop start|manual|interview --(from|name)/.test(command);
        assert.equal(code, waits ? 3 : 0, `${command}\n${stdout}${stderr}`);
        if (command.startsWith("deno")) assert.match(stdout, PRINTED[command.split(" ")[3]]);
      }
    });
  }

  it("walk through a first run, which prints what they show", async () => {
    using project = await projectForDocs();
    const codeIn = (wanted) =>
      blocksOf(FIRST_RUN).filter(([, language]) => language === wanted).map(([, , code]) => code);
    const { code, stdout, stderr } = await project.shell(`set -e
      export TMPDIR="$PWD" XDG_STATE_HOME="$PWD/state" GIT_CONFIG_GLOBAL="$PWD/gitconfig"
      git config --global user.name Test && git config --global user.email test@example.com
      cd riffloop
      ${codeIn("sh").join("")}`);
    assert.equal(code, 0, stdout + stderr);
    const steady = (text) => text.replace(/ +[\d.]+ s |\b[\da-f]{7}\b/g, " ");
    for (const shown of codeIn("text")) assert.ok(steady(stdout).includes(steady(shown)), stdout);
  });

  it("show a batch that retries what failed, and pays for nothing twice", async () => {
    using project = await projectForDocs();
    project.write(...filesShownIn("docs/scripting.md").find(([name]) => name === "batch.ts"));
    const failsToSumUp = [
      "sh",
      "-c",
      "! grep -q open_threads && printf 'ANSWER: A\\nQUESTION: B?'",
    ];
    const engine = { command: failsToSumUp };
    project.write("riffloop.yaml", JSON.stringify({ engines: { claude: engine, codex: engine } }));
    assert.match((await project.shell("deno run -A batch.ts")).stdout, /done\n2\n$/);
    project.write("riffloop.yaml", modelConfig("claude", "codex"));
    assert.match((await project.shell("deno run -A batch.ts")).stdout, PRINTED["batch.ts"]);
    assert.equal(project.read("calls.log"), "claude summary\nclaude summary\n");
  });

  it("quote only messages that riffloop has, in troubleshooting", () => {
    const source = ["lib", "templates"].flatMap((it) => Object.values(filesIn(join(ROOT, it))))
      .join();
    const messages = textOf("docs/troubleshooting.md").match(/(?<=^- `)[^`]+/gm);
    const missing = messages.flatMap((it) => it.split("…")).filter((it) => !source.includes(it));
    assert.deepEqual(missing, []);
  });

  it("have at most 22,000 words", () => {
    const words = PAGES.map(textOf).join("").match(/\S+/g).length;
    assert.ok(words <= 22_000, `They have ${words}.`);
  });

  it("are all in the README's table", () => {
    const listed = textOf("README.md").match(/(?<=^\| \[[\w-]+\]\()[^)]+/gm);
    assert.deepEqual(["README.md", ...listed].sort(), PAGES.toSorted());
  });

  it("name every export, and run every program, in scripting", () => {
    const page = "docs/scripting.md";
    const names = textOf("mod.ts").match(/(?<=^export (type )?\{)[^}]+/gm).join().match(/\w+/g);
    const words = new Set(textOf(page).match(/\w+/g));
    assert.deepEqual(names.filter((name) => !words.has(name)), []);
    const programs = Object.keys(PRINTED);
    assert.deepEqual(filesShownIn(page).map(([name]) => name), programs);
    assert.deepEqual([...new Set(textOf(page).match(/(?<=^deno run -A )\S+/gm))], programs);
  });

  it("name each type of line in a run's record", () => {
    const section = textOf("docs/formats.md").split("### The record")[1].split("\n## ")[0];
    const types = recordedSchema.options.map(({ shape }) => shape.type.value);
    assert.deepEqual(types.filter((type) => !section.includes(`\`${type}\``)), []);
  });

  it("open each page with something to run", () => {
    for (const page of PAGES) assert.match(textOf(page).split("\n## ")[0], /^```sh$/m, page);
  });

  it("name only source files that exist", () => {
    for (const page of PAGES) {
      for (const path of textOf(page).match(/(?<=`)(lib\/|tests\/\w+\/)[\w./-]*(?=`)/g) ?? []) {
        assert.ok(existsSync(join(ROOT, path)), `${page} names ${path}`);
      }
    }
  });

  it("show a riffloop.yaml that is valid", () => {
    const [, , yaml] = blocksOf("docs/engines.md").find(([, language]) => language === "yaml");
    using project = scratch({ "riffloop.yaml": yaml });
    assert.equal(readConfig(project.dir).engines.qwen.type, "ollama");
  });

  it("have each built-in engine in their tables, as --help has it", () => {
    const rowsFor = (page, name) =>
      textOf(page).split("\n").filter((row) => row.startsWith(`| \`${name}\` `));
    for (const [name, adapter] of BUILT_INS) {
      assert.equal(rowsFor("docs/engines.md", name).length, 3, name);
      assert.ok(
        rowsFor("docs/engines.md", name).join().replaceAll("\\", "").includes(
          adapter.install ?? "",
        ),
        name,
      );
      assert.match(help("rally"), new RegExp(`ENGINE is [^.]*\\b${name},`));
      assert.equal(rowsFor("docs/agents.md", name).length, adapter.work ? 1 : 0, name);
      assert.equal(
        new RegExp(`AGENT is [^.]*\\b${name}\\b`).test(help("loop run")),
        Boolean(adapter.work),
        name,
      );
    }
  });

  it("have each setting of the loop in its table", () => {
    assert.deepEqual(textOf("docs/loop.md").match(/(?<=^\| `)LOOP_\w+/gm), Object.keys(SETTINGS));
  });

  it("link only to files and headings that exist", () => {
    const anchor = (title) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
    for (const page of [...PAGES, "CHANGELOG.md"]) {
      for (const [, path, heading] of textOf(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
        const target = path ? join(dirname(page), path) : page;
        assert.ok(existsSync(join(ROOT, target)), `${page} links to ${path}`);
        const headings = heading && textOf(target).match(/(?<=^#+ ).*/gm).map(anchor);
        assert.ok(!heading || headings.includes(heading), `${page} links to ${path}#${heading}`);
      }
    }
  });
});
