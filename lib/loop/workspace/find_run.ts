// Which folder a run works in, and where its own files are. Nothing here changes a file.
import { join, relative, sep } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, nearestFolder } from "../../files/exists.ts";
import { askGit, type Repository, repositoryOf } from "../../files/git.ts";
import { LOCK, LOOP_SH, PLAN, RECORDS } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { OlderRun } from "../../migrate/older_run.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import {
  type BranchEntry,
  entriesIn,
  entryFolderOf,
  folderOf,
  lanesOf,
} from "../branch/branch_list.ts";
import { linkedRun } from "../run/links.ts";
import { infoOf, type RunFolder } from "../run/run_folder.ts";
import { runsFolderFor, runsFolderIn, runsIn } from "../run/runs.ts";

/** A folder in which one run at a time works: the person's checkout, or a branch's worktree. */
export interface Workspace {
  /** The script's folder. After `loop clean`, a branch's is not on disk. */
  dir: string;
  /** Tells it from the other workspaces whose runs are in `runsFolder`. */
  id: string;
  runsFolder: string;
  /** Set while `dir` is in a repository. */
  repository?: Repository;
  /** Set for a branch. */
  entry?: BranchEntry;
}

/** A workspace, and its latest run. */
export interface FoundRun extends Workspace {
  run?: RunFolder | OlderRun;
}

/** The nearest folder that has a loop, from `start` up to the top of its repository. Or else `start`. */
export function loopFolder(start: string): string {
  return nearestFolder(start, (dir) => exists(join(dir, LOOP_SH)) || exists(join(dir, RECORDS)));
}

/** The workspace that `dir` is. `env` says where runs are kept if it is in no repository. */
export function workspaceAt(
  dir: string,
  { repository, env }: { repository?: Repository; env?: Record<string, string> },
): Workspace {
  if (!repository) return { dir, id: ".", runsFolder: runsFolderFor(dir, env) };
  const { commonDir, gitDir, top, prefix } = repository;
  const runsFolder = runsFolderIn(commonDir);
  const entry = entriesIn(repository).find(({ home }) => top.startsWith(home + sep));
  const id = entry?.home ?? `${relative(commonDir, gitDir)}:${prefix}`;
  return { dir: entry ? folderOf(entry) : dir, id, runsFolder, repository, entry };
}

/** A workspace's latest run. If the project has moved, or become a repository, its links still lead there. */
export function runIn({ dir, id, runsFolder, repository, entry }: Workspace): FoundRun["run"] {
  const branch = entry && {
    folder: entryFolderOf(entry),
    lanes: new Map(lanesOf(entry).map((lane) => [lane, folderOf(entry, lane)])),
  };
  return OlderRun.find({ dir, repository, branch }) ?? runsIn(runsFolder, id)[0] ?? linkedRun(dir);
}

/** The run on `branch`, or else the latest of the script's folder. "HEAD" is the checkout's own. */
export async function findRun(
  dir: string,
  { branch, prefersRunning = false }: { branch?: string; prefersRunning?: boolean } = {},
): Promise<FoundRun> {
  const repository = await repositoryOf(dir);
  const here = workspaceAt(dir, { repository });
  const entries = repository ? await undiscarded(entriesIn(repository), dir) : [];
  if (branch !== undefined && branch !== "HEAD") return await runOn(named(branch, entries));
  if (branch === "HEAD" || here.entry) return { ...here, run: runIn(here) };

  const own = entries.filter(({ prefix }) => prefix === repository!.prefix);
  const running = prefersRunning && own.find((entry) => runningLoop(folderOf(entry)));
  if (running) return await runOn(running);
  const run = runIn(here);
  const isLatest = !own[0] || (run && infoOf(run).started > own[0].started);
  return isLatest || (prefersRunning && runningLoop(dir)) ? { ...here, run } : await runOn(own[0]!);
}

/** Where a run's plan is to be read: in output/, unless that has been cleaned away with the links. */
export function planPathOf({ dir, run }: FoundRun): string {
  return run && !exists(join(dir, LOCK)) ? run.path(PLAN) : join(dir, PLAN);
}

/** A branch's workspace, and its latest run. */
export async function runOn(entry: BranchEntry): Promise<FoundRun> {
  const [dir, runsFolder] = [folderOf(entry), runsFolderIn(entry.repository)];
  const repository = exists(dir) ? await repositoryOf(dir) : undefined;
  const workspace = { dir, id: entry.home, runsFolder, repository, entry };
  return { ...workspace, run: runIn(workspace) };
}

/** Those whose worktree or branch is still there. */
async function undiscarded(entries: BranchEntry[], dir: string): Promise<BranchEntry[]> {
  const hasWorktree = (entry: BranchEntry): boolean => exists(folderOf(entry));
  if (entries.every(hasWorktree)) return entries;
  const { stdout } = await askGit(dir, ["for-each-ref", "--format=%(refname)", "refs/heads"]);
  const refs = new Set(stdout.split("\n"));
  return entries.filter((entry) => hasWorktree(entry) || refs.has(`refs/heads/${entry.name}`));
}

function named(branch: string, entries: BranchEntry[]): BranchEntry {
  const names = entries.map(({ name }) => name);
  if (names.includes(branch)) return entries[names.indexOf(branch)]!;
  const others = names.length > 0 ? ` There are runs on: ${names.join(", ")}` : "";
  throw new InputError(
    `Cannot find a run on the branch "${branch}".${didYouMean(branch, names) || others}`,
  );
}
