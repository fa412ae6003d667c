// What a patch tells a person: where the answers may surprise them, and what becomes of their own edits.
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unmatchedNotes } from "../../loop/workspace/protection/protected_paths.ts";
import { isListed } from "../../loop_script/git_files.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { type Conflict, PatchConflict } from "../../loop_script/patch/patch_conflict.ts";
import { engineKnows, hasOwnEngine } from "../../migrate/own_engine.ts";
import { clipped, listed, oneLine } from "../../text/phrases.ts";
import { allChecks, type Answers, repeatsObjective } from "../answers/answers.ts";
import { fileOf } from "../checks/check.ts";
import { losesStatusToFind } from "../checks/code_problem.ts";
import { OBJECTIVE_SYMBOLS } from "../interview.ts";
import { leftInOutput } from "./earlier_runs.ts";
import { hasObjective, type ReadBack, readBack } from "./read_back.ts";
import type { PartVerdict } from "./verdict.ts";

interface PatchTarget {
  script: LoopScript;
  file: string;
  movesOutput: boolean;
}

/** Where the answers will not do quite what a person might expect. */
export async function notesOnAnswers(
  answers: Answers,
  { script, file, movesOutput }: PatchTarget,
): Promise<string[]> {
  const { objective_checks, cycle_checks = [], deliverables = [], constraints } = answers;
  const paths = [
    ...allChecks(answers).flatMap((check) => fileOf(check) ?? []),
    ...deliverables.map(({ path }) => path),
  ];
  const hasOutput = movesOutput && (await leftInOutput(resolve(file))).length > 0;
  return [
    ...cycle_checks.flatMap((check, index) =>
      repeatsObjective(check, objective_checks)
        ? `Cycle check ${index + 1} repeats an objective check, so it is kept in that gate only.`
        : []
    ),
    ...[...new Set(paths)].filter((path) => path.includes("*"))
      .map((path) => `${path} is taken as one exact name. For a glob, use a command check.`),
    ...allChecks(answers).filter(({ command = "" }) => losesStatusToFind(command))
      .map(({ command }) =>
        `In the check ${JSON.stringify(command)}, what find runs cannot fail it: ` +
        "find ignores the status of -exec … \\;. If that is the check, use a for loop."
      ),
    ...deliverableNotes(answers, dirname(file)),
    ...await unmatchedNotes(dirname(resolve(file)), constraints?.protect ?? []),
    ...ignoredBy(script, answers),
    ...hasOutput
      ? ["The patch moves the last run's files from output/ to working-records/backups/."]
      : [],
  ];
}

function deliverableNotes(
  { deliverables = [], location }: Answers,
  dir: string,
): string[] {
  return deliverables.flatMap(({ path, tracked }) => {
    const isInOutput = /^output(\/|$)/.test(path);
    if (tracked && isInOutput && isListed(dir, "output/")) {
      return `${path} is to be tracked, but git ignores output/. Use git add -f.`;
    }
    if (tracked && isListed(dir, path)) {
      return `${path} is to be tracked, but .gitignore lists it. Delete that line.`;
    }
    return location === "output" && !isInOutput
      ? `${path} is looked for beside the script. If it goes in output/, write output/${path}.`
      : [];
  });
}

/** The answers that a script with an engine of its own cannot act on. */
function ignoredBy(script: LoopScript, answers: Answers): string[] {
  const { constraints: { protect = [] } = {}, post_phases = [], task_checks = [], run = {} } =
    answers;
  const lacks = (name: string): boolean => !engineKnows(script, name);
  return [
    protect.length > 0 && lacks("PROTECTED_PATHS") &&
    "cannot enforce protect: the build prompt only asks for it",
    protect.some((entry) => /\{.*,.*\}/.test(entry)) && hasOwnEngine(script.source) &&
    "does not expand {a,b} in a protected path",
    post_phases.length > 0 && lacks("LOOP_POST_STEPS") &&
    "sets post_phases no call limit, and runs no gate after them",
    task_checks.length > 0 && lacks("verify_task") && "never runs task_checks",
    Object.values(run).some(Boolean) && lacks("LOOP_BRANCH") && "ignores the answers under run",
  ].filter(Boolean).map((lack) =>
    `This script's own engine ${lack}. To fix that, run riffloop loop upgrade and interview again.`
  );
}

/** What becomes of a person's edits and settings. `lost` are the conflicts that go to the answers. */
export function notesOnEdits(verdicts: PartVerdict[], lost: Conflict[]): string[] {
  const said = (words: string, isMeant: (verdict: PartVerdict) => boolean): string[] => {
    const names = verdicts.filter(isMeant).map(({ part }) => part.name)
      .filter((name) => !lost.some(({ symbol }) => symbol === name));
    return names.length > 0 ? [`${words} ${names.join(", ")}.`] : [];
  };
  const isDroppedSetting = ({ part: { name, answers }, outcome }: PartVerdict): boolean =>
    outcome === "written" && answers === undefined && name.startsWith("LOOP_");
  return [
    ...said("These are not among the answers, and are taken out:", isDroppedSetting),
    ...lost.map((it) => `The diff overrides your ${editIn(it)}.`),
    ...said("Merged the answers with your edits to", ({ outcome }) => outcome === "merged"),
    ...said("Kept your edits to", ({ outcome }) => outcome === "kept"),
  ];
}

/** When the objective changes: which of the old checks stay, as a person wrote them, and which go. */
export function notesOnOldChecks(
  { answers, ownChecks }: ReadBack,
  { old, edited }: { old: LoopScript; edited: PartVerdict[] },
): string[] {
  if (!edited.some(({ part }) => OBJECTIVE_SYMBOLS.includes(part.name))) return [];
  const was = readBack(old, [...OBJECTIVE_SYMBOLS, "verify_objective"]);
  const hadOne = was.answers.objective ?? was.edited.includes("KEY_OBJECTIVE");
  if (!hadOne || hasObjective(was, answers.objective)) return [];
  const named = (codes: string[]): string => listed(codes.map(excerptOf), 20);
  const gone = (was.answers.objective_checks ?? [])
    .filter((check) => !answers.objective_checks?.some((it) => isDeepStrictEqual(it, check)))
    .map((check) => check.command ?? check.custom ?? fileOf(check)!);
  return [
    ...[...Map.groupBy(ownChecks, ({ symbol }) => symbol)].map(([symbol, all]) =>
      `The objective is new, but what you wrote in ${symbol}() before must still pass. ` +
      `Delete any of it that no longer applies: ${named(all.map(({ code }) => code))}`
    ),
    ...gone.length > 0 ? [`These checks go with the old objective: ${named(gone)}`] : [],
  ];
}

/** The error for the conflicts that are still `open`. */
export function conflictError(
  script: LoopScript,
  { open, diff }: { open: Conflict[]; diff: string },
): PatchConflict {
  const symbols = [...new Set(open.map(({ symbol }) => symbol))].join(", ");
  const items = open.filter(({ isItem }) => isItem).map((it) => `\n  your ${editIn(it)}`);
  return new PatchConflict(
    `Cannot patch ${script.shown}: both your edits and the answers change ${symbols}. ` +
      "Move your edits into the answers, or pass --force to apply this diff; a backup is kept." +
      items.join(""),
    diff,
    open,
  );
}

/** Of a prompt or of verify(), only the marked block is ever rewritten. */
function editIn({ symbol, mine, isItem }: Conflict): string {
  if (isItem) return `edit in ${symbol}: ${excerptOf(mine)}`;
  const isBlock = /^(gen_(plan|build)_prompt|verify)$/.test(symbol);
  return `edits to ${isBlock ? "the marked block in " : ""}${symbol}`;
}

function excerptOf(code: string): string {
  return `\`${clipped(oneLine(code), 200)}\``;
}
