// Making and removing the worktrees that belong to a run.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { RiffloopError } from "../../../errors.ts";
import { exists } from "../../../files/exists.ts";
import { changeDisk, writeText } from "../../../files/write_text.ts";
import { Git } from "../../../git/git.ts";
import { linkedWorktree } from "../../../git/repository.ts";
import { openToLock } from "../../../process/lockable.ts";
import { cannotStart } from "../../run/ending.ts";
import type { Branch } from "../../run/run_folder.ts";
import { runsFolderIn } from "../../run/runs.ts";
import { CLEAN, folderOf, ignoreRulesOf, topOf } from "./branches.ts";

/** One worktree of a run: the branch's own, a lane, or the clean checkout. */
export interface WorktreeId {
  branch: Branch;
  lane?: number | typeof CLEAN;
}

/** These end the names of what is kept beside a worktree, and goes with it. */
const READY = ".ready";
export const INSTALLED = ".installed.json";
export const OUTER_VENV = ".venv";

/** Waits for any other run that is adding a worktree. Git cannot safely add two at once. */
export async function lockWorktrees({ repository }: Git): Promise<Disposable> {
  const folder = dirname(runsFolderIn(repository.commonDir));
  changeDisk(folder, () => Deno.mkdirSync(folder, { recursive: true }));
  const lock = openToLock(folder);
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
  removeBeside(id);
  if ((await git.try(add, { signal })).code !== 0) {
    await removeWorktree(git, id);
    const again = await git.try(add, { signal });
    if (again.code !== 0) throw failureToAdd(again.stderr.trim());
  }
  // Nothing in the script's folder need have been committed.
  Deno.mkdirSync(folderOf(branch, lane), { recursive: true });
  writeText(markOf(id), "");
}

/** Git, in a worktree that is on disk. The caller holds the run's lock. */
export function gitIn(
  { branch, lane }: WorktreeId,
  { checkout, env = checkout.shell.baseEnv }: { checkout: Git; env?: Record<string, string> },
): Git {
  const top = topOf(branch, lane);
  const repository = linkedWorktree({ ...checkout.repository, top, prefix: branch.prefix });
  if (!repository) {
    throw new RiffloopError(`Cannot use ${top}: git does not know it. Run: git worktree repair`);
  }
  // A kill may have left git's locks behind.
  for (const name of ["index.lock", "HEAD.lock"]) {
    rmSync(join(repository.gitDir, name), { force: true });
  }
  const rules = ignoreRulesOf(branch);
  const shell = { baseEnv: env, owner: folderOf(branch) };
  return new Git(repository, shell, exists(rules) ? [["core.excludesFile", rules]] : []);
}

let lastRemoval: Promise<unknown> = Promise.resolve();

/** Removes a worktree, whatever it holds. The branch's own takes the clean checkout with it. */
export async function removeWorktree(git: Git, id: WorktreeId): Promise<void> {
  const { branch, lane } = id;
  if (!lane && exists(topOf(branch, CLEAN))) await removeWorktree(git, { branch, lane: CLEAN });
  const top = topOf(branch, lane);
  removeBeside(id);
  changeDisk(top, () => rmSync(top, { recursive: true, force: true }));
  // Git reads the entry of every worktree, and gives up if another git removes one meanwhile.
  const remove = (): Promise<unknown> => git.try(["worktree", "remove", "--force", "--force", top]);
  await (lastRemoval = lastRemoval.then(remove, remove));
}

function failureToAdd(said: string): Error {
  if (!/\bfilter\b/.test(said)) {
    return new RiffloopError(`Cannot make a worktree. Git says:\n${said}`);
  }
  return cannotStart(
    "a git filter of this project, such as git-crypt's, does not work in a second checkout. " +
      `To work in yours instead, put LOOP_BRANCH= before the command. Git says:\n${said}`,
  );
}

function removeBeside({ branch, lane }: WorktreeId): void {
  for (const path of [READY, INSTALLED, OUTER_VENV].map((end) => topOf(branch, lane) + end)) {
    changeDisk(path, () => rmSync(path, { recursive: true, force: true }));
  }
}

function markOf({ branch, lane }: WorktreeId): string {
  return topOf(branch, lane) + READY;
}
