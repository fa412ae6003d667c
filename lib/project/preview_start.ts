// What a start will find once its script is written, worked out before that.
import { dirname, relative } from "node:path";
import type { Git } from "../git/git.ts";
import { allChecks, type PartialAnswers } from "../interview/answers/answers.ts";
import { acceptanceFilesIn } from "../loop/workspace/branch/carry_over.ts";
import { Needs } from "../loop/workspace/set_up/needs.ts";
import {
  refuseIfMissing,
  refuseUncommittedScripts,
  refuseUnworkable,
} from "../loop/workspace/set_up/refusals.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";

/** What a branch's worktree is to get besides its commit. */
export interface WorktreePreview {
  /** The command, or the name of the hook, that installs its dependencies. It may be "". */
  install: string;
  /** The Python environments that are copied. */
  pythons: string[];
  carried: string[];
  leftOut: string[];
}

interface Options {
  opened: OpenScript;
  answers: PartialAnswers;
  ruleFiles: string[];
  /** False if the run has begun already. */
  isNew: boolean;
}

/** Looks at the checkout as a run on a branch will, and refuses one that could not work there. */
export async function previewWorktree(
  checkout: Git,
  { opened, answers, ruleFiles, isNew }: Options,
): Promise<WorktreePreview> {
  const needs = await Needs.of(checkout, opened);
  await refuseUnworkable(needs);
  if (isNew) await refuseUncommittedScripts(needs);
  for (const { command } of allChecks(answers)) {
    if (command) await refuseIfMissing(needs, command, "check");
  }
  if (answers.run?.setup) await refuseIfMissing(needs, answers.run.setup, "install");
  const { top } = checkout.repository;
  const { script, wanted, leftOut } = await acceptanceFilesIn(needs, ruleFiles);
  const shown = (python: string): string =>
    python.startsWith(`${top}/`) ? relative(top, dirname(dirname(python))) : python;
  return {
    install: await needs.installIn(needs.tree),
    pythons: needs.python.copiesIn(top).map(({ python }) => shown(python)),
    carried: [...wanted].filter((path) => path !== script),
    leftOut,
  };
}
