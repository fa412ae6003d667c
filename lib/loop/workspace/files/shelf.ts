// To run a gate on other versions of some files, the real ones are moved to a shelf for a while. The
// list of them is saved before any is moved, so whenever a kill comes, the next start can undo it.
import { basename, dirname, join } from "node:path";
import { exists, namesIn } from "../../../files/exists.ts";
import { formatJson } from "../../../files/json.ts";
import { move } from "../../../files/move.ts";
import { linkStatOf, statOf } from "../../../files/stat.ts";
import { changeDisk, UNFINISHED } from "../../../files/write_text.ts";
import * as z from "../../../files/zod.ts";
import type { Versions } from "../../../git/snapshot_store.ts";
import { SHELF } from "../../../loop_script/paths.ts";
import { digestOf } from "../../../text/fingerprint.ts";
import type { Recorder } from "../../run/record.ts";
import { readRunJson, type RunFiles, type RunFolder } from "../../run/run_folder.ts";
import { FileTree } from "./file_tree.ts";
import type { ProjectFiles } from "./project_files.ts";

const LIST = `${SHELF}/list.json`;

/** On the shelf, each file is named by its place in this list. */
const listSchema = z.array(z.object({
  path: z.string(),
  /** The digest of the file that takes its place. */
  standIn: z.string().nullable(),
  existed: z.boolean(),
}));

interface ShelfContext extends Pick<Recorder, "warn"> {
  folder: RunFolder;
}

/** Whether some files are on a run's shelf, as they are after a kill. */
export function hasShelved(run: RunFiles): boolean {
  return exists(join(run.path(SHELF), basename(LIST)));
}

/** Does some work while `versions` stand in for the real files. One that was not kept is passed over. */
export async function withVersions<T>(
  { workspace: { files }, folder, warn }: ShelfContext & { workspace: { files: ProjectFiles } },
  { versions, work }: { versions: Versions; work(): Promise<T> },
): Promise<T> {
  const contents = await files.snapshots.read(versions.values());
  const swaps = [...versions].filter(([, version]) => !version || contents.has(version));
  const list = swaps.map(([path, version]) => ({
    path,
    standIn: version && digestOf(contents.get(version)!),
    existed: exists(join(files.dir, path)),
  }));
  try {
    folder.write(LIST, formatJson(list));
    for (const [index, [path, version]] of swaps.entries()) {
      const file = join(files.dir, path);
      const replaced = statOf(file);
      if (exists(file)) move(file, folder.path(`${SHELF}/${index}`));
      if (!version) continue;
      const mode = replaced?.isFile ? replaced.mode! : parseInt(version, 8);
      placeFile(file, { content: contents.get(version)!, mode, folder });
      touch(file, replaced?.mtime);
    }
    return await work();
  } finally {
    putBackShelved(files.dir, { folder, warn });
  }
}

/** Puts all that is on the shelf back in `dir`. A stand-in that has been edited is kept too. */
export function putBackShelved(dir: string, { folder, warn }: ShelfContext): void {
  if (!hasShelved(folder)) return;
  const list = [...readRunJson(folder, { file: LIST, schema: listSchema }).entries()];
  // Through a symlink, two paths may be one file, so the order matters.
  for (const [index, { path, standIn, existed }] of list.reverse()) {
    const [file, place] = [join(dir, path), folder.path(`${SHELF}/${index}`)];
    // It was never moved, or is back already.
    if (existed && !exists(place)) continue;
    const replaced = statOf(file)?.mtime;
    // A check may have left its litter in a folder that stands where a file belongs.
    if (linkStatOf(file)?.isDirectory) folder.rescue(file);
    if (exists(file) && new FileTree(dir).digestOf(path) !== standIn) {
      const kept = folder.rescue(file);
      const message = `${path} was edited while an older version stood in for the agent's. ` +
        `The agent's is back, without that edit, which is kept in ${kept}`;
      warn({ kind: "edited in audit", message }, { atOnce: true });
    } else if (exists(file)) changeDisk(file, () => Deno.removeSync(file));
    if (!exists(place)) removeIfEmpty(dirname(file));
    else {
      move(place, file);
      touch(file, replaced);
    }
  }
  folder.remove(SHELF);
}

/** Makes a new file, whole or not at all. It is written in the run's `folder`, so a kill leaves no litter. */
export function placeFile(
  file: string,
  { content, mode, folder }: { content: Uint8Array; mode: number; folder: RunFolder },
): void {
  const draft = folder.path(`${Deno.pid}${UNFINISHED}`);
  changeDisk(file, () => {
    Deno.writeFileSync(draft, content);
    Deno.chmodSync(draft, mode & 0o7777);
  });
  move(draft, file);
}

/** Build caches go by a file's time, some in whole seconds, and must see that this one is another. */
function touch(file: string, replaced?: Date | null): void {
  const time = new Date(Math.max(Date.now(), Number(replaced ?? 0) + 1000));
  if (Deno.lstatSync(file).isFile) changeDisk(file, () => Deno.utimeSync(file, time, time));
}

/** Removes a folder if it is empty, and then each one above it that is. */
export function removeIfEmpty(folder: string): void {
  if (!linkStatOf(folder)?.isDirectory || namesIn(folder).length > 0) return;
  Deno.removeSync(folder);
  removeIfEmpty(dirname(folder));
}
