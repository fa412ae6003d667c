// Which files of a folder are the project's, and snapshots of them.
import { basename, dirname, join } from "node:path";
import { decidesTests, isInTests, mayHoldTests } from "../../../ecosystems/ecosystems.ts";
import { namesIn } from "../../../files/exists.ts";
import { linkStatOf, stampOf } from "../../../files/stat.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder, type Repository } from "../../../git/repository.ts";
import { LARGEST_KEPT, Snapshots } from "../../../git/snapshots.ts";
import { type GitStatus, isAmong } from "../../../git/status.ts";
import { OUTPUT, SNAPSHOTS } from "../../../loop_script/paths.ts";
import type { RunFiles } from "../../run/run_folder.ts";
import { FileTree, isClutter, isLog, isOwn } from "./file_tree.ts";

/** Git's status, less the loop's own files and untracked caches. Paths are from the repository's top. */
export interface Status extends GitStatus {
  /** The ignored files in output/, where the work may go. They are not in `ignored`. */
  output: string[];
}

/** The files of a project at one moment. Paths are from the script's folder. */
export interface Listing {
  paths: string[];
  /** The files and folders that git ignores, or that are listed only by request. They may hold secrets. */
  ignored: Set<string>;
  status: Status;
}

/** Those files, with a git tree of them. */
export interface Snapshot extends Listing {
  tree: string;
}

const NO_STATUS: GitStatus = { commit: "", branch: "", files: new Map(), ignored: [] };

/** The files of one workspace. */
export class ProjectFiles {
  readonly disk: FileTree;
  readonly snapshots: Snapshots;
  /** The snapshot that was taken last. */
  latest?: Snapshot;
  /** The script's folder, from the top of any repository. */
  readonly prefix: string;
  readonly git?: Git;

  /** The snapshots are kept in `folder`. */
  constructor(readonly dir: string, { git, folder }: { git?: Git; folder: RunFiles }) {
    const [repository, baseEnv] = [git?.repository, git?.shell.baseEnv];
    this.disk = new FileTree(dir);
    this.snapshots = new Snapshots(dir, { store: folder.path(SNAPSHOTS), repository, baseEnv });
    this.prefix = repository?.prefix ?? "";
    this.git = git;
  }

  /**
   * Every file but logs and what git ignores, and those in `also`. Tests and their set-up are listed
   * even if they are ignored, and so is output/. Outside git, hidden folders count as ignored.
   */
  async list(also: Iterable<string> = []): Promise<Listing> {
    const status = await this.git?.status() ?? NO_STATUS;
    const ignored = new Set(
      status.ignored.map((path) => fromFolder(this, path).replace(/\/$/, "")),
    );
    for (const folder of ["", OUTPUT]) ignored.delete(folder);
    const printedTo = this.disk.printedTo();
    const skip = (path: string, isFolder: boolean): boolean => {
      if (isLog(path) || printedTo.includes(path)) return true;
      const isIgnored = ignored.has(path) || (path.includes("/") && ignored.has(dirname(path))) ||
        (isFolder && !this.git && basename(path).startsWith("."));
      if (!isIgnored) return false;
      ignored.add(path);
      return !(isFolder ? mayHoldTests(path) : decidesTests(path));
    };
    const inside = this.disk.filesUnder(".", { skip, follow: (link) => isInTests(`${link}/`) });
    const usual = [...inside, ...this.#setUpAbove()];
    const others = new Set(also).difference(new Set(usual));
    return {
      paths: [...usual, ...others],
      ignored: ignored.union(others),
      status: withoutIncidental(status, this.git?.repository ?? { top: this.dir, prefix: "" }),
    };
  }

  /** A snapshot of the files that `list` gives. */
  snapshot(also?: Iterable<string>): Promise<Snapshot> {
    return this.#take(this.list(also), { isWide: false });
  }

  /** A snapshot that also tells of each other uncommitted file, wherever in the repository it is. */
  wideSnapshot(): Promise<Snapshot> {
    return this.#take(this.list(), { isWide: true });
  }

  /** The ignored files in output/. Usually it has only the loop's own, and git need not be asked. */
  async ignoredOutput(): Promise<string[]> {
    return this.disk.filesUnder(OUTPUT).length === 0 ? [] : (await this.list()).status.output;
  }

  async #take(listing: Promise<Listing>, { isWide }: { isWide: boolean }): Promise<Snapshot> {
    const tree = await this.snapshots.take(listing.then(({ paths, status }) => {
      const uncommitted = new Set(status.files.keys().map((path) => fromFolder(this, path)));
      const others = isWide
        ? uncommitted.difference(new Set([...paths, ...this.disk.printedTo()]))
        : [];
      const marks = [...others].filter((path) => !isLog(path))
        .map((path) => [path, this.#markOf(path)] as const);
      return { files: paths, uncommitted, marks: new Map(marks) };
    }));
    return this.latest = { ...await listing, tree };
  }

  /** Such a file may be anything of the person's, so no copy of it is made. */
  #markOf(path: string): string {
    const stat = linkStatOf(join(this.dir, path));
    if (!stat) return "deleted";
    return stat.isFile && stat.size <= LARGEST_KEPT
      ? this.disk.digestOf(path) ?? ""
      : stampOf(stat);
  }

  /** In a repository's subfolder, a runner also reads its set-up from the folders above. */
  #setUpAbove(): string[] {
    return this.prefix.split("/").slice(1).map((_, index) => "../".repeat(index + 1))
      .flatMap((up) => namesIn(join(this.dir, up)).map((name) => up + name))
      .filter(decidesTests);
  }
}

/** A working tree's status, less what is never part of the work. */
export function withoutIncidental(
  status: GitStatus,
  { top, prefix }: Pick<Repository, "top" | "prefix">,
): Status {
  const disk = new FileTree(top);
  const isLoops = (path: string): boolean => isOwn(fromFolder({ prefix }, path));
  const isCache = (path: string): boolean =>
    path !== "." && (isClutter(path) || disk.isCache(path) || isCache(dirname(path)));
  const files = [...status.files]
    .filter(([path, isUntracked]) => !isLoops(path) && !(isUntracked && isClutter(path)));
  const output = disk.filesUnder(prefix + OUTPUT)
    .filter((path) => !isLoops(path) && isAmong(path, status.ignored));
  const ignored = status.ignored
    .filter((path) => !isLoops(path) && !path.startsWith(`${prefix}${OUTPUT}/`) && !isCache(path));
  return { ...status, files: new Map(files), output, ignored };
}
