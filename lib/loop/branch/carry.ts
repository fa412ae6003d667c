// A worktree starts from a commit. But the script, the tests and the protected files say what "done"
// means, so they are carried over from the person's checkout as they are on disk.
import { join, relative } from "node:path";
import { ignoredAmong } from "../../files/git.ts";
import { listed } from "../../text/phrases.ts";
import { isInTests } from "../audit/ecosystems.ts";
import type { Git } from "../git/git.ts";
import { uncommittedIn } from "../git/uncommitted.ts";
import type { Work } from "../git/work.ts";
import type { RunFolder } from "../run/run_folder.ts";
import type { OpenScript } from "../script/open_script.ts";
import { ProtectedPaths } from "../watch/patterns.ts";
import { realPathOf, statOf, Tree } from "../watch/tree.ts";

/** What riffloop itself adds to a project. A run on a branch does not miss these. */
const RIFFLOOP_FILES = /^(\.gitignore$|\.gitattributes$|sessions\/)/;

/** The checkout's files that say what "done" means. Paths are from its top. */
export interface AcceptanceFiles {
  script: string;
  protectedFiles: Set<string>;
  includes(path: string): boolean;
}

/** Finds them, for the script that is open in `checkout`. */
export async function standardsIn(
  checkout: Git,
  { hooks, script }: OpenScript,
): Promise<AcceptanceFiles> {
  const { top, prefix } = checkout.repository;
  const { found, names } = await ProtectedPaths.ofScript(new Tree(hooks.dir), script);
  const protectedFiles = new Set(
    [...found, ...names].map((path) => relative(top, realPathOf(join(top, prefix, path))))
      .filter((path) => !/^\.\.(\/|$)/.test(path)),
  );
  const isTest = (path: string): boolean =>
    path.startsWith(prefix) && isInTests(path.slice(prefix.length));
  const includes = (path: string): boolean => protectedFiles.has(path) || isTest(path);
  return { script: prefix + hooks.name, protectedFiles, includes };
}

interface Options {
  checkout: Git;
  standards: AcceptanceFiles;
  folder: RunFolder;
  say(message: string): void;
}

/** Copies them into the branch's worktree, and returns those that this changed there. */
export async function carryOver(work: Work, options: Options): Promise<string[]> {
  const { checkout, standards: { script, protectedFiles, includes }, folder, say } = options;
  const { top, prefix } = checkout.repository;
  const dirty = [...(await uncommittedIn(checkout)).files.keys()];
  const ignored = await ignoredAmong(top, [...protectedFiles]);
  const wanted = new Set([script, ...[...dirty, ...ignored].filter(includes)]
    .filter((path) => !statOf(join(top, path))?.isDirectory));

  // An agent's edit to one of them stays, until the person changes that file too.
  const carried = work.carried!;
  const edited = (await work.unsaved()).files
    .filter((path) => statOf(join(work.git.repository.top, path)));
  const { copied, clashes } = carried.pull([...wanted], edited);
  const replaced = [...new Set([...clashes, ...edited.filter((path) => path === script)])];
  for (const path of replaced) {
    const kept = carried.replace(path, folder);
    if (kept) say(`${path} is now as in your checkout. The run's own version is ${kept}`);
  }
  const { files: differing } = await uncommittedIn(work.git);
  carried.forget(carried.paths.filter((path) => !wanted.has(path) && !differing.has(path)));

  const isSetUp = (path: string): boolean =>
    RIFFLOOP_FILES.test(relative(`/${prefix}`, `/${path}`));
  const refreshed = [...copied, ...replaced];
  const leftOut = byFolder(dirty.filter((path) => !wanted.has(path) && !isSetUp(path)));
  if (refreshed.length > 0) {
    say(`Carried over from your checkout, and kept out of the commits: ${listed(refreshed)}`);
  }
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
