// Finds or makes the branch that LOOP_BRANCH names, and its worktree.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { realPathOf } from "../../../files/stat.ts";
import { changeDisk, writeText } from "../../../files/write_text.ts";
import type { Git } from "../../../git/git.ts";
import { PLAN, stateFolder, WORKTREE_FILES } from "../../../loop_script/paths.ts";
import { slug } from "../../../text/slug.ts";
import { cannotStart } from "../../run/ending.ts";
import type { Branch, RunFolder } from "../../run/run_folder.ts";
import { nameFor, runsIn } from "../../run/runs.ts";
import { addRunAt } from "../claim_workspace.ts";
import { placeOn } from "../find_run.ts";
import { branchesIn } from "./branches.ts";
import { addWorktree, hasWorktree, lockWorktrees, removeWorktree } from "./linked_worktrees.ts";

interface BranchOptions {
  /** Git, in the person's checkout. */
  checkout: Git;
  /** What to name a new run after. */
  objective?: string;
  /** The branch that a new one starts from, in place of HEAD. */
  base?: string;
  signal?: AbortSignal;
}

/** A branch that a start has opened. */
export interface OpenBranch {
  branch: Branch;
  /** Set if the start has only just made it, and takes that back. */
  abandon?(): Promise<void>;
}

/** Opens a branch for a run. If it refuses, it has changed nothing. */
export async function openBranch(name: string, options: BranchOptions): Promise<OpenBranch> {
  const { checkout, signal } = options;
  const { stdout } = await checkout.try(["check-ref-format", "--branch", name]);
  if (stdout !== `${name}\n` || name === "@") {
    throw cannotStart(
      `git takes no branch named "${name}". Set LOOP_BRANCH to a name like fix/dates.`,
    );
  }

  using _lock = await lockWorktrees(checkout);
  const { branch, run } = await branchNamed(name, options);
  await ensureWorktree(branch, { checkout, signal }).catch(async (error) => {
    if (run) await removeNew(branch, { checkout, run });
    throw error;
  });
  const abandon = run && (async () => {
    using _lock = await lockWorktrees(checkout);
    await removeNew(branch, { checkout, run });
  });
  return { branch, abandon };
}

/** Removes a run that has made no call. A plan that it has taken out of the checkout goes back. */
async function removeNew(
  branch: Branch,
  { checkout, run }: { checkout: Git; run: RunFolder },
): Promise<void> {
  const plan = join(checkout.repository.top, branch.prefix, PLAN);
  if (run.has(PLAN) && !exists(plan)) writeText(plan, run.read(PLAN));
  await removeWorktree(checkout, { branch });
  for (const folder of [branch.home, run.dir]) rmSync(folder, { recursive: true, force: true });
  if (branch.is_own) await checkout.run(["branch", "-D", branch.name]);
}

/** Makes a branch's worktree, unless it has one. The caller holds `lockWorktrees`. */
export async function ensureWorktree(
  branch: Branch,
  { checkout, signal }: BranchOptions,
): Promise<void> {
  if (hasWorktree({ branch })) return;
  const { runsFolder, id } = placeOn(branch);
  for (const file of WORKTREE_FILES) runsIn(runsFolder, id)[0]?.remove(file);
  await addWorktree(checkout, { branch }, signal);
}

/** It comes with its `run` if that, and its worktree, are new. */
async function branchNamed(
  name: string,
  { checkout, objective, base: given }: BranchOptions,
): Promise<{ branch: Branch; run?: RunFolder }> {
  const { commonDir, prefix, top } = checkout.repository;
  const known = branchesIn(checkout.repository).find((branch) => branch.name === name);
  const isThere = await checkout.succeeds(["show-ref", "--verify", "-q", `refs/heads/${name}`]);
  const homes = join(stateFolder(checkout.shell.baseEnv), "worktrees");
  const used = isThere ? await homeThatHas(name, { checkout, homes, known }) : undefined;
  if (known && isThere) {
    if (known.prefix === prefix) return { branch: known };
    throw cannotStart(`the branch ${name} has the run of ./${known.prefix}. Name another.`);
  }
  const base = isThere ? undefined : await createBranch(name, { checkout, base: given });

  const home = used ?? changeDisk(homes, () => {
    Deno.mkdirSync(homes, { recursive: true });
    return Deno.realPathSync(
      Deno.makeTempDirSync({ dir: homes, prefix: `${slug(basename(top))}-` }),
    );
  });
  const branch = { name, repository: commonDir, prefix, home, is_own: !isThere, base };
  const started = Math.max(Date.now(), (known?.started ?? 0) + 1);
  const run = await addRunAt(placeOn(branch), {
    name: nameFor(objective, branch),
    fill: (draft) => draft.updateInfo({ started }),
  });
  return { branch, run: used ? undefined : run };
}

/** Returns the branch that it was made from. A detached HEAD is on none. */
async function createBranch(
  name: string,
  { checkout, base }: BranchOptions,
): Promise<string | undefined> {
  const start = base ? `refs/heads/${base}` : "HEAD";
  const { stdout: ref, code: lacksCommit } = await checkout.try([
    "rev-parse",
    "--symbolic-full-name",
    start,
    "--",
  ]);
  if (lacksCommit) {
    throw cannotStart(
      "a branch starts from a commit, and this repository has none. Make one first.",
    );
  }
  const { code, stderr } = await checkout.try(["branch", "--no-track", name, start]);
  if (code !== 0) throw cannotStart(`git cannot make the branch ${name}: ${stderr.trim()}`);
  return /^refs\/heads\/(.*)/.exec(ref)?.[1];
}

/** The home of the worktree that has a branch, though its run may be deleted. Any but riffloop's is refused. */
async function homeThatHas(
  name: string,
  { checkout, homes, known }: { checkout: Git; homes: string; known?: Branch },
): Promise<string | undefined> {
  const place = await checkout.worktreeOf(name);
  if (!place) return undefined;
  const home = dirname(place);
  if (home === known?.home || dirname(home) === realPathOf(homes)) return home;
  throw cannotStart(`the branch ${name} is checked out in ${place}. A run needs one of its own.`);
}
