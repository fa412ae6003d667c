import { arrayWords, literalOf } from "./bash/bare_code.ts";
import { controlFlow, type SimpleCommand } from "./bash/control_flow.ts";
import type { Statement } from "./bash/outline.ts";
import { modelRunBy } from "./bash/programs_in.ts";
import { GATES, PROMPTS, TASK_CHECK } from "./hook_names.ts";
import type { LoopScript } from "./loop_script.ts";
import { canFail, reportIn } from "./patch/marked_block.ts";
import { GUARD } from "./regions.ts";

/** A problem stops a loop or falsifies a gate. A warning is something that a person may intend. */
export interface ScriptFindings {
  problems: string[];
  warnings: string[];
}

const CHECKS = [...GATES, TASK_CHECK];
const NEEDED = ["KEY_OBJECTIVE", "_objective_block", ...PROMPTS, ...GATES];

/** How a command starts, or what it names, if it is plainly meant as a check. */
const LOOKS_LIKE_CHECK =
  /^(\[\[?|test|grep|diff|cmp) |^[\w ./-]*\b(test|pytest|lint|check|tsc)\b[\w ./-]*$/;

/** What is amiss in a script's symbols, as far as reading them can tell. */
export function findingsIn(script: LoopScript): ScriptFindings {
  const has = (name: string) => script.definitionsOf(name).length > 0;
  const codeOf = (name: string) =>
    script.definitionsOf(name).at(-1)?.body?.map((it) => script.textOf(it)).join("\n") ?? "";
  const phases = itemsOf(script, "POST_PHASES").filter((name) => /^[\w-]+$/.test(name)).map((
    phase,
  ) => `gen_${phase}_prompt`);
  const block = codeOf("_objective_block");
  const isLong = /\bgen_objective\b/.test(block);
  const hasLine = script.definitionsOf("KEY_OBJECTIVE").some((it) =>
    /=['"]*[^'"]/.test(script.textOf(it))
  );
  const isUnchecked = codeOf("verify_objective").includes(GUARD) ||
    script.definitionsOf("verify_objective").some((it) => it.body && isBlankGate(script, it));
  const needed = [...NEEDED, ...phases, ...isLong ? ["gen_objective"] : []];

  const problems = [
    ...needed.filter((name) => !has(name)).map((name) =>
      `${name} is used but not defined. Add it.`
    ),
    ...clashesIn(script),
    ...CHECKS.flatMap((gate) => {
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
    ...CHECKS.filter((gate) => forgetsToFail(codeOf(gate))).map((gate) =>
      `${gate}() sets a reason for failing, but always returns 0, and so passes. Add "return 1".`
    ),
    ...CHECKS.flatMap((gate) => unreportedIn(script, gate)),
    ...isUnchecked
      ? [`Nothing checks the objective: verify_objective() still holds the ${GUARD} guard.`]
      : [],
  ];
  return { problems, warnings };
}

/** The items of an array, less any that only running the script would reveal. */
export function itemsOf(script: LoopScript, array: string): string[] {
  return script.outline.statements.filter(({ name }) => name === array)
    .flatMap((list) => arrayWords(script.source, list) ?? [])
    .flatMap((word) => literalOf(script.textOf(word)) ?? []);
}

/** The lines that keep a gate's faults from being reported: a way out, a check that says nothing, and one that comes too late. */
function unreportedIn(script: LoopScript, name: string): string[] {
  const gate = script.definitionsOf(name).at(-1);
  const list = name === "verify_objective" ? "gaps" : "errors";
  const report = gate?.body && reportIn(script, gate, list);
  if (!report) return [];
  return gate.body!.flatMap((it, at) => {
    const code = script.textOf(it);
    if (it.from < report.from && mayPass(code) && !code.includes(`\${#${list}[@]}`)) {
      return `Line ${it.start} can make ${name}() pass, whatever its checks find.`;
    }
    const next = script.textOf({ from: it.to, to: gate.body![at + 1]?.to ?? it.to });
    if (it.from < report.from && !/^ *&|\$\?/.test(next) && isUnheeded(code, script)) {
      return `Nothing heeds whether line ${it.start} fails. If it is a check, end it with: || ${list}+=("why")`;
    }
    const isLate = it.from > report.from && code.includes(`${list}+=(`) &&
      !canFail(script, { from: it.from, to: gate.to });
    return isLate
      ? `Line ${it.start} adds to ${list} after they are reported, so it cannot fail ${name}(). Move it up.`
      : [];
  });
}

/** Whether a statement has a way to leave its function with success. */
function mayPass(code: string): boolean {
  return (controlFlow(code)?.steps ?? []).some((
    { words: [name, status], inFunction, inSubshell },
  ) =>
    name === "return" && !inFunction && !inSubshell &&
    (status ? status === "0" : /&&\s*return/.test(code))
  );
}

/** Whether a statement is a test, or a call of the script's own function, whose result goes nowhere. */
function isUnheeded(code: string, script: LoopScript): boolean {
  const [called] = script.definitionsOf(code.split(" ")[0]!).map((it) => script.textOf(it));
  return (called ? !/\b(gaps|errors)\+=/.test(called) : LOOKS_LIKE_CHECK.test(code)) &&
    !/[|&>\n]/.test(code);
}

/** A gate that fills in its reason, and then passes all the same. */
function forgetsToFail(code: string): boolean {
  const flow = controlFlow(code, { pipefail: true });
  const setsReason = ({ words: [first = ""] }: SimpleCommand): boolean =>
    /^(OBJECTIVE_GAP|BUILD_ERRORS)\+?=./s.test(first);
  return Boolean(flow?.cannotFail && flow.steps.some(setsReason));
}

/** Bash keeps the last definition of a function, so an earlier one silently does nothing. */
function clashesIn(script: LoopScript): string[] {
  const names = script.outline.statements.filter(({ kind }) => kind === "function");
  return [...new Set(names.map(({ name }) => name!))].flatMap((name) => {
    const all = script.definitionsOf(name).filter(({ kind }) => kind === "function");
    const lines = all.map(({ start }) => start).join(" and ");
    return all.length > 1 ? `${name}() is defined on lines ${lines}. Rename or delete one.` : [];
  });
}

/** The lines that a gate has before it has any checks: its guard, and its report of no gaps. */
const SCAFFOLD = [
  /^(#.*|then|fi|return [01]|local gaps=\(\)|)$/,
  /^(echo|printf|:) [^|&;`]*(>&2)?$/,
  /^OBJECTIVE_GAP=(""|''|.*\$\{gaps\[[@*]\]\}.*)$/,
  /^if [[( ]+\$\{#gaps\[@\]\}[^|&;]*; then$/,
  // However it is spelt, the guard looks for its own word in the text of the gate.
  new RegExp(`^(?=.*${GUARD}).*\\b(declare|typeset|type) (-\\w+ )?verify_objective\\b`),
  new RegExp(`^if [^&]*${GUARD}[^&]*; then$`),
];

/** Whether `gate` holds the guard, and no line of it checks anything. */
export function isBlankGate(script: LoopScript, gate: Statement): boolean {
  const isScaffold = (line: string): boolean => SCAFFOLD.some((shape) => shape.test(line.trim()));
  const lines = gate.body!.flatMap((statement) => script.textOf(statement).split("\n"));
  return script.textOf(gate).includes(GUARD) && lines.every(isScaffold);
}
