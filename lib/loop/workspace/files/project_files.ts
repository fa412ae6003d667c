// Which files of a folder are the project's, and snapshots of them.
import { basename, dirname, join } from "node:path";
import {
  decidesTests,
  isInTests,
  marksProject,
  mayHoldTests,
} from "../../../ecosystems/ecosystems.ts";
import { foldersUpFrom } from "../../../ecosystems/project_tree.ts";
import { isWithin, namesIn } from "../../../files/exists.ts";
import { linkStatOf, stampOf } from "../../../files/stat.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder } from "../../../git/repository.ts";
import { LARGEST_KEPT, Snapshots } from "../../../git/snapshots.ts";
import { type GitStatus, isAmong } from "../../../git/status.ts";
import { OUTPUT, RECORDS, SNAPSHOTS } from "../../../loop_script/paths.ts";
import type { RunFiles } from "../../run/run_folder.ts";
import { FileTree, isClutter, isLitter, isLog, isOwn } from "./file_tree.ts";

/** Git's status, less the loop's own files and untracked caches. Paths are from the repository's top. */
export interface Status extends GitStatus {
  /** The ignored files that are part of the work: in output/, or deliverables. They are not in `ignored`. */
  output: string[];
  /** The folders that are left out for being caches, or the loop's records. */
  passedOver: string[];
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

interface ProjectFilesOptions {
  git?: Git;
  /** Where the snapshots are kept. */
  folder: RunFiles;
  /** The files and folders that the work is to make, although git ignores them. They are from the top. */
  deliverables?: string[];
}

/** The files of one workspace. */
export class ProjectFiles {
  readonly disk: FileTree;
  readonly snapshots: Snapshots;
  /** The snapshot that was taken last. */
  latest?: Snapshot;
  /** The script's folder, from the top of any repository. */
  readonly prefix: string;
  readonly git?: Git;
  readonly #deliverables: string[];

  constructor(readonly dir: string, { git, folder, deliverables = [] }: ProjectFilesOptions) {
    const [repository, baseEnv] = [git?.repository, git?.shell.baseEnv];
    this.disk = new FileTree(dir);
    this.snapshots = new Snapshots(dir, { store: folder.path(SNAPSHOTS), repository, baseEnv });
    this.prefix = repository?.prefix ?? "";
    this.git = git;
    this.#deliverables = deliverables;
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
      status: this.git
        ? await withoutIncidental(status, { git: this.git, deliverables: this.#deliverables })
        : { ...status, output: [], passedOver: [] },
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

  /** The ignored files that are part of the work. Usually there can be none, and git need not be asked. */
  async ignoredOutput(): Promise<string[]> {
    const isBare = this.#deliverables.length + this.disk.filesUnder(OUTPUT).length === 0;
    return isBare ? [] : (await this.list()).status.output;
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
export async function withoutIncidental(
  status: GitStatus,
  { git, deliverables = [] }: { git: Git; deliverables?: string[] },
): Promise<Status> {
  const { top, prefix } = git.repository;
  const disk = new FileTree(top);
  const isLoops = (path: string): boolean => isOwn(fromFolder({ prefix }, path));
  const isCache = (path: string): boolean =>
    path !== "." && (isClutter(path) || disk.isCache(path) || isCache(dirname(path)));
  const caches = await newCachesIn(status, { git, disk });
  const files = [...status.files].filter(([path, isUntracked]) =>
    !isLoops(path) && !(isUntracked && (isLitter(path) || isAmong(path, caches)))
  );
  const homes = [prefix + OUTPUT, ...deliverables];
  const output = homes.flatMap((home) => disk.filesUnder(home))
    .filter((path) => !isLoops(path) && isAmong(path, status.ignored));
  const holdsOnlyWork = (path: string): boolean =>
    homes.some((home) => isWithin(path, home)) ||
    (homes.some((home) => isWithin(home, path)) &&
      disk.filesUnder(join(path, ".")).every((file) => output.includes(file)));
  const ignored = status.ignored
    .filter((path) => !isLoops(path) && !holdsOnlyWork(path) && !isCache(path));
  const passedOver = [`${prefix}${RECORDS}/`, ...caches, ...status.ignored.filter(isCache)];
  return { ...status, files: new Map(files), output, ignored, passedOver };
}

/** The folders of caches or packages that are at a project's root, and of which git tracks nothing. */
async function newCachesIn(
  { files }: GitStatus,
  { git, disk }: { git: Git; disk: FileTree },
): Promise<string[]> {
  const isRoot = (folder: string): boolean =>
    folder === "." || `${folder}/` === git.repository.prefix ||
    (!isInTests(`${folder}/`) && namesIn(join(disk.dir, folder)).some(marksProject));
  const parents = new Set(files.keys().filter((it) => files.get(it)).map((it) => dirname(it)));
  const folders = [...new Set([...parents].flatMap(foldersUpFrom))].filter((folder) =>
    folder !== "." && (isClutter(basename(folder)) || disk.isCache(folder)) &&
    isRoot(dirname(folder))
  ).map((folder) => `${folder}/`);
  if (folders.length === 0) return [];
  const tracked = await git.list(["ls-files", "-z", ...folders.map((it) => `:(literal)${it}`)]);
  return folders.filter((folder) => !tracked.some((path) => path.startsWith(folder)));
}
