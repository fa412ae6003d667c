// Where each answer goes in loop.sh.
import type { Statement } from "../../loop_script/bash/outline.ts";
import { arrayOf, type Code, printing, quoted, word } from "../../loop_script/bash/quoting.ts";
import { isPlaceholder } from "../../loop_script/findings.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import { placeAtStart, placeForChecks } from "../../loop_script/patch/marked_block.ts";
import { engineKnows } from "../../migrate/own_engine.ts";
import { type Answers, asWritten, type RunAnswers } from "../answers/answers.ts";
import { RUN_SYMBOLS, type RunAnswer, unlessUsual } from "../answers/run_answers.ts";
import { cycleGateChecks, cycleGateCode, objectiveGate, taskCheck } from "../checks/gate_code.ts";
import { commandIn } from "../checks/to_bash.ts";
import { blockPart, optionalPart, promptPart, symbolPart } from "./part_shapes.ts";
import { constraintsText, deliverablesText, postPhaseText } from "./prompt_text.ts";
import type { Part } from "./verdict.ts";

/** The parts of `script` that follow from `answers`, in the order of the file. */
export function partsOf(script: LoopScript, answers: Answers): Part[] {
  const { kind, location, deliverables, constraints } = answers;
  return [
    ...objectiveParts(script, answers.objective),
    // If the engine ignored the list, having it there would promise otherwise.
    ...engineKnows(script, "PROTECTED_PATHS")
      ? [listPart(script, "PROTECTED_PATHS", constraints?.protect)]
      : [],
    ...runParts(script, answers),
    promptPart(script, "gen_plan_prompt", {
      text: deliverablesText(answers),
      answers: { kind, location, deliverables },
    }),
    promptPart(script, "gen_build_prompt", {
      text: constraintsText(answers),
      answers: constraints,
    }),
    ...postPhaseParts(script, answers),
    cycleGatePart(script, answers),
    ...taskCheckParts(script, answers),
    objectiveGatePart(script, answers),
  ];
}

function objectiveParts(script: LoopScript, objective: string): Part[] {
  const region = "KEY OBJECTIVE";
  const isLong = objective.includes("\n");
  const line = isLong ? "" : asWritten(objective);
  const variable = script.need("KEY_OBJECTIVE", region);
  const printer = script.definitionsOf("_objective_block")[0]?.from ?? 0;
  const block = script.need(
    "_objective_block",
    printer > script.markers.PROMPTS.from ? "PROMPTS" : region,
  );
  return [
    symbolPart(script, "KEY_OBJECTIVE", {
      region,
      answers: line,
      // For a long objective, `_objective_block` assigns to it, so it cannot stay `readonly`.
      code: [`${isLong ? "" : declarer(script, variable)}KEY_OBJECTIVE=${quoted(line)}`],
      isBlank: /=(["']?)(TODO(:.*)?|)\1$/.test(script.textOf(variable)),
    }),
    symbolPart(script, "gen_objective", {
      region,
      answers: isLong ? objective : undefined,
      code: isLong ? ["gen_objective() {", `\t${printing(objective)}`, "}"] : undefined,
      after: variable,
    }),
    blockPart(script, block, {
      answers: isLong || undefined,
      code: ["local KEY_OBJECTIVE", "KEY_OBJECTIVE=$(gen_objective)"],
      place: placeAtStart,
    }),
  ];
}

function listPart(
  script: LoopScript,
  name: "PROTECTED_PATHS" | "POST_PHASES",
  items: string[] = [],
): Part {
  const region = name === "POST_PHASES" ? "POST PHASES" : "KEY OBJECTIVE";
  const site = script.find(name, region);
  const [open, ...rest] = arrayOf(items);
  const code = [`${site ? declarer(script, site) : ""}${name}=${open}`, ...rest];
  return symbolPart(script, name, {
    region,
    answers: items.length > 0 ? items : undefined,
    code: site || items.length > 0 ? code : undefined,
    isBlank: !site || /=\(\s*\)$/.test(script.textOf(site)),
    // Above any `+=`, which a new definition would otherwise wipe out.
    after: script.statementsIn(region).find((it) => it.name === "KEY_OBJECTIVE") ??
      script.markers[region],
  });
}

function postPhaseParts(script: LoopScript, { post_phases = [] }: Answers): Part[] {
  const region = "POST PHASES";
  const phases = new Map(post_phases.map((phase) => [`gen_${phase.name}_prompt`, phase]));
  const earlier = [...fingerprintsOf(script).keys()].filter((name) =>
    /^gen_(?!(plan|build)_prompt$)\w+_prompt$/.test(name)
  );
  const prompts = [...new Set([...phases.keys(), ...earlier])].map((name) => {
    const phase = phases.get(name);
    // An engine that ignored BLOCKED would call the agent again without end.
    const text = phase && postPhaseText(phase, { canBlock: engineKnows(script, "BLOCKED") });
    const code = text === undefined
      ? undefined
      : [`${name}() {`, "\t_objective_block", `\t${printing(text)}`, "}"];
    return symbolPart(script, name, { region, answers: phase, code });
  });
  return [listPart(script, "POST_PHASES", post_phases.map(({ name }) => name)), ...prompts];
}

function cycleGatePart(script: LoopScript, answers: Answers): Part {
  const checks = cycleGateChecks(answers);
  return blockPart(script, script.need("verify", "VERIFY"), {
    answers: checks.length > 0 ? checks : undefined,
    code: cycleGateCode(checks),
    place: placeForChecks,
  });
}

function taskCheckParts(script: LoopScript, { task_checks = [] }: Answers): Part[] {
  const answers = task_checks.length > 0 ? task_checks : undefined;
  return optionalPart(script, "verify_task", {
    region: "VERIFY",
    answers,
    code: answers && taskCheck(answers),
  });
}

/** Each setting gives way to one in the environment, as in `LOOP_JOBS=3 ./loop.sh`. */
function runParts(script: LoopScript, { run = {} }: Answers): Part[] {
  const region = "KEY OBJECTIVE";
  const after = script.definitionsOf("PROTECTED_PATHS").find((it) =>
    script.statementsIn(region).includes(it)
  );
  return Object.entries(RUN_SYMBOLS).flatMap(([key, name]) => {
    const answers = unlessUsual(key, run[key as keyof RunAnswers]);
    const code = answers === undefined ? undefined : settingCode(name, answers);
    return optionalPart(script, name, { region, answers, code, after });
  });
}

function settingCode(name: string, answer: NonNullable<RunAnswer>): Code {
  if (Array.isArray(answer) && name === RUN_SYMBOLS.writable) {
    // A path in the environment joins these, as a person sets one to allow more.
    return [`${name}=\${${name}:+$${name}:}${word(answer.join(":"))}`];
  }
  if (Array.isArray(answer)) {
    // Without `export`, ShellCheck takes it for unused.
    const [open, ...rest] = arrayOf(answer);
    return [`export ${name}=${open}`, ...rest];
  }
  if (name === RUN_SYMBOLS.setup) return [`${name}() {`, `\t${commandIn(`${answer}`)}`, "}"];
  const value = typeof answer === "boolean" ? Number(answer) : answer;
  const isAuto = name === RUN_SYMBOLS.branch && answer === true;
  return [`${name}=\${${name}-${word(isAuto ? "auto" : `${value}`)}}`];
}

function objectiveGatePart(script: LoopScript, { objective_checks }: Answers): Part {
  const region = "VERIFY OBJECTIVE";
  return symbolPart(script, "verify_objective", {
    region,
    answers: objective_checks,
    code: objectiveGate(objective_checks),
    isBlank: isPlaceholder(script, script.need("verify_objective", region)),
  });
}

/** The `readonly ` or `export ` that a person put before an assignment. */
function declarer(script: LoopScript, assignment: Statement): string {
  return script.textOf(assignment).split(`${assignment.name}=`)[0]!;
}
