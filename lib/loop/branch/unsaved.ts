import { join } from "node:path";
import { ignoredAmong } from "../../files/git.ts";
import { OUTPUT } from "../../loop_script/paths.ts";
import type { Git } from "../git/git.ts";
import { Work } from "../git/work.ts";
import { Tree } from "../watch/tree.ts";
import type { BranchEntry } from "./branch_list.ts";

/** The files of a worktree that are neither in a commit nor copies from the checkout. */
export async function unsavedIn(git: Git, entry: BranchEntry): Promise<string[]> {
  const tree = new Tree(git.repository.top);
  const carried = new Map(entry.carried);
  const paths = new Set([...await new Work(git).uncommitted(), ...await ignoredOutputIn(git)]);
  return [...paths].filter((path) => tree.digestOf(path) !== carried.get(path));
}

/** Work may go in output/, which git usually ignores. */
export async function ignoredOutputIn({ repository: { top, prefix } }: Git): Promise<string[]> {
  const paths = new Tree(join(top, prefix)).filesUnder(OUTPUT).map((path) => prefix + path);
  return paths.length > 0 ? [...await ignoredAmong(top, paths)] : [];
}
