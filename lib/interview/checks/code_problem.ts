// Why a `command` or `custom` would make a false gate. Each result completes "<the key> …".
import { cutsPipeShort, scriptOf } from "../../loop_script/bash/command_script.ts";
import { controlFlow, programOf, type SimpleCommand } from "../../loop_script/bash/control_flow.ts";
import { modelRunBy } from "../../loop_script/bash/programs_in.ts";

/** What is wrong with a `command` check, if anything. */
export function commandProblem(command: string): string | undefined {
  const idle = "cannot fail, so it checks nothing. Give a command that exits non-zero while the " +
    'work is unfinished, with nothing like "|| true" or "| head" to hide its status.';
  return modelProblem(command) ?? (controlFlow(scriptOf(command))?.cannotFail ? idle : undefined);
}

/** Whether a command has `find` run a program for each file. Then that program's status is lost. */
export function losesStatusToFind(command: string): boolean {
  const { steps = [] } = controlFlow(command) ?? {};
  return steps.some(({ words }) => words[0] === "find" && words.includes(";"));
}

/** What is wrong with a `custom` check that reports by adding to one of `arrays`, if anything. */
export function customProblem(code: string, arrays: string[]): string | undefined {
  const steps = stepsInGate(code);
  // `bash -n` will say what is wrong with code that cannot be read.
  if (!steps) return undefined;
  const assignments = steps.flatMap(({ words }) =>
    /^(local|declare)$/.test(words[0] ?? "") ? words : words.slice(0, 1)
  );
  const has = (start: RegExp): boolean => assignments.some((word) => start.test(word));
  const resets = has(new RegExp(`^(${arrays.join("|")})=`));
  const appends = has(new RegExp(`^(${arrays.join("|")})\\+=\\((?!\\s*\\))`));
  const leaves = steps.some(({ words: [name], inFunction }) =>
    name === "exit" || (name === "return" && !inFunction)
  );
  const example = `Write it like: [ -s a.txt ] || ${arrays[0]}+=("a.txt is empty")`;
  const model = modelProblem(code);
  if (model) return model;
  if (leaves) return `uses exit or return, which would skip the other checks. ${example}`;
  if (resets) return `resets ${arrays[0]}, which would hide the other checks. ${example}`;
  if (appends) return undefined;
  return `cannot fail: it never adds to ${arrays[0]} (what is added inside a pipeline or ` +
    `a subshell is lost). ${example}`;
}

/** Whether `custom` code may leave its gate in another folder. */
export function changesFolder(code: string): boolean {
  return (stepsInGate(code) ?? []).some(({ words }) =>
    /^(cd|pushd)$/.test(programOf(words)[0] ?? "")
  );
}

/** The commands that `custom` code runs in the gate's own shell. */
function stepsInGate(code: string): SimpleCommand[] | undefined {
  const pipefail = !cutsPipeShort(code);
  return controlFlow(code, { pipefail })?.steps.filter((step) => !step.inSubshell);
}

function modelProblem(code: string): string | undefined {
  const model = modelRunBy(code);
  return model &&
    `runs ${model}, but a gate must be fast and give the same result every time, so it never ` +
      "calls a model. Check the files or run the tests instead.";
}
