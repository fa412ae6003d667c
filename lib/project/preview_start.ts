// What a start will find once its script is written, worked out before that.
import { dirname, relative } from "node:path";
import template from "../../templates/loop.sh" with { type: "text" };
import type { Git } from "../git/git.ts";
import { allChecks, type Answers } from "../interview/answers/answers.ts";
import { acceptanceFilesIn } from "../loop/workspace/branch/carry_over.ts";
import { Needs } from "../loop/workspace/set_up/needs.ts";
import {
  refuseIfMissing,
  refuseUncommittedScripts,
  refuseUnworkable,
} from "../loop/workspace/set_up/refusals.ts";
import { GATES, SET_UP_HOOK, TASK_CHECK } from "../loop_script/hook_names.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";
import { LoopScript } from "../loop_script/loop_script.ts";
import { fingerprintsOf, isAsGenerated } from "../loop_script/patch/fingerprints.ts";
import { findBlock } from "../loop_script/patch/marked_block.ts";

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
  answers: Answers;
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

/** By name, the text of those symbols that decide a run, and that are not as an interview left them. */
export function writtenByHand(source: string, file: string): Map<string, string> {
  const [script, blank] = [new LoopScript(source, file), new LoopScript(template, file)];
  const fingerprints = fingerprintsOf(script);
  const isUsual = (name: string): boolean => {
    const [symbol, ...others] = script.definitionsOf(name);
    const fingerprint = fingerprints.get(name);
    if (!symbol || others.length > 0) return !symbol;
    if (fingerprint && (fingerprint.isSet || !isAsGenerated(script, symbol, fingerprint.code))) {
      return false;
    }
    // The fingerprint of verify() covers only its block.
    if (fingerprint && name !== "verify") return true;
    const block = symbol.kind === "function" && findBlock(script, symbol);
    const codeOf = (text: string): string => text.replace(/^\s*#.*/gm, "").replace(/\s+/g, " ");
    const rest = script.textOf(symbol).replace(block ? script.textOf(block) : "", "");
    return blank.definitionsOf(name).some((it) => codeOf(blank.textOf(it)) === codeOf(rest));
  };
  const names = ["KEY_OBJECTIVE", ...GATES, TASK_CHECK, SET_UP_HOOK].filter((it) => !isUsual(it));
  return new Map(names.map((name) => [name, script.textOf(script.definitionsOf(name).at(-1)!)]));
}
