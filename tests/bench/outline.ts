import { join } from "node:path";
import { LIMITS } from "../../lib/files/limits.ts";
import { outline } from "../../lib/loop_script/bash/outline.ts";
import { readScript } from "../../lib/loop_script/bash/read_script.ts";
import { ROOT } from "../support/scratch.ts";
import { medians, ratio } from "./measure.ts";

function refuse(source) {
  try {
    outline(source);
  } catch (error) {
    if (/the limit of/.test(error.message)) return;
  }
  throw new Error("Cannot time a refusal: the script was not refused for a limit");
}

export default async function () {
  const template = readScript(join(ROOT, "templates/loop.sh"));
  const long = template.repeat(10);
  const tooMuch = [
    "#".repeat(LIMITS.script + 1),
    "$(".repeat(500_000),
    "{\n" + ":\n".repeat(500_000),
  ];
  const [once, tenfold, ...refusals] = await medians([
    () => outline(template),
    () => outline(long),
    ...tooMuch.map((source) => () => refuse(source)),
  ]);
  return [
    ratio("outline of a script ten times as long as loop.sh", [tenfold, once], 15),
    ratio("refusing a script past a limit, against an outline", [Math.max(...refusals), once], 2),
  ];
}
