import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { PLAN, PROGRESS, STATE } from "../../loop_script/paths.ts";
import { listed, shellWord } from "../../text/phrases.ts";
import type { BranchCommands } from "../events.ts";
import type { Git } from "../git/git.ts";
import { Work } from "../git/work.ts";
import { type OpenScript, scriptIn } from "../script/open_script.ts";
import type { Claim } from "../state/claim_folder.ts";
import type { RunFiles } from "../state/run_files.ts";
import { Tree } from "../watch/tree.ts";
import { type BranchEntry, commandsFor, folderOf, lanesOf, saveEntry } from "./branch_list.ts";
import { mirror, sortUncommitted } from "./carry.ts";
import { unsavedIn } from "./unsaved.ts";
import { clearStaleLocks, lockWorktrees, removeWorktree } from "./worktree.ts";

type Say = (message: string) => void;

/** The branch of a run, and its worktree. Nothing here writes to the person's checkout. */
export class Branch {
  readonly name: string;
  /** The script's folder in the worktree. */
  readonly dir: string;
  /** Git, in the worktree. */
  readonly git: Git;
  /** The files, from `dir`, that this start has brought up to date from the checkout. */
  readonly refreshed = new Set<string>();
  readonly #checkout: Git;

  constructor(readonly entry: BranchEntry, { git, checkout }: { git: Git; checkout: Git }) {
    this.name = entry.name;
    this.dir = folderOf(entry);
    this.git = git;
    this.#checkout = checkout;
  }

  /** The files from the checkout, which are never committed. Paths are from the top. */
  get carried(): Set<string> {
    return new Set(this.entry.carried.map(([path]) => path));
  }

  /** Makes the worktree ready for a run of the checkout's script, and opens that script there. */
  async enter(
    original: OpenScript,
    { claim, say, signal }: { claim: Claim; say: Say; signal?: AbortSignal },
  ): Promise<OpenScript> {
    const { files, planAtKill } = claim;
    const isNew = !exists(join(this.dir, STATE));
    clearStaleLocks(this.git);
    await new Work(this.git, this.carried).endCall();
    await this.#refuseOtherHead();
    if (!planAtKill && !isNew) await this.#catchUp(say);
    if (isNew && !this.entry.is_own) say(`${this.name} exists already, so the run adds to it.`);
    await this.#carryOver(original, { files, say });
    if (isNew) adoptPlan(original.hooks.dir, { files, say });

    const moved = await scriptIn(this.dir, original, { owner: this.dir, signal });
    if (
      moved.script.objective.replaceAll(this.dir, original.hooks.dir) !== original.script.objective
    ) {
      say("The objective reads differently on the branch. If it comes from a file, commit that.");
    }
    return moved;
  }

  unsaved(): Promise<string[]> {
    return unsavedIn(this.git, this.entry);
  }

  /** For a run that is done, when no lane holds a task. */
  async removeLanes(): Promise<void> {
    const { entry } = this;
    using _lock = await lockWorktrees(this.git);
    for (const lane of lanesOf(entry)) await removeWorktree(this.git, { entry, lane });
  }

  commands(): BranchCommands {
    return commandsFor(this.entry);
  }

  async #refuseOtherHead(): Promise<void> {
    if ((await this.git.status()).branch === this.name) return;
    const back = `git -C ${shellWord(this.git.repository.top)} switch ${shellWord(this.name)}`;
    throw new InputError(`Cannot start: the worktree is no longer on its branch. Run: ${back}`);
  }

  /** A branch with nothing of its own, as after a merge, starts from the checkout's HEAD again. */
  async #catchUp(say: Say): Promise<void> {
    const { git, entry } = this;
    const [tip, head] = await Promise.all([git.head(), this.#checkout.head()]);
    if (tip === head || !entry.is_own || !await git.isAncestor(tip, head)) return;
    if ((await this.unsaved()).length > 0) return;
    for (const path of this.carried) rmSync(join(git.repository.top, path), { force: true });
    await git.run(["reset", "-q", "--hard", head]);
    saveEntry(Object.assign(entry, { carried: [] }));
    say(`All of ${this.name} is in your HEAD, so it has moved up to that.`);
  }

  /** An agent's edit to a carried file stays, until the person changes that file. */
  async #carryOver(
    original: OpenScript,
    { files, say }: { files: RunFiles; say: Say },
  ): Promise<void> {
    const { entry } = this;
    const from = new Tree(this.#checkout.repository.top);
    const to = new Tree(this.git.repository.top);
    const { carried, leftOut } = await sortUncommitted(this.#checkout, original);
    const unsaved = new Set(await this.unsaved());
    const digests = new Map(entry.carried);
    for (const path of new Set([...carried, ...digests.keys()])) {
      const [theirs, ours] = [from.digestOf(path), to.digestOf(path)];
      const isScript = path === entry.prefix + original.hooks.name;
      const isDue = isScript || theirs !== digests.get(path) || !ours;
      digests.set(path, theirs);
      if (!isDue || theirs === ours) continue;
      if (ours && unsaved.has(path)) {
        say(
          `${path} is now as in your checkout. The run's own is ${
            files.rescue(join(to.dir, path))
          }`,
        );
      }
      mirror(path, { from, to });
      this.refreshed.add(relative(this.dir, join(to.dir, path)));
    }
    saveEntry(Object.assign(entry, { carried: [...digests], started: Date.now() }));
    if (this.refreshed.size > 0) {
      say(`Carried over from your checkout, and never committed: ${listed([...this.refreshed])}`);
    }
    if (leftOut.length > 0) say(`Left out, as you have not committed them: ${listed(leftOut)}`);
  }
}

/** A plan that no run in the checkout has taken up is one that the person wrote for this run. */
function adoptPlan(checkout: string, { files, say }: { files: RunFiles; say: Say }): void {
  if (!exists(join(checkout, PLAN)) || exists(join(checkout, STATE))) return;
  for (const path of [PLAN, PROGRESS]) {
    mirror(path, { from: new Tree(checkout), to: new Tree(files.dir) });
    files.keep(path);
  }
  say(`The plan is a copy of your ${PLAN}`);
}
