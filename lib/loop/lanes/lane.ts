// A lane is a worktree in which one task at a time is done, on the branch's latest commit.
import { PROGRESS } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { setUpWorktree } from "../branch/set_up_worktree.ts";
import { type Run, shownIn } from "../run.ts";
import { attemptKey, type LaneJob } from "../state/loop_state.ts";
import type { Task } from "../state/parse_plan.ts";
import type { Attempts } from "../tasks/attempts.ts";
import { finishTasks } from "../tasks/finish.ts";
import { beginProtection } from "../watch/check_protection.ts";
import type { LooseFiles } from "./loose_files.ts";

/** What a lane is made of. */
export interface LaneParts {
  /** The run, as it is seen from the lane's folder. */
  run: Run;
  /** The run in the branch's own worktree. */
  main: Run;
  loose: LooseFiles;
}

/** Does tasks in a lane. Each step is noted in the state, so a later start carries on from there. */
export class Lane {
  constructor(readonly parts: LaneParts) {}

  /** The task that it holds, and how far that has come. */
  get job(): LaneJob | undefined {
    return this.parts.run.state.now.lanes[this.parts.run.lane!];
  }

  note(changes: Partial<LaneJob>): void {
    const { state, lane } = this.parts.run;
    state.setEntry("lanes", lane!, { ...this.job!, ...changes });
  }

  /** Has the agent do a task, until it is checked and committed here. False if it is set aside. */
  async carryOut(task: Task, attempts: Attempts): Promise<boolean> {
    const { run } = this.parts;
    if (this.job?.task !== task.id) await this.#moveToTip(task);
    if (!this.#isMarked(task)) run.plan.holdOnly(task);
    await setUpWorktree(run);
    beginProtection(run);
    if (this.job!.commit) return true;
    await run.progress.beginCycle([task]);
    await finishTasks(run, task);
    this.#shareNotes();
    while (!this.#isMarked(task) && !attempts.isAside(task)) {
      await attempts.make(run, task).finally(() => this.#shareNotes());
    }
    if (attempts.isAside(task)) await this.clear();
    else this.note({ commit: await run.work!.git.head() });
    return this.job !== undefined;
  }

  /** Gives up a finished task that cannot land, and leaves its changes as a hint for the next attempt. */
  async giveUp(task: Task, why: string): Promise<void> {
    const { files, state, work, emit } = this.parts.run;
    const { base, commit } = this.job!;
    const patch = await work!.savePatch(["diff-tree", base, commit!], files);
    const hint = `This task was finished once, at the same time as others. But ${why}\n\n` +
      "The project now has their work, and none of that first attempt. Do the task again. " +
      `As a hint, the first attempt is in ${shownIn(this.parts.run, patch)}\n\n` +
      bothEnds(files.read(patch), 8000);
    state.noteAttempt(attemptKey({ phase: "build", task }), hint);
    const { id, title } = task;
    const reason = why.split("\n")[0]!;
    emit({
      type: "task",
      cycle: state.now.cycle,
      task: id,
      title,
      outcome: "redone",
      reason,
      patch,
    });
    await this.clear();
  }

  /** Makes the lane free. Whatever it holds that has not landed is kept among the logs. */
  async clear(): Promise<void> {
    const { run: { work, files, state, lane, protection }, main, loose } = this.parts;
    protection.release();
    await work!.rollBack(files);
    if (this.job) await loose.rescue(this.job.copied, files);
    await work!.git.run(["checkout", "-q", "--force", "--detach", await main.work!.git.head()]);
    state.setEntry("lanes", lane!, undefined);
  }

  async #moveToTip({ id }: Task): Promise<void> {
    const { run, loose } = this.parts;
    await this.clear();
    run.plan.holdOnly();
    run.localFiles.write(PROGRESS, "");
    const [base, copied] = await Promise.all([run.work!.git.head(), loose.reset()]);
    this.note({ task: id, base, copied, notes: 0 });
  }

  #isMarked({ id }: Task): boolean {
    return this.parts.run.plan.tasks.some((task) => task.id === id && task.passes);
  }

  /** Adds this lane's new notes to the run's progress.txt, and gives it those of the other lanes. */
  #shareNotes(): void {
    const { files, localFiles } = this.parts.run;
    const [all, own] = [files.read(PROGRESS), localFiles.read(PROGRESS)];
    const given = all.slice(0, this.job!.notes);
    const added = own.startsWith(given) ? own.slice(given.length) : own;
    if (added.trim()) files.append(PROGRESS, added.replace(/\n?$/, "\n"));
    const notes = files.read(PROGRESS);
    localFiles.write(PROGRESS, notes);
    this.note({ notes: notes.length });
  }
}
