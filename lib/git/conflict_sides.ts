// The two commits whose merge has left a conflict in some files.
import { askGit, entriesOf, succeeded } from "./ask_git.ts";

/** One side of a merge, as far as one folder goes. */
export interface MergeSide {
  commit: string;
  /** The id of each file's content, by its path from the folder. */
  files: Map<string, string>;
  read(path: string): Promise<Uint8Array>;
}

/** Git's names for the commit that it is bringing in. */
const INCOMING = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];

/**
 * Our side and theirs in `dir`, for the conflict in its file `marked`. That may be from a merge or a
 * rebase that is under way, or from one that was committed with its markers. Undefined if git cannot say.
 */
export async function conflictSides(
  dir: string,
  marked: string,
): Promise<[MergeSide, MergeSide] | undefined> {
  const printed = async (...args: string[]): Promise<string> => {
    const { code, stdout } = await askGit(dir, args);
    return code === 0 ? stdout.trim() : "";
  };
  const commitOf = (name: string): Promise<string> => printed("rev-parse", "-q", "--verify", name);
  const isCommitted = /^<{7} /m.test(await printed("cat-file", "blob", `HEAD:./${marked}`));
  const [ours, theirs] = isCommitted
    ? (await printed("rev-list", "-1", "--merges", "--parents", "HEAD", "--", marked)).split(" ")
      .slice(1)
    : [await commitOf("HEAD"), (await Promise.all(INCOMING.map(commitOf))).find(Boolean)];
  return ours && theirs ? [await sideAt(dir, ours), await sideAt(dir, theirs)] : undefined;
}

async function sideAt(dir: string, commit: string): Promise<MergeSide> {
  const run = async (...args: string[]) => succeeded(await askGit(dir, args), { args, dir });
  const files = new Map<string, string>();
  for (const entry of entriesOf((await run("ls-tree", "-rz", commit)).stdout)) {
    const [, id, path] = /^100\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (id && !path!.split("/").includes("..")) files.set(path!, id);
  }
  return {
    commit,
    files,
    read: async (path) => (await run("cat-file", "blob", files.get(path)!)).bytes,
  };
}
