// Landing puts a lane's finished task on the branch. Only one lane lands at a time.
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { listed } from "../../text/phrases.ts";
import { setUpWorktree } from "../branch/set_up_worktree.ts";
import type { Run } from "../run.ts";
import type { Task } from "../state/parse_plan.ts";
import { checkTask } from "../tasks/finish.ts";
import type { Lane } from "./lane.ts";

/** Rebases a task, checks the result, and fast-forwards the branch. Or else says why it cannot land. */
export async function land(lane: Lane, task: Task): Promise<string | undefined> {
  const { run, main, loose } = lane.parts;
  const { git } = run.work!;
  const tip = await main.work!.git.head();
  const { base, landing } = lane.job!;
  // A kill may have come between moving the branch and noting that in the plan.
  if (landing && await git.isAncestor(landing.to, tip)) return void await record(lane, task);

  const { copied, clashes } = await loose.pull(lane.job!.copied);
  lane.note({ copied });
  const conflicts = clashes.length > 0
    ? clashes
    : tip === base
    ? undefined
    : await rebase(lane, tip);
  if (conflicts) {
    return `it conflicts with their work${conflicts[0] ? ` in ${listed(conflicts)}` : ""}.`;
  }
  if (tip !== base) {
    await setUpWorktree(run);
    const failure = await checkTask(run, task);
    if (failure) return `it fails together with their work.\n${failure}`;
  }
  await loose.push(copied);
  lane.note({ landing: { from: tip, to: await git.head() } });
  await fastForward(main, lane.job!.landing!);
  await record(lane, task);
}

/** Returns the files that conflict, if it fails. `git rebase` would refuse the carried files. */
async function rebase(lane: Lane, tip: string): Promise<string[] | undefined> {
  const { work, branch, files } = lane.parts.run;
  const { git } = work!;
  const { base, commit } = lane.job!;
  await work!.rollBack(files);
  await git.run(["reset", "-q"]);
  const { carried } = branch!;
  const { files: dirty } = await git.status();
  await git.restore([...dirty.keys()].filter((path) => !dirty.get(path) && !carried.has(path)));

  const pick = [...await git.identity(), "cherry-pick", "--keep-redundant-commits", commit!];
  const isRebased = await git.succeeds(["checkout", "-q", "--detach", tip]) &&
    (commit === base || await git.succeeds(pick));
  if (!isRebased) return await git.list(["diff", "--name-only", "--diff-filter=U", "-z"]);
}

async function fastForward(
  { work, files, emit }: Run,
  { from, to }: { from: string; to: string },
): Promise<void> {
  const { git } = work!;
  const merge = ["merge", "-q", "--ff-only", "--no-autostash", to];
  if (await git.succeeds(merge)) return;
  // A planner or a gate has changed a file that the task changes too.
  await git.run(["reset", "-q"]);
  const { files: dirty } = await git.status();
  const inTheWay = (await git.filesBetween(from, to)).filter((path) => dirty.has(path));
  for (const path of inTheWay) {
    const file = join(git.repository.top, path);
    if (!exists(file)) continue;
    const message = `A task replaces ${path}, whose uncommitted version is now ${
      files.rescue(file)
    }`;
    emit({ type: "notice", message });
  }
  await git.restore(inTheWay.filter((path) => !dirty.get(path)));
  await git.run(merge);
}

/** Marks the task in the run's plan, with its notes and any tasks that the agent added in the lane. */
async function record(lane: Lane, task: Task): Promise<void> {
  const { run, main: { plan, state, work, emit, progress } } = lane.parts;
  const { from, to } = lane.job!.landing!;
  const { id, title } = task;
  if (from !== to) {
    const files = await work!.git.filesBetween(from, to);
    const { cycle } = state.now;
    emit({ type: "task", cycle, task: id, title, outcome: "committed", commit: to, files });
  }
  const notes = run.plan.tasks.find((own) => own.id === id)?.notes ?? task.notes;
  plan.put({ id, title, notes, passes: true });
  for (const added of run.plan.open.filter((own) => own.id !== id)) {
    plan.add({ ...added, after: [id] });
  }
  progress.changedInCycle ||= run.progress.changedInCycle || from !== to;
  state.setEntry("lanes", run.lane!, undefined);
}
