// A patch parses the script twice, starts `bash -n`, and reads the result back as answers. On a script
// as short as the blank loop.sh, those fixed costs are most of the time.
import template from "../../templates/loop.sh" with { type: "text" };
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { outline } from "../../lib/loop_script/bash/outline.ts";
import { readScript } from "../../lib/loop_script/bash/read_script.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { medians, ratio } from "./measure.ts";

const ANSWERS = {
  objective: "The report covers all regions",
  objective_checks: [
    { file: "report.md", contains: ["## Conclusion"] },
    { command: "npm test" },
    { count: "regions.json", path: "items", at_least: 10 },
  ],
  deliverables: [{ path: "report.md", format: "markdown" }],
  cycle_checks: [{ syntax: "run.sh" }],
  constraints: { protect: ["tests/"], notes: ["No new dependencies"] },
  post_phases: [{ name: "e2e", task: "Try the report's links" }],
};

/** The template with renamed copies of its own functions among the editable ones. */
function tenTimesAsLong() {
  const functions = outline(template).statements.filter(({ kind }) => kind === "function");
  let helpers = "";
  for (let n = 0; helpers.length < template.length * 9; n++) {
    const { from, to } = functions[n % functions.length];
    helpers += `copy_${n}_${template.slice(from, to)}\n\n`;
  }
  return template.replace(/^gen_plan_prompt\(\)/m, (found) => helpers + found);
}

export default async function () {
  // On a short script, starting `bash -n` costs as much as the parsing, which this ratio is about.
  const formatOne = readScript(`${ROOT}/tests/fixtures/format-1/loop.sh`);
  using folder = scratch({ "loop.sh": template, "long.sh": tenTimesAsLong(), "old.sh": formatOne });
  const [readOld, patchOld, patch, patchLong] = await medians([
    () => outline(readScript(folder.path("old.sh"))),
    () => planPatch(folder.path("old.sh"), ANSWERS),
    () => planPatch(folder.path("loop.sh"), ANSWERS),
    () => planPatch(folder.path("long.sh"), ANSWERS),
  ]);
  return [
    ratio("patching a format-1 script, against an outline of it", [patchOld, readOld], 3),
    ratio("patching a script ten times as long, against the template", [patchLong, patch], 15),
  ];
}
