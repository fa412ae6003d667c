// Where each answer goes in loop.sh.
import type * as z from "../../files/zod.ts";
import { heredocIn, literalOf } from "../../loop_script/bash/bare_code.ts";
import type { Statement } from "../../loop_script/bash/outline.ts";
import {
  arrayOf,
  bashQuoted,
  type Code,
  nested,
  printing,
} from "../../loop_script/bash/quoting.ts";
import { isBlankGate } from "../../loop_script/findings.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import { placeAtEnd, placeAtStart, placeForChecks } from "../../loop_script/patch/marked_block.ts";
import { engineKnows } from "../../migrate/own_engine.ts";
import {
  asWritten,
  objectiveSchema,
  type PartialAnswers,
  phaseNameSchema,
  postPhaseSchema,
  type RunAnswers,
} from "../answers/answers.ts";
import {
  answerIn,
  RUN_SYMBOLS,
  type RunAnswer,
  settingCode,
  unlessUsual,
} from "../answers/run_answers.ts";
import { code, path } from "../answers/values.ts";
import { guessCommands } from "../checks/from_bash.ts";
import { cycleGateChecks, cycleGateCode, objectiveGate, taskCheck } from "../checks/gate_code.ts";
import { isShadowed } from "../checks/given_code.ts";
import { strictCommand } from "../checks/to_bash.ts";
import * as kinds from "./contents.ts";
import { blockPart, type Part, symbolPart } from "./part.ts";
import * as prompts from "./prompt_text.ts";

/** The parts of `script` that follow from `answers`, in the order of the file. */
export function partsOf(script: LoopScript, answers: PartialAnswers): Part[] {
  const { kind, location, deliverables, constraints } = answers;
  const planned = { kind, location, deliverables };
  return [
    ...objectiveParts(script, answers.objective),
    // If the engine ignored the list, having it there would promise otherwise.
    ...engineKnows(script, "PROTECTED_PATHS")
      ? [listPart(script, "PROTECTED_PATHS", { items: constraints?.protect, schema: path() })]
      : [],
    ...runParts(script, answers.run),
    promptPart(script, "gen_plan_prompt", [planned, prompts.deliverablesSection(planned)]),
    promptPart(script, "gen_build_prompt", [constraints, prompts.constraintsSection(constraints)]),
    ...postPhaseParts(script, answers),
    ...gateParts(script, answers),
  ];
}

function objectiveParts(script: LoopScript, objective?: string): Part[] {
  const region = "KEY OBJECTIVE";
  const long = objective?.includes("\n") ? objective : undefined;
  const line = objective && (long ? "" : asWritten(objective));
  const variable = script.need("KEY_OBJECTIVE", region);
  const printer = script.definitionsOf("_objective_block")[0]?.from ?? 0;
  const owner = script.need(
    "_objective_block",
    printer > script.markers.PROMPTS.from ? "PROMPTS" : region,
  );
  const isBlank = /=(["']?)(TODO(:.*)?|)\1$/.test(script.textOf(variable));
  // For a long objective, `_objective_block` assigns to it, so it cannot stay `readonly`.
  const codeOf = (line: string): Code => [
    `${long ? "" : declarer(script, variable)}KEY_OBJECTIVE=${bashQuoted(line)}`,
  ];
  const pointer = ["local KEY_OBJECTIVE", "KEY_OBJECTIVE=$(gen_objective)"];
  const parts = [
    symbolPart(script, "KEY_OBJECTIVE", {
      ...{ region, answers: line, code: codeOf(line ?? ""), isBlank },
      contents: (site) => kinds.valueContents(line, { site, codeOf, valueIn: objectiveIn }),
    }),
    symbolPart(script, "gen_objective", {
      ...{ region, answers: long, after: variable },
      code: long === undefined ? undefined : ["gen_objective() {", `\t${printing(long)}`, "}"],
      contents: (owner) =>
        kinds.functionContents(long, {
          ...{ script, owner, codesOf: (text) => [[printing(text)]] },
          guess: (code) => kinds.validAmong([heredocIn(code)?.text], objectiveSchema),
        }),
    }),
    blockPart(script, owner, {
      ...{ answers: long ? true : undefined, code: pointer, place: placeAtStart },
      contents: (block) =>
        kinds.functionContents(long ? true : undefined, {
          ...{ script, owner: block && owner, block },
          ...{ codesOf: () => [pointer], guess: () => [true] },
        }),
    }),
  ];
  return parts.map((part) => ({ ...part, sharedAnswer: asWritten(objective ?? "") }));
}

function objectiveIn(assignment: string): string | undefined {
  const value = literalOf(assignment.slice(assignment.indexOf("=") + 1));
  const objective = value && objectiveSchema.safeParse(value).data;
  return objective && asWritten(objective);
}

function listPart(
  script: LoopScript,
  name: "PROTECTED_PATHS" | "POST_PHASES",
  { items = [], schema }: { items?: string[]; schema: z.ZodType<string> },
): Part {
  const region = name === "POST_PHASES" ? "POST PHASES" : "KEY OBJECTIVE";
  const site = script.find(name, region);
  const [open, ...rest] = arrayOf(items);
  const code = [`${site ? declarer(script, site) : ""}${name}=${open}`, ...rest];
  return symbolPart(script, name, {
    region,
    answers: items.length > 0 ? items : undefined,
    code: site || items.length > 0 ? code : undefined,
    contents: () => kinds.arrayContents(items, { script, site, schema }),
    isBlank: !site || /=\(\s*\)$/.test(script.textOf(site)),
    // Above any `+=`, which a new definition would otherwise wipe out.
    after: script.statementsIn(region).find((it) => it.name === "KEY_OBJECTIVE") ??
      script.markers[region],
  });
}

function runParts(script: LoopScript, run: RunAnswers = {}): Part[] {
  const region = "KEY OBJECTIVE";
  const after = script.statementsIn(region).findLast(({ name }) => name === "PROTECTED_PATHS");
  return (Object.keys(RUN_SYMBOLS) as (keyof RunAnswers)[]).map((key) => {
    const answers = unlessUsual(key, run[key]);
    const assignment = script.definitionsOf(RUN_SYMBOLS[key]).find(({ body }) => !body);
    const codeOf = (answer: NonNullable<RunAnswer>): Code =>
      settingCode(key, { answer, declarer: assignment ? declarer(script, assignment) : "" });
    return symbolPart<unknown>(script, RUN_SYMBOLS[key], {
      ...{ region, answers, after, isOptional: true },
      code: answers === undefined ? undefined : codeOf(answers),
      contents(site) {
        if (key === "may_change") {
          return kinds.arrayContents(run[key] ?? [], { script, site, schema: path() });
        }
        if (key === "setup") {
          return kinds.functionContents(run[key], {
            ...{ script, owner: site, codesOf: (command) => [[strictCommand(command)]] },
            guess: (text) =>
              kinds.validAmong(guessCommands(text.replace(/;$/, "")), code()).filter((it) =>
                !isShadowed(it, script)
              ),
          });
        }
        return kinds.valueContents(answers, {
          ...{ site, codeOf },
          valueIn: (assignment) => answerIn(assignment, key),
        });
      },
    });
  });
}

/** A block at the end of a prompt. The rest of it is the person's. */
function promptPart<Item>(
  script: LoopScript,
  name: string,
  [answers, section]: [unknown, prompts.PromptSection<Item>],
): Part {
  const owner = script.need(name, "PROMPTS");
  return blockPart(script, owner, {
    answers: section.items.length > 0 ? answers : undefined,
    code: [printing(prompts.sectionText(section))],
    contents: (block) => kinds.sectionContents(section, { script, owner: block && owner, block }),
    place: placeAtEnd,
    isStampedAbove: true,
  });
}

function postPhaseParts(script: LoopScript, { post_phases = [] }: PartialAnswers): Part[] {
  const names = post_phases.map(({ name }) => name);
  const earlier = [...fingerprintsOf(script).keys()]
    .flatMap((symbol) => /^gen_(?!(?:plan|build)_prompt$)(\w+)_prompt$/.exec(symbol)?.[1] ?? []);
  // An engine that ignored BLOCKED would call the agent again without end.
  const canBlock = engineKnows(script, "BLOCKED");
  const codesOf = (phase: typeof post_phases[number]): Code[] =>
    [canBlock, !canBlock].map((canBlock) => [printing(prompts.postPhaseText(phase, { canBlock }))]);
  const phases = [...new Set([...names, ...earlier])].map((name) => {
    const phase = post_phases.find((it) => it.name === name);
    const body = phase && nested(["_objective_block", ...codesOf(phase)[0]!]);
    const guess = (code: string) =>
      kinds.validAmong(
        [{ name, task: prompts.taskIn(heredocIn(code)?.text ?? "") }],
        postPhaseSchema,
      );
    return symbolPart(script, `gen_${name}_prompt`, {
      ...{ region: "POST PHASES", answers: phase },
      code: body && [`gen_${name}_prompt() {`, ...body, "}"],
      contents: (owner) => kinds.functionContents(phase, { script, owner, codesOf, guess }),
    });
  });
  return [listPart(script, "POST_PHASES", { items: names, schema: phaseNameSchema }), ...phases];
}

function gateParts(script: LoopScript, answers: PartialAnswers): Part[] {
  const { objective_checks = [], task_checks = [] } = answers;
  const cycleChecks = cycleGateChecks(answers);
  const verify = script.need("verify", "VERIFY");
  return [
    blockPart(script, verify, {
      answers: cycleChecks[0] && cycleChecks,
      code: cycleGateCode(cycleChecks),
      contents: (block) =>
        kinds.checkContents(cycleChecks, {
          script,
          owner: block && verify,
          block,
          faults: "errors",
        }),
      place: placeForChecks,
    }),
    symbolPart(script, "verify_task", {
      ...{ region: "VERIFY", answers: task_checks[0] && task_checks, isOptional: true },
      code: task_checks[0] && taskCheck(task_checks),
      contents: (owner) => kinds.checkContents(task_checks, { script, owner, faults: "errors" }),
    }),
    symbolPart(script, "verify_objective", {
      ...{ region: "VERIFY OBJECTIVE", answers: objective_checks[0] && objective_checks },
      code: objectiveGate(objective_checks),
      contents: (owner) => kinds.checkContents(objective_checks, { script, owner, faults: "gaps" }),
      isBlank: isBlankGate(script, script.need("verify_objective", "VERIFY OBJECTIVE")),
    }),
  ];
}

/** The `readonly ` or `export ` that a person put before an assignment. */
function declarer(script: LoopScript, assignment: Statement): string {
  return script.textOf(assignment).split(`${assignment.name}=`)[0]!;
}
