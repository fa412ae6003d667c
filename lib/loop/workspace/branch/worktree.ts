import { join } from "node:path";
import { isDependencyFile } from "../../../ecosystems/ecosystems.ts";
import { exists } from "../../../files/exists.ts";
import { tempFolder } from "../../../files/temp_folder.ts";
import type { Git } from "../../../git/git.ts";
import { hasStandIn } from "../../../git/repository.ts";
import { StandIn } from "../../../git/stand_in.ts";
import { isAmong } from "../../../git/status.ts";
import { listed, shellWord } from "../../../text/phrases.ts";
import type { Branch, RunFolder } from "../../run/run_folder.ts";
import { FileTree } from "../files/file_tree.ts";
import { ProjectFiles, type Status } from "../files/project_files.ts";
import { UncommittedFiles } from "../files/uncommitted_files.ts";
import type { Needs } from "../set_up/needs.ts";
import { CLEAN, folderOf, lanesOf, topOf } from "./branches.ts";
import { CarriedFiles } from "./carried_files.ts";
import {
  addWorktree,
  gitIn,
  hasWorktree,
  lockWorktrees,
  removeWorktree,
} from "./linked_worktrees.ts";

/** What is uncommitted in a worktree, and would be lost with it. Paths are from its top. */
export interface Unsaved {
  files: string[];
  ignored: string[];
}

interface WorktreeOptions {
  /** Git, in the person's checkout. */
  checkout: Git;
  /** The run's folder. */
  folder: RunFolder;
  /** Given by a start, and not by a command that only tidies up. */
  needs?: Needs;
}

/** The branch's own worktree, or one of its lanes. */
interface Id {
  branch: Branch;
  lane?: number;
}

/** A worktree of the run's own. Disposing of it leaves it, and its lanes, as ordinary git worktrees. */
export class Worktree implements Id, Disposable {
  readonly kind: "branch" | "lane";
  readonly branch: Branch;
  readonly lane?: number;
  readonly files: ProjectFiles;
  readonly carried: CarriedFiles;
  readonly uncommitted: UncommittedFiles;
  /** Where what is known of this worktree is kept. */
  readonly folder: RunFolder;
  readonly needs?: Needs;
  readonly #lanes = new Map<number, Worktree>();

  private constructor(
    { branch, lane }: Id,
    readonly git: Git,
    readonly standIn: StandIn,
    private readonly options: WorktreeOptions,
  ) {
    const folder = lane ? options.folder.lane(lane) : options.folder;
    const source = lane ? topOf(branch) : options.checkout.repository.top;
    this.kind = lane ? "lane" : "branch";
    this.branch = branch;
    this.lane = lane;
    this.folder = folder;
    this.needs = options.needs;
    const deliverables = options.needs?.survey.deliverables;
    this.files = new ProjectFiles(folderOf(branch, lane), { git, folder, deliverables });
    this.carried = new CarriedFiles(git.repository.top, { source, folder });
    this.uncommitted = new UncommittedFiles(this.files, {
      git,
      folder,
      isCarried: (path) => this.carried.has(path),
      isTemporary: true,
      onSeen: (status) => standIn.showAt(status),
    });
  }

  /** Opens one that is on disk, and takes over from the last start. The caller holds the run's lock. */
  static async open(id: Id, options: WorktreeOptions): Promise<Worktree> {
    const top = topOf(id.branch, id.lane);
    const git = gitIn(id, { checkout: options.checkout, env: options.needs?.envIn(top) });
    const standIn = await StandIn.open(git);
    const worktree = new Worktree(id, git, standIn, options);
    const { uncommitted } = worktree;
    // An agent's commits are unchecked, and are dropped. One from after the last start is a person's.
    if (hasStandIn(top)) await standIn.adoptCommitsAfter(uncommitted.lastAlive);
    if (uncommitted.isInCall) await standIn.readBack();
    await uncommitted.takeOver();
    worktree.carried.takeBack();
    return worktree;
  }

  /** How it stood when it was last looked at. */
  get status(): Status {
    return this.files.latest!.status;
  }

  /** What a call or a person had left in it by then. */
  get unsaved(): Unsaved {
    const { carried, uncommitted, status: { output } } = this;
    const isEdited = (path: string): boolean => !carried.isAsCopied(path);
    const files = new Set([...uncommitted.edited, ...carried.paths]).difference(new Set(output));
    const ignored = [...output, ...uncommitted.ignored];
    return { files: [...files].filter(isEdited), ignored: ignored.filter(isEdited) };
  }

  /** The top of the person's checkout. */
  get checkoutTop(): string {
    return this.options.checkout.repository.top;
  }

  /** The person's folder that it stands in for. */
  get checkout(): string {
    return join(this.checkoutTop, this.branch.prefix, ".");
  }

  /** Those of the uncommitted `files` that git tracks, and that an install or a check has rewritten. */
  rewrittenAmong(files: Status["files"]): string[] {
    const [{ carried }, edited] = [this, new Set(this.uncommitted.edited)];
    const own = new FileTree(this.git.repository.top);
    const theirs = new FileTree(this.checkoutTop);
    // Lanes that each rewrote a report would conflict. A copy of the person's own file may hold a secret.
    const isWanted = (path: string): boolean =>
      isDependencyFile(path) || (!this.lane && own.digestOf(path) !== theirs.digestOf(path));
    return [...files].flatMap(([path, isUntracked]) => isUntracked || edited.has(path) ? [] : path)
      .filter((path) => !carried.has(path) && own.digestOf(path) && isWanted(path));
  }

  /** Undoes the changes to these files. Returns where they are kept: a patch, and what none can hold. */
  async rollBack(paths: string[]): Promise<string[]> {
    if (paths.length === 0) return [];
    const { git, carried, folder } = this;
    await git.run(["reset", "-q"]);
    const now = await this.uncommitted.refresh();
    const kept: (string | undefined)[] = [];
    const ordinary: string[] = [];
    for (const path of paths) {
      const file = join(git.repository.top, path);
      if (carried.has(path) || isAmong(path, now.output)) kept.push(carried.replace(path));
      else if (path.endsWith("/") && exists(file)) kept.push(folder.rescue(file, "repository"));
      else if (now.files.has(path)) ordinary.push(path);
    }
    if ((await git.stage(ordinary)).length > 0) {
      kept.unshift(await this.savePatch(["diff-index", "--cached", "HEAD"]));
      // This is a checkout from what is staged to HEAD, so it leaves every other file alone.
      await git.run(["read-tree", "-m", "-u", (await git.run(["write-tree"])).trim(), "HEAD"]);
    }
    await this.uncommitted.refresh();
    return kept.filter((path) => path !== undefined);
  }

  /** Keeps what a diff command prints among the logs, as a patch that `git apply` takes. */
  async savePatch([command, ...args]: string[]): Promise<string> {
    using draft = tempFolder();
    const file = join(draft.path, "task.patch");
    await this.git.run([command!, "--binary", `--output=${file}`, ...args]);
    return this.folder.rescue(file, "task.patch");
  }

  /** Opens one of the branch's lanes, and makes it if need be. */
  async openLane(lane: number, signal?: AbortSignal): Promise<Worktree> {
    const id = { branch: this.branch, lane };
    if (!hasWorktree(id)) {
      this.#lanes.delete(lane);
      this.folder.lane(lane).remove(".");
      using _lock = await lockWorktrees(this.git);
      await addWorktree(this.git, id, signal);
    }
    const worktree = this.#lanes.get(lane) ?? await Worktree.open(id, this.options);
    this.#lanes.set(lane, worktree);
    return worktree;
  }

  /** Removes each lane that holds nothing of its own. By number, it gives why any other stays. */
  async removeLanes(): Promise<Map<number, string | undefined>> {
    const removals = lanesOf(this.branch).map(async (lane) => {
      const id = { branch: this.branch, lane };
      const reason = hasWorktree(id) ? await (await this.openLane(lane)).reasonToKeep() : undefined;
      if (!reason) {
        await removeWorktree(this.git, id);
        this.folder.lane(lane).remove(".");
      }
      return [lane, reason] as const;
    });
    return new Map(await Promise.all(removals));
  }

  /** What would be lost if it were removed. */
  async reasonToKeep(): Promise<string | undefined> {
    const unsaved = Object.values(this.unsaved).flat();
    if (unsaved.length > 0) return `it holds unsaved work: ${listed(unsaved)}`;
    if (this.standIn.stashes.length > 0) {
      const show = `git --git-dir=${shellWord(this.standIn.dir)} stash show -p`;
      return `it holds a stash, which this shows: ${show}`;
    }
    const isOnBranch = await this.git.isAncestor("HEAD", `refs/heads/${this.branch.name}`);
    return isOnBranch ? undefined : "it holds a commit that is not on the branch";
  }

  /** Disposes of it at the end of a start. A run that is done needs no lanes or clean checkout. */
  async close({ isDone }: { isDone: boolean }): Promise<void> {
    using _lock = isDone ? await lockWorktrees(this.git) : undefined;
    if (isDone) {
      await Promise.all([
        this.removeLanes(),
        removeWorktree(this.git, { branch: this.branch, lane: CLEAN }),
      ]);
    }
    this[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    for (const { standIn } of [...this.#lanes.values(), this]) standIn[Symbol.dispose]();
  }
}
