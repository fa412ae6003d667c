// What can be known about shell code without running it.
import { type Command, commandTree } from "./command_tree.ts";
import { codeRunBy, programOf } from "./program.ts";

type Outcome = "passes" | "fails" | "either";

/** A simple command that may run, and whether it runs in the shell that the code started in. */
export interface Step {
  words: string[];
  substitutions: string[];
  inSubshell: boolean;
  inFunction: boolean;
}

/** The shell options under which a failure counts even when more code follows it. */
interface Options {
  errexit?: boolean;
  pipefail?: boolean;
}

const ALWAYS_PASSES = /^(true|:|echo|printf|sleep|pwd|date|whoami|export|set|touch|mkdir)$/;
const FILTERS = /^(cat|tee|head|tail|sort|uniq|wc|cut|tr|sed)$/;

/** Whether `code` exits 0 whatever state the project is in. */
export function cannotFail(code: string): boolean {
  const tree = commandTree(code);
  const programs = stepsOf(tree).map(({ words }) => programOf(words));
  if (programs.some(([name, status]) => name === "exit" && status !== "0")) return false;
  const settings = programs.filter(([name]) => name === "set").flat().join(" ");
  const errexit = settings.match(/ [-+]([a-z]*e|o errexit)/g)?.at(-1)?.startsWith(" -");
  return outcomeOf(tree, { errexit, pipefail: settings.includes("pipefail") }) === "passes";
}

/** The simple commands that may run. A branch that is never taken is left out. */
export function stepsOf(command: Command, options: Options = {}): Step[] {
  const of = (inner: Command) => stepsOf(inner, options);
  const apart = (inner: Command) => of(inner).map((step) => ({ ...step, inSubshell: true }));
  const unless = (outcome: Outcome, first: Command, next: Command) =>
    outcomeOf(first, options) === outcome ? [] : of(next);
  switch (command.kind) {
    case "simple":
      return [{ ...command, inSubshell: false, inFunction: false }];
    case "list":
      return untilExit(command.items).flatMap(of);
    case "&&":
      return [...of(command.left), ...unless("fails", command.left, command.right)];
    case "||":
      return [...of(command.left), ...unless("passes", command.left, command.right)];
    case "|":
      return [...apart(command.left), ...apart(command.right)];
    case "!":
      return of(command.body);
    case "&":
    case "subshell":
      return apart(command.body);
    case "function":
      return of(command.body).map((step) => ({ ...step, inFunction: true }));
    case "if":
      return [
        ...of(command.condition),
        ...unless("fails", command.condition, command.then),
        ...unless("passes", command.condition, command.otherwise),
      ];
  }
}

function outcomeOf(command: Command, options: Options): Outcome {
  const { errexit, pipefail } = options;
  const of = (inner: Command) => outcomeOf(inner, options);
  const lastOf = (strict = false, ...outcomes: Outcome[]): Outcome =>
    strict && outcomes.some((one) => one !== "passes") ? "either" : outcomes.at(-1) ?? "passes";
  switch (command.kind) {
    case "simple":
      return simpleOutcome(command);
    case "list":
      return lastOf(errexit, ...untilExit(command.items).map(of));
    case "&&":
      return branch(of(command.left), of(command.right), "fails");
    case "||":
      return branch(of(command.left), "passes", of(command.right));
    case "|":
      return lastOf(
        pipefail,
        of(command.left),
        isFilter(command.right) ? "passes" : of(command.right),
      );
    case "!":
      return branch(of(command.body), "fails", "passes");
    case "&":
    case "function":
      return "passes";
    case "subshell":
      return of(command.body);
    case "if":
      return branch(of(command.condition), of(command.then), of(command.otherwise));
  }
}

function branch(condition: Outcome, then: Outcome, otherwise: Outcome): Outcome {
  if (condition !== "either") return condition === "passes" ? then : otherwise;
  return then === otherwise ? then : "either";
}

function simpleOutcome({ words, substitutions }: Command & { kind: "simple" }): Outcome {
  const program = programOf(words);
  const [name, ...args] = program;
  if (name === undefined) return substitutions.length > 0 ? "either" : "passes";
  if (name === "false") return "fails";
  if (/^(exit|return)$/.test(name)) return args[0] === "0" ? "passes" : "either";
  if (ALWAYS_PASSES.test(name) || /^(ls( -\w+)*|cd)( \.)?$/.test(program.join(" "))) {
    return "passes";
  }
  if (/^(test|\[\[?)$/.test(name)) return isTautology(args) ? "passes" : "either";
  const code = codeRunBy(program);
  return code !== undefined && cannotFail(code) ? "passes" : "either";
}

function isTautology(args: string[]): boolean {
  const test = args.filter((arg) => !/^\]\]?$/.test(arg)).join(" ");
  return /^(\w+|-n \w+|-[de] \.|(\w+) (==?|-eq) \2)$/.test(test);
}

function isFilter(command: Command): boolean {
  if (command.kind !== "simple" || command.words.includes("xargs")) return false;
  const [name = "", ...args] = programOf(command.words);
  const canJudge = { sort: /^(-[a-z]*c|--check)/i, sed: /q ?\d/i }[name];
  return FILTERS.test(name) && !args.some((arg) => canJudge?.test(arg));
}

function untilExit(items: Command[]): Command[] {
  const exit = items.findIndex((item) => item.kind === "simple" && item.words[0] === "exit");
  return exit === -1 ? items : items.slice(0, exit + 1);
}
