import { dirname, resolve } from "node:path";
import { unmatchedNotes } from "../../loop/workspace/protection/protected_paths.ts";
import { isListed } from "../../loop_script/git_files.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { engineKnows, hasOwnEngine } from "../../migrate/own_engine.ts";
import { allChecks, type Answers } from "../answers/answers.ts";
import { fileOf } from "../checks/check.ts";
import { losesStatusToFind } from "../checks/code_problem.ts";
import { repeatsObjective } from "../checks/repeats.ts";
import { leftInOutput } from "./earlier_runs.ts";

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
