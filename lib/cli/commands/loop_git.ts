import { isAbsolute } from "node:path";
import { loopFolder } from "../../loop/workspace/find_run.ts";
import { cleanWorktrees } from "../../project/runs/clean_worktrees.ts";
import { type Closed, discardRun, mergeRun } from "../../project/runs/close_run.ts";
import { undoTask } from "../../project/runs/undo_task.ts";
import { command } from "../../session/command_line.ts";
import { type Block, paragraph } from "../../text/document.ts";
import { counted, shellWord, shortCommit } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";
import { chosenRun } from "../loop_options.ts";

/** `riffloop loop merge` */
export async function merge({ args: [run], has }: Invocation): Promise<Output> {
  const closed = await mergeRun(".", { run, force: has("force") });
  const said = `Merged ${closed.run}. HEAD is ${shortCommit(closed.commit)}.`;
  return { json: closed, blocks: [paragraph(said, removalOf(closed)), ...keptOf(closed)] };
}

/** `riffloop loop discard` */
export async function discard({ args: [run] }: Invocation): Promise<Output> {
  const closed = await discardRun(".", run!);
  const name = closed.branch_removed ? closed.branch : closed.run;
  return {
    json: closed,
    blocks: [
      paragraph(`Discarded ${closed.run}.`, removalOf(closed)),
      paragraph("To have its work back, before git gc drops it:"),
      command(`git branch ${shellWord(name)} ${closed.commit}`),
      ...keptOf(closed),
    ],
  };
}

function removalOf({ branch, branch_removed }: Closed): string {
  return branch_removed
    ? ` The branch ${branch} and its worktrees are removed.`
    : ` Its worktrees are removed. The branch ${branch} is your own, so it stays.`;
}

function keptOf({ kept }: Closed): Block[] {
  return kept.flatMap(({ what, at }) =>
    isAbsolute(at)
      ? [paragraph(`You can find ${what} in:`), { verbatim: at }]
      : [paragraph(`To see ${what}, before git gc drops it:`), command(`git show ${at}`)]
  );
}

/** `riffloop loop undo` */
export async function undo(invocation: Invocation): Promise<Output> {
  const undone = await undoTask(invocation.args[0]!, {
    folder: loopFolder("."),
    ...chosenRun(invocation),
  });
  const { branch, commit, reopened } = undone;
  const where = branch ? ` on ${branch}` : "";
  return {
    json: undone,
    blocks: [
      paragraph(`Reverted ${shortCommit(commit)}${where}, and reopened ${reopened.join(", ")}.`),
      paragraph("To say what was wrong, use riffloop loop note. Then start the loop again."),
    ],
  };
}

/** `riffloop loop clean` */
export async function clean(invocation: Invocation): Promise<Output> {
  const cleaned = await cleanWorktrees(".", chosenRun(invocation));
  const { removed, kept } = cleaned;
  const branches = [...new Set(removed.map(({ branch }) => branch))];
  const summary = removed.length > 0
    ? `Removed ${counted(removed.length, "worktree")}. These branches stay: ${branches.join(", ")}`
    : "No worktree was removed.";
  return {
    json: cleaned,
    blocks: [
      paragraph(summary),
      ...kept.flatMap(({ branch, worktree, reason }) => [
        paragraph(`Kept a worktree of ${branch}, as ${reason}:`),
        { verbatim: worktree },
      ]),
      ...kept.length > 0
        ? [paragraph("To throw a run away all the same, use riffloop loop discard.")]
        : [],
    ],
  };
}
