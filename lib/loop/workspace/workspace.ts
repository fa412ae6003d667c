// A workspace is the folder in which a run's steps are made: the person's checkout, or a worktree.
import { join } from "node:path";
import type { Git } from "../../git/git.ts";
import type { Definitions } from "../../loop_script/hooks/hooks.ts";
import type { Branch, RunFolder } from "../run/run_folder.ts";
import { folderOf } from "./branch/branches.ts";
import type { Worktree } from "./branch/worktree.ts";
import type { CheckContext } from "./checks.ts";
import { ProjectFiles } from "./files/project_files.ts";
import { UncommittedFiles } from "./files/uncommitted_files.ts";

/** Every commit that a run makes has this trailer in its message. */
export const CYCLE_TRAILER = "Riffloop-Cycle";

/** A person's folder in which the run commits nothing. It need not be in a repository. */
export interface Checkout {
  kind: "checkout";
  files: ProjectFiles;
}

/** A person's checkout under `LOOP_COMMIT=1`. */
export interface CommittingCheckout {
  kind: "committing checkout";
  files: ProjectFiles;
  git: Git;
  uncommitted: UncommittedFiles;
}

export type Workspace = Checkout | CommittingCheckout | Worktree;

/** A workspace, with the script as it reads there. */
export interface InWorkspace<Kind extends Workspace = Workspace> extends CheckContext {
  workspace: Kind;
  script: Definitions;
}

/** Whether the run commits its work there. */
export function commits(workspace: Workspace): workspace is CommittingCheckout | Worktree {
  return workspace.kind !== "checkout";
}

/** Whether it is the run's own, so that work there may be undone. */
export function isWorktree(workspace: Workspace): workspace is Worktree {
  return workspace.kind === "branch" || workspace.kind === "lane";
}

/** The branch that it is for, if any. */
export function branchOf(workspace: Workspace): Branch | undefined {
  return isWorktree(workspace) ? workspace.branch : undefined;
}

/** The path of a log, as it can be opened from a lane or from the person's checkout. */
export function shownIn(workspace: Workspace, path: string): string {
  return isWorktree(workspace) && path ? join(folderOf(workspace.branch), path) : path;
}

/** Opens the person's folder `dir` for a run that commits nothing. */
export function openCheckout(
  dir: string,
  options: ConstructorParameters<typeof ProjectFiles>[1],
): Checkout {
  return { kind: "checkout", files: new ProjectFiles(dir, options) };
}

/** Opens it for a run that commits. Unless that is `resumed`, what earlier calls left is the person's. */
export async function openCommittingCheckout(
  dir: string,
  { git, folder, resumed }: { git: Git; folder: RunFolder; resumed: boolean },
): Promise<CommittingCheckout> {
  const files = new ProjectFiles(dir, { git, folder });
  const uncommitted = new UncommittedFiles(files, { git, folder });
  await uncommitted.takeOver();
  if (!resumed) uncommitted.leaveToPerson();
  return { kind: "committing checkout", files, git, uncommitted };
}
