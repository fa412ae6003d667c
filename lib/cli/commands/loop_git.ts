import { loopFolder } from "../../loop/workspace/find_run.ts";
import { cleanWorktrees } from "../../project/runs/clean_worktrees.ts";
import { undoTask } from "../../project/runs/undo_task.ts";
import { paragraph } from "../../text/document.ts";
import { counted } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";

/** `riffloop loop undo` */
export async function undo(invocation: Invocation): Promise<Output> {
  const undone = await undoTask(invocation.args[0]!, {
    folder: loopFolder("."),
    branch: invocation.value("branch"),
  });
  const { branch, commit, reopened } = undone;
  const where = branch ? ` on ${branch}` : "";
  return {
    json: undone,
    blocks: [
      paragraph(`Reverted ${commit.slice(0, 7)}${where}, and reopened ${reopened.join(", ")}.`),
      paragraph("To say what was wrong, use riffloop loop note. Then start the loop again."),
    ],
  };
}

/** `riffloop loop clean` */
export async function clean(invocation: Invocation): Promise<Output> {
  const cleaned = await cleanWorktrees(".", invocation.value("branch"));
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
        ? [paragraph("To throw a run away all the same, see riffloop loop status.")]
        : [],
    ],
  };
}
