// What this repository commits must be what its code produces.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseAnswers } from "../../lib/interview/answers/answers.ts";
import { listSessions, openSession, planPatch, planUpgrade } from "../../mod.ts";
import { SCHEMAS } from "../../scripts/schemas.ts";
import { filesIn } from "../support/project.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const read = (path) => Deno.readTextFileSync(join(ROOT, path));

/** Each folder of lib/ may import only from the layers under its own. */
const LAYERS = [
  ["cli"],
  ["project"],
  ["interview"],
  ["riff"],
  ["rally"],
  ["loop"],
  ["loop/view"],
  ["loop/proof"],
  ["loop/tasks"],
  ["loop/agent"],
  ["loop/plan"],
  ["loop/workspace"],
  ["loop/run"],
  ["ecosystems"],
  ["loop_script"],
  ["session"],
  ["engines"],
  ["migrate"],
  ["secrets"],
  ["git"],
  ["process"],
  ["files"],
  ["text", "."],
];

describe("this repository", () => {
  const sources = Object.entries(filesIn(join(ROOT, "lib")));
  const importsOf = (text) =>
    [...text.replace(/^ \*.*/gm, "").matchAll(/(?:from |import\()"([^"]+)"/g)].map((m) => m[1]);

  it("has imports that point one way", () => {
    const layer = (path) =>
      LAYERS.findIndex((names) => names.includes(/^(loop\/)?[^/]+/.exec(dirname(path))[0]));
    for (const [file, text] of sources) {
      assert.notEqual(layer(file), -1, file);
      for (const path of importsOf(text).filter((path) => /^\..*\.ts$/.test(path))) {
        assert.ok(layer(join(dirname(file), path)) >= layer(file), `${file} imports ${path}`);
      }
    }
  });

  it("has no cycle of imports", () => {
    const graph = new Map(sources.map(([file, text]) => [
      file,
      importsOf(text).filter((path) => path.startsWith(".")).map((to) => join(dirname(file), to)),
    ]));
    for (const file of graph.keys()) {
      const reached = new Set(graph.get(file));
      for (const other of reached) graph.get(other)?.forEach((next) => reached.add(next));
      assert.ok(!reached.has(file), `${file} leads back to itself`);
    }
  });

  it("has at most fifteen files in a folder of lib/", () => {
    for (const [folder, files] of Map.groupBy(sources, ([file]) => dirname(file))) {
      assert.ok(files.length <= 15, `${folder} has ${files.length}`);
    }
  });

  it("imports each package in one file, in full, at the version in deno.json", () => {
    const { imports } = JSON.parse(read("deno.json"));
    const packages = sources.flatMap(([, text]) => importsOf(text))
      .filter((name) => !/^(\.|node:)/.test(name));
    assert.deepEqual(packages, [...new Set(packages)]);
    assert.deepEqual(packages.filter((name) => !Object.values(imports).includes(name)), []);
    assert.equal(sources.filter(([, text]) => /\bparseArgs\b/.test(text)).length, 1);
  });

  it("loads no package to import mod.ts or to print help", () => {
    const loaded = new Set(["mod.ts", "lib/cli/main.ts"]);
    for (const file of loaded) {
      assert.match(file, /\.ts$/);
      for (
        const [, path] of read(file).matchAll(
          /^(?:import|export) (?:\{[^}]*\}|\*(?: as \w+)?) from "([^"]+)"/gm,
        )
      ) {
        loaded.add(join(dirname(file), path));
      }
    }
  });

  it("prints and exits only in lib/cli", () => {
    for (const [file, text] of sources.filter(([file]) => !file.startsWith("cli/"))) {
      assert.doesNotMatch(
        text.replace(/^ \*.*/gm, ""),
        /console\.|Deno\.(exit|stdout|stderr)/,
        file,
      );
    }
  });

  it("has a loop.sh made from its interview, with the template's engine", async () => {
    const file = "sessions/own-harness/answers.yaml";
    const script = join(ROOT, "loop.sh");
    assert.equal((await planPatch(script, parseAnswers(read(file), file))).diff, "");
    assert.equal((await planUpgrade(script)).diff, "");
  });

  it("has finished example sessions, which a run leaves as they are", async () => {
    using copy = scratch();
    cpSync(join(ROOT, "sessions"), copy.path("sessions"), { recursive: true });
    const sessions = await listSessions(copy);
    assert.deepEqual(
      new Set(sessions.map(({ kind }) => kind)),
      new Set(["interview", "rally", "riff"]),
    );
    for (const { session } of sessions) {
      const { status, stale } = await (await openSession(session, { dir: copy.dir })).run();
      assert.deepEqual([status, stale], ["done", []]);
    }
    assert.deepEqual(filesIn(copy.path("sessions")), filesIn(join(ROOT, "sessions")));
  });

  it("has the JSON Schemas that `deno task schemas` generates", () => {
    for (const [path, text] of Object.entries(SCHEMAS)) assert.equal(read(path), text);
  });
});
