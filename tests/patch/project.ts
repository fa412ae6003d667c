import { dirname } from "node:path";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { applyPatch } from "../../lib/interview/mod.ts";
import { shellWord } from "../../lib/text/phrases.ts";
import template from "../../templates/loop.sh" with { type: "text" };
import format1 from "../fixtures/format-1/loop.sh" with { type: "text" };
import looprinter from "../fixtures/looprinter.sh" with { type: "text" };
import { PYTHON, RIFFLOOP, run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { assert } from "../support/testing.ts";

export { format1, looprinter, template };

const PATH = `${dirname(PYTHON)}:${Deno.env.get("PATH")}`;

/** For a longer search: FUZZ_RUNS=1000 FUZZ_SEED=7 deno task test tests/patch */
export const SEARCH = {
  seed: Number(Deno.env.get("FUZZ_SEED") ?? 1),
  numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 20),
  endOnFailure: true,
};

/** The fewest answers that an interview accepts. */
export const LEAST = { objective: "The report is done", objective_checks: [{ file: "report.md" }] };

/** An answer to every question. */
export const FULL = {
  objective: "The report covers all regions.",
  kind: "report",
  objective_checks: [
    { file: "report.md", contains: ["## Conclusion"], matches: ["^Total: [0-9]+$"] },
    { command: "make test" },
    { command: 'test "$(wc -l < report.md)" -gt 1' },
    { count: "regions.json", path: "items", at_least: 10 },
    { signal: "output/approved" },
    { custom: '[ -s a.txt ] || gaps+=("a.txt is empty")' },
  ],
  location: "mixed",
  deliverables: [{ path: "summary.md", format: "markdown", tracked: true }],
  cycle_checks: [{ file: "run.sh", executable: true }, { syntax: "a.py" }, { syntax: "a.json" }],
  constraints: {
    protect: ["tests/", "*.lock"],
    follow_patterns: true,
    tools: ["zod"],
    notes: ["No new dependencies"],
  },
  post_phases: [{ name: "e2e", task: "Try the report's links" }],
};

/** A finished plan, with which `verify()` has only the interview's checks to complain of. */
export const FINISHED_PLAN = {
  "output/progress.txt": "T-001 is done\n",
  "output/plan.json": JSON.stringify({
    tasks: [{
      id: "T-001",
      title: "a",
      description: "b",
      targetFile: "c",
      passes: true,
      notes: "",
    }],
  }),
};

/** A scratch folder with a loop.sh to patch and to call. */
export function project(files = {}) {
  const folder = scratch(files);
  const file = folder.path("loop.sh");
  Deno.mkdirSync(folder.path("tests"));
  folder.write("tests/a.lock", "");
  return Object.assign(folder, {
    file,
    script: () => folder.read("loop.sh"),
    async interview(answers, options) {
      const patch = await planPatch(file, answers, options);
      return { patch, ...await applyPatch(patch, options) };
    },
    /** Edits the script as a person would. */
    replace(old, text) {
      assert.notEqual(folder.script().split(old).length, 1, `the script has no ${old}`);
      folder.edit(
        "loop.sh",
        (script) => script.replace(old, (found) => text.split("<old>").join(found)),
      );
    },
    /** Runs `code` with the script's functions defined, and no loop started. */
    async call(code) {
      folder.write(".functions.sh", folder.script().split("\n# RUN\n")[0]);
      const command = ["bash", "-c", `. ./.functions.sh\n${code}`, folder.path("caller")];
      const { stdout, stderr } = await run(command, {
        cwd: folder.dir,
        env: { RIFFLOOP: RIFFLOOP.map(shellWord).join(" "), PATH },
      });
      assert.equal(stderr, "");
      return stdout;
    },
    /** What a gate tells the next planner, or "passes". */
    gate(name = "verify_objective") {
      const said = name === "verify" ? "$BUILD_ERRORS" : "$OBJECTIVE_GAP";
      return folder.call(
        `if ${name} &>/dev/null; then printf passes; else printf %s "${said}"; fi`,
      );
    },
  });
}
