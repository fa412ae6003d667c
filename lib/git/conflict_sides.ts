// The two commits whose merge has left a conflict in some files.
import { conflictLine } from "../files/text_mistakes.ts";
import { askGit, entriesOf, succeeded } from "./ask_git.ts";
import { headOf, printed } from "./repository.ts";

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
  const ask = async (...args: string[]): Promise<string> => (await printed(dir, args)).trim();
  const incoming = (): Promise<string[]> =>
    Promise.all(INCOMING.map((name) => ask("rev-parse", "-q", "--verify", name)));
  const isCommitted = conflictLine(await ask("cat-file", "blob", `HEAD:./${marked}`)) > 0;
  const [ours, theirs] = isCommitted
    ? (await ask("rev-list", "-1", "--merges", "--parents", "HEAD", "--", marked)).split(" ").slice(
      1,
    )
    : [await headOf(dir), (await incoming()).find(Boolean)];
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
