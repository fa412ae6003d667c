// Progress is a commit, or a change to a task's target or to any file that is not hidden, ignored or
// the loop's own. Git is asked where there is a repository, so that ignored trees are never read.
import { join, relative, resolve } from "node:path";
import { exists, isFolder } from "../../files/exists.ts";
import { gitPaths, ignoredAmong, type Repository } from "../../files/git.ts";
import type { Task } from "../state/parse_plan.ts";
import { Digests, filesUnder, statOf } from "./digests.ts";

/** Hidden files are not work. Nor is a log, which may be this run's own output. */
const NOT_WORK = /^\.(?!\.?$)|\.log$|^nohup\.out$/;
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

/** Tells whether the project has changed. */
export class Progress {
  readonly #digests: Digests;
  /** The files that this process prints to, if its output is redirected. */
  readonly #printedTo: string[];

  constructor(private readonly dir: string, private readonly repository?: Repository) {
    this.#digests = new Digests(dir, LARGEST_READ);
    const outputs = ["/dev/stdout", "/dev/stderr"].filter((path) => statOf(path)?.isFile);
    this.#printedTo = outputs.map((path) => relative(Deno.realPathSync(dir), realPathOf(path)));
  }

  /** Notes how the project stands, and returns a function that says whether it has changed since. */
  async watch(tasks: Task[]): Promise<() => Promise<boolean>> {
    const targets = await this.#targetsOf(tasks);
    const before = await this.#snapshot(targets);
    return async () => await this.#snapshot(targets) !== before;
  }

  async #snapshot(targets: string[]): Promise<string> {
    const { commit, paths } = await this.#candidates();
    const files = new Set([...paths, ...targets].flatMap((path) => {
      const found = filesUnder(this.dir, path, NOT_WORK);
      // A tracked file that is deleted has no content, but git lists it.
      return found.length === 0 && commit && !exists(join(this.dir, path)) ? path : found;
    }));
    for (const path of this.#printedTo) files.delete(path);
    return [commit, ...[...files].sort().map((file) => `${file} ${this.#digests.of(file)}`)].join(
      "\n",
    );
  }

  /** HEAD, and the paths that differ from it. Without git, that may be any path. */
  async #candidates(): Promise<{ commit?: string; paths: string[] }> {
    if (!this.repository) return { paths: ["."] };
    const entries = await gitPaths(this.dir, "--no-optional-locks", ...STATUS);
    const paths = entries
      .flatMap((entry) => /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.*)/s.exec(entry)?.[1] ?? [])
      .map((path) => relative(`/${this.repository!.prefix}`, `/${path}`) || ".")
      .filter((path) => !path.split("/").some((name) => NOT_WORK.test(name)));
    return { commit: entries[0], paths };
  }

  /** What the tasks name inside the project, less the folders whose files are watched anyway. */
  async #targetsOf(tasks: Task[]): Promise<string[]> {
    const named = tasks.flatMap(({ targetFile }) => pathsIn(targetFile))
      .map((path) => relative(this.dir, resolve(this.dir, path)))
      .filter((path) => path && !/^\.\.(\/|$)/.test(path));
    const paths = [...new Set(named)];
    const folders = paths.filter((path) =>
      isFolder(join(this.dir, path)) && !path.split("/").some((name) => NOT_WORK.test(name))
    );
    const ignored = this.repository && folders.length > 0
      ? await ignoredAmong(this.dir, folders)
      : undefined;
    return paths.filter((path) => !folders.includes(path) || ignored?.has(path));
  }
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
