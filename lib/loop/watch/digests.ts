// Finding a project's files, and telling whether their content has changed.
import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import { RECORDS, RUN_FILES } from "../../loop_script/paths.ts";

const CACHES =
  /(^|\/)(\.git|__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.cache|node_modules|\.DS_Store)(\/|$)|\.pyc$/;

/** Whether a path is a cache or the loop's own, or is inside one of those. */
export function isIncidental(path: string): boolean {
  return CACHES.test(path) || isOwn(path);
}

function isOwn(path: string): boolean {
  return RUN_FILES.includes(path) || `${path}/`.startsWith(`${RECORDS}/`);
}

/**
 * The files at or below `path`, relative to `dir`, less caches and the loop's own. `skip` leaves out
 * more, by name, below `path`.
 */
export function filesUnder(dir: string, path: string, skip?: RegExp): string[] {
  const found: string[] = [];
  const visit = (path: string, kind?: Pick<Deno.DirEntry, "isFile" | "isDirectory">): void => {
    if (kind?.isFile) found.push(path);
    if (!kind?.isDirectory) return;
    for (const entry of attempt(() => [...Deno.readDirSync(join(dir, path))]) ?? []) {
      const inner = path === "." ? entry.name : `${path}/${entry.name}`;
      if (skip?.test(entry.name) || CACHES.test(entry.name) || isOwn(inner)) continue;
      // A link to a file counts. A link to a folder could lead anywhere, or in a circle.
      visit(
        inner,
        entry.isSymlink
          ? { isFile: statOf(join(dir, inner))?.isFile ?? false, isDirectory: false }
          : entry,
      );
    }
  };
  if (!isOwn(path) && !CACHES.test(basename(path))) visit(path, statOf(join(dir, path)));
  return found;
}

/** The digests of files in `dir`. A file is read again only if the system says that it was touched. */
export class Digests {
  readonly #known = new Map<string, { status: string; digest: string }>();

  /** A file of more than `largest` bytes is never read: any touch counts as a change. */
  constructor(private readonly dir: string, private readonly largest = Infinity) {}

  /** The file's digest, or null if there is no such file. */
  of(path: string): string | null {
    const file = `${this.dir}/${path}`;
    const stat = statOf(file);
    if (!stat?.isFile) return null;
    // A program can set a file's mtime back, but not its ctime.
    const changedAt = stat.ctime!.getTime();
    const status = `${stat.ino} ${stat.size} ${stat.mtime?.getTime()} ${changedAt}`;
    if (stat.size > this.largest) return status;
    const known = this.#known.get(path);
    if (known?.status === status) return known.digest;

    // A ctime is in whole seconds, so a second change soon after could leave the status as it is.
    const isSettled = Date.now() - changedAt > 2000;
    const digest = attempt(() => hashFile(file)) ?? "unreadable";
    if (isSettled) this.#known.set(path, { status, digest });
    return digest;
  }
}

const block = new Uint8Array(64 * 1024);

function hashFile(path: string): string {
  using file = Deno.openSync(path);
  const hash = createHash("sha256");
  for (let size; (size = file.readSync(block));) hash.update(block.subarray(0, size));
  return hash.digest("hex");
}

/** What a path leads to, if anything. */
export function statOf(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.statSync(path));
}

/** Files come and go while an agent works, and some cannot be read. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
