// Which branches of a repository have had a run, and where their worktrees are.
import { join } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import type { Repository } from "../../files/git.ts";
import { formatJson, readJson } from "../../files/json.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { shellWord } from "../../text/phrases.ts";
import type { BranchCommands } from "../run/events.ts";

const entrySchema = z.object({
  name: z.string(),
  /** Git's folder. A copy of the repository has another, and must leave these worktrees alone. */
  repository: z.string(),
  /** The script's folder, from the top of the repository. */
  prefix: z.string(),
  /** The folder that holds the run's worktrees. */
  home: z.string(),
  /** False if the branch was there before any run. */
  is_own: z.boolean(),
  started: z.number(),
});

/** What is kept about a branch between its runs. */
export type BranchEntry = z.output<typeof entrySchema>;

type Named = Pick<BranchEntry, "repository" | "name">;

/** The folder of all entries. It is shared by the worktrees of a repository. */
export function listFolderIn(commonDir: string): string {
  return join(commonDir, "riffloop", "branches");
}

export function entryFolderOf({ repository, name }: Named): string {
  return join(listFolderIn(repository), fingerprint(name));
}

/** The top of the branch's worktree, or of one of its lanes. */
export function worktreeOf({ home }: BranchEntry, lane?: number): string {
  return join(home, lane ? `lane-${lane}` : "main");
}

/** The numbers of the lanes that are on disk. */
export function lanesOf({ home }: BranchEntry): number[] {
  return namesIn(home).map((name) => Number(/^lane-(\d+)$/.exec(name)?.[1])).filter(Boolean);
}

/** The script's folder in the branch's worktree, or in one of its lanes. */
export function folderOf(entry: BranchEntry, lane?: number): string {
  return join(worktreeOf(entry, lane), entry.prefix, ".");
}

/** A repository's entries, with the latest first. */
export function entriesIn({ commonDir }: Repository): BranchEntry[] {
  const folder = listFolderIn(commonDir);
  return namesIn(folder).map((name) => join(folder, name, "branch.json"))
    .filter(exists).map((file) => readJson(file, entrySchema))
    .filter(({ repository }) => repository === commonDir)
    .sort((a, b) => b.started - a.started);
}

export function saveEntry(entry: BranchEntry): void {
  writeText(join(entryFolderOf(entry), "branch.json"), formatJson(entry));
}

/** What a person can do with a branch, from their checkout. */
export function commandsFor(entry: BranchEntry): BranchCommands {
  const name = shellWord(entry.name);
  const removals = [...lanesOf(entry), undefined].map((lane) => worktreeOf(entry, lane))
    .filter(exists).map((top) => `git worktree remove --force ${shellWord(top)}`);
  return {
    review: `git log --patch --reverse HEAD..${name}`,
    merge: `git merge ${name}`,
    discard: [...removals, ...entry.is_own ? [`git branch -D ${name}`] : []].join(" &&\n"),
  };
}
