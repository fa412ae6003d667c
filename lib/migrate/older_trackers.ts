// Format 2 knew files by their digests, and kept a copy of each under that name. It also kept, in git's
// folder, what it knew of each working tree. Format 3 has snapshots, and keeps it all with the run.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { exists } from "../files/exists.ts";
import { formatJson, jsonAt, jsonIn, readJson } from "../files/json.ts";
import { textIfAny } from "../files/read_text.ts";
import { stampOf, statOf } from "../files/stat.ts";
import { writeText } from "../files/write_text.ts";
import * as z from "../files/zod.ts";
import { Git } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { SnapshotStore, Version } from "../git/snapshot_store.ts";
import { digestOf } from "../text/fingerprint.ts";

const digest = z.string().nullable();
const digestList = z.array(z.tuple([z.string(), digest]));

const baselineSchema = z.looseObject({
  files: z.record(z.string(), z.string()),
  files_at_exit: z.record(z.string(), digest).nullable(),
});

const workSchema = z.object({
  changed: z.array(z.tuple([z.string(), z.string()])),
  made_ignored: z.array(z.string()),
  generated: digestList,
  call: z.object({
    task: z.string(),
    began: z.number(),
    commit: z.string(),
    branch: z.string(),
    digests: digestList,
    ignored: z.array(z.string()),
  }).optional(),
});

const LARGEST_READ = 1024 * 1024;
const OUTLIVES_MS = 3000;

/** A run's baseline.json, and the folder of its copies. */
interface OlderBaseline {
  text: string;
  copies: string;
}

/** The baseline with trees in place of digests. One that cannot be read is left for its reader to refuse. */
export async function convertedBaseline(
  { text, copies }: OlderBaseline,
  snapshots: SnapshotStore,
): Promise<string> {
  const saved = jsonIn(text.trim(), baselineSchema);
  if (!saved) return text;
  const { files, files_at_exit, ...rest } = saved;
  const treeOf = async (digests: Record<string, string | null>, base?: string): Promise<string> => {
    const kept = Object.values(digests).filter((it) => it !== null)
      .filter((it) => exists(join(copies, it)));
    const added = await snapshots.addFiles(kept.map((it) => join(copies, it)));
    const versions = new Map(kept.map((it, index) => [it, added[index]!]));
    // A large file had its stamp in place of a digest.
    const versionOf = (it: string): Version => versions.get(it) ?? snapshots.versionOfStamp(it);
    const all = Object.entries(digests).map(([path, it]) => [path, it && versionOf(it)] as const);
    return await snapshots.compose(new Map(all), base);
  };
  const tree = await treeOf(files);
  return formatJson({
    ...rest,
    tree,
    tree_at_exit: files_at_exit && await treeOf(files_at_exit, tree),
  });
}

/** The files that a run had changed when it ended. A text is undefined if there is no copy of it. */
export function editsSinceBaseline(
  { text, copies }: OlderBaseline,
): { path: string; before?: string; after?: string }[] {
  const saved = jsonIn(text, baselineSchema);
  const before = new Map(Object.entries(saved?.files ?? {}));
  const textOf = (digest?: string | null): string | undefined =>
    !digest ? "" : exists(join(copies, digest)) ? textIfAny(join(copies, digest)) : undefined;
  return Object.entries(saved?.files_at_exit ?? {})
    .map(([path, now]) => ({ path, before: textOf(before.get(path)), after: textOf(now) }));
}

/** The files in which a working tree was tracked. */
export function trackerFilesOf(
  { gitDir, prefix }: Repository,
): Record<"work" | "carried" | "setUp", string> {
  const folder = join(gitDir, "riffloop");
  return {
    work: join(folder, `work-${encodeURIComponent(prefix)}.json`),
    carried: join(folder, "carried.json"),
    setUp: join(folder, "set-up"),
  };
}

/** Writes what was known of a working tree into `folder`, in today's format. */
export function convertTrackers(repository: Repository, folder: string): void {
  const { work, carried, setUp } = trackerFilesOf(repository);
  for (const file of [carried, setUp].filter(exists)) {
    writeText(join(folder, basename(file)), textIfAny(file));
  }
  if (!exists(work)) return;
  const { changed, made_ignored, generated, call } = readJson(work, workSchema);
  const known = call?.digests ?? generated;
  const byHooks = new Map(generated);
  const byPerson = known.filter(([path]) => !byHooks.has(path)).map(([path]) =>
    [path, null] as const
  );
  // With no tree to compare, a file that is left out of `files` counts as changed.
  const files = known.filter(([path, it]) => digestAt(join(repository.top, path)) === it);
  const target = join(folder, "uncommitted.json");
  writeText(
    target,
    formatJson({
      seen: {
        tree: null,
        commit: call?.commit ?? "",
        files: files.map(([path]) => path),
        ignored: call?.ignored ?? [],
      },
      authors: [...new Map<string, string | null>([...byPerson, ...changed])],
      made_ignored,
      call: call ? { task: call.task, began: call.began, inode: null } : null,
    }),
  );
  // Its time says when a call was last known to be alive.
  Deno.utimeSync(target, new Date(), Deno.statSync(work).mtime!);
}

/**
 * An agent once committed straight to the branch. So the commits of a call that a kill cut short are
 * undone, with their changes kept. One from well after the kill is a person's, and then all stay.
 */
export async function takeBackCommits(repository: Repository): Promise<void> {
  const [git, { work }] = [new Git(repository), trackerFilesOf(repository)];
  const call = jsonAt(work, workSchema)?.call;
  if (!call) return;
  const { stdout: seconds } = await git.try(["log", "-1", "--no-show-signature", "--format=%ct"]);
  if (Number(seconds) * 1000 > Number(Deno.statSync(work).mtime) + OUTLIVES_MS) return;
  rmSync(join(repository.gitDir, "index.lock"), { force: true });
  await git.run(
    call.branch
      ? ["symbolic-ref", "HEAD", `refs/heads/${call.branch}`]
      : ["update-ref", "--no-deref", "HEAD", call.commit],
  );
  await git.run(["reset", "-q", call.commit]);
}

function digestAt(file: string): string | null {
  const stat = statOf(file);
  if (!stat?.isFile) return null;
  return stat.size > LARGEST_READ ? stampOf(stat) : digestOf(Deno.readFileSync(file));
}
