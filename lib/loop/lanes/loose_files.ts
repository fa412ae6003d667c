// Git moves a task's work between a lane and the branch. But it never sees the files that were carried
// over from the checkout, nor what is ignored in output/. Those are copied.
import { join } from "node:path";
import type { Branch } from "../branch/branch.ts";
import { mirror } from "../branch/carry.ts";
import { ignoredOutputIn } from "../branch/unsaved.ts";
import type { Git } from "../git/git.ts";
import type { RunFiles } from "../state/run_files.ts";
import { Tree } from "../watch/tree.ts";

/** By path, the digest that each file had when it was last copied. */
export type Copied = [string, string | null][];

/** The files of one lane that no commit holds. Paths are from the top of a worktree. */
export class LooseFiles {
  readonly #main: Tree;
  readonly #lane: Tree;

  constructor(private readonly branch: Branch, private readonly git: Git) {
    this.#main = new Tree(branch.git.repository.top);
    this.#lane = new Tree(git.repository.top);
  }

  /** Makes the lane's the same as the branch's. */
  async reset(): Promise<Copied> {
    const paths = await this.#paths([]);
    for (const path of paths.filter((path) => this.#differs(path))) this.#pull(path);
    return paths.map((path) => [path, this.#lane.digestOf(path)]);
  }

  /** Brings in the branch's changes, except to files that the lane has changed too: the clashes. */
  async pull(copied: Copied): Promise<{ copied: Copied; clashes: string[] }> {
    const was = new Map(copied);
    const clashes: string[] = [];
    for (const path of await this.#paths(copied)) {
      const [base, theirs] = [was.get(path) ?? null, this.#main.digestOf(path)];
      if (this.#lane.digestOf(path) === base && this.#differs(path)) this.#pull(path);
      if (!this.#differs(path)) was.set(path, theirs);
      else if (theirs !== base) clashes.push(path);
    }
    return { copied: [...was], clashes };
  }

  /** Gives the branch what the lane has changed. */
  async push(copied: Copied): Promise<void> {
    for (const path of await this.#changed(copied)) {
      mirror(path, { from: this.#lane, to: this.#main });
    }
  }

  /** Moves what the lane has changed in among the logs. */
  async rescue(copied: Copied, files: RunFiles): Promise<void> {
    for (const path of await this.#changed(copied)) {
      if (this.#lane.digestOf(path)) files.rescue(join(this.#lane.dir, path));
    }
  }

  async #changed(copied: Copied): Promise<string[]> {
    const was = new Map(copied);
    return (await this.#paths(copied))
      .filter((path) =>
        this.#lane.digestOf(path) !== (was.get(path) ?? null) && this.#differs(path)
      );
  }

  async #paths(copied: Copied): Promise<string[]> {
    const ignored = await Promise.all([this.branch.git, this.git].map(ignoredOutputIn));
    return [...new Set([...this.branch.carried, ...ignored.flat(), ...new Map(copied).keys()])];
  }

  #differs(path: string): boolean {
    return this.#main.digestOf(path) !== this.#lane.digestOf(path);
  }

  #pull(path: string): void {
    mirror(path, { from: this.#main, to: this.#lane });
  }
}
