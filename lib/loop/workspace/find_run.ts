// Which folder a run works in, and where its own files are. Nothing here changes a file.
import { dirname, join, relative } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, isWithin, nearestFolder } from "../../files/exists.ts";
import { gitList, type Repository, repositoryOf } from "../../git/repository.ts";
import { LOCK, LOOP_SH, PLAN, RECORDS, WITHHELD } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { olderBranchesIn, OlderRun } from "../../migrate/older_run.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { listed } from "../../text/phrases.ts";
import { linkedRun } from "../run/links.ts";
import { type Branch, infoOf, type RunFolder, type RunInfo } from "../run/run_folder.ts";
import { allRunsIn, nameFor, runsFolderFor, runsFolderIn, runsIn } from "../run/runs.ts";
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

/** A run, and its workspace. */
export interface KnownRun extends Place, Pick<RunInfo, "goal" | "assignment" | "started"> {
  run: RunFolder | OlderRun;
  name: string;
  /** Why its branch is gone, if it is. One that is `removed` was deleted with git. */
  closed?: RunInfo["closed"] | "removed";
  /** The run that has its workspace now, if that is another. */
  replacedBy?: string;
}

/** The same, or a workspace that has had no run. */
export type FoundRun = Place & Partial<KnownRun>;

/** Which run is meant. With neither, it is the latest. */
export interface RunChoice {
  /** A run's name, a unique part of one, or a branch. */
  run?: string;
  /** A branch, or "HEAD" for the run in the checkout. */
  branch?: string;
}

/** The nearest folder that has a loop, from `start` up to the top of its repository. Or else `start`. */
export function loopFolder(start: string): string {
  return nearestFolder(start, (dir) => exists(join(dir, LOOP_SH)) || exists(join(dir, RECORDS)));
}

/** The place that `dir` is. `env` says where runs are kept if it is in no repository. */
export function placeAt(
  dir: string,
  { repository, env }: { repository?: Repository; env?: Record<string, string> },
): Place {
  if (!repository) return { dir, id: ".", runsFolder: runsFolderFor(dir, env) };
  const { commonDir, gitDir, top, prefix } = repository;
  const runsFolder = runsFolderIn(commonDir);
  const branch = gitDir !== commonDir &&
    branchesIn(repository).find(({ home }) => isWithin(top, home));
  if (branch) return { ...placeOn(branch), repository };
  return { dir, id: `${relative(commonDir, gitDir)}:${prefix}`, runsFolder, repository };
}

/** The same, for a caller that has not looked for the repository. */
export async function findPlace(dir: string): Promise<Place> {
  return placeAt(dir, { repository: await repositoryOf(dir) });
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

/** The runs of a workspace and of every branch of its repository, from the one that started last. */
export async function runsAround(here: Place): Promise<KnownRun[]> {
  const commonDir = here.repository?.commonDir;
  const older = (commonDir ? olderBranchesIn(commonDir) : []).filter((it) =>
    it.repository === commonDir
  );
  const elsewhere = [{ ...here, run: runIn(here) }, ...await Promise.all(older.map(runOn))]
    .flatMap(({ run, ...place }) =>
      run && dirname(run.dir) !== here.runsFolder ? { ...infoOf(run), run, place } : []
    );
  const stored = allRunsIn(here.runsFolder).flatMap((it) => {
    if (it.workspace === here.id) return { ...it, place: here };
    return it.branch && it.branch.repository === commonDir
      ? { ...it, place: placeOn(it.branch) }
      : [];
  });
  const all = [...elsewhere, ...stored].sort((a, b) => b.started - a.started).map((
    { run, place, goal, assignment, started, closed },
  ) => {
    const name = run instanceof OlderRun ? nameFor(goal?.objective, place.branch) : run.name;
    return { ...place, run, name, goal, assignment, started, closed };
  });
  const lacksWorktree = all.some(({ branch, dir, closed }) => branch && !closed && !exists(dir));
  const refs = lacksWorktree
    ? await gitList(here.dir, ["for-each-ref", "--format=%00%(refname)%00", "refs/heads"])
    : [];
  return all.map((it) => {
    const latest = all.find(({ id }) => id === it.id)!;
    const isOnBranch = refs.includes(`refs/heads/${it.branch?.name}`) &&
      latest === all.find(({ branch }) => branch?.name === it.branch?.name);
    const closed = latest.closed ??
      (it.branch && !exists(it.dir) && !isOnBranch ? "removed" : undefined);
    return { ...it, closed, replacedBy: latest === it ? undefined : latest.name };
  });
}

/** The run that is chosen, or else the latest of the script's folder. `prefer` goes before that, in order. */
export async function findRun(
  where: string | Place,
  { run, branch, prefer = [] }: RunChoice & { prefer?: ((it: KnownRun) => unknown)[] } = {},
): Promise<FoundRun> {
  const here = typeof where === "string" ? await findPlace(where) : where;
  const all = await runsAround(here);
  const isHere = (run ?? branch) === "HEAD" || (here.branch && !run && !branch);
  const own = all.filter((it) =>
    it.id === here.id ||
    (!isHere && it.branch?.prefix === here.repository?.prefix && it.closed !== "removed")
  );
  const found = !isHere && (run || branch)
    ? named({ run, branch }, all)
    : [...prefer.flatMap((isWanted) => own.filter(isWanted)), ...own][0];
  if (!found?.branch || found.replacedBy || found.closed) return found ?? here;
  return { ...found, ...await runOn(found.branch) };
}

/** Whether a loop is working on this run now. */
export function isRunning({ dir, replacedBy }: FoundRun): boolean {
  return !replacedBy && runningLoop(dir) !== undefined;
}

/** Where a run's plan is to be read: in output/, unless that is another run's or lacks it for now. */
export function planPathOf({ dir, run, replacedBy }: FoundRun): string {
  const isAway = replacedBy || !exists(join(dir, LOCK)) || exists(join(dir, WITHHELD));
  return run && isAway ? run.path(PLAN) : join(dir, PLAN);
}

/** A branch's workspace, and its latest run. */
export async function runOn(branch: Branch): Promise<FoundRun> {
  const place = placeOn(branch);
  if (exists(place.dir)) place.repository = await repositoryOf(place.dir);
  return { ...place, run: runIn(place) };
}

/** The one of `all` that is chosen. It refuses a choice that fits none, or several. */
export function named({ run, branch }: RunChoice, all: KnownRun[]): KnownRun {
  const typed = run ?? branch!;
  const exact = all.find((it) => it.name === run) ?? all.find((it) => it.branch?.name === typed);
  const partly = all.filter(({ name }) => run && name.toLowerCase().includes(run.toLowerCase()));
  const open = partly.filter(({ closed }) => !closed);
  const [found, ...others] = exact ? [exact] : open.length > 0 ? open : partly;
  if (found && others.length === 0) return found;
  const names = (found ? partly : all).flatMap((it) => run ? it.name : it.branch?.name ?? []);
  if (found) throw new InputError(`Cannot tell which run "${run}" is: ${listed(names)}`);
  const known = names.length > 0 ? ` There are: ${listed([...new Set(names)])}` : "";
  const what = run ? `"${run}"` : `on the branch "${branch}"`;
  throw new InputError(`Cannot find a run ${what}.${didYouMean(typed, names) || known}`);
}
