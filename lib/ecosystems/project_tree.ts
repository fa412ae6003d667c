import { dirname, join } from "node:path";

/** A working tree of a project. Folders are given from its top, which is ".". */
export class ProjectTree {
  /** The top of the person's own checkout, where what they have installed can be seen. */
  readonly checkout: string;
  readonly #files: Set<string>;

  /** `files` need list only those that say what the project depends on. */
  constructor(readonly top: string, options: { files: Iterable<string>; checkout?: string }) {
    this.checkout = options.checkout ?? top;
    this.#files = new Set(options.files);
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
