// A lane is a worktree in which one task at a time is done, on the branch's latest commit.
import { scriptIn } from "../../../loop_script/hooks/open_script.ts";
import { PROGRESS } from "../../../loop_script/paths.ts";
import { bothEnds } from "../../../text/excerpt.ts";
import { listed } from "../../../text/phrases.ts";
import type { Task } from "../../plan/parse_plan.ts";
import { PlanFile } from "../../plan/plan_file.ts";
import { happenedIn, type LoopEvent } from "../../run/events.ts";
import { HandOff } from "../../run/hand_off.ts";
import { attemptKey, type HeldTask } from "../../run/state.ts";
import { hasWorktree, removeWorktree } from "../../workspace/branch/linked_worktrees.ts";
import type { Worktree } from "../../workspace/branch/worktree.ts";
import { ProtectedFiles } from "../../workspace/protection/protected_files.ts";
import { ProtectedPaths } from "../../workspace/protection/protected_paths.ts";
import { Protection } from "../../workspace/protection/protection.ts";
import { setUpWorktree } from "../../workspace/set_up/set_up.ts";
import { shownIn } from "../../workspace/workspace.ts";
import type { Attempts } from "../attempts.ts";
import type { BuildContext } from "../build_context.ts";
import { finishTask } from "../finish.ts";
import { clearAway, editedCopies, type Obstacle, pullCarried } from "./moves.ts";

/** Does tasks in a lane. Each step is noted in the state, so a later start carries on from there. */
export class Lane {
  /** `run` is the run as it is seen from the lane's folder, and `main` from the branch's worktree. */
  constructor(
    readonly number: number,
    readonly run: BuildContext<Worktree>,
    readonly main: BuildContext<Worktree>,
  ) {}

  /** The task that it holds, and how far that has come. */
  get held(): HeldTask | undefined {
    return this.run.state.now.lanes[this.number];
  }

  note(changes: Partial<HeldTask>): void {
    this.run.state.setEntry("lanes", this.number, { ...this.held!, ...changes });
  }

  /** Has the agent do a task, until it is checked and committed here. False if it is set aside. */
  async carryOut(task: Task, attempts: Attempts): Promise<boolean> {
    const { run } = this;
    if (this.held?.task !== task.id) await this.#take(task);
    else if (!this.#isMarked(task)) run.plan.holdOnly(task);
    if (!this.held!.commit) await setUpWorktree(run);
    await run.protection.begin();
    if (this.held!.commit) return true;

    await finishTask(run);
    this.#syncProgressFile();
    while (!this.#isMarked(task) && !attempts.isAside(task)) {
      await attempts.make(run, run.plan.task(task.id) ?? task).finally(() =>
        this.#syncProgressFile()
      );
    }
    if (attempts.isAside(task)) await this.clear();
    else this.note({ commit: run.workspace.status.commit });
    return this.held !== undefined;
  }

  /** Drops a finished task that cannot land, and leaves its changes as a hint for the next attempt. */
  async redo(task: Task, { reason, detail }: Obstacle): Promise<void> {
    const { folder, state, workspace, emit } = this.run;
    const { base, commit } = this.held!;
    const patch = await workspace.savePatch(["diff-tree", base, commit!]);
    const hint = [
      `This task was finished once, while others were under way. But ${reason}.`,
      detail,
      "The project now has their work, and none of that first attempt. Do the task again.",
      `As a hint, the first attempt is in ${shownIn(workspace, patch)}`,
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
    const { workspace, state, protection } = run;
    protection.files.release();
    await clearAway(run);
    const { git, carried, standIn } = workspace;
    const [tip, { commit, files }] = await Promise.all([main.workspace.git.head(), git.status()]);
    // Straight after a landing, it is there already.
    if (
      commit !== tip || [...files].some(([path, isUntracked]) => !isUntracked && !carried.has(path))
    ) {
      await git.run(["checkout", "-q", "--force", "--detach", tip]);
      standIn.showAt({ commit: tip, branch: "" });
    }
    await pullCarried(workspace, { from: main.workspace, edited: [] });
    state.setEntry("lanes", this.number, undefined);
    return tip;
  }

  async #take(task: Task): Promise<void> {
    const base = await this.clear();
    this.run.plan.holdOnly(task);
    this.note({ task: task.id, base, notes_given: this.#copyProgressFile() });
  }

  #isMarked({ id }: Task): boolean {
    return this.run.plan.task(id)?.passes === true;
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

/** Opens a lane of the run `main`, and makes its worktree if need be. `held` closes it. */
export async function openLane(
  main: BuildContext<Worktree>,
  { number, held }: { number: number; held: DisposableStack },
): Promise<Lane> {
  const { state, signal } = main;
  if (!hasWorktree({ branch: main.workspace.branch, lane: number })) {
    state.setEntry("lanes", number, undefined);
  }
  const workspace = await main.workspace.openLane(number, signal);
  const { files: { dir, disk }, folder } = workspace;
  const emit = (event: LoopEvent): void => main.emit(happenedIn(event, { lane: number }));
  const say = (message: string): void => emit({ type: "notice", message });

  if (new ProtectedFiles(disk, folder).keepOnlyChanged().length > 0) {
    const kept = listed(await workspace.rollBack(workspace.unsaved.files));
    say(`Lane ${number} changed protected files, so it starts afresh. Its work is in ${kept}`);
    await removeWorktree(main.workspace.git, workspace);
    return await openLane(main, { number, held });
  }

  await pullCarried(workspace, { from: main.workspace, edited: await editedCopies(workspace) });
  const { hooks, script } = await scriptIn(dir, main, { env: workspace.git.shell.baseEnv, signal });
  const handOff = new HandOff(dir, folder);
  handOff.sync();
  const plan = new PlanFile(handOff, { say, isPart: true });
  plan.repair();
  const protectedPaths = await ProtectedPaths.ofScript(disk, script);
  const sandbox = main.sandbox.in(workspace.git.repository);
  const context = {
    ...main,
    workspace,
    sandbox,
    hooks,
    script,
    handOff,
    plan,
    emit,
    protectedPaths,
  };
  const protection = new Protection(context, main.protection);
  held.defer(() => protection.files.keepOnlyChanged());
  return new Lane(number, { ...context, protection }, main);
}
