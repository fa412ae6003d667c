// Some files reach a worktree by being copied, and are never committed: a person's uncommitted tests,
// say. The branch's worktree gets them from the checkout, and a lane gets them from the branch's.
import { cpSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatJson } from "../../../files/json.ts";
import { changeDisk, writeText } from "../../../files/write_text.ts";
import * as z from "../../../files/zod.ts";
import { CARRIED, PUT_AWAY } from "../../../loop_script/paths.ts";
import { readRunJsonIfAny, type RunFolder } from "../../run/run_folder.ts";
import { FileTree } from "../files/file_tree.ts";

/** Paths, each with a digest of its file, or null if there was none. */
const listSchema = z.array(z.tuple([z.string(), z.string().nullable()]));

/** The files that have been copied into one worktree. Paths are from its top. */
export class CarriedFiles {
  readonly #folder: RunFolder;
  readonly #source: FileTree;
  readonly #here: FileTree;
  /** Each one's digest when it was last copied. */
  readonly #digests: Map<string, string | null>;

  /** `source` is the top of the working tree that they come from. */
  constructor(top: string, { source, folder }: { source: string; folder: RunFolder }) {
    [this.#source, this.#here, this.#folder] = [new FileTree(source), new FileTree(top), folder];
    this.#digests = new Map(readRunJsonIfAny(folder, { file: CARRIED, schema: listSchema }));
  }

  get paths(): string[] {
    return [...this.#digests.keys()];
  }

  has(path: string): boolean {
    return this.#digests.has(path);
  }

  isAsCopied(path: string): boolean {
    return this.#here.digestOf(path) === this.#digests.get(path);
  }

  /** Whether it is carried as a file that its source had deleted. */
  wasDeleted(path: string): boolean {
    return this.#digests.get(path) === null;
  }

  /** Those that are as they were copied, and that their source no longer has like that. */
  get outdated(): string[] {
    return this.paths.filter((path) =>
      this.isAsCopied(path) && this.#source.digestOf(path) !== this.#digests.get(path)
    );
  }

  /**
   * Brings them up to date, and carries `more` too. One that is in `edited` is left alone, and is a
   * clash if its source has changed as well.
   */
  pull(more: string[], edited: string[]): { copied: string[]; clashes: string[] } {
    const [copied, clashes]: [string[], string[]] = [[], []];
    for (const path of new Set([...this.paths, ...more])) {
      const theirs = this.#source.digestOf(path);
      if (theirs === this.#here.digestOf(path)) this.#digests.set(path, theirs);
      else if (!edited.includes(path)) copied.push(path);
      else if (theirs !== (this.#digests.get(path) ?? null)) clashes.push(path);
    }
    for (const path of copied) this.#copy(path, { from: this.#source, to: this.#here });
    this.#save();
    return { copied, clashes };
  }

  /** Copies one again, over any edit here. Returns where the edited one is kept. */
  replace(path: string, from = this.#source): string | undefined {
    const kept = this.#rescueEdit(path);
    this.#copy(path, { from, to: this.#here });
    this.#save();
    return kept;
  }

  /** Gives one a text of its own, whatever its source has. Any edit here is kept. */
  overwrite(path: string, text: string): void {
    this.#rescueEdit(path);
    writeText(join(this.#here.dir, path), text, { mode: 0o755 });
    this.#digests.set(path, this.#here.digestOf(path));
    this.#save();
  }

  /** Copies these the other way, back to their source. */
  push(paths: string[]): void {
    for (const path of paths) this.#copy(path, { from: this.#here, to: this.#source });
    this.#save();
  }

  /** Keeps them in the run's folder, before their worktree is removed or given to another run. */
  putAway(): void {
    for (const path of this.paths.filter((path) => this.#here.digestOf(path))) {
      const copy = join(this.#folder.path(PUT_AWAY), path);
      changeDisk(copy, () => cpSync(join(this.#here.dir, path), copy, { dereference: true }));
    }
  }

  /** Carries any that were put away into the worktree again. */
  takeBack(): void {
    const store = new FileTree(this.#folder.path(PUT_AWAY));
    for (const path of store.filesUnder(".")) this.replace(path, store);
    this.#folder.remove(PUT_AWAY);
  }

  /** Makes these ordinary files again, which may be committed. */
  forget(paths: string[]): void {
    for (const path of paths) this.#digests.delete(path);
    this.#save();
  }

  /** If a file has been edited here, moves it among the logs, and returns its name there. */
  #rescueEdit(path: string): string | undefined {
    const isEdited = this.#here.digestOf(path) && !this.isAsCopied(path);
    return isEdited ? this.#folder.rescue(join(this.#here.dir, path)) : undefined;
  }

  #copy(path: string, trees: { from: FileTree; to: FileTree }): void {
    this.#digests.set(path, copyOver(path, trees));
  }

  #save(): void {
    this.#folder.write(CARRIED, formatJson([...this.#digests]));
  }
}

/** Makes a file in one tree as it is in another, which may lack it. Returns its digest. */
export function copyOver(
  path: string,
  { from, to }: { from: FileTree | null; to: FileTree },
): string | null {
  const [file, digest] = [join(to.dir, path), from && from.digestOf(path)];
  changeDisk(file, () => {
    rmSync(file, { force: true });
    if (!digest) return;
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.copyFileSync(join(from!.dir, path), file);
  });
  return digest;
}
