import { tokenize } from "../answers/code/tokenize.ts";
import { modelRunBy } from "../answers/code_problem.ts";
import type { Harness } from "./harness.ts";
import { GUARD, isPlaceholder } from "./placeholder.ts";

/** A problem stops a loop or falsifies a gate. A warning is something that a person may intend. */
export interface Findings {
  problems: string[];
  warnings: string[];
}

const PROMPTS = ["gen_plan_prompt", "gen_build_prompt", "gen_replan_prompt"];
const GATES = ["verify", "verify_objective"];
const NEEDED = ["KEY_OBJECTIVE", "_objective_block", ...PROMPTS, ...GATES];

/** What is amiss in a harness's symbols, as far as reading them can tell. */
export function findingsIn(harness: Harness): Findings {
  const has = (name: string) => harness.definitionsOf(name).length > 0;
  const codeOf = (name: string) =>
    harness.definitionsOf(name).at(-1)?.body?.map((it) => harness.textOf(it)).join("\n") ?? "";
  const phases = phasesOf(harness).map((phase) => `gen_${phase}_prompt`);
  const block = codeOf("_objective_block");
  const isLong = /\bgen_objective\b/.test(block);
  const hasLine = harness.definitionsOf("KEY_OBJECTIVE").some((it) =>
    /=['"]*[^'"]/.test(harness.textOf(it))
  );
  const isUnchecked = codeOf("verify_objective").includes(GUARD) ||
    harness.definitionsOf("verify_objective").some((it) => it.body && isPlaceholder(harness, it));
  const needed = [...NEEDED, ...phases, ...isLong ? ["gen_objective"] : []];

  const problems = [
    ...needed.filter((name) => !has(name)).map((name) =>
      `${name} is used but not defined. Add it.`
    ),
    ...clashesIn(harness),
    ...GATES.flatMap((gate) => {
      const model = modelRunBy(codeOf(gate));
      return model ? `${gate}() runs ${model}, but a gate never calls a model. Remove that.` : [];
    }),
  ];
  const warnings = [
    ...PROMPTS.filter((name) => has(name) && !codeOf(name).includes("_objective_block"))
      .map((name) => `${name}() does not call _objective_block, so it omits the objective.`),
    ...hasLine && block && !block.includes("KEY_OBJECTIVE")
      ? ["_objective_block() does not print $KEY_OBJECTIVE, so no prompt has it."]
      : [],
    ...hasLine && block.includes("KEY_OBJECTIVE=$(gen_objective)")
      ? ["KEY_OBJECTIVE is not used, because the objective comes from gen_objective()."]
      : [],
    ...has("gen_objective") && !isLong
      ? ["_objective_block() does not call gen_objective(), so no prompt has its text."]
      : [],
    ...isUnchecked
      ? [`Nothing checks the objective: verify_objective() still holds the ${GUARD} guard.`]
      : [],
  ];
  return { problems, warnings };
}

/** The names in `POST_PHASES`, less any that only running the script would reveal. */
function phasesOf(harness: Harness): string[] {
  return harness.outline.statements.filter(({ name }) => name === "POST_PHASES")
    .flatMap((list) => tokenize(/=\((.*)\)$/s.exec(harness.textOf(list))?.[1] ?? ""))
    .map(({ text }) => text).filter((name) => /^[\w-]+$/.test(name));
}

/** Bash keeps the last definition of a function, so an earlier one silently does nothing. */
function clashesIn(harness: Harness): string[] {
  const names = harness.outline.statements.filter(({ kind }) => kind === "function");
  return [...new Set(names.map(({ name }) => name!))].flatMap((name) => {
    const all = harness.definitionsOf(name).filter(({ kind }) => kind === "function");
    const lines = all.map(({ start }) => start).join(" and ");
    return all.length > 1 ? `${name}() is defined on lines ${lines}. Rename or delete one.` : [];
  });
}
