// Finds or makes the branch that LOOP_BRANCH names, and its worktree.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import type { Repository } from "../../files/git.ts";
import { changeDisk } from "../../files/write_text.ts";
import { stateFolder } from "../../loop_script/paths.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { slug } from "../../text/slug.ts";
import { Git } from "../git/git.ts";
import type { OpenScript } from "../script/open_script.ts";
import { Branch } from "./branch.ts";
import { type BranchEntry, entriesIn, entryFolderOf, folderOf, saveEntry } from "./branch_list.ts";
import { addWorktree, gitIn, hasWorktree, lockWorktrees } from "./worktree.ts";

interface Options extends OpenScript {
  repository: Repository;
  signal?: AbortSignal;
}

/** Opens a branch for a run. `asked` is its name, or "auto". It refuses before it changes anything. */
export async function openBranch(asked: string, options: Options): Promise<Branch> {
  const { hooks, script, repository, signal } = options;
  const checkout = new Git(repository, { baseEnv: hooks.shell.baseEnv });
  const name = asked.toLowerCase() !== "auto"
    ? asked
    : `riffloop/${slug(script.objective || "work")}-` +
      fingerprint([repository.prefix, hooks.name, script.objective]).slice(0, 4);
  const { stdout } = await checkout.try(["check-ref-format", "--branch", name]);
  if (stdout !== `${name}\n` || name === "@") {
    throw refusal(`git takes no branch named "${name}". Set LOOP_BRANCH to a name like fix/dates.`);
  }

  using _lock = await lockWorktrees(checkout);
  const entry = await entryFor(name, checkout);
  if (!hasWorktree({ entry })) await addWorktree(checkout, { entry }, signal);
  const git = await gitIn({ entry }, { ...checkout.shell, owner: folderOf(entry) });
  return new Branch(entry, { git, checkout });
}

async function entryFor(name: string, checkout: Git): Promise<BranchEntry> {
  const { repository } = checkout;
  const known = entriesIn(repository).find((entry) => entry.name === name);
  const isThere = await checkout.succeeds(["show-ref", "--verify", "-q", `refs/heads/${name}`]);
  if (isThere) await refuseIfCheckedOut(name, checkout, known);
  if (known && isThere) {
    if (known.prefix === repository.prefix) return known;
    throw refusal(`the branch ${name} has the run of ./${known.prefix}. Name another.`);
  }
  if (!isThere) await createBranch(name, checkout);

  // The branch of any earlier run of this name has been deleted, so this one shares nothing with it.
  const place = { name, repository: repository.commonDir };
  rmSync(entryFolderOf(place), { recursive: true, force: true });
  const dir = join(stateFolder(checkout.shell.baseEnv), "worktrees");
  const home = changeDisk(dir, () => {
    Deno.mkdirSync(dir, { recursive: true });
    const prefix = `${slug(basename(repository.top))}-`;
    return Deno.realPathSync(Deno.makeTempDirSync({ dir, prefix }));
  });
  const { prefix } = repository;
  const entry = { ...place, prefix, home, is_own: !isThere, started: 0 };
  saveEntry(entry);
  return entry;
}

async function createBranch(name: string, checkout: Git): Promise<void> {
  if (!await checkout.succeeds(["rev-parse", "-q", "--verify", "HEAD"])) {
    throw refusal("a branch starts from a commit, and this repository has none. Make one first.");
  }
  const { code, stderr } = await checkout.try(["branch", "--no-track", name, "HEAD"]);
  if (code !== 0) throw refusal(`git cannot make the branch ${name}: ${stderr.trim()}`);
}

async function refuseIfCheckedOut(name: string, checkout: Git, known?: BranchEntry): Promise<void> {
  const format = "--format=%(worktreepath)";
  const place = (await checkout.run(["branch", "--list", format, name])).trim();
  if (!place || (known && dirname(place) === known.home)) return;
  throw refusal(`the branch ${name} is checked out in ${place}. A run needs one of its own.`);
}

function refusal(cause: string): InputError {
  return new InputError(`Cannot start: ${cause}`);
}
