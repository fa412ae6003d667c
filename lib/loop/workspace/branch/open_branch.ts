// Finds or makes the branch that LOOP_BRANCH names, and its worktree.
import { basename, dirname, join } from "node:path";
import { realPathOf } from "../../../files/stat.ts";
import { changeDisk } from "../../../files/write_text.ts";
import type { Git } from "../../../git/git.ts";
import { stateFolder, WORKTREE_FILES } from "../../../loop_script/paths.ts";
import { slug } from "../../../text/slug.ts";
import { cannotStart } from "../../run/ending.ts";
import type { Branch } from "../../run/run_folder.ts";
import { nameFor, runsIn } from "../../run/runs.ts";
import { addRunAt } from "../claim_workspace.ts";
import { placeOn } from "../find_run.ts";
import { branchesIn } from "./branches.ts";
import { addWorktree, hasWorktree, lockWorktrees } from "./linked_worktrees.ts";

interface Options {
  /** Git, in the person's checkout. */
  checkout: Git;
  /** What to name a new run after. */
  objective?: string;
  signal?: AbortSignal;
}

/** Opens a branch for a run. It refuses before it changes anything. */
export async function openBranch(name: string, options: Options): Promise<Branch> {
  const { checkout, signal } = options;
  const { stdout } = await checkout.try(["check-ref-format", "--branch", name]);
  if (stdout !== `${name}\n` || name === "@") {
    throw cannotStart(
      `git takes no branch named "${name}". Set LOOP_BRANCH to a name like fix/dates.`,
    );
  }

  using _lock = await lockWorktrees(checkout);
  const branch = await branchNamed(name, options);
  await ensureWorktree(branch, { checkout, signal });
  return branch;
}

/** Makes a branch's worktree, unless it has one. The caller holds `lockWorktrees`. */
export async function ensureWorktree(branch: Branch, { checkout, signal }: Options): Promise<void> {
  if (hasWorktree({ branch })) return;
  const { runsFolder, id } = placeOn(branch);
  for (const file of WORKTREE_FILES) runsIn(runsFolder, id)[0]?.remove(file);
  await addWorktree(checkout, { branch }, signal);
}

async function branchNamed(name: string, { checkout, objective }: Options): Promise<Branch> {
  const { commonDir, prefix, top } = checkout.repository;
  const known = branchesIn(checkout.repository).find((branch) => branch.name === name);
  const isThere = await checkout.succeeds(["show-ref", "--verify", "-q", `refs/heads/${name}`]);
  const homes = join(stateFolder(checkout.shell.baseEnv), "worktrees");
  const used = isThere ? await homeThatHas(name, { checkout, homes, known }) : undefined;
  if (known && isThere) {
    if (known.prefix === prefix) return known;
    throw cannotStart(`the branch ${name} has the run of ./${known.prefix}. Name another.`);
  }
  if (!isThere) await createBranch(name, checkout);

  const home = used ?? changeDisk(homes, () => {
    Deno.mkdirSync(homes, { recursive: true });
    return Deno.realPathSync(
      Deno.makeTempDirSync({ dir: homes, prefix: `${slug(basename(top))}-` }),
    );
  });
  const branch = { name, repository: commonDir, prefix, home, is_own: !isThere };
  const started = Math.max(Date.now(), (known?.started ?? 0) + 1);
  await addRunAt(placeOn(branch), {
    name: nameFor(objective, branch),
    fill: (draft) => draft.updateInfo({ started }),
  });
  return branch;
}

async function createBranch(name: string, checkout: Git): Promise<void> {
  if (!await checkout.succeeds(["rev-parse", "-q", "--verify", "HEAD"])) {
    throw cannotStart(
      "a branch starts from a commit, and this repository has none. Make one first.",
    );
  }
  const { code, stderr } = await checkout.try(["branch", "--no-track", name, "HEAD"]);
  if (code !== 0) throw cannotStart(`git cannot make the branch ${name}: ${stderr.trim()}`);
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
