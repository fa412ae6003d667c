// A worktree starts from a commit. But the script, the tests and the protected files say what "done"
// means, so they are carried over from the person's checkout as they are on disk. So are its agents' rules.
import { join, relative } from "node:path";
import { isInTests } from "../../../ecosystems/ecosystems.ts";
import { isWithin } from "../../../files/exists.ts";
import { realPathOf, statOf } from "../../../files/stat.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder, ignoredAmong } from "../../../git/repository.ts";
import type { OpenScript } from "../../../loop_script/hooks/open_script.ts";
import { listed } from "../../../text/phrases.ts";
import { FileTree } from "../files/file_tree.ts";
import { withoutIncidental } from "../files/project_files.ts";
import { ProtectedPaths } from "../protection/protected_paths.ts";
import type { Worktree } from "./worktree.ts";

/** What riffloop itself adds to a project. A run on a branch does not miss these. */
const RIFFLOOP_FILES = /^(\.gitignore$|\.gitattributes$|sessions\/)/;

/** The checkout's files that say what "done" means. Paths are from its top. */
export interface AcceptanceFiles {
  script: string;
  protectedFiles: Set<string>;
  /** The agents' rule files that git does not track. */
  untrackedRules: string[];
  includes(path: string): boolean;
}

/** Finds them, for the script that is open in `checkout`. */
export async function acceptanceFilesIn(
  checkout: Git,
  { hooks, script }: OpenScript,
  ruleFiles: string[],
): Promise<AcceptanceFiles> {
  const { top, prefix } = checkout.repository;
  const { found, names } = await ProtectedPaths.ofScript(new FileTree(hooks.dir), script);
  const protectedFiles = new Set(
    [...found, ...names].map((path) => relative(top, realPathOf(join(top, prefix, path))))
      .filter((path) => !isWithin(path, "..")),
  );
  const isTest = (path: string): boolean =>
    path.startsWith(prefix) && isInTests(path.slice(prefix.length));
  // An agent looks for rules in its own folder, and in each one above it.
  const rules = prefix.split("/").flatMap((_, depth, parts) =>
    ruleFiles.map((name) => join(...parts.slice(0, depth), name))
  );
  const includes = (path: string): boolean =>
    protectedFiles.has(path) || isTest(path) || withParents(path).some((it) => rules.includes(it));
  const untrackedRules = await untrackedAt(checkout, rules);
  return { script: prefix + hooks.name, protectedFiles, untrackedRules, includes };
}

/** Files behind a committed symlink are left out, as a copy would be written through that. */
async function untrackedAt(checkout: Git, roots: string[]): Promise<string[]> {
  const tree = new FileTree(checkout.repository.top);
  const files = roots.flatMap((root) => tree.filesUnder(root, { follow: () => true }));
  const tracked = new Set(files.length > 0 ? await checkout.list(["ls-files", "-z"]) : []);
  return files.filter((file) => !withParents(file).some((path) => tracked.has(path)));
}

/** A path, and each folder above it. */
function withParents(path: string): string[] {
  return path.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));
}

interface Options {
  checkout: Git;
  acceptance: AcceptanceFiles;
  /** Picks the files that the run keeps as it has them, if they are no longer uncommitted. */
  keeps(path: string): boolean;
  say(message: string): void;
}

/** Copies them into the branch's worktree, and returns those that this changed there. */
export async function carryOver(worktree: Worktree, options: Options): Promise<string[]> {
  const { checkout, acceptance, keeps, say } = options;
  const { script, protectedFiles, untrackedRules, includes } = acceptance;
  const { top, prefix } = checkout.repository;
  const dirty = [...withoutIncidental(await checkout.status(), checkout.repository).files.keys()];
  const ignored = await ignoredAmong(top, [...protectedFiles]);
  const wanted = new Set([script, ...untrackedRules, ...[...dirty, ...ignored].filter(includes)]
    .filter((path) => !statOf(join(top, path))?.isDirectory));

  // An agent's edit to one of them stays, until the person changes that file too.
  const { carried, git, uncommitted, unsaved } = worktree;
  const edited = unsaved.files.filter((path) => statOf(join(git.repository.top, path)));
  const own = carried.outdated.filter((path) => !wanted.has(path) && keeps(path));
  if (own.length > 0) say(`The run keeps what your checkout no longer has: ${listed(own)}`);
  const { copied, clashes } = carried.pull([...wanted], [...edited, ...own]);
  const replaced = [...new Set([...clashes, ...edited.filter((path) => path === script)])]
    .filter((path) => !own.includes(path));
  for (const path of replaced) {
    const kept = carried.replace(path);
    if (kept) say(`${path} is now as in your checkout. The run's own version is ${kept}`);
  }
  const { files: differing } = await uncommitted.refresh();
  carried.forget(carried.paths.filter((path) => !wanted.has(path) && !differing.has(path)));

  const isSetUp = (path: string): boolean => RIFFLOOP_FILES.test(fromFolder({ prefix }, path));
  const refreshed = [...copied, ...replaced];
  const leftOut = byFolder(dirty.filter((path) => !wanted.has(path) && !isSetUp(path)));
  const { gone, there } = Object.groupBy(
    refreshed,
    (it) => statOf(join(top, it)) ? "there" : "gone",
  );
  if (there) say(`Carried over from your checkout, and kept out of the commits: ${listed(there)}`);
  if (gone) say(`Removed, as your checkout lacks them: ${listed(gone)}`);
  if (leftOut.length > 0) say(`Left out, as you have not committed them: ${listed(leftOut)}`);
  return refreshed;
}

/** The same paths, with a folder in place of any three or more in it. */
function byFolder(paths: string[]): string[] {
  return [...Map.groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/") + 1))]
    .flatMap(([folder, inside]) =>
      folder && inside.length > 2 ? `${inside.length} files in ${folder}` : inside
    );
}
