// What earlier releases made, and what programs rely on, must keep working. Never edit a fixture to
// pass these tests, and let the snapshots only grow.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { COMMANDS, COMMON_FLAGS } from "../../lib/cli/commands.ts";
import { parseAnswers } from "../../lib/interview/answers/answers.ts";
import { readLoopStatus } from "../../lib/loop/view/read_loop_status.ts";
import * as riffloop from "../../mod.ts";
import { gitProject } from "../branch/project.ts";
import { needs, project as loopProject } from "../loop/project.ts";
import { ENGINE_ENV } from "../support/engine_env.ts";
import { cliProject, filesIn, project } from "../support/project.ts";
import { DEMO_AGENT, run } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it, snapshot } from "../support/testing.ts";

const FORMAT_1 = join(ROOT, "tests/fixtures/format-1");
const FORMAT_2 = join(ROOT, "tests/fixtures/format-2");
const FORMAT_3 = join(ROOT, "tests/fixtures/format-3");

function frozen(p, fixture = FORMAT_1) {
  cpSync(fixture, p.dir, { recursive: true });
  return p;
}

async function opensWhole(fixture, name) {
  using p = frozen(project(), fixture);
  const session = await riffloop.openSession(name, p.options);
  const { status, stale, result, usage } = await session.run({ refresh: true });
  assert.deepEqual([status, stale, p.calls], ["done", [], []]);
  assert.partialDeepStrictEqual({ result, usage }, p.json(`expected/${name}.json`));
  const sources = (dir) =>
    Object.entries(filesIn(dir)).filter(([path]) => !/(report\.md|merged\.json)$/.test(path));
  assert.deepEqual(sources(p.dir), sources(fixture));
}

/** A scripted project whose loop.sh has the engine of format 1. */
function formatOneLoop(options) {
  const loop = loopProject(options);
  const engineOf = (script) => script.slice(script.search(/^# SETUP/m));
  const old = Deno.readTextFileSync(join(FORMAT_1, "loop.sh"));
  loop.edit("loop.sh", (script) => script.replace(engineOf(script), () => engineOf(old)));
  return loop;
}

/** The path of every field in a JSON value. */
function fieldsOf(value, path = "") {
  if (typeof value !== "object" || value === null) return [path];
  const fields = Array.isArray(value)
    ? [`${path}[]`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))]
    : Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${path}.${key}`));
  return [...new Set(fields)].sort();
}

describe("format 1", () => {
  for (const name of ["rally", "riff", "interview"]) {
    it(`opens the ${name} whole, with no call and nothing stale`, () => opensWhole(FORMAT_1, name));
  }

  it("carries on with the rally and the riff", async () => {
    using p = frozen(project());
    const rally = await riffloop.openSession("rally", p.options);
    assert.equal((await rally.run({ retry: true })).result.roundsCompleted, 2);
    const riff = await riffloop.openSession("riff", p.options);
    await riffloop.addRiffMove(riff, { again: { mode: "expand" } });
    assert.equal((await riff.run()).result.turns.at(-1).ideas[0].id, "a-expand-04");
  });

  it("takes every new move in the riff, and nothing goes stale", async () => {
    using p = frozen(project({}, { "late.md": "A late fact" }));
    const riff = await riffloop.openSession("riff", p.options);
    const said = p.json("sessions/riff/dialogue.json").flatMap(({ reply }) => reply ?? []);
    const moves = [
      { reply: "All of you?", all: true, context: ["late.md"] },
      { reject: true, reason: "Too dear" },
      { conclude: true },
      { again: {} },
    ];
    for (const move of moves) {
      await riffloop.addRiffMove(riff, move);
      const { status, stale } = await riff.run();
      assert.deepEqual([status, stale], ["done", []]);
    }
    const { prompt } = p.calls.at(-1);
    for (const words of [...said, "A late fact", "Too dear"]) {
      assert.ok(prompt.includes(words), words);
    }
  });

  it("puts a round's breakthrough first, and the turns built on that round stay fresh", async () => {
    using p = frozen(project());
    const riff = await riffloop.openSession("riff", p.options);
    const { clusters } = (await riff.read()).result.turns[0].merged;
    const { id } = clusters.findLast(({ label }) => label === "VERIFIED-DIVERGENT");
    assert.notEqual(id, clusters[0].id);
    const file = "sessions/riff/round-1/judgement.json";
    p.write(file, JSON.stringify({ ...p.json(file), breakthrough: id }));
    const { result, stale } = await riff.run();
    assert.deepEqual([result.turns[0].merged.clusters[0].id, stale], [id, []]);
  });

  it("patches, upgrades and runs the loop.sh, keeping its hand edit", async () => {
    using p = frozen(project());
    cpSync(join(ROOT, "demo/project"), p.dir, { recursive: true });
    const file = p.path("loop.sh");
    const answers = parseAnswers(p.read("sessions/interview/answers.yaml"), "answers.yaml");
    assert.equal((await riffloop.planPatch(file, answers)).changed, false);
    await riffloop.applyPatch(await riffloop.planPatch(file, { ...answers, objective: "Anew" }));
    await riffloop.applyPatch(await riffloop.planUpgrade(file));
    assert.match(p.read("loop.sh"), /KEY_OBJECTIVE="Anew"[^]*Prefer small tasks/);
    const env = { LOOP_AGENT: DEMO_AGENT };
    assert.equal((await run(["bash", file, "custom"], { env })).code, 0);
  });

  it("runs the loop.sh untouched, and shows its status", async () => {
    using p = frozen(cliProject());
    cpSync(join(ROOT, "demo/project"), p.dir, { recursive: true });
    const env = { LOOP_AGENT: DEMO_AGENT };
    assert.equal((await run(["bash", p.path("loop.sh"), "custom"], { env })).code, 0);
    assert.partialDeepStrictEqual(await p.state("loop status"), {
      end: { exit: 0 },
      total: { calls: 4 },
    });
  });

  it("plans afresh if the objective is edited after a finished run and an upgrade", async () => {
    using loop = formatOneLoop();
    await loop.scriptExits(0);
    await riffloop.applyPatch(await riffloop.planUpgrade(loop.path("loop.sh")));
    loop.edit("loop.sh", (script) => script.replace("Every file", "A new file"));
    assert.equal((await readLoopStatus(loop.dir)).state, "not started");
    assert.match(await loop.scriptExits(0), /objective has changed/);
    assert.equal(loop.phases(), "plan build plan build");
  });

  it("upgrades a loop.sh in mid-run, even after a power cut, and repeats no task", async () => {
    using loop = formatOneLoop({
      objective: needs("3.txt"),
      agent: `on_plan() { if [ -e 1.txt ]; then write_plan 2 3; else write_plan 1; fi; }
        on_build() { cp working-records/protected.json "$HOME"; work; }`,
    });
    await loop.scriptExits(4, ["custom", "4"]);
    loop.write("working-records/protected.json", loop.home.read("protected.json"));
    await riffloop.applyPatch(await riffloop.planUpgrade(loop.path("loop.sh")));
    assert.match(await loop.scriptExits(0), /^Resuming.*\n.*\n\nCycle 2\n/);
    assert.equal(loop.phases(), "plan build replan build build");
    assert.match(loop.prompt(5), /3\.txt is missing/);
  });
});

describe("format 2", () => {
  for (const name of ["rally", "riff", "interview"]) {
    it(`opens the ${name} whole, with no call and nothing stale`, () => opensWhole(FORMAT_2, name));
  }

  it("carries on with a loop.sh that stopped in its second cycle, and still patches it", async () => {
    using p = cliProject();
    cpSync(join(ROOT, "demo/project"), p.dir, { recursive: true });
    // In the fixture, these two folders have names that git does not ignore.
    const places = { "loop.sh": "loop.sh", run: "output", records: "working-records" };
    for (const [from, to] of Object.entries(places)) {
      cpSync(join(FORMAT_2, from), p.path(to), { recursive: true });
    }
    const env = { ...ENGINE_ENV, LOOP_AGENT: DEMO_AGENT };
    assert.equal((await run(["bash", p.path("loop.sh"), "custom", "1"], { env })).code, 0);
    assert.equal((await p.state("loop status")).total.calls, 4);
    const answers = parseAnswers(
      Deno.readTextFileSync(join(FORMAT_1, "sessions/interview/answers.yaml")),
      "",
    );
    assert.equal((await riffloop.planPatch(p.path("loop.sh"), answers)).changed, false);
  });
});

describe("format 3", () => {
  for (const name of ["rally", "riff", "interview"]) {
    it(`opens the ${name} whole, with no call and nothing stale`, () => opensWhole(FORMAT_3, name));
  }
});

snapshot("the exports of mod.ts", () => {
  const source = Deno.readTextFileSync(join(ROOT, "mod.ts"));
  const types = [...source.matchAll(/export type \{([^}]+)\}/g)].flatMap((m) => m[1].match(/\w+/g));
  return { values: Object.keys(riffloop), types: types.sort() };
});

snapshot(
  "the commands and their flags",
  () =>
    Object.entries(COMMANDS).map(([name, { args = [], flags }]) => {
      const all = Object.entries({ ...flags, ...COMMON_FLAGS });
      return [name, ...args, ...all.map(([flag, { value }]) => `--${flag}${value ? "=" : ""}`)]
        .join(" ");
    }),
);

snapshot("the fields that --json prints", async () => {
  using p = frozen(cliProject());
  const commands = [
    "show rally",
    "show riff",
    "show interview",
    "list",
    "init",
    "loop outline",
    "loop status",
    "loop validate",
  ];
  const fields = {};
  for (const args of [...commands, "loop check --gates", "riff merge sessions/riff/round-1"]) {
    fields[args] = fieldsOf(JSON.parse((await p.riffloop(`${args} --json`)).stdout)).join(" ");
  }
  return fields;
});

snapshot("the fields that --json prints about a run", async () => {
  using loop = await gitProject({ files: { "todo.md": "- [ ] One" } });
  await loop.night(0);
  const fields = {};
  for (
    const args of ["loop report", "loop logs", "loop note A", "loop stop", "loop import todo.md"]
  ) {
    fields[args] = fieldsOf(JSON.parse((await loop.riffloop(`${args} --json`)).stdout)).join(" ");
  }
  return fields;
});

snapshot("the fields that --json prints about named runs", async () => {
  using loop = await gitProject();
  for (const branch of ["riffloop/a", "riffloop/b"]) await loop.night(0, { LOOP_BRANCH: branch });
  const fields = {};
  for (const args of ["loop list", "loop resume a", "loop merge a", "loop discard b"]) {
    fields[args] = fieldsOf(JSON.parse((await loop.riffloop(`${args} --json`)).stdout)).join(" ");
  }
  return fields;
});

snapshot("the settings of loop.sh", async () => {
  const { stdout } = await run(["bash", join(ROOT, "templates/loop.sh"), "--help"], {
    env: ENGINE_ENV,
  });
  return stdout.match(/LOOP_\w+/g);
});
