// Which files the entries of PROTECTED_PATHS stand for.
import { basename, relative, resolve } from "node:path";
import { exists, isWithin } from "../../../files/exists.ts";
import { ignoredAmong, ignoredIn } from "../../../git/repository.ts";
import { VENDORED } from "../../../loop_script/paths.ts";
import { FileTree } from "../files/file_tree.ts";

const GLOB = /[*?[{]/;

/** One way to read an entry: where to search, and what to take there. */
interface Search {
  root: string;
  enters(folder: string): boolean;
  takes(file: string): boolean;
  /** What is protected by its own name stays so, even if git ignores it. */
  isIgnored: boolean;
  /** Whether it is the path of something that exists. */
  isThere: boolean;
}

/** The files that a list of entries matches, as a project changes. */
export class ProtectedPaths {
  /** Every file that has matched so far. */
  readonly found = new Set<string>();
  /** The entries that matched nothing at first. */
  readonly unmatched: string[] = [];
  /** The paths that entries give exactly, whether or not anything is there. */
  readonly names = new Set<string>();
  /** The exact names that count in any folder. */
  readonly #anywhere = new Set<string>();
  readonly #searches: Search[] = [];
  #ignored = new Set<string>();

  private constructor(private readonly tree: FileTree) {}

  /** Reads each entry as a path or, if it then matches nothing, as a line of .gitignore. */
  static async of(tree: FileTree, entries: string[]): Promise<ProtectedPaths> {
    const paths = new ProtectedPaths(tree);
    if (entries.length > 0) paths.#ignored = await ignoredIn(tree.dir);
    for (const entry of entries) if (!await paths.#add(entry)) paths.unmatched.push(entry);
    for (const path of paths.#unseen()) paths.found.add(path);
    return paths;
  }

  /** What a script protects, and the copy of the engine beside it. */
  static ofScript(tree: FileTree, script: { protectedPaths: string[] }): Promise<ProtectedPaths> {
    const vendored = exists(resolve(tree.dir, VENDORED)) ? [VENDORED] : [];
    return ProtectedPaths.of(tree, [...vendored, ...script.protectedPaths]);
  }

  /** Whether an entry gives this file's exact name. */
  isNamed(path: string): boolean {
    return this.names.has(path) || this.#anywhere.has(basename(path));
  }

  /** The files that match now, and did not when they were last looked for. */
  async findNew(): Promise<string[]> {
    if (this.#unseen().length === 0) return [];
    // Git may ignore some of them.
    this.#ignored = await ignoredIn(this.tree.dir);
    const fresh = [...new Set(this.#unseen())].sort();
    for (const path of fresh) this.found.add(path);
    return fresh;
  }

  /** Says whether the entry matches anything yet. */
  async #add(entry: string): Promise<boolean> {
    const { dir } = this.tree;
    const isIgnored = entry !== "" && (await ignoredAmong(dir, [entry])).size > 0;
    const searches = await Promise.all(
      readingsOf(entry, dir).map((it) => searchFor(it, { dir, isIgnored })),
    );
    const match = searches.find((it) => it.isThere || this.#filesOf(it).some(it.takes));
    // Until something matches, any of its readings may be the one that was meant.
    this.#searches.push(...match ? [match] : searches);

    const exact = match?.isThere ? match : GLOB.test(entry) ? undefined : searches[0];
    if (exact && !entry.endsWith("/")) {
      this.names.add(exact.root);
      if (!exact.isThere && !entry.includes("/")) this.#anywhere.add(entry);
    }
    return match !== undefined;
  }

  #unseen(): string[] {
    return this.#searches.flatMap((search) =>
      this.#filesOf(search).filter((path) => !this.found.has(path) && search.takes(path))
    );
  }

  #filesOf({ root, enters, isIgnored }: Search): string[] {
    // A search of the whole project never enters an ignored folder, which may be huge.
    const skip = (path: string, isFolder: boolean): boolean =>
      (isFolder && !enters(path)) ||
      ((!isIgnored || (isFolder && root === ".")) && this.#ignored.has(path));
    return this.tree.filesUnder(root, { skip, follow: () => true });
  }
}

/** A note on each entry that matches nothing in `dir`. */
export async function unmatchedNotes(dir: string, entries: string[]): Promise<string[]> {
  const { unmatched } = await ProtectedPaths.of(new FileTree(dir), entries);
  return unmatched.map((entry) => `${entry} is off limits, but is not there. Check its spelling.`);
}

/** The folder that a glob starts in. Any other path is its own root. */
export function rootOf(glob: string): string {
  return glob.replace(/\/?[^/]*[*?[{].*/s, "") || ".";
}

/** The test of whether a path matches a glob, or is in a folder that does. */
export async function globOf(glob: string): Promise<(path: string) => boolean> {
  // Most lists have no glob, and need not wait for the library to load.
  if (!GLOB.test(glob)) return (path) => isWithin(path, glob);
  const { default: picomatch } = await import("npm:picomatch@4.0.7");
  // Parentheses in a folder's name, as in app/(shop)/, are no group.
  const pattern = glob.replace(/(?<![?*+@!])\(([^)]*)\)/g, "\\($1\\)");
  const matches = picomatch([pattern, `${pattern}/**`], { dot: true, nonegate: true });
  return (path) => isWithin(path, glob) || matches(path);
}

/** What an entry may mean, from `dir`, with the likelier first. */
function readingsOf(entry: string, dir: string): string[] {
  const line = entry.replace(/\/+$/, "");
  if (!line) return [];
  const path = relative(dir, resolve(dir, line)) || ".";
  // In .gitignore, a bare name is in any folder, and a first slash is the project's own folder.
  if (!line.includes("/")) return [path, `**/${line}`];
  if (!line.startsWith("/")) return [path];
  return /^\/[^/]*[*?[{]/.test(line) ? [line.slice(1)] : [line.slice(1), path];
}

async function searchFor(
  glob: string,
  { dir, isIgnored }: { dir: string; isIgnored: boolean },
): Promise<Search> {
  const flags = { isIgnored, isThere: exists(resolve(dir, glob)) };
  if (flags.isThere || !GLOB.test(glob)) {
    return {
      ...flags,
      root: glob,
      enters: () => true,
      takes: () => true,
    };
  }
  const matches = await globOf(glob);
  const depthOf = (path: string): number => path.split("/").length;
  return {
    ...flags,
    root: rootOf(glob),
    enters: (folder) => glob.includes("**") || depthOf(folder) < depthOf(glob) || matches(folder),
    takes: matches,
  };
}
