// Makes a branch's worktree ready for a start. Nothing here writes to the person's checkout.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../../git/git.ts";
import { fromFolder } from "../../../git/repository.ts";
import { type OpenScript, scriptIn } from "../../../loop_script/hooks/open_script.ts";
import { PUT_AWAY } from "../../../loop_script/paths.ts";
import { listed, shellWord } from "../../../text/phrases.ts";
import { cannotStart } from "../../run/ending.ts";
import { type Branch, infoOf, type RunFolder } from "../../run/run_folder.ts";
import type { Warning } from "../../run/warnings.ts";
import type { Claim } from "../claim_workspace.ts";
import type { Needs } from "../set_up/needs.ts";
import { type AcceptanceFiles, acceptanceFilesIn, carryOver } from "./carry_over.ts";
import { writeIgnoreRules } from "./ignore_rules.ts";
import { Worktree } from "./worktree.ts";

/** What a start found, or did, as it entered a worktree. */
export interface Entered extends OpenScript {
  /** The files, from the script's folder, that it brought up to date from the checkout. */
  refreshed: string[];
  /** What the person has, and the branch lacks. */
  warnings: Warning[];
  /** The worktree, for the run in `folder`. What is known of it passes to each new run there. */
  worktreeFor(folder: RunFolder): Promise<Worktree>;
}

interface EntryOptions {
  needs: Needs;
  /** Set by `loop resume`. */
  isOwnScript: boolean;
  /** The files and folders from which the run's agents take a project's rules. */
  ruleFiles: string[];
  claim: Claim;
  /** Closes the worktree. */
  held: DisposableStack;
  say(message: string): void;
  signal?: AbortSignal;
}

/** Brings a worktree up to date with the checkout, and opens the script there. */
export async function enterBranch(branch: Branch, options: EntryOptions): Promise<Entered> {
  const { needs, isOwnScript, ruleFiles, claim, held, say, signal } = options;
  const { checkout, original } = needs;
  await writeIgnoreRules(branch, needs);
  const open = async (folder: RunFolder): Promise<Worktree> =>
    held.use(await Worktree.open({ branch }, { checkout, folder, needs }));
  const worktree = await open(claim.handOff.folder);
  const { branch: { name, is_own }, files, git, status } = worktree;
  if (status.branch !== name) {
    const back = `git -C ${shellWord(git.repository.top)} switch ${shellWord(name)}`;
    throw cannotStart(`the worktree is no longer on its branch. Run: ${back}`);
  }
  const [head, acceptance] = await Promise.all([
    checkout.head(),
    acceptanceFilesIn(needs, ruleFiles),
  ]);
  if (!claim.isResumable && !is_own) say(`${name} exists already, so the run adds to it.`);
  // The worktree may be about to pass to another run. This one's tests then wait for it in its folder.
  if (infoOf(worktree.folder).goal?.objective !== original.script.objective) {
    worktree.carried.putAway();
  }
  // Once the script has gone on to other work, so may the checkout's tests.
  const isKept = original.script.isCopy && worktree.carried.has(acceptance.script);
  if (isKept) say(`The run keeps its own script and tests, as your checkout has others.`);
  const isApart = !isKept && status.commit !== head;
  const hasMoved = isApart && !claim.wasKilled && await catchUp(worktree, head);
  if (hasMoved) say(`${name} has moved up to your HEAD.`);
  const missed = isApart && !hasMoved ? await missedChanges(git, head) : [];
  // A test that is only stashed, or is on another branch now, still judges the run that had it.
  const keeps = (path: string): boolean => isOwnScript && !missed.includes(path);
  const { top } = checkout.repository;
  const refreshed = isKept ? [] : await carryOver(worktree, { top, acceptance, keeps, say });
  if (original.script.isCopy) {
    worktree.carried.overwrite(acceptance.script, original.hooks.source);
    refreshed.push(acceptance.script);
  }

  const moved = await scriptIn(files.dir, original, {
    env: git.shell.baseEnv,
    owner: files.dir,
    signal,
  });
  const objective = moved.script.objective.replaceAll(files.dir, original.hooks.dir);
  if (objective !== original.script.objective) {
    say("The objective reads differently on the branch. If it comes from a file, commit that.");
  }
  return {
    ...moved,
    warnings: [
      isKept ? undefined : leftOutWarning(acceptance),
      behindWarning(worktree, { head, missed, acceptance }),
    ].filter((it) => it !== undefined),
    refreshed: refreshed.map((path) => fromFolder(files, path)),
    async worktreeFor(folder) {
      const isSame = folder === worktree.folder;
      if (isSame || !isOwnScript) folder.remove(PUT_AWAY);
      return isSame ? worktree : await open(folder);
    },
  };
}

/** A branch with nothing of its own, as after a merge, starts from the checkout's HEAD again. */
async function catchUp(worktree: Worktree, head: string): Promise<boolean> {
  const { git, carried, branch, unsaved } = worktree;
  if (!branch.is_own || unsaved.files.length > 0) return false;
  if (!await git.isAncestor("HEAD", head)) return false;
  for (const path of carried.paths) rmSync(join(git.repository.top, path), { force: true });
  carried.forget(carried.paths);
  await git.run(["reset", "-q", "--hard", head]);
  await worktree.uncommitted.refresh();
  return true;
}

/** The files that the person's commits up to `head` have changed, and that differ on the branch. */
async function missedChanges(git: Git, head: string): Promise<string[]> {
  const base = (await git.try(["merge-base", "HEAD", head])).stdout.trim();
  if (!base) return [];
  const differing = new Set(await git.filesBetween("HEAD", head));
  return (await git.filesBetween(base, head)).filter((path) => differing.has(path));
}

function leftOutWarning({ leftOut }: AcceptanceFiles): Warning | undefined {
  const message = `Left out, as you have not committed them: ${listed(leftOut)}`;
  return leftOut.length > 0 ? { kind: "left out", message } : undefined;
}

/** New tests may need the rest of their commits, so they cannot be carried over by themselves. */
function behindWarning(
  { git, carried }: Worktree,
  { head, missed, acceptance }: { head: string; missed: string[]; acceptance: AcceptanceFiles },
): Warning | undefined {
  const tests = missed.filter((path) => acceptance.includes(path) && !carried.has(path));
  if (tests.length === 0) return;
  // Git refuses to merge over a carried file. The next start brings it back.
  const inTheWay = missed.filter((path) => carried.has(path)).map(shellWord).join(" ");
  const commands = [
    ...inTheWay ? [`add -f -- ${inTheWay}`, `restore -SW -- ${inTheWay}`] : [],
    `merge ${head.slice(0, 12)}`,
  ].map((words) => `git -C ${shellWord(git.repository.top)} ${words}`);
  const message = `The branch lacks your commits to ${listed(tests)}, so those do not judge it. ` +
    `Use a new branch, or run: ${commands.join(" && ")}`;
  return { kind: "branch behind", message };
}
