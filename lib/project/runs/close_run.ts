// `loop merge` and `loop discard`. Both give up a run's branch and worktrees, and keep its folder.
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { move } from "../../files/move.ts";
import { Git } from "../../git/git.ts";
import { mergeBranch } from "../../git/merge.ts";
import type { Branch, RunInfo } from "../../loop/run/run_folder.ts";
import { hasFinished } from "../../loop/view/open_record.ts";
import { lanesOf, topOf } from "../../loop/workspace/branch/branches.ts";
import {
  hasWorktree,
  lockWorktrees,
  removeWorktree,
} from "../../loop/workspace/branch/linked_worktrees.ts";
import { ensureWorktree } from "../../loop/workspace/branch/open_branch.ts";
import { Worktree } from "../../loop/workspace/branch/worktree.ts";
import { claimWorkspace } from "../../loop/workspace/claim_workspace.ts";
import { putBackShelved } from "../../loop/workspace/files/shelf.ts";
import {
  isRunning,
  type KnownRun,
  placeAt,
  runOn,
  runsAround,
} from "../../loop/workspace/find_run.ts";
import { LEFT } from "../../loop_script/paths.ts";
import { isEnvFile } from "../../secrets/recognise.ts";
import { putOutputAway } from "./clean_worktrees.ts";
import { type PickedRun, pickRun } from "./pick_run.ts";

/** What became of a run. */
export interface Closed {
  run: string;
  branch: string;
  /** False if the branch was the person's before the run, and so stays. */
  branch_removed: boolean;
  /** After a merge, the new HEAD. After a discard, the commit that has the run's work. */
  commit: string;
  /** Work that is not in that commit. `at` is another commit, or a folder. */
  kept: { what: string; at: string }[];
}

type OnBranch = PickedRun & { branch: Branch; git: Git };

/** Merges a run's branch into HEAD, and closes the run. If it cannot merge, it changes nothing. */
export async function mergeRun(
  dir: string,
  { run, force }: { run?: string; force: boolean },
): Promise<Closed> {
  const picked = await pickToClose(dir, { run, action: "merge" });
  const { branch, git } = picked;
  if (!force) await refuseUnfit(picked);
  await mergeBranch(git, branch.name);
  return await close(picked, "merged");
}

/** Closes a run without merging it. */
export async function discardRun(dir: string, run: string): Promise<Closed> {
  return await close(await pickToClose(dir, { run, action: "discard" }), "discarded");
}

/** Refuses a branch that has unfinished or discarded work on it. */
async function refuseUnfit(picked: OnBranch): Promise<void> {
  const { id, git: { repository } } = picked;
  const all = await runsAround(placeAt(repository.top, { repository }));
  // A person's own branch may hold the work on several objectives. Each goes by its latest run.
  const byGoal = Map.groupBy(all.filter((it) => it.id === id), ({ goal }) => goal?.objective);
  if (byGoal.size > 1) byGoal.delete(undefined);
  const { name } = [...byGoal.values()].map(([latest]) => latest!).find((it) => !hasFinished(it)) ??
    {};
  if (name) {
    throw new InputError(
      `Cannot merge: the run ${name} has not finished. Add --force to merge what it has committed, ` +
        `or carry on with: riffloop loop resume ${name}`,
    );
  }
  const discarded = discardedBeneath(picked, all);
  if (discarded) throw new InputError(`Cannot merge: ${discarded} Add --force to merge both.`);
}

/** Says so if to merge a run would bring in work that the person has discarded. */
export function discardedBeneath(run: KnownRun, all: KnownRun[]): string | undefined {
  const discarded = runsBeneath(run, all).find(({ closed }) => closed === "discarded");
  return discarded && `${run.name} has the commits of ${discarded.name}, which you have discarded.`;
}

/**
 * A run that was started from another's branch has all of that one's commits. These are the runs that
 * it is stacked on, nearest first. `all` are in the order of `runsAround`.
 */
function runsBeneath(run: KnownRun, all: KnownRun[]): KnownRun[] {
  const chain = new Set([all.find(({ name }) => name === run.name) ?? run]);
  for (const { branch } of chain) {
    const below = all.find((it) => it.branch?.is_own && it.branch.name === branch?.base);
    if (below) chain.add(below);
  }
  return [...chain].slice(1);
}

async function pickToClose(dir: string, choice: Parameters<typeof pickRun>[1]): Promise<OnBranch> {
  const picked = await pickRun(dir, choice);
  const { name, branch, checkout, replacedBy } = picked;
  const refusal = (cause: string): string => `Cannot ${choice.action}: ${cause}`;
  if (!branch || !checkout) {
    throw new InputError(refusal(`the run ${name} has no branch. Its work is in your checkout.`));
  }
  if (replacedBy) {
    throw new InputError(
      refusal(`the run ${replacedBy} has gone on with ${branch.name}. Name that one.`),
    );
  }
  if (isRunning(picked)) {
    throw new RiffloopError(
      refusal(`${name} is running. Wait, or run: riffloop loop stop --run ${name}`),
    );
  }
  const git = new Git(checkout);
  const user = await git.worktreeOf(branch.name);
  if (user && user !== topOf(branch)) {
    throw new InputError(
      refusal(`${branch.name} is checked out in ${user}. Switch that to another branch.`),
    );
  }
  return { ...picked, branch, git };
}

async function close({ branch, git, goal }: OnBranch, closed: RunInfo["closed"]): Promise<Closed> {
  using _lock = await lockWorktrees(git);
  // A run is opened through its worktree, which `loop clean` may have removed.
  await ensureWorktree(branch, { checkout: git });
  using claim = await claimWorkspace(await runOn(branch));
  const { folder, dir } = claim.handOff;
  putBackShelved(dir, { folder, warn: () => {} });
  await putOutputAway(claim);

  using main = await Worktree.open({ branch }, { checkout: git, folder });
  const tip = (await git.run(["rev-parse", `refs/heads/${branch.name}`])).trim();
  const work = await commitOfAll(main);
  const commit = closed === "merged" ? await git.head() : work;
  const commits = [{ what: "the branch", at: tip }];
  if (work !== tip) commits.push({ what: "its uncommitted work", at: work });
  const lanes = lanesOf(branch);
  const worktrees = [main];
  for (const lane of lanes.filter((lane) => hasWorktree({ branch, lane }))) {
    worktrees.push(await main.openLane(lane));
    commits.push({ what: `the work in lane ${lane}`, at: await commitOfAll(worktrees.at(-1)!) });
  }
  for (const worktree of worktrees) {
    for (const at of await worktree.standIn.adoptStashes()) commits.push({ what: "a stash", at });
    const to = join(folder.path(LEFT), worktree.lane ? `lane-${worktree.lane}` : "");
    moveUncommitted(worktree, { to, script: branch.prefix + goal?.script });
  }
  const kept: Closed["kept"] = [];
  for (const other of commits) if (!await git.isAncestor(other.at, commit)) kept.push(other);
  if (folder.has(LEFT)) {
    kept.push({ what: "the files that the branch lacks", at: folder.path(LEFT) });
  }

  for (const lane of [...lanes, undefined]) await removeWorktree(git, { branch, lane });
  rmSync(branch.home, { recursive: true, force: true });
  if (branch.is_own) await git.run(["branch", "-D", branch.name]);
  folder.updateInfo({ closed });
  return { run: folder.name, branch: branch.name, branch_removed: branch.is_own, commit, kept };
}

/** A commit, on no branch, of a worktree's HEAD and whatever a call or a person has left there, but for .env files. */
async function commitOfAll({ git, unsaved, status }: Worktree): Promise<string> {
  using index = await git.privateIndex();
  await git.run(["read-tree", "--reset", "HEAD"], index);
  const paths = unsaved.files.filter((path) => !path.endsWith("/") && !isEnvFile(path));
  const staged = await git.stage(paths, index);
  if (staged.length === 0) return status.commit;
  const tree = (await git.run(["write-tree"], index)).trim();
  const args = ["commit-tree", "-p", "HEAD", "-m", "Work that a run left uncommitted", tree];
  return (await git.run([...await git.identity(), ...args])).trim();
}

/** Moves a worktree's unsaved files, and the person's old tests, to where git does not prune them. */
function moveUncommitted(
  { git, carried, unsaved: { files, ignored } }: Worktree,
  { to, script }: { to: string; script: string },
): void {
  // The run's folder has the script already.
  const tests = carried.outdated.filter((path) => path !== script);
  for (const path of [...ignored, ...tests, ...files]) {
    const from = join(git.repository.top, path);
    if (exists(from)) move(from, resolve(to, path));
  }
}
