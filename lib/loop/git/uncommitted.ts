import { dirname, join, relative } from "node:path";
import type { GitStatus } from "../../files/git.ts";
import { OUTPUT } from "../../loop_script/paths.ts";
import { isClutter, isOwn, Tree } from "../watch/tree.ts";
import type { Git } from "./git.ts";

/** What a working tree has that HEAD does not. Paths are from its top. */
export interface Uncommitted extends GitStatus {
  /** The ignored files in output/, where the work may go. They are not in `ignored`. */
  output: string[];
}

/** Git's status, less the loop's own files and untracked caches. */
export async function uncommittedIn(git: Git): Promise<Uncommitted> {
  const { top, prefix } = git.repository;
  const status = await git.status();
  const tree = new Tree(top);
  const isLoops = (path: string): boolean => isOwn(relative(`/${prefix}`, `/${path}`));
  const isCache = (path: string): boolean =>
    path !== "." && (isClutter(path) || tree.isCache(path) || isCache(dirname(path)));
  const files = [...status.files]
    .filter(([path, isUntracked]) => !isLoops(path) && !(isUntracked && isClutter(path)));
  const output = tree.filesUnder(prefix + OUTPUT)
    .filter((path) => !isLoops(path) && isAmong(path, status.ignored));
  const ignored = status.ignored
    .filter((path) => !isLoops(path) && !path.startsWith(`${prefix}${OUTPUT}/`) && !isCache(path));
  return { ...status, files: new Map(files), output, ignored };
}

/** The same as `output` there. Usually output/ has only the loop's files, and git need not be asked. */
export async function ignoredOutputIn(git: Git): Promise<string[]> {
  const { top, prefix } = git.repository;
  const isEmpty = new Tree(join(top, prefix)).filesUnder(OUTPUT).length === 0;
  return isEmpty ? [] : (await uncommittedIn(git)).output;
}

/** Whether a path is one of `entries`, or is inside one. A folder's entry ends in a slash. */
export function isAmong(path: string, entries: string[]): boolean {
  return entries.some((entry) => entry.endsWith("/") ? path.startsWith(entry) : path === entry);
}
