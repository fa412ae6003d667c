import { dirname, join } from "node:path";

/** A command, and the folder to run it in. */
export interface Install {
  folder: string;
  command: string;
}

interface TreeContents {
  /** Its files. Only the manifests and lock files need be listed. */
  files: Iterable<string>;
  /** The person's own checkout, if this is another tree. It shows what they have set up. */
  checkout?: ProjectTree;
  /** What git ignores, if this is that checkout. */
  ignored?: string[];
}

/** A working tree of a project. Folders are given from its top, which is ".". */
export class ProjectTree {
  readonly checkout: ProjectTree;
  readonly ignored: string[];
  readonly #files: Set<string>;

  constructor(readonly top: string, { files, checkout, ignored = [] }: TreeContents) {
    [this.checkout, this.ignored, this.#files] = [checkout ?? this, ignored, new Set(files)];
  }

  get files(): string[] {
    return [...this.#files];
  }

  has(folder: string, name: string): boolean {
    return this.#files.has(join(folder, name));
  }
}

/** A folder, and each one above it up to the top. */
export function foldersUpFrom(folder: string): string[] {
  const own = join(folder, ".");
  return own === "." ? [own] : [own, ...foldersUpFrom(dirname(own))];
}
