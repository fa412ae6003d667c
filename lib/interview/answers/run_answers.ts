// The answers under `run`: the setting or hook that each becomes, and those that make a run safe.
import { dirname } from "node:path";
import { gitList } from "../../git/repository.ts";
import { literalOf } from "../../loop_script/bash/bare_code.ts";
import { arrayOf, bashWord, type Code } from "../../loop_script/bash/quoting.ts";
import { strictCommand } from "../checks/to_bash.ts";
import { type RunAnswers, runSchema } from "./answers.ts";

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

/** The code for an answer. A setting gives way to one in the environment, as in `LOOP_JOBS=3 ./loop.sh`. */
export function settingCode(
  key: keyof RunAnswers,
  { answer, declarer }: { answer: NonNullable<RunAnswer>; declarer: string },
): Code {
  const name = RUN_SYMBOLS[key];
  if (Array.isArray(answer) && key === "writable") {
    // A path in the environment joins these, as a person sets one to allow more.
    return [`${declarer}${name}=\${${name}:+$${name}:}${bashWord(answer.join(":"))}`];
  }
  if (Array.isArray(answer)) {
    // Without `export`, ShellCheck takes it for unused.
    const [open, ...rest] = arrayOf(answer);
    return [`${declarer || "export "}${name}=${open}`, ...rest];
  }
  if (key === "setup") return [`${name}() {`, `\t${strictCommand(`${answer}`)}`, "}"];
  const value = typeof answer === "boolean" ? Number(answer) : answer;
  const isAuto = key === "branch" && answer === true;
  return [`${declarer}${name}=\${${name}-${bashWord(isAuto ? "auto" : `${value}`)}}`];
}

/** The answer that an assignment to its setting gives, if it gives one. */
export function answerIn(assignment: string, key: keyof RunAnswers): RunAnswer {
  const name = RUN_SYMBOLS[key];
  const value = literalOf(
    assignment.slice(assignment.indexOf("=") + 1)
      .replace(new RegExp(`^("?)\\$\\{${name}:?-(.*)\\}\\1$`, "s"), "$1$2$1")
      .replace(`\${${name}:+$${name}:}`, ""),
  );
  const isFlag = key === "proof" || key === "restore";
  const typed = isFlag
    ? { 0: false, 1: true }[value!]
    : key === "writable"
    ? value?.split(":")
    : value;
  return unlessUsual(key, runSchema.safeParse({ [key]: typed }).data?.[key]);
}

/** The answers that make a run of `file` safe to leave alone, less any whose symbols are `edited`. */
export async function safeRun(file: string, edited: string[]): Promise<RunAnswers> {
  const branch = await canBranch(file) ? "auto" : undefined;
  return withoutEdited({ review: "auto", restore: true, branch }, edited);
}

/** Whether `file` is in a git repository that has a commit to branch from. */
export async function canBranch(file: string): Promise<boolean> {
  return (await gitList(dirname(file), ["log", "-1", "-z", "--format=%H"])).length > 0;
}

/** `run` without the answers whose symbols a person has written, changed or deleted in the script. */
export function withoutEdited(run: RunAnswers, edited: string[]): RunAnswers {
  return Object.fromEntries(
    Object.entries(run).filter(([key, value]) =>
      value !== undefined && !edited.includes(RUN_SYMBOLS[key as keyof RunAnswers])
    ),
  );
}
