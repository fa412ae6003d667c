import { dirname, join, resolve } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import { isListed } from "../../loop_script/git_files.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import type { Answers } from "../answers/answers.ts";
import { repeatsObjective } from "../checks/repeats.ts";

interface Context {
  script: LoopScript;
  file: string;
  changed: boolean;
}

/** Where the answers will not do quite what a person might expect. */
export function notesOn(answers: Answers, { script, file, changed }: Context): string[] {
  const { objective_checks, cycle_checks = [], deliverables = [], constraints } = answers;
  const paths = [
    ...[...objective_checks, ...cycle_checks].flatMap((it) =>
      it.file ?? it.signal ?? it.syntax ?? it.count ?? []
    ),
    ...deliverables.map(({ path }) => path),
  ];
  const hasOutput = changed && namesIn(join(dirname(file), "output")).length > 0;
  return [
    ...cycle_checks.flatMap((check, index) =>
      repeatsObjective(check, objective_checks)
        ? `Cycle check ${index + 1} repeats an objective check, so it is kept in that gate only.`
        : []
    ),
    ...[...new Set(paths)].filter((path) => path.includes("*"))
      .map((path) => `${path} is taken as one exact name. For a glob, use a command check.`),
    ...deliverableNotes(answers, dirname(file)),
    ...(constraints?.protect ?? []).flatMap((path) => protectionNote(path, dirname(file)) ?? []),
    ...script.format ? [] : unenforced(answers),
    ...hasOutput ? ["The patch moves untracked files in output/ to working-records/backups/."] : [],
  ];
}

function deliverableNotes({ deliverables = [], location }: Answers, dir: string): string[] {
  return deliverables.flatMap(({ path, tracked }) => {
    const isInOutput = /^output(\/|$)/.test(path);
    if (tracked && isInOutput) {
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

function protectionNote(path: string, dir: string): string | undefined {
  if (exists(resolve(dir, path))) return;
  if (/\{.*,.*\}/.test(path)) return `${path} protects nothing: {a,b} is not expanded. List each.`;
  if (!/[*?[]/.test(path)) return `${path} is off limits, but is not there. Check its spelling.`;
}

function unenforced({ constraints, post_phases = [] }: Answers): string[] {
  const limits = [
    constraints?.protect?.length && "cannot enforce protect: the build prompt only asks for it",
    post_phases.length && "sets post_phases no call limit, and runs no gate after them",
  ];
  return limits.filter(Boolean).map((limit) =>
    `This looprinter engine ${limit}. To fix that, run riffloop loop upgrade and interview again.`
  );
}
