// The answers under `run`: the setting or hook that each becomes, and those that make a run safe.
import { dirname } from "node:path";
import { exists } from "../../files/exists.ts";
import { gitList } from "../../git/repository.ts";
import { readScript } from "../../loop_script/bash/read_script.ts";
import { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import type { RunAnswers } from "./answers.ts";

/** The value of one answer under `run`. */
export type RunAnswer = RunAnswers[keyof RunAnswers];

/** The symbol in loop.sh for each answer. */
export const RUN_SYMBOLS = {
  agent: "LOOP_DEFAULT_AGENT",
  review: "LOOP_REVIEW",
  proof: "LOOP_PROOF",
  may_change: "MAY_CHANGE",
  audit: "LOOP_AUDIT",
  branch: "LOOP_BRANCH",
  jobs: "LOOP_JOBS",
  restore: "LOOP_RESTORE",
  writable: "LOOP_WRITABLE",
  setup: "setup_worktree",
} as const satisfies Record<keyof RunAnswers, string>;

/** An answer that asks for no more than the default needs no line in the script. */
export function unlessUsual(key: string, answer: RunAnswer): RunAnswer {
  if (key === "proof") return answer === false ? answer : undefined;
  return Array.isArray(answer) && answer.length === 0 ? undefined : answer || undefined;
}

/** The answers that make a run of `file` safe to leave alone, less any that a person has set there by hand. */
export async function safeRun(file: string): Promise<RunAnswers> {
  const safe: RunAnswers = {
    review: "auto",
    restore: true,
    ...await canBranch(file) && { branch: "auto" },
  };
  return withoutHandWritten(safe, file);
}

/** Whether `file` is in a git repository that has a commit to branch from. */
export async function canBranch(file: string): Promise<boolean> {
  return (await gitList(dirname(file), ["log", "-1", "-z", "--format=%H"])).length > 0;
}

/** The same answers, less those whose symbols are in `file` and were not written by an interview. */
export function withoutHandWritten(run: RunAnswers, file: string): RunAnswers {
  const script = exists(file) ? new LoopScript(readScript(file), file) : undefined;
  const isTheirs = (name: string): boolean =>
    script !== undefined && script.definitionsOf(name).length > 0 &&
    !fingerprintsOf(script).has(name);
  return Object.fromEntries(
    Object.entries(run).filter(([key, value]) =>
      value !== undefined && !isTheirs(RUN_SYMBOLS[key as keyof RunAnswers])
    ),
  );
}
