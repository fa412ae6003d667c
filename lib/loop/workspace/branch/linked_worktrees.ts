// Making and removing the worktrees that belong to a run.
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { exists } from "../../../files/exists.ts";
import { changeDisk, writeText } from "../../../files/write_text.ts";
import type { Git } from "../../../git/git.ts";
import type { Branch } from "../../run/run_folder.ts";
import { runsFolderIn } from "../../run/runs.ts";
import { folderOf, topOf } from "./branches.ts";

/** One worktree of a run: the branch's own, or a lane. */
export interface WorktreeId {
  branch: Branch;
  lane?: number;
}

/** Waits for any other run that is adding a worktree. Git cannot safely add two at once. */
export async function lockWorktrees({ repository }: Git): Promise<Disposable> {
  const folder = dirname(runsFolderIn(repository.commonDir));
  changeDisk(folder, () => Deno.mkdirSync(folder, { recursive: true }));
  const lock = Deno.openSync(folder);
  await lock.lock(true);
  return lock;
}

/** Whether a worktree is there, and was checked out to the end. */
export function hasWorktree(id: WorktreeId): boolean {
  return exists(topOf(id.branch, id.lane)) && exists(markOf(id));
}

/** Adds a worktree, in place of any that a kill left half made. The caller holds `lockWorktrees`. */
export async function addWorktree(git: Git, id: WorktreeId, signal?: AbortSignal): Promise<void> {
  const { branch, lane } = id;
  const target = lane ? ["--detach", `refs/heads/${branch.name}`] : [branch.name];
  const add = ["worktree", "add", "-q", topOf(branch, lane), ...target];
  rmSync(markOf(id), { force: true });
  if ((await git.try(add, { signal })).code !== 0) {
    await removeWorktree(git, id);
    await git.run(add, { signal });
  }
  // Nothing in the script's folder need have been committed.
  Deno.mkdirSync(folderOf(branch, lane), { recursive: true });
  writeText(markOf(id), "");
}

/** Removes a worktree, whatever it holds. */
export async function removeWorktree(git: Git, id: WorktreeId): Promise<void> {
  const top = topOf(id.branch, id.lane);
  for (const path of [markOf(id), top]) {
    changeDisk(path, () => rmSync(path, { recursive: true, force: true }));
  }
  await git.try(["worktree", "remove", "--force", "--force", top]);
}

function markOf({ branch, lane }: WorktreeId): string {
  return `${topOf(branch, lane)}.ready`;
}
