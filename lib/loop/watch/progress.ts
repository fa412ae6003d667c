// Progress is a commit, or a change to a task's target or to any file that is not hidden, ignored or
// the loop's own. Git is asked where there is a repository, so that ignored trees are never read.
import { dirname, join, relative, resolve } from "node:path";
import { isFolder } from "../../files/exists.ts";
import { gitList, ignoredAmong, type Repository } from "../../files/git.ts";
import type { Task } from "../state/parse_plan.ts";
import { Digests, filesUnder, isIncidental, statOf } from "./digests.ts";

/** Hidden files are not work. Nor is a log, which may be this run's own output. */
const NOT_WORK = /(^|\/)\.(?!\.?(\/|$))|\.log$|(^|\/)nohup\.out$/;
const LARGEST_READ = 1024 * 1024;
const STATUS = [
  "status",
  "--porcelain=v2",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "-uall",
  "-z",
];

/** The digest of each file that may be work, and under the path of git's own folder, the commit. */
type Snapshot = Map<string, string | null>;

/** Tells whether the project has changed. */
export class Progress {
  readonly #digests: Digests;
  /** The files that this process prints to, if its output is redirected. */
  readonly #printedTo: string[];
  #last?: Snapshot;

  constructor(private readonly dir: string, private readonly repository?: Repository) {
    this.#digests = new Digests(dir, LARGEST_READ);
    const outputs = ["/dev/stdout", "/dev/stderr"].filter((path) => statOf(path)?.isFile);
    this.#printedTo = outputs.map((path) => relative(Deno.realPathSync(dir), realPathOf(path)));
  }

  /** Notes how the project stands, and returns a function that says whether it has changed since. */
  async watch(tasks: Task[]): Promise<() => Promise<boolean>> {
    const before = await this.#snapshot(tasks);
    return async () => differences(before, await this.#snapshot(tasks)).length > 0;
  }

  /**
   * Whether the project has changed since a `touchedAt` time. Most calls finish a task and
   * need no snapshot, so the last one may be older than that: the files' times then tell.
   */
  async hasChangedSince(since: number, tasks: Task[]): Promise<boolean> {
    const before = this.#last;
    if (!before) return false;
    return differences(before, await this.#snapshot(tasks))
      .some((path) => touchedAt(resolve(this.dir, path)) >= since);
  }

  async #snapshot(tasks: Task[]): Promise<Snapshot> {
    const [{ commit, paths }, targets] = await Promise.all([
      this.#candidates(),
      this.#targetsOf(tasks),
    ]);
    const digests: Snapshot = new Map(commit ? [[this.repository!.gitDir, commit]] : []);
    for (const path of [...paths, ...targets]) {
      // A path that is no file may be a folder, or a tracked file that has been deleted.
      const digest = this.#digests.of(path);
      digests.set(path, digest);
      if (digest) continue;
      for (const file of filesUnder(this.dir, path, NOT_WORK)) {
        digests.set(file, this.#digests.of(file));
      }
    }
    for (const path of this.#printedTo) digests.delete(path);
    return this.#last = digests;
  }

  /** HEAD, and the paths that differ from it. Without git, that may be any path. */
  async #candidates(): Promise<{ commit?: string; paths: string[] }> {
    if (!this.repository) return { paths: ["."] };
    const { prefix } = this.repository;
    const entries = await gitList(this.dir, ["--no-optional-locks", ...STATUS]);
    const paths = entries
      .flatMap((entry) => /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.*)/s.exec(entry)?.[1] ?? [])
      .map((path) =>
        path.startsWith(prefix) ? path.slice(prefix.length) : relative(`/${prefix}`, `/${path}`)
      )
      .filter((path) => !NOT_WORK.test(path) && !isIncidental(path));
    return { commit: entries[0], paths };
  }

  /** What the tasks name inside the project, less the folders whose files are watched anyway. */
  async #targetsOf(tasks: Task[]): Promise<string[]> {
    const named = tasks.flatMap(({ targetFile }) => pathsIn(targetFile))
      .map((path) => relative(this.dir, resolve(this.dir, path)))
      .filter((path) => path && !/^\.\.(\/|$)/.test(path) && !isIncidental(path));
    const paths = [...new Set(named)];
    const folders = paths.filter((path) => isFolder(join(this.dir, path)) && !NOT_WORK.test(path));
    const ignored = this.repository && folders.length > 0
      ? await ignoredAmong(this.dir, folders)
      : undefined;
    return paths.filter((path) => !folders.includes(path) || ignored?.has(path));
  }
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
    .flatMap((path) => [path, path.replace(/[^/]*[*?[{].*/s, "")])
    .filter((path) => path && !path.includes("\0"));
}

/** The file behind /dev/stdout may have been deleted. */
function realPathOf(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return path;
  }
}
