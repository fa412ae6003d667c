import { InputError, RiffloopError } from "../../errors.ts";
import { Git } from "../../git/git.ts";
import { parsePlan } from "../../loop/plan/parse_plan.ts";
import { PlanFile, refuseBrokenPlan } from "../../loop/plan/plan_file.ts";
import { AGAIN, Ending } from "../../loop/run/ending.ts";
import { type TaskEvent, unspentResult } from "../../loop/run/events.ts";
import { commitsIn, openRecorder } from "../../loop/run/record.ts";
import type { RunFiles } from "../../loop/run/run_folder.ts";
import { archiveOf, attemptKey, RunState } from "../../loop/run/state.ts";
import { Journal } from "../../loop/view/journal.ts";
import { Worktree } from "../../loop/workspace/branch/worktree.ts";
import { claimWorkspace } from "../../loop/workspace/claim_workspace.ts";
import { putBackShelved } from "../../loop/workspace/files/shelf.ts";
import { findRun, type RunChoice } from "../../loop/workspace/find_run.ts";
import { RECORD } from "../../loop_script/paths.ts";
import { refuseIfRunning } from "../../loop_script/running_loop.ts";
import { listed } from "../../text/phrases.ts";

/** What `loop undo` did. */
interface Undone {
  branch: string | null;
  /** The commit that was undone, and the one that undoes it. */
  commit: string;
  revert: string;
  /** The tasks that are open again. One call may have finished several. */
  reopened: string[];
}

/** Reverts the commit of a task of the run that is chosen, or else of the latest in `folder`. */
export async function undoTask(
  id: string,
  { folder, ...choice }: { folder: string } & RunChoice,
): Promise<Undone> {
  const found = await findRun(folder, choice);
  const { dir, branch, repository, replacedBy } = found;
  if (replacedBy) {
    throw new InputError(
      `Cannot undo ${id}: the run ${replacedBy} has come after that one. Use git revert.`,
    );
  }
  if (branch && !repository) {
    throw new InputError(`Cannot undo ${id}: its worktree has been removed. Use git revert.`);
  }
  if (!repository || !found.run?.read(RECORD)) {
    throw new InputError(`Cannot undo ${id}: no run in this folder has committed anything.`);
  }
  refuseIfRunning(dir, `undo ${id}`);
  refuseBrokenPlan(dir, `undo ${id}`);
  using claim = await claimWorkspace(found);
  const { folder: run } = claim.handOff;
  const [plan, state] = [new PlanFile(claim.handOff), new RunState(run)];

  const commits = commitsIn(claim.record);
  const commit = commitOf(id, commits);
  const journal = new Journal(run);
  const { emit, warn, warnings } = openRecorder(run, {
    record: claim.record,
    onEvent: (event) => journal.note(event),
  });
  putBackShelved(dir, { folder: run, warn });
  const git = new Git(repository);
  // What a killed call left is put down to it first, so that the revert is no part of that.
  using _worktree = branch && await Worktree.open({ branch }, { checkout: git, folder: run });
  const revert = await revertCommit(git, { commit, id });

  const reopened = commits.filter((event) => event.commit === commit).map((event) => {
    const task = reopen(event, { plan, run, cycle: state.now.cycle });
    state.noteAttempt(attemptKey({ phase: "build", task }), `The person reverted it: ${commit}`);
    emit({ ...event, outcome: "undone" });
    return task.id;
  });
  state.update({ phases_done: [] });
  const ending = new Ending("undone", `${id} was undone. ${AGAIN}`);
  const place = { branch: branch?.name ?? null };
  emit({
    type: "end",
    ...unspentResult(ending),
    ...place,
    run: run.name,
    warnings: warnings.messages,
  });
  return { ...place, commit, revert, reopened };
}

function commitOf(id: string, commits: TaskEvent[]): string {
  const commit = commits.findLast(({ task }) => task.toLowerCase() === id.toLowerCase())?.commit;
  if (commit) return commit;
  const ids = [...new Set(commits.map(({ task }) => task))];
  const others = ids.length > 0 ? ` These have one: ${listed(ids)}` : "";
  throw new InputError(
    `Cannot undo ${id}: the run has no commit for it.${others}`,
  );
}

async function revertCommit(
  git: Git,
  { commit, id }: { commit: string; id: string },
): Promise<string> {
  const refusal = (cause: string): Error => new RiffloopError(`Cannot undo ${id}: ${cause}`);
  if (!await git.isAncestor(commit, "HEAD")) throw refusal(`${commit} is not in HEAD's history.`);
  const busy = await git.underWay();
  if (busy) throw refusal(`it would interfere with your ${busy}. Finish that first.`);
  const { code, stdout, stderr } = await git.try([
    ...await git.identity(),
    "revert",
    "--no-edit",
    commit,
  ]);
  if (code === 0) return await git.head();
  const conflicts = await git.conflicts();
  if (!await git.underWay()) {
    throw refusal(`git refuses to revert it:\n${(stderr || stdout).trim()}`);
  }
  await git.run(["revert", "--abort"]);
  throw refusal(
    `later commits change ${listed(conflicts)} too. Undo those first. Nothing was changed.`,
  );
}

/** The task of an earlier cycle joins the present plan. */
function reopen(
  { task: id, title, cycle }: TaskEvent,
  now: { plan: PlanFile; run: RunFiles; cycle: number },
): { id: string } {
  const { plan, run } = now;
  if (cycle === now.cycle && plan.tasks.some((task) => task.id === id)) {
    plan.update(id, { passes: false });
    return { id };
  }
  const archived = parsePlan(run.read(archiveOf(run, cycle))).tasks;
  const task = archived.find((task) => task.id === id);
  return plan.add({ ...task, id, title, passes: false, after: [] });
}
