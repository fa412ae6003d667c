import { cpSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { PLAN, PROGRESS } from "../../loop_script/paths.ts";
import { listed, shellWord } from "../../text/phrases.ts";
import { CarriedFiles } from "../git/carried_files.ts";
import type { Git } from "../git/git.ts";
import { Work } from "../git/work.ts";
import { originOf } from "../plan/parse_plan.ts";
import { readPlan } from "../plan/plan_file.ts";
import type { BranchCommands } from "../run/events.ts";
import { isHandedOut } from "../run/hand_off.ts";
import type { Warning } from "../run/warnings.ts";
import { type OpenScript, scriptIn } from "../script/open_script.ts";
import type { Claim } from "../workspace/claim_workspace.ts";
import { runIn, workspaceAt } from "../workspace/find_run.ts";
import { type BranchEntry, commandsFor, folderOf, lanesOf, saveEntry } from "./branch_list.ts";
import { type AcceptanceFiles, carryOver, standardsIn } from "./carry.ts";
import { removeUnlessNeeded } from "./clean.ts";
import { clearStaleLocks, lockWorktrees } from "./worktree.ts";

type Say = (message: string) => void;

/** The branch of a run, and its worktree. Nothing here writes to the person's checkout. */
export class Branch {
  readonly name: string;
  /** The script's folder in the worktree. */
  readonly dir: string;
  /** Git, in the worktree. */
  readonly git: Git;
  /** The files, from `dir`, that this start has brought up to date from the checkout. */
  refreshed = new Set<string>();
  /** Set if the person has committed changes to the tests since the branch began. */
  warning?: Warning;
  readonly #checkout: Git;
  #hooksPath = "";

  constructor(readonly entry: BranchEntry, { git, checkout }: { git: Git; checkout: Git }) {
    this.name = entry.name;
    this.dir = folderOf(entry);
    this.git = git;
    this.#checkout = checkout;
  }

  /** Makes the worktree ready for a run of the checkout's script, and opens that script there. */
  async enter(
    original: OpenScript,
    { claim, say, signal }: { claim: Claim; say: Say; signal?: AbortSignal },
  ): Promise<OpenScript & { work: Work }> {
    const { handOff: { folder }, wasKilled } = claim;
    const checkout = this.#checkout;
    const isNew = !claim.isResumable;
    saveEntry(Object.assign(this.entry, { started: Date.now() }));
    clearStaleLocks(this.git);
    const work = new Work(this.git, new CarriedFiles(this.git.repository, checkout.repository.top));
    const [{ branch, commit }, head, standards, hooksPath] = await Promise.all([
      work.begin(),
      checkout.head(),
      standardsIn(checkout, original),
      checkout.try(["config", "core.hooksPath"], { runsHooks: true }),
    ]);
    if (branch !== this.name) throw this.#offBranch();
    this.#hooksPath = hooksPath.stdout.trim();

    if (isNew && !this.entry.is_own) say(`${this.name} exists already, so the run adds to it.`);
    if (commit !== head) {
      if (!wasKilled && await this.#catchUp(work, head)) {
        say(`${this.name} has moved up to your HEAD.`);
      } else this.warning = await this.#missedChanges(head, standards);
    }
    const refreshed = await carryOver(work, { checkout, standards, folder, say });
    this.refreshed = new Set(
      refreshed.map((path) => relative(`/${this.entry.prefix}`, `/${path}`)),
    );
    if (isNew) this.#adoptPlan(original.hooks.dir, say);

    const moved = await scriptIn(this.dir, original, { owner: this.dir, signal });
    const objective = moved.script.objective.replaceAll(this.dir, original.hooks.dir);
    if (objective !== original.script.objective) {
      say("The objective reads differently on the branch. If it comes from a file, commit that.");
    }
    return { ...moved, work };
  }

  /** Flags for a commit. Husky keeps hooks in an ignored folder, which a worktree may lack. */
  hookFlags({ repository }: Git): string[] {
    if (exists(resolve(repository.top, this.#hooksPath))) return [];
    const theirs = resolve(this.#checkout.repository.top, this.#hooksPath);
    return exists(theirs) ? ["-c", `core.hooksPath=${theirs}`] : [];
  }

  /** For a run that is done. */
  async removeLanes(): Promise<void> {
    const { entry, git } = this;
    using _lock = await lockWorktrees(git);
    await Promise.all(lanesOf(entry).map((lane) => removeUnlessNeeded(git, { entry, lane })));
  }

  commands(): BranchCommands {
    return commandsFor(this.entry);
  }

  #offBranch(): InputError {
    const back = `git -C ${shellWord(this.git.repository.top)} switch ${shellWord(this.name)}`;
    return new InputError(`Cannot start: the worktree is no longer on its branch. Run: ${back}`);
  }

  /** A branch with nothing of its own, as after a merge, starts from the checkout's HEAD again. */
  async #catchUp(work: Work, head: string): Promise<boolean> {
    const { git, carried } = work;
    if (!this.entry.is_own || !await git.isAncestor("HEAD", head)) return false;
    if ((await work.unsaved()).files.length > 0) return false;
    for (const path of carried!.paths) rmSync(join(git.repository.top, path), { force: true });
    carried!.forget(carried!.paths);
    await git.run(["reset", "-q", "--hard", head]);
    return true;
  }

  /** New tests may need the rest of their commits, so they cannot be carried over by themselves. */
  async #missedChanges(head: string, standards: AcceptanceFiles): Promise<Warning | undefined> {
    const { git } = this;
    const base = (await git.try(["merge-base", "HEAD", head])).stdout.trim();
    if (!base) return;
    const differing = new Set(await git.filesBetween("HEAD", head));
    const missed = (await git.filesBetween(base, head))
      .filter((path) => standards.includes(path) && differing.has(path));
    if (missed.length === 0) return;
    const merge = `git -C ${shellWord(git.repository.top)} merge ${head.slice(0, 12)}`;
    const message =
      `The branch lacks your commits to ${listed(missed)}, so those do not judge it. ` +
      `Use a new branch, or run: ${merge}`;
    return { kind: "branch behind", message };
  }

  /** A plan that no run in the checkout has taken up is one that the person wrote for this run. */
  #adoptPlan(checkout: string, say: Say): void {
    // Every run takes up an imported plan by itself.
    if (!exists(join(checkout, PLAN)) || originOf(readPlan(join(checkout, PLAN)))) return;
    const theirs = runIn(workspaceAt(checkout, { repository: this.#checkout.repository }));
    if (theirs && isHandedOut(theirs, checkout)) return;
    for (const path of [PLAN, PROGRESS].filter((path) => exists(join(checkout, path)))) {
      cpSync(join(checkout, path), join(this.dir, path), { dereference: true });
    }
    say(`The plan is a copy of your ${PLAN}`);
  }
}
