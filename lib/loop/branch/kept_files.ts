// A run's plan, record and logs outlast its worktree, so that it can still be read and resumed.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import type { Repository } from "../../files/git.ts";
import { move } from "../../files/move.ts";
import { COPIES, RECORDS, RUN_FILES } from "../../loop_script/paths.ts";
import { copiesFolderOf } from "../baseline/copies.ts";
import { type BranchEntry, folderOf, keptFolderOf } from "./branch_list.ts";

/** Moves them out of the worktree, whose own repository is `repository`. */
export function keepFiles(entry: BranchEntry, repository: Repository): void {
  const dir = folderOf(entry);
  const copies = copiesFolderOf(dir, repository);
  if (exists(copies) && !exists(join(dir, COPIES))) move(copies, join(dir, COPIES));
  moveFiles(dir, keptFolderOf(entry));
}

/** Moves any that were kept into the branch's new worktree. */
export function bringBackKept(entry: BranchEntry): void {
  moveFiles(keptFolderOf(entry), folderOf(entry));
  rmSync(keptFolderOf(entry), { recursive: true, force: true });
}

function moveFiles(from: string, to: string): void {
  for (const path of [RECORDS, ...RUN_FILES]) {
    if (exists(join(from, path))) move(join(from, path), join(to, path));
  }
}
