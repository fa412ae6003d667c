// Undoing changes in a worktree of the run's own. They are always kept, among the logs.
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import type { RunFolder } from "../run/run_folder.ts";
import type { Git } from "./git.ts";
import { isAmong } from "./uncommitted.ts";
import type { Work } from "./work.ts";

/** Undoes the changes to these files. Returns where they are kept: a patch, and what none can hold. */
export async function rollBack(
  work: Work,
  { paths, folder }: { paths: string[]; folder: RunFolder },
): Promise<string[]> {
  if (paths.length === 0) return [];
  const { git, carried } = work;
  await git.run(["reset", "-q"]);
  const now = await work.refresh();
  const kept: (string | undefined)[] = [];
  const ordinary: string[] = [];
  for (const path of paths) {
    const file = join(git.repository.top, path);
    if (carried!.has(path) || isAmong(path, now.output)) kept.push(carried!.replace(path, folder));
    else if (path.endsWith("/") && exists(file)) kept.push(folder.rescue(file, "repository"));
    else if (now.files.has(path)) ordinary.push(path);
  }
  if ((await git.stage(ordinary)).length > 0) {
    kept.unshift(await savePatch(git, ["diff-index", "--cached", "HEAD"], folder));
    // This is a checkout from what is staged to HEAD, so it leaves every other file alone.
    await git.run(["read-tree", "-m", "-u", (await git.run(["write-tree"])).trim(), "HEAD"]);
  }
  await work.refresh();
  return kept.filter((path) => path !== undefined);
}

/** Keeps what a diff command prints, as a patch that `git apply` takes. Returns its path. */
export async function savePatch(
  git: Git,
  [command, ...args]: string[],
  folder: RunFolder,
): Promise<string> {
  const draft = join(git.repository.gitDir, "riffloop", "draft.patch");
  await git.run([command!, "--binary", `--output=${draft}`, ...args]);
  return folder.rescue(draft, "task.patch");
}
