// Which branches of a repository have had a run, and where the files of each run are.
import { join, sep } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, namesIn } from "../../files/exists.ts";
import { type Repository, repositoryOf } from "../../files/git.ts";
import { formatJson, jsonAt } from "../../files/json.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { LOCK } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { shellWord } from "../../text/phrases.ts";
import type { BranchCommands } from "../run/events.ts";
import { statOf } from "../watch/tree.ts";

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

/** Where `loop clean` keeps a run's plan, record and logs, once its worktree has gone. */
export function keptFolderOf(entry: Named): string {
  return join(entryFolderOf(entry), "kept");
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
    .flatMap((file) => jsonAt(file, entrySchema) ?? [])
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

/** Where a run's files are. Without an `entry`, the run was in the checkout itself. */
export interface FoundRun {
  dir: string;
  entry?: BranchEntry;
}

/** The run on `branch`, or else the latest of the script's folder. "HEAD" is the checkout's own. */
export async function findRun(
  dir: string,
  branch?: string,
  { prefersRunning = false } = {},
): Promise<FoundRun> {
  const repository = await repositoryOf(dir);
  const entries = repository ? entriesIn(repository) : [];
  const runs = entries.flatMap((entry) => {
    const place = [folderOf(entry), keptFolderOf(entry)].find(exists);
    return place ? { dir: place, entry } : [];
  });
  if (branch === "HEAD") return { dir };
  if (branch !== undefined) {
    const names = runs.map(({ entry }) => entry.name);
    if (names.includes(branch)) return runs[names.indexOf(branch)]!;
    const others = names.length > 0 ? ` There are runs on: ${names.join(", ")}` : "";
    throw new InputError(
      `Cannot find a run on the branch "${branch}".${didYouMean(branch, names) || others}`,
    );
  }
  const around = entries.find(({ home }) => repository!.top.startsWith(home + sep));
  if (around) return { dir, entry: around };
  const own = runs.filter(({ entry }) => entry.prefix === repository!.prefix);
  const running = [...own, { dir }].find((run) => runningLoop(run.dir));
  if (running && prefersRunning) return running;
  const [latest] = own;
  const startedHere = Number(statOf(join(dir, LOCK))?.mtime ?? 0);
  return latest && latest.entry.started >= startedHere ? latest : { dir };
}
