// A lane is a worktree in which one task at a time is done, on the branch's latest commit.
import { PROGRESS } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { setUpWorktree } from "../branch/set_up_worktree.ts";
import { savePatch } from "../git/roll_back.ts";
import type { Task } from "../plan/parse_plan.ts";
import { type Run, shownIn } from "../run.ts";
import { attemptKey, type HeldTask } from "../run/state.ts";
import type { Attempts } from "../tasks/attempts.ts";
import { finishTasks } from "../tasks/finish.ts";
import { beginProtection } from "../watch/check_protection.ts";
import { clearAway, type Obstacle, pullCarried } from "./moves.ts";

/** Does tasks in a lane. Each step is noted in the state, so a later start carries on from there. */
export class Lane {
  /** `run` is the run as it is seen from the lane's folder, and `main` from the branch's worktree. */
  constructor(readonly run: Run, readonly main: Run) {}

  /** The task that it holds, and how far that has come. */
  get held(): HeldTask | undefined {
    return this.run.state.now.lanes[this.run.lane!];
  }

  note(changes: Partial<HeldTask>): void {
    this.run.state.setEntry("lanes", this.run.lane!, { ...this.held!, ...changes });
  }

  /** Has the agent do a task, until it is checked and committed here. False if it is set aside. */
  async carryOut(task: Task, attempts: Attempts): Promise<boolean> {
    const { run } = this;
    if (this.held?.task !== task.id) await this.#take(task);
    else if (!this.#isMarked(task)) run.plan.holdOnly(task);
    if (!this.held!.commit) await setUpWorktree(run);
    beginProtection(run);
    if (this.held!.commit) return true;

    await finishTasks(run, task);
    await run.progress.beginCycle([task]);
    run.progress.changedInCycle = this.main.progress.changedInCycle;
    this.#syncProgressFile();
    while (!this.#isMarked(task) && !attempts.isAside(task)) {
      await attempts.make(run, task).finally(() => this.#syncProgressFile());
    }
    if (attempts.isAside(task)) await this.clear();
    else this.note({ commit: await run.work!.git.head() });
    return this.held !== undefined;
  }

  /** Drops a finished task that cannot land, and leaves its changes as a hint for the next attempt. */
  async redo(task: Task, { reason, detail }: Obstacle): Promise<void> {
    const { folder, state, work, emit } = this.run;
    const { base, commit } = this.held!;
    const patch = await savePatch(work!.git, ["diff-tree", base, commit!], folder);
    const hint = [
      `This task was finished once, while others were under way. But ${reason}.`,
      detail,
      "The project now has their work, and none of that first attempt. Do the task again.",
      `As a hint, the first attempt is in ${shownIn(this.run, patch)}`,
      bothEnds(folder.read(patch), 8000),
    ];
    state.noteAttempt(attemptKey({ phase: "build", task }), hint.filter(Boolean).join("\n"));
    const { id, title } = task;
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

  /** Makes the lane free, and the same as the branch. Returns the commit that it is then on. */
  async clear(): Promise<string> {
    const { run, main } = this;
    const { work, state, protection } = run;
    protection.release();
    const [tip, { commit, files }] = await Promise.all([main.work!.git.head(), clearAway(run)]);
    // Straight after a landing, it is there already.
    if (commit !== tip || files.keys().some((path) => !work!.carried!.has(path))) {
      await work!.git.run(["checkout", "-q", "--force", "--detach", tip]);
    }
    await pullCarried(work!, { from: main.work!, edited: [] });
    state.setEntry("lanes", run.lane!, undefined);
    return tip;
  }

  async #take(task: Task): Promise<void> {
    const base = await this.clear();
    this.run.plan.holdOnly(task);
    this.note({ task: task.id, base, notes_given: this.#copyProgressFile() });
  }

  #isMarked({ id }: Task): boolean {
    return this.run.plan.tasks.some((task) => task.id === id && task.passes);
  }

  /** Adds this lane's new notes to the run's progress.txt, and gives it those of the other lanes. */
  #syncProgressFile(): void {
    const { folder, handOff } = this.run;
    const given = folder.read(PROGRESS).slice(0, this.held!.notes_given);
    const added = addedTo(given, handOff.read(PROGRESS));
    if (added.trim()) this.main.handOff.addProgress(added.replace(/\n?$/, "\n"));
    this.note({ notes_given: this.#copyProgressFile() });
  }

  /** Returns the length of what it gave. */
  #copyProgressFile(): number {
    const notes = this.run.folder.read(PROGRESS);
    this.run.handOff.write(PROGRESS, notes);
    return notes.length;
  }
}

/** Agents are told to append, but some write at the top, or begin the file again. */
function addedTo(before: string, after: string): string {
  if (after.startsWith(before)) return after.slice(before.length);
  const known = new Set(before.split("\n"));
  return after.split("\n").filter((line) => !known.has(line)).join("\n");
}
