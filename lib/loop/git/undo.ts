import { InputError, RiffloopError } from "../../errors.ts";
import { RECORD } from "../../loop_script/paths.ts";
import { refuseIfRunning } from "../../loop_script/running_loop.ts";
import { listed } from "../../text/phrases.ts";
import { parsePlan } from "../plan/parse_plan.ts";
import { PlanFile, refuseBrokenPlan } from "../plan/plan_file.ts";
import { AGAIN, Ending } from "../run/ending.ts";
import { type TaskEvent, unspentResult } from "../run/events.ts";
import { commitsIn, openRecorder, readRecord } from "../run/record.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { archiveOf, attemptKey, RunState } from "../run/state.ts";
import { Journal } from "../view/journal.ts";
import { claimWorkspace } from "../workspace/claim_workspace.ts";
import { findRun } from "../workspace/find_run.ts";
import { CarriedFiles } from "./carried_files.ts";
import { Git } from "./git.ts";
import { Work } from "./work.ts";

/** What `loop undo` did. */
export interface Undone {
  branch: string | null;
  /** The commit that was undone, and the one that undoes it. */
  commit: string;
  revert: string;
  /** The tasks that are open again. One call may have finished several. */
  reopened: string[];
}

/** Reverts the commit of a task of the latest run in `folder`, or of the one on `branch`. */
export async function undoTask(
  id: string,
  { folder, branch }: { folder: string; branch?: string },
): Promise<Undone> {
  const found = await findRun(folder, { branch });
  const { dir, entry, repository } = found;
  if (entry && !repository) {
    throw new InputError(`Cannot undo ${id}: its worktree has been removed. Use git revert.`);
  }
  if (!repository || !found.run?.read(RECORD)) {
    throw new InputError(`Cannot undo ${id}: no run in this folder has committed anything.`);
  }
  refuseIfRunning(dir, `undo ${id}`);
  refuseBrokenPlan(dir, `undo ${id}`);
  using claim = await claimWorkspace(found);
  const { folder: run } = claim.handOff;
  const [plan, state] = [new PlanFile(claim.handOff, { say: () => {} }), new RunState(run)];

  const commits = commitsIn(readRecord(run));
  const commit = commitOf(id, commits);
  const git = new Git(repository);
  // If the last run was killed in a call, the next would take this revert for one of the agent's commits.
  if (entry) await new Work(git, new CarriedFiles(repository, repository.top)).endCall();
  const revert = await revertCommit(git, { commit, id });

  const journal = new Journal(run);
  const { emit, warnings } = openRecorder(run, { onEvent: (event) => journal.note(event) });
  const reopened = commits.filter((event) => event.commit === commit).map((event) => {
    const task = reopen(event, { plan, run, cycle: state.now.cycle });
    state.noteAttempt(attemptKey({ phase: "build", task }), `The person reverted it: ${commit}`);
    emit({ ...event, outcome: "undone" });
    return task.id;
  });
  state.update({ phases_done: [] });
  const ending = new Ending("undone", `${id} was undone. ${AGAIN}`);
  const name = entry?.name ?? null;
  emit({ type: "end", ...unspentResult(ending), branch: name, warnings: warnings.messages });
  return { branch: name, commit, revert, reopened };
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
  const isReverting = (): Promise<boolean> =>
    git.succeeds(["rev-parse", "--verify", "REVERT_HEAD"]);
  if (await isReverting()) throw refusal("a revert of yours is under way. Finish that first.");
  const { code, stdout, stderr } = await git.try([
    ...await git.identity(),
    "revert",
    "--no-edit",
    commit,
  ]);
  if (code === 0) return await git.head();
  const conflicts = await git.conflicts();
  if (!await isReverting()) {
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
