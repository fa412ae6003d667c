// Where each answer goes in loop.sh.
import type { Answers } from "../answers/answers.ts";
import type { Statement } from "../shell/outline.ts";
import { cycleGateChecks, cycleGateCode, objectiveGate } from "./gate_code.ts";
import type { Harness } from "./harness.ts";
import { placeAtStart, placeForChecks } from "./marked_block.ts";
import type { Part } from "./part.ts";
import { blockPart, promptPart, symbolPart } from "./part_shapes.ts";
import { isPlaceholder } from "./placeholder.ts";
import { constraintsText, deliverablesText, postPhaseText } from "./prompt_text.ts";
import { arrayOf, printing, quoted } from "./shell_text.ts";
import { stampsOf } from "./stamp.ts";

/** The parts of `harness` that follow from `answers`, in the order of the file. */
export function partsOf(harness: Harness, answers: Answers): Part[] {
  const { kind, location, deliverables, constraints } = answers;
  return [
    ...objectiveParts(harness, answers.objective),
    // A looprinter engine would ignore the list, and having it there would promise otherwise.
    ...harness.format ? [listPart(harness, "PROTECTED_PATHS", constraints?.protect)] : [],
    promptPart(harness, "gen_plan_prompt", {
      text: deliverablesText(answers),
      answers: { kind, location, deliverables },
    }),
    promptPart(harness, "gen_build_prompt", {
      text: constraintsText(answers),
      answers: constraints,
    }),
    ...postPhaseParts(harness, answers),
    cycleGatePart(harness, answers),
    objectiveGatePart(harness, answers),
  ];
}

function objectiveParts(harness: Harness, objective: string): Part[] {
  const region = "KEY OBJECTIVE";
  const isLong = objective.includes("\n");
  const line = isLong ? "" : objective.replace(/(?<=[^\s.])[.。]$/, "");
  const variable = harness.need("KEY_OBJECTIVE", region);
  const printer = harness.definitionsOf("_objective_block")[0]?.from ?? 0;
  const block = harness.need(
    "_objective_block",
    printer > harness.markers.PROMPTS.from ? "PROMPTS" : region,
  );
  return [
    symbolPart(harness, "KEY_OBJECTIVE", {
      region,
      answers: line,
      // For a long objective, `_objective_block` assigns to it, so it cannot stay `readonly`.
      code: [`${isLong ? "" : declarer(harness, variable)}KEY_OBJECTIVE=${quoted(line)}`],
      isBlank: /=(["']?)(TODO(:.*)?|)\1$/.test(harness.textOf(variable)),
    }),
    symbolPart(harness, "gen_objective", {
      region,
      answers: isLong ? objective : undefined,
      code: isLong ? ["gen_objective() {", `\t${printing(objective)}`, "}"] : undefined,
      after: variable,
    }),
    blockPart(harness, block, {
      answers: isLong || undefined,
      code: ["local KEY_OBJECTIVE", "KEY_OBJECTIVE=$(gen_objective)"],
      place: placeAtStart,
    }),
  ];
}

function listPart(
  harness: Harness,
  name: "PROTECTED_PATHS" | "POST_PHASES",
  items: string[] = [],
): Part {
  const region = name === "POST_PHASES" ? "POST PHASES" : "KEY OBJECTIVE";
  const site = harness.find(name, region);
  const [open, ...rest] = arrayOf(items);
  const code = [`${site ? declarer(harness, site) : ""}${name}=${open}`, ...rest];
  return symbolPart(harness, name, {
    region,
    answers: items.length > 0 ? items : undefined,
    code: site || items.length > 0 ? code : undefined,
    isBlank: !site || /=\(\s*\)$/.test(harness.textOf(site)),
    // Above any `+=`, which a new definition would otherwise wipe out.
    after: harness.statementsIn(region).find((it) => it.name === "KEY_OBJECTIVE") ??
      harness.markers[region],
  });
}

function postPhaseParts(harness: Harness, { post_phases = [] }: Answers): Part[] {
  const region = "POST PHASES";
  const phases = new Map(post_phases.map((phase) => [`gen_${phase.name}_prompt`, phase]));
  const earlier = [...stampsOf(harness).keys()].filter((name) =>
    /^gen_(?!(plan|build)_prompt$)\w+_prompt$/.test(name)
  );
  const prompts = [...new Set([...phases.keys(), ...earlier])].map((name) => {
    const phase = phases.get(name);
    const code = phase &&
      [`${name}() {`, "\t_objective_block", `\t${printing(postPhaseText(phase))}`, "}"];
    return symbolPart(harness, name, { region, answers: phase, code });
  });
  return [listPart(harness, "POST_PHASES", post_phases.map(({ name }) => name)), ...prompts];
}

function cycleGatePart(harness: Harness, answers: Answers): Part {
  const checks = cycleGateChecks(answers);
  return blockPart(harness, harness.need("verify", "VERIFY"), {
    answers: checks.length > 0 ? checks : undefined,
    code: cycleGateCode(checks),
    place: placeForChecks,
  });
}

function objectiveGatePart(harness: Harness, { objective_checks }: Answers): Part {
  const region = "VERIFY OBJECTIVE";
  return symbolPart(harness, "verify_objective", {
    region,
    answers: objective_checks,
    code: objectiveGate(objective_checks),
    isBlank: isPlaceholder(harness, harness.need("verify_objective", region)),
  });
}

/** The `readonly ` or `export ` that a person put before an assignment. */
function declarer(harness: Harness, assignment: Statement): string {
  return harness.textOf(assignment).split(`${assignment.name}=`)[0]!;
}
