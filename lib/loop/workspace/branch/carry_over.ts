// A worktree starts from a commit. But the script, the tests, the checks' own scripts and the protected
// files say what "done" means, so they are carried over from the person's checkout as they are on disk.
// So are its agents' rules, and the ignored files that the project needs.
import { join, relative } from "node:path";
import { isInTests } from "../../../ecosystems/ecosystems.ts";
import { foldersUpFrom } from "../../../ecosystems/project_tree.ts";
import { isWithin } from "../../../files/exists.ts";
import { realPathOf, statOf } from "../../../files/stat.ts";
import { fromFolder, ignoredAmong } from "../../../git/repository.ts";
import { listed } from "../../../text/phrases.ts";
import { FileTree } from "../files/file_tree.ts";
import { ProtectedPaths } from "../protection/protected_paths.ts";
import type { Needs } from "../set_up/needs.ts";
import { shownIn } from "../workspace.ts";
import type { Worktree } from "./worktree.ts";

/** What riffloop itself adds to a project. A run on a branch does not miss these. */
const RIFFLOOP_FILES = /^(\.gitignore$|\.gitattributes$|sessions\/)/;

/** The checkout's files that say what "done" means. Paths are from its top. */
export interface AcceptanceFiles {
  script: string;
  includes(path: string): boolean;
  /** Those to carry over: the script, and all that no commit has as they are. */
  wanted: Set<string>;
  /** The rest of the person's uncommitted work, with a folder in place of any three or more files in it. */
  leftOut: string[];
}

/** Finds them. `ruleFiles` are the files and folders from which the run's agents take a project's rules. */
export async function acceptanceFilesIn(
  needs: Needs,
  ruleFiles: string[],
): Promise<AcceptanceFiles> {
  const { checkout: { repository }, original: { hooks, script }, survey } = needs;
  const { top, prefix } = repository;
  const { found, names } = await ProtectedPaths.ofScript(new FileTree(hooks.dir), script);
  const protectedFiles = new Set(
    [...found, ...names].map((path) => relative(top, realPathOf(join(top, prefix, path))))
      .filter((path) => !isWithin(path, "..")),
  );
  const isTest = (path: string): boolean => isInTests(fromFolder(repository, path));
  // An agent looks for rules in its own folder, and in each one above it.
  const rules = foldersUpFrom(prefix).reverse()
    .flatMap((folder) => ruleFiles.map((name) => join(folder, name)));
  const isScript = (path: string): boolean =>
    needs.reachOf().isOwnScript(fromFolder(repository, path));
  const includes = (path: string): boolean =>
    protectedFiles.has(path) || isTest(path) || isScript(path) ||
    foldersUpFrom(path).some((it) => rules.includes(it));
  const dirty = [...survey.status.files.keys()];
  // An ignored program that a check runs is more often built from the source than written by hand.
  const checkers = survey.status.ignored
    .filter((path) => isScript(path) && !needs.reachOf().runsProgram(fromFolder(repository, path)));
  const wanted = new Set([
    prefix + hooks.name,
    ...dirty.filter(includes),
    ...await ignoredAmong(top, [...protectedFiles]),
    ...[untrackedAt(needs, rules), checkers, survey.included].flat(),
  ].filter((path) => !statOf(join(top, path))?.isDirectory));
  const leftOut = dirty
    .filter((path) => !wanted.has(path) && !RIFFLOOP_FILES.test(fromFolder(repository, path)));
  return { script: prefix + hooks.name, includes, wanted, leftOut: byFolder(leftOut) };
}

/** Files behind a committed symlink are left out, as a copy would be written through that. */
function untrackedAt({ checkout, survey }: Needs, roots: string[]): string[] {
  const tree = new FileTree(checkout.repository.top);
  const files = roots.flatMap((root) => tree.filesUnder(root, { follow: () => true }));
  const tracked = new Set(files.length > 0 ? survey.tracked : []);
  return files.filter((file) => !foldersUpFrom(file).some((path) => tracked.has(path)));
}

interface CarryOptions {
  /** The top of the checkout. */
  top: string;
  acceptance: AcceptanceFiles;
  /** Picks the files that the run keeps as it has them, if they are no longer uncommitted. */
  keeps(path: string): boolean;
  say(message: string): void;
}

/** Copies them into the branch's worktree, and returns those that this changed there. */
export async function carryOver(worktree: Worktree, options: CarryOptions): Promise<string[]> {
  const { top, acceptance: { script, wanted }, keeps, say } = options;
  // An agent's edit to one of them stays, until the person changes that file too.
  const { carried, git, uncommitted, unsaved } = worktree;
  const edited = unsaved.files.filter((path) => statOf(join(git.repository.top, path)));
  const own = carried.outdated.filter((path) => !wanted.has(path) && keeps(path));
  if (own.length > 0) say(`The run keeps what your checkout no longer has: ${listed(own)}`);
  const { copied, clashes } = carried.pull([...wanted], [...edited, ...own]);
  const replaced = [...new Set([...clashes, ...edited.filter((path) => path === script)])]
    .filter((path) => !own.includes(path));
  for (const path of replaced) {
    const kept = shownIn(worktree, carried.replace(path) ?? "");
    if (kept) say(`${path} is now as in your checkout. The run's own version is ${kept}`);
  }
  const { files: differing } = await uncommitted.refresh();
  carried.forget(carried.paths.filter((path) => !wanted.has(path) && !differing.has(path)));

  const refreshed = [...copied, ...replaced];
  const { gone, there } = Object.groupBy(
    refreshed,
    (it) => statOf(join(top, it)) ? "there" : "gone",
  );
  if (there) say(`Carried over from your checkout, and kept out of the commits: ${listed(there)}`);
  if (gone) say(`Removed, as your checkout lacks them: ${listed(gone)}`);
  return refreshed;
}

function byFolder(paths: string[]): string[] {
  return [...Map.groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/") + 1))]
    .flatMap(([folder, inside]) =>
      folder && inside.length > 2 ? `${inside.length} files in ${folder}` : inside
    );
}
