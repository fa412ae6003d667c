import { type Block, heading, type Inline, type Line, paragraph } from "../../text/document.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { counted } from "../../text/phrases.ts";
import { type GateCheck, kindOf } from "../checks/check.ts";
import { OBJECTIVE_SYMBOLS, type OwnCode, type ScriptAnswers } from "../interview.ts";
import { type Answers, ownCycleChecks, repeatsObjective, type RunAnswers } from "./answers.ts";
import { withoutEdited } from "./run_answers.ts";

const LOCATIONS = {
  output: "The work goes in output/, which git ignores.",
  root: "The work goes in the project's root.",
  existing: "The work changes existing files.",
  mixed: "The work goes in new and existing files.",
};

const AUDITS = {
  strict: "Every test that is there now must still pass, as it is now",
  1: "Tests that fail now must pass as they are. A change to one that passes is shown for judgement",
  0: "Nothing audits what the agent does to the tests",
};

/** What a script says, in plain words, for a person to confirm. */
export function describeAnswers({ answers, own }: ScriptAnswers): Block[] {
  const { objective, objective_checks = [], location, deliverables = [] } = answers;
  const { task_checks = [], post_phases = [] } = answers;
  const repeats = answers.cycle_checks?.filter((it) => repeatsObjective(it, objective_checks)) ??
    [];
  const symbols = own.map(({ symbol }) => symbol);
  // A setting that a person's own code may overrule is shown as that code.
  const run = describeRun(
    withoutEdited(answers.run ?? {}, symbols.filter((it) => it.startsWith("LOOP_"))),
  );
  const moved = "These repeat an objective check, so they are kept there only:";
  return [
    heading(2, "Objective"),
    ...objective ? [{ quote: objective }] : [],
    ...!objective || hasOwnObjective(own)
      ? [paragraph("Your own code, below, has a say in it.")]
      : [],
    paragraph("The objective gate becomes ", { strong: "binding" }, ": the loop is not done until"),
    { list: describeGate(objective_checks, { symbol: "verify_objective", own }) },
    heading(2, "Deliverables"),
    ...location ? [paragraph(LOCATIONS[location])] : [],
    listOr("None named.", deliverables.map(describeDeliverable)),
    heading(2, "Cycle checks"),
    listOr("Nothing extra.", describeGate(ownCycleChecks(answers), { symbol: "verify", own })),
    ...repeats.length > 0 ? [paragraph(moved), { list: repeats.map(describeCheck) }] : [],
    ...task_checks.length > 0
      ? [heading(2, "Task checks"), { list: task_checks.map(describeCheck) }]
      : [],
    heading(2, "Constraints"),
    listOr("None.", describeConstraints(answers.constraints ?? {})),
    heading(2, "Post phases"),
    listOr("None.", post_phases.map(({ name, task }) => [{ strong: name }, `: ${task}`])),
    ...run.length > 0 ? [heading(2, "How it runs"), { list: run }] : [],
    ...own.length > 0 ? [heading(2, "Your own code"), ...describeOwnCode(own)] : [],
  ];
}

/** Whether a person's own code sets the objective, or adds to it. */
export function hasOwnObjective(own: OwnCode[]): boolean {
  return own.some(({ symbol }) => OBJECTIVE_SYMBOLS.includes(symbol));
}

/** What must be true for one of a script's gates to pass. */
export function describeGate(
  checks: GateCheck[],
  { symbol, own }: { symbol: string; own: OwnCode[] },
): Line[] {
  const hasOwn = own.some((it) => it.symbol === symbol);
  return [
    ...checks.map(describeCheck),
    ...hasOwn ? [`your own code in ${symbol}() finds no fault`] : [],
  ];
}

/** The code in a script that no answer can say, symbol by symbol. */
export function describeOwnCode(own: OwnCode[]): Block[] {
  const setsIt = ({ symbol, code }: OwnCode): boolean => new RegExp(`${symbol}[+:]?=`).test(code);
  return [...Map.groupBy(own, (it) => setsIt(it) ? "" : it.symbol)].flatMap(([symbol, pieces]) => {
    const codes = pieces.map(({ code }) => code);
    const verbatim = bothEnds((symbol ? codes : [...new Set(codes)]).join("\n"), 3000);
    return [paragraph(...symbol ? ["In ", { code: symbol }, ":"] : ["Settings:"]), { verbatim }];
  });
}

/** The answers under `run`, each in plain words. */
export function describeRun(
  { agent, review, proof, may_change = [], audit, branch, jobs, restore, writable = [], setup }:
    RunAnswers,
): Line[] {
  const lines: (Line | false | undefined)[] = [
    agent && `The agent is ${agent.split(",").join(", or if that cannot work, ")}`,
    branch &&
    (branch === true || branch.toLowerCase() === "auto"
      ? "It commits on a branch of its own, away from your files"
      : ["It commits on the branch ", { code: branch }, ", away from your files"]),
    setup && ["It installs the dependencies there with ", { code: setup }],
    jobs !== undefined && `It does up to ${counted(jobs, "task")} at once`,
    proof !== undefined &&
    (proof
      ? '"Done" needs proof: a check that fails on the old code, and passes on the new'
      : "The checks only have to keep passing, with no proof that the work was done"),
    audit && AUDITS[audit],
    may_change.length > 0 &&
    `These count as source, and may change freely: ${may_change.join(", ")}`,
    writable.length > 0 && `It may also write to ${writable.join(", ")}`,
    restore && "The agent's edits to the script, or to paths that you protect, are put back",
    review && describeReview(review),
  ];
  return lines.flatMap((line) => line ? [line] : []);
}

function describeReview(review: string): string {
  if (review.toLowerCase() === "none") return "No model reviews the work";
  const who = review.toLowerCase() === "auto"
    ? "the agent's own program"
    : review.split(",").join(", or if that cannot, ").replace(/cannot.*/, "$&,");
  return `Before "Done", ${who} reviews the work in a fresh call`;
}

/** What must be true for a check to pass. */
export function describeCheck(check: GateCheck): Inline[] {
  return kindOf(check).describe(check);
}

function describeDeliverable(deliverable: NonNullable<Answers["deliverables"]>[number]): Line {
  const { path, format, tracked } = deliverable;
  const git = tracked === undefined ? "" : tracked ? ", tracked in git" : ", added to .gitignore";
  return [{ code: path }, `${format ? `, ${format}` : ""}${git}`];
}

/** The rules for the build agent, each in plain words. */
export function describeConstraints(constraints: NonNullable<Answers["constraints"]>): Line[] {
  const { protect = [], follow_patterns, tools = [], notes = [] } = constraints;
  return [
    ...protect.map((code) => [{ code }, " is off limits"]),
    ...follow_patterns ? ["Follow the project's existing patterns"] : [],
    ...tools.map((tool) => `Use ${tool}`),
    ...notes,
  ];
}

function listOr(nothing: string, list: Line[]): Block {
  return list.length > 0 ? { list } : paragraph(nothing);
}
