import { join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { statOf } from "../../../files/stat.ts";
import { fromFolder } from "../../../git/repository.ts";
import { OUTPUT, SET_UP } from "../../../loop_script/paths.ts";
import { listed } from "../../../text/phrases.ts";
import { OUTER_VENV } from "../branch/linked_worktrees.ts";
import type { Worktree } from "../branch/worktree.ts";
import { FileTree, isOwn } from "../files/file_tree.ts";
import { isTouched, leavesOf, straysIn } from "../files/stray_files.ts";

const MOST_NAMED = 12;

/** What the workspace has and the clean checkout at `clean` lacks, in lines for the planner. */
export async function differencesOf(workspace: Worktree, clean: string): Promise<string[]> {
  const { git, carried, uncommitted, folder, status } = workspace;
  const { top } = git.repository;
  const since = { after: Number(statOf(folder.path(SET_UP))?.mtime ?? 0) };
  const [own, other] = [new FileTree(top), new FileTree(clean)];
  const differs = (path: string): boolean =>
    !exists(join(clean, path)) || own.digestOf(path) !== other.digestOf(path);

  const known = [...await git.list(["ls-files", "-z"]), ...status.files.keys(), ...carried.paths];
  const unseen = straysIn(top, known).values().flatMap((entry) => {
    const isWhollyNew = !exists(join(clean, entry));
    return leavesOf(top, entry).filter((path) => {
      const name = fromFolder(git.repository, path);
      return name !== OUTPUT && !isOwn(name) &&
        (isWhollyNew || isTouched(join(top, path), since)) && differs(path);
    }).take(MOST_NAMED / 2);
  });
  const packages = leavesOf(top + OUTER_VENV, ".")
    .filter((path) => isTouched(join(top + OUTER_VENV, path), since)).take(3)
    .map((path) => join(top + OUTER_VENV, path));
  const theirs = new Set(uncommitted.byPerson);
  const left = [...status.files.keys()].filter((path) => !carried.has(path) && differs(path));
  const isTheirs = (path: string): boolean => theirs.has(path);
  const groups: [string, string[]][] = [
    [
      "No commit has these, as git ignores them or they are empty folders or installed packages",
      [...unseen.take(MOST_NAMED + 1), ...packages],
    ],
    [
      "These are the person's own files, and your edits to them are not delivered. If the work " +
      "needs those, the person has to commit their version first",
      carried.paths.filter((path) => !carried.isAsCopied(path)),
    ],
    ["A person has changed these in your folder, and has to commit them", left.filter(isTheirs)],
    ["These are not committed, as no call wrote them", left.filter((path) => !isTheirs(path))],
  ];
  return groups.filter(([, paths]) => paths.length > 0).map(([what, paths]) => {
    const shown = paths.map((it) => it.startsWith("/") ? it : fromFolder(git.repository, it));
    return `- ${what}: ${listed(shown, MOST_NAMED)}`;
  });
}
