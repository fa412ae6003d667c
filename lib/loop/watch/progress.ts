// Progress is a commit, or a change to a task's target or to any file that is not hidden, ignored or
// the loop's own. Git is asked where there is a repository, so that ignored trees are never read.
import { basename, dirname, join, relative, resolve } from "node:path";
import { isFolder } from "../../files/exists.ts";
import { gitList, ignoredAmong, parseStatus, type Repository, STATUS } from "../../files/git.ts";
import type { Task } from "../plan/parse_plan.ts";
import { rootOf } from "./patterns.ts";
import { isIncidental, isLog, LARGEST_READ, statOf, type Tree } from "./tree.ts";

const HIDDEN = /(^|\/)\.(?!\.?(\/|$))/;

/** The digest of each file that may be work. The commit is listed too, under the path of `.git`. */
type Snapshot = Map<string, string | null>;

/** Tells whether a call changed the project. What a gate or a `tee` writes between calls is no work. */
export class Progress {
  /** Whether any call has changed it since `beginCycle`. */
  changedInCycle = false;
  private readonly dir: string;
  readonly #printedTo: string[];
  #last?: Snapshot;
  #isIgnored?: boolean;

  constructor(private readonly tree: Tree, private readonly repository?: Repository) {
    this.dir = tree.dir;
    this.#printedTo = tree.printedTo();
  }

  /** Notes how the project stands, before the first task of a plan. */
  async beginCycle(tasks: Task[]): Promise<void> {
    this.changedInCycle = false;
    await this.#snapshot(tasks);
  }

  /** Whether the call that has just ended changed the project. It began at a `touchedAt` time. */
  async changedByCall(startedAt: number, tasks: Task[]): Promise<boolean> {
    const before = this.#last;
    if (!before) return false;
    // The last snapshot is older than the call, so the files' times tell which changes are its own.
    const changed = differences(before, await this.#snapshot(tasks))
      .some((path) => touchedAt(resolve(this.dir, path)) >= startedAt);
    this.changedInCycle ||= changed;
    return changed;
  }

  async #snapshot(tasks: Task[]): Promise<Snapshot> {
    const targets = this.#targetsOf(tasks);
    const folders = targets.filter((path) => isFolder(join(this.dir, path)));
    const [{ commit, paths }, listed] = await Promise.all([
      this.#candidates(),
      this.#listedByGit(folders),
    ]);
    const isTargeted = (path: string): boolean =>
      folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
    const changed = paths.filter((path) => mayBeWork(path) || isTargeted(path));

    const digests: Snapshot = new Map(commit ? [[this.repository!.gitDir, commit]] : []);
    for (const path of [...changed, ...targets.filter((path) => !listed.includes(path))]) {
      // A path that is no file may be a folder, or a tracked file that has been deleted.
      const digest = this.tree.digestOf(path, LARGEST_READ);
      digests.set(path, digest);
      if (digest) continue;
      const skip = (inner: string): boolean => !isTargeted(path) && !mayBeWork(basename(inner));
      for (const file of this.tree.filesUnder(path, { skip })) {
        digests.set(file, this.tree.digestOf(file, LARGEST_READ));
      }
    }
    for (const path of this.#printedTo) digests.delete(path);
    return this.#last = digests;
  }

  /** HEAD, and the paths that differ from it. Where git does not look, that may be any path. */
  async #candidates(): Promise<{ commit?: string; paths: string[] }> {
    if (!this.repository) return { paths: ["."] };
    const { prefix } = this.repository;
    this.#isIgnored ??= prefix !== "" && (await ignoredAmong(this.dir, ["."])).size > 0;
    const { commit, files } = parseStatus(await gitList(this.dir, STATUS));
    const paths = [...files.keys()]
      .map((path) =>
        path.startsWith(prefix) ? path.slice(prefix.length) : relative(`/${prefix}`, `/${path}`)
      )
      .filter((path) => !isIncidental(path));
    return { commit, paths: this.#isIgnored ? [".", ...paths] : paths };
  }

  /** Those of `folders` whose changes `git status` lists, so that they need not be read. */
  async #listedByGit(folders: string[]): Promise<string[]> {
    if (!this.repository || folders.length === 0) return [];
    const ignored = await ignoredAmong(this.dir, folders);
    return folders.filter((folder) => !ignored.has(folder));
  }

  /** What the tasks name inside the project. */
  #targetsOf(tasks: Task[]): string[] {
    const named = tasks.flatMap(({ targetFile }) => pathsIn(targetFile))
      .map((path) => relative(this.dir, resolve(this.dir, path)))
      .filter((path) => path && !/^\.\.(\/|$)/.test(path) && !isIncidental(path));
    return [...new Set(named)];
  }
}

function mayBeWork(path: string): boolean {
  return !HIDDEN.test(path) && !isLog(path);
}

function differences(before: Snapshot, after: Snapshot): string[] {
  return [...before.keys(), ...after.keys()].filter((path) => before.get(path) !== after.get(path));
}

/** When a file last changed, by the file system's own clock. For one that is gone, its folder tells. */
export function touchedAt(path: string): number {
  const stat = statOf(path);
  // An mtime can be set back, and Deno gives a ctime in whole seconds.
  return stat ? Math.max(+stat.mtime!, +stat.ctime!) : touchedAt(dirname(path));
}

/** The paths that a `targetFile` may mean. Models write `a.py, b.py`, `src/*.py` and `a.py (new)`. */
function pathsIn(target: unknown): string[] {
  const texts = [target].flat().filter((item) => typeof item === "string");
  return texts.flatMap((text) => [text.trim(), ...text.split(/[\s,;`]+/)])
    // A glob stands for the folder that it starts in.
    .flatMap((path) => [path, rootOf(path)])
    .filter((path) => path && !path.includes("\0"));
}
