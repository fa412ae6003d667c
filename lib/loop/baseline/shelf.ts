// To run a gate on other versions of some files, the real ones are moved to a shelf for a while. The
// list of them is saved before any is moved, so whenever a kill comes, the next start can undo it.
import { dirname, join } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import { formatJson, readJson } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { COPIES } from "../../loop_script/paths.ts";
import type { Recorder } from "../run/record.ts";
import type { RunFiles, RunFolder } from "../run/run_folder.ts";
import { statOf, type Tree } from "../watch/tree.ts";
import type { Copies } from "./copies.ts";

/** By path, the digest of the version to use, or null for no file at all. */
export type Versions = Map<string, string | null>;

/** On the shelf, each file is named by its place in this list. */
const listSchema = z.array(z.object({
  path: z.string(),
  standIn: z.string().nullable(),
  existed: z.boolean(),
}));

/** The list of the files that are on the shelf, if any are. */
export function shelfListIn(run: RunFiles): string {
  return join(run.path(COPIES), "shelf", "list.json");
}

interface Parts {
  folder: RunFolder;
  tree: Tree;
  copies: Copies;
  warn: Recorder["warn"];
}

/** Holds a project's files while others stand in for them. */
export class Shelf {
  readonly #list: string;

  constructor(private readonly parts: Parts) {
    this.#list = shelfListIn(parts.folder);
  }

  /** Does some work while `versions` stand in for the real files. */
  async during<T>(versions: Versions, work: () => Promise<T>): Promise<T> {
    try {
      this.#swapIn(versions);
      return await work();
    } finally {
      this.putBack();
    }
  }

  #swapIn(versions: Versions): void {
    const { tree, copies } = this.parts;
    const list = [...versions].filter(([, standIn]) => !standIn || copies.has(standIn))
      .map(([path, standIn]) => ({ path, standIn, existed: exists(join(tree.dir, path)) }));
    writeText(this.#list, formatJson(list));
    for (const [index, { path, standIn }] of list.entries()) {
      const file = join(tree.dir, path);
      const replaced = statOf(file);
      if (exists(file)) move(file, this.#placeOf(index));
      if (!standIn) continue;
      copies.place(standIn, { file, mode: replaced?.isFile ? replaced.mode : null });
      touch(file, replaced?.mtime);
    }
  }

  /** Puts back all that is on the shelf. A stand-in that has been edited is kept too. */
  putBack(): void {
    if (!exists(this.#list)) return;
    const { folder, tree, warn } = this.parts;
    const list = [...readJson(this.#list, listSchema).entries()];
    // Through a symlink, two paths may be one file, so the order matters.
    for (const [index, { path, standIn, existed }] of list.reverse()) {
      const [file, place] = [join(tree.dir, path), this.#placeOf(index)];
      // It was never moved, or is back already.
      if (existed && !exists(place)) continue;
      const replaced = statOf(file)?.mtime;
      if (exists(file) && tree.digestOf(path) !== standIn) {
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
    Deno.removeSync(dirname(this.#list), { recursive: true });
  }

  #placeOf(index: number): string {
    return join(dirname(this.#list), String(index));
  }
}

/** Build caches go by a file's time, some in whole seconds, and must see that this one is another. */
function touch(file: string, replaced?: Date | null): void {
  const time = new Date(Math.max(Date.now(), Number(replaced ?? 0) + 1000));
  if (Deno.lstatSync(file).isFile) changeDisk(file, () => Deno.utimeSync(file, time, time));
}

function removeIfEmpty(folder: string): void {
  if (!exists(folder) || !Deno.lstatSync(folder).isDirectory || namesIn(folder).length > 0) return;
  Deno.removeSync(folder);
  removeIfEmpty(dirname(folder));
}
