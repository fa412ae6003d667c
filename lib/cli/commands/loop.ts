import { dirname } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { applyPatch } from "../../interview/mod.ts";
import * as script from "../../loop_script/mod.ts";
import type { Patch } from "../../loop_script/patch/patch.ts";
import { LOOP_SH, PLAN } from "../../loop_script/paths.ts";
import { command } from "../../session/command_line.ts";
import { paragraph } from "../../text/document.ts";
import { shellWord } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";
import { chosenRun } from "../loop_options.ts";
import { print } from "../terminal/print.ts";

/** `riffloop loop check` */
export async function check(invocation: Invocation): Promise<Output> {
  const { checkLoop, describeLoopCheck } = await import("../../loop/check_loop.ts");
  const options = { gates: invocation.has("gates"), signal: invocation.signal };
  const result = await checkLoop(fileOf(invocation), options);
  return { json: result, blocks: describeLoopCheck(result), exitCode: result.sound ? 0 : 1 };
}

/** `riffloop loop validate`, which stands in for `validate_plan` outside a run. */
export async function validate(invocation: Invocation): Promise<Output> {
  const { readPlan } = await import("../../loop/plan/plan_file.ts");
  const { faultsOf } = await import("../../loop/plan/parse_plan.ts");
  const { findRun, loopFolder, planPathOf } = await import("../../loop/workspace/find_run.ts");
  const folder = exists(PLAN) ? "." : loopFolder(".");
  const found = await findRun(folder, chosenRun(invocation));
  const faults = faultsOf(readPlan(planPathOf(found)));
  if (faults && !invocation.has("json")) print(Deno.stdout, `${faults}\n`);
  return {
    json: { faults: faults ? faults.split("\n") : [] },
    blocks: [],
    exitCode: faults ? 1 : 0,
  };
}

/** `riffloop loop outline` */
export async function outline({ args: [file = LOOP_SH] }: Invocation): Promise<Output> {
  const functions = await script.outlineScript(file);
  const rows = functions.map(({ name, start, end }) => [name, `${start}–${end}`]);
  const none = paragraph(`${file} has no top-level functions.`);
  return {
    json: { functions },
    blocks: [rows.length > 0 ? { table: [["Function", "Lines"], ...rows] } : none],
  };
}

/** `riffloop loop set` */
export async function set(invocation: Invocation): Promise<Output> {
  const from = invocation.value("from");
  if (!from) throw new InputError("Cannot set a symbol: give its definition with --from FILE");
  const options = {
    symbol: invocation.args[0]!,
    definition: readText(from),
    force: invocation.has("force"),
  };
  return await write(invocation, await script.planSymbol(fileOf(invocation), options));
}

/** `riffloop loop upgrade` */
export async function upgrade(invocation: Invocation): Promise<Output> {
  return await write(invocation, await script.planUpgrade(fileOf(invocation)));
}

/** `riffloop loop vendor` */
export async function vendor(invocation: Invocation): Promise<Output> {
  const { vendorEngine } = await import("../../loop_script/launcher/vendor.ts");
  const folder = shownPath(await vendorEngine(dirname(fileOf(invocation))));
  const said =
    `Copied riffloop to ${folder}/. Commit it, and the script runs wherever there is Deno or npx:`;
  return { json: { folder }, blocks: [paragraph(said), command(`git add ${shellWord(folder)}`)] };
}

function fileOf(invocation: Invocation): string {
  return invocation.value("file") ?? LOOP_SH;
}

async function write(invocation: Invocation, patch: Patch): Promise<Output> {
  const { changed, diff } = patch;
  const file = shownPath(patch.file);
  const applied = invocation.has("dry-run") ? undefined : await applyPatch(patch);
  const backup = applied?.backup && shownPath(applied.backup);
  const notes = [...patch.notes, ...applied?.notes ?? []];
  const outcome = applied ? `Patched ${file}. The old one is ${backup}.` : "Nothing was written.";
  return {
    json: { file, changed, written: changed && Boolean(applied), backup, notes, diff },
    blocks: [
      { verbatim: diff, language: "diff" },
      { list: notes },
      paragraph(changed ? outcome : `${file} needs no change.`),
    ],
  };
}
