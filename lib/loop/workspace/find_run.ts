// Which folder a run works in, and where its own files are. Nothing here changes a file.
import { join, relative } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, isWithin, nearestFolder } from "../../files/exists.ts";
import { askGit } from "../../git/ask_git.ts";
import { type Repository, repositoryOf } from "../../git/repository.ts";
import { LOCK, LOOP_SH, PLAN, RECORDS } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { OlderRun } from "../../migrate/older_run.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { linkedRun } from "../run/links.ts";
import { type Branch, infoOf, type RunFolder } from "../run/run_folder.ts";
import { runsFolderFor, runsFolderIn, runsIn } from "../run/runs.ts";
import { branchesIn, folderOf, lanesOf } from "./branch/branches.ts";

/** Where a workspace is, and where its runs are kept. One run at a time works there. */
export interface Place {
  /** The script's folder. After `loop clean`, a branch's is not on disk. */
  dir: string;
  /** Tells it from the other workspaces whose runs are in `runsFolder`. */
  id: string;
  runsFolder: string;
  /** Set while `dir` is in a repository. */
  repository?: Repository;
  /** Set for a branch. */
  branch?: Branch;
}

/** A workspace, and its latest run. */
export interface FoundRun extends Place {
  run?: RunFolder | OlderRun;
}

/** The nearest folder that has a loop, from `start` up to the top of its repository. Or else `start`. */
export function loopFolder(start: string): string {
  return nearestFolder(start, (dir) => exists(join(dir, LOOP_SH)) || exists(join(dir, RECORDS)));
}

/** The place that `dir` is. `env` says where runs are kept if it is in no repository. */
export function placeAt(
  dir: string,
  { repository, env, branches = repository ? branchesIn(repository) : [] }: {
    repository?: Repository;
    env?: Record<string, string>;
    branches?: Branch[];
  },
): Place {
  if (!repository) return { dir, id: ".", runsFolder: runsFolderFor(dir, env) };
  const { commonDir, gitDir, top, prefix } = repository;
  const runsFolder = runsFolderIn(commonDir);
  const branch = branches.find(({ home }) => isWithin(top, home));
  if (branch) return { ...placeOn(branch), repository };
  return { dir, id: `${relative(commonDir, gitDir)}:${prefix}`, runsFolder, repository };
}

/** The place of a branch's own worktree. */
export function placeOn(branch: Branch): Place {
  return {
    dir: folderOf(branch),
    id: branch.home,
    runsFolder: runsFolderIn(branch.repository),
    branch,
  };
}

/** A workspace's latest run. If the project has moved, or become a repository, its links still lead there. */
export function runIn({ dir, id, runsFolder, repository, branch }: Place): FoundRun["run"] {
  const lanes = branch && new Map(lanesOf(branch).map((lane) => [lane, folderOf(branch, lane)]));
  return OlderRun.find({ dir, repository, branch: lanes && { ...branch, lanes } }) ??
    runsIn(runsFolder, id)[0] ?? linkedRun(dir);
}

/** The run on `branch`, or else the latest of the script's folder. "HEAD" is the checkout's own. */
export async function findRun(
  dir: string,
  { branch, prefersRunning = false }: { branch?: string; prefersRunning?: boolean } = {},
): Promise<FoundRun> {
  const repository = await repositoryOf(dir);
  const all = repository ? branchesIn(repository) : [];
  const [here, branches] = [
    placeAt(dir, { repository, branches: all }),
    await undiscarded(all, dir),
  ];
  if (branch !== undefined && branch !== "HEAD") return await runOn(named(branch, branches));
  if (branch === "HEAD" || here.branch) return { ...here, run: runIn(here) };

  const own = branches.filter(({ prefix }) => prefix === repository?.prefix);
  const running = prefersRunning && own.find((it) => runningLoop(folderOf(it)));
  if (running) return await runOn(running);
  const [run, [latest]] = [runIn(here), own];
  const isHere = !latest || (run && infoOf(run).started > latest.started) ||
    (prefersRunning && runningLoop(dir));
  return isHere ? { ...here, run } : await runOn(latest);
}

/** Where a run's plan is to be read: in output/, unless that has been cleaned away with the links. */
export function planPathOf({ dir, run }: FoundRun): string {
  return run && !exists(join(dir, LOCK)) ? run.path(PLAN) : join(dir, PLAN);
}

/** A branch's workspace, and its latest run. */
export async function runOn(branch: Branch): Promise<FoundRun> {
  const place = placeOn(branch);
  if (exists(place.dir)) place.repository = await repositoryOf(place.dir);
  return { ...place, run: runIn(place) };
}

/** Those whose worktree or branch is still there. */
async function undiscarded<Some extends Branch>(branches: Some[], dir: string): Promise<Some[]> {
  const hasWorktree = (branch: Branch): boolean => exists(folderOf(branch));
  if (branches.every(hasWorktree)) return branches;
  const { stdout } = await askGit(dir, ["for-each-ref", "--format=%(refname)", "refs/heads"]);
  const refs = new Set(stdout.split("\n"));
  return branches.filter((it) => hasWorktree(it) || refs.has(`refs/heads/${it.name}`));
}

function named(name: string, branches: Branch[]): Branch {
  const names = branches.map((it) => it.name);
  if (names.includes(name)) return branches[names.indexOf(name)]!;
  const others = names.length > 0 ? ` There are runs on: ${names.join(", ")}` : "";
  throw new InputError(
    `Cannot find a run on the branch "${name}".${didYouMean(name, names) || others}`,
  );
}
