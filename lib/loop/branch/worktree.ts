// Making and removing the worktrees that belong to a run.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { repositoryOf } from "../../files/git.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import { Git, type GitShell } from "../git/git.ts";
import { type BranchEntry, folderOf, listFolderIn, worktreeOf } from "./branch_list.ts";

/** One worktree of a run: the branch's own, or a lane. */
export interface Place {
  entry: BranchEntry;
  lane?: number;
}

/** Waits for any other run that is adding a worktree. Git cannot safely add two at once. */
export async function lockWorktrees({ repository }: Git): Promise<Disposable> {
  const folder = listFolderIn(repository.commonDir);
  changeDisk(folder, () => Deno.mkdirSync(folder, { recursive: true }));
  const lock = Deno.openSync(folder);
  await lock.lock(true);
  return lock;
}

/** Whether a worktree is there, and was checked out to the end. */
export function hasWorktree(place: Place): boolean {
  return exists(worktreeOf(place.entry, place.lane)) && exists(markOf(place));
}

/** Adds a worktree, in place of any that a kill left half made. The caller holds `lockWorktrees`. */
export async function addWorktree(git: Git, place: Place, signal?: AbortSignal): Promise<void> {
  const { entry, lane } = place;
  const target = lane ? ["--detach", `refs/heads/${entry.name}`] : [entry.name];
  const add = ["worktree", "add", "-q", worktreeOf(entry, lane), ...target];
  rmSync(markOf(place), { force: true });
  if ((await git.try(add, { signal })).code !== 0) {
    await removeWorktree(git, place);
    await git.run(add, { signal });
  }
  // Nothing in the script's folder need have been committed.
  Deno.mkdirSync(folderOf(entry, lane), { recursive: true });
  writeText(markOf(place), "");
}

/** Removes a worktree, whatever it holds. */
export async function removeWorktree(git: Git, place: Place): Promise<void> {
  const top = worktreeOf(place.entry, place.lane);
  rmSync(markOf(place), { force: true });
  changeDisk(top, () => rmSync(top, { recursive: true, force: true }));
  await git.try(["worktree", "remove", "--force", "--force", top]);
}

/** Git, in a worktree that is there. */
export async function gitIn({ entry, lane }: Place, shell?: GitShell): Promise<Git> {
  const dir = folderOf(entry, lane);
  const repository = await repositoryOf(dir);
  if (repository?.top === worktreeOf(entry, lane)) return new Git(repository, shell);
  throw new RiffloopError(`Cannot use ${dir}: git does not know it. Run: git worktree repair`);
}

/** A kill may leave git's locks behind. No other run can be using this worktree. */
export function clearStaleLocks({ repository: { gitDir } }: Git): void {
  for (const name of ["index.lock", "HEAD.lock"]) rmSync(join(gitDir, name), { force: true });
}

function markOf({ entry, lane }: Place): string {
  return `${worktreeOf(entry, lane)}.ready`;
}
