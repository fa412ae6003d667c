import { formatJson } from "../../../files/json.ts";
import * as z from "../../../files/zod.ts";
import { PROTECTED, scriptCopyPath } from "../../../loop_script/paths.ts";
import { bothEnds } from "../../../text/excerpt.ts";
import { readRunJsonIfAny, type RunFolder } from "../../run/run_folder.ts";
import type { FileTree } from "../files/file_tree.ts";

const listSchema = z.record(z.string(), z.string().nullable());

/**
 * working-records/protected.json: the digest of each protected file, or null if it may not exist. It
 * is on disk for the whole of a start, so that not even a power cut hides a change.
 */
export class ProtectedFiles {
  #expected: Map<string, string | null>;

  /** It begins with whatever is on record in `folder`. */
  constructor(private readonly disk: FileTree, private readonly folder: RunFolder) {
    const saved = readRunJsonIfAny(folder, { file: PROTECTED, schema: listSchema });
    this.#expected = new Map(Object.entries(saved ?? {}));
  }

  has(path: string): boolean {
    return this.#expected.has(path);
  }

  expect(digests: Map<string, string | null>): void {
    this.#save([...this.#expected, ...digests]);
  }

  /** Forgets every file. Returns those that differ. */
  release(): string[] {
    const changed = this.changed();
    this.#save([]);
    return changed;
  }

  /** The files that differ. */
  changed(): string[] {
    const changed: string[] = [];
    this.#expected.forEach((digest, path) => {
      if (this.disk.digestOf(path) !== digest) changed.push(path);
    });
    return changed;
  }

  /** Forgets the unchanged files, so that a person may edit them between starts. Returns the others. */
  keepOnlyChanged(): string[] {
    const changed = this.changed();
    this.#save(changed.map((path) => [path, this.#expected.get(path)!]));
    return changed;
  }

  /** What has happened to a file that differs. */
  fateOf(path: string): string {
    const fate = this.disk.digestOf(path) ? "changed" : "deleted";
    return `${path} was ${this.#expected.get(path) ? fate : "created"}`;
  }

  /** What differs, for a person, with what they can do about it. */
  describe(changed: string[]): string {
    const lines = changed.map((path) => {
      const copy = scriptCopyPath(this.#expected.get(path) ?? "");
      const kept = this.folder.has(copy) ? `. A copy from before is ${copy}` : "";
      return this.fateOf(path) + kept;
    });
    return `${bothEnds(lines.join("\n"), 1500)}\nUndo that, or start with LOOP_ACCEPT_CHANGES=1.`;
  }

  #save(entries: [string, string | null][]): void {
    this.#expected = new Map(entries);
    if (entries.length === 0) this.folder.remove(PROTECTED);
    else this.folder.write(PROTECTED, formatJson(Object.fromEntries(entries)));
  }
}
