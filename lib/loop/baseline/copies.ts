import { join } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import { move } from "../../files/move.ts";
import { changeDisk } from "../../files/write_text.ts";
import { COPIES } from "../../loop_script/paths.ts";
import { digestOf } from "../../text/fingerprint.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { isContent } from "../watch/tree.ts";

/** Earlier versions of a project's files. Each is named by its digest, so no runner takes it for a test. */
export class Copies {
  readonly folder: string;

  constructor(private readonly dir: string, run: RunFiles) {
    this.folder = run.path(COPIES);
  }

  has(digest: string): boolean {
    return isContent(digest) && exists(join(this.folder, digest));
  }

  /** Copies a file of the project, unless it is too large, cannot be read, or has just vanished. */
  keep(path: string, digest: string): void {
    if (!isContent(digest) || this.has(digest)) return;
    const file = join(this.dir, path);
    try {
      this.#write(join(this.folder, digest), (draft) => Deno.copyFileSync(file, draft));
    } catch (error) {
      if (exists(file)) throw error;
    }
  }

  /** Keeps a text, and returns its digest. */
  add(text: string): string {
    const digest = digestOf(text);
    if (!this.has(digest)) {
      this.#write(join(this.folder, digest), (draft) => Deno.writeTextFileSync(draft, text));
    }
    return digest;
  }

  /** A version's text, or "" if it was not kept. */
  textOf(digest: string | null): string {
    return digest && this.has(digest) ? Deno.readTextFileSync(join(this.folder, digest)) : "";
  }

  /** Makes a new file of a version, whole or not at all. It does nothing if that was not kept. */
  place(digest: string, { file, mode }: { file: string; mode?: number | null }): void {
    if (!this.has(digest)) return;
    this.#write(file, (draft) => {
      Deno.copyFileSync(join(this.folder, digest), draft);
      // Files with the same content share one copy, whatever their modes.
      if (mode) Deno.chmodSync(draft, mode);
    });
  }

  /** Deletes every version but these. */
  keepOnly(digests: Set<string>): void {
    for (const name of namesIn(this.folder)) {
      const isUnused = isContent(name) ? !digests.has(name) : name.startsWith("draft");
      if (isUnused) Deno.removeSync(join(this.folder, name));
    }
  }

  #write(file: string, write: (draft: string) => void): void {
    // A kill may leave a draft behind, which could be read-only.
    const draft = join(this.folder, `draft-${Deno.pid}`);
    changeDisk(file, () => {
      Deno.mkdirSync(this.folder, { recursive: true });
      write(draft);
    });
    move(draft, file);
  }
}
