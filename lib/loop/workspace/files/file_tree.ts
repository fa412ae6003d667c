// Finding a project's files, and telling whether their content has changed.
import { createHash } from "node:crypto";
import { basename, relative } from "node:path";
import { attempt, realPathOf, stampNumbersOf, statOf } from "../../../files/stat.ts";
import { UNFINISHED } from "../../../files/write_text.ts";
import { OUTPUT_IGNORE, RECORDS, RUN_FILES } from "../../../loop_script/paths.ts";

/** Folders of caches or packages. A project may also have one of these names among its own files. */
const CACHES = /(^|\/)(\.git|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.cache|node_modules)(\/|$)/;
const LITTER = /(^|\/)(__pycache__|\.DS_Store)(\/|$)|\.pyc$/;
/** What Vim, Emacs and others keep beside a file that is open. */
const SWAP_FILES = /(^|\/)(\.[^/]*\.sw[a-p]|\.#[^/]*|#[^/]*#|4913)$|(\.swp|~|-swp|___jb_\w+___)$/;
/** A folder with one of these in it is a virtual environment or a build cache, whatever its name. */
const CACHE_TAGS = ["pyvenv.cfg", "CACHEDIR.TAG"];

/** Whether a path is compiled Python, an editor's swap file or a write that a kill cut short. */
export function isLitter(path: string): boolean {
  return LITTER.test(path) || SWAP_FILES.test(path) || path.endsWith(UNFINISHED);
}

/** Whether it is that, or by its name a cache. */
export function isClutter(path: string): boolean {
  return CACHES.test(path) || isLitter(path);
}

/** Whether a path, from the script's folder, is one of the loop's own files. */
export function isOwn(path: string): boolean {
  return RUN_FILES.includes(path) || path === OUTPUT_IGNORE || `${path}/`.startsWith(`${RECORDS}/`);
}

/** Whether a file is a log, and so no part of the work. It may be this run's own output. */
export function isLog(path: string): boolean {
  return /\.log$|(^|\/)nohup\.out$/.test(path);
}

/** How to walk a folder. Each function gets a path from the project's folder. */
interface Walk {
  skip?(path: string, isFolder: boolean): boolean;
  /** Whether to enter a link to a folder. By default none is entered. */
  follow?(path: string): boolean;
}

interface FolderEntries {
  files: string[];
  folders: string[];
  links: string[];
  isCache: boolean;
}

/** The files in `dir`. A file or folder is read again only if the system says that it was touched. */
export class FileTree {
  readonly #digests = new UntilTouched<string>();
  readonly #listings = new UntilTouched<FolderEntries>();

  constructor(readonly dir: string) {}

  /** A file's digest, or null if there is none. */
  digestOf(path: string): string | null {
    const file = `${this.dir}/${path}`;
    const stat = statOf(file);
    if (!stat?.isFile) return null;
    return this.#digests.get(path, stat, () => attempt(() => hashFile(file)) ?? "unreadable");
  }

  /** A file's text, unless it cannot be read or has more than `largest` bytes. */
  textOf(path: string, largest: number): string | undefined {
    const file = `${this.dir}/${path}`;
    return attempt(() =>
      Deno.statSync(file).size > largest ? undefined : Deno.readTextFileSync(file)
    );
  }

  /** The files at or below `root`, less caches and the loop's own. */
  filesUnder(root: string, { skip, follow }: Walk = {}): string[] {
    const found: string[] = [];
    const visit = (folder: string, linksAbove: string[]): void => {
      const { files, folders, links, isCache } = this.#listingOf(folder);
      if (isCache && folder !== root) return;
      for (const file of files) if (!skip?.(file, false)) found.push(file);
      for (const inner of folders) if (!skip?.(inner, true)) visit(inner, linksAbove);
      for (const link of links) {
        const stat = statOf(`${this.dir}/${link}`);
        if (!stat || skip?.(link, stat.isDirectory)) continue;
        if (stat.isFile) found.push(link);
        if (!stat.isDirectory || !follow?.(link)) continue;
        // A link to a folder that holds it, or holds a link that led here, would go in a circle.
        const trail = [...linksAbove, realPathOf(`${this.dir}/${folder}`)];
        const target = realPathOf(`${this.dir}/${link}`).replace(/\/?$/, "/");
        if (!trail.some((place) => `${place}/`.startsWith(target))) visit(link, trail);
      }
    };
    const stat = isOwn(root) || CACHES.test(basename(root)) ? null : statOf(`${this.dir}/${root}`);
    if (stat?.isDirectory) visit(root, []);
    return stat?.isFile ? [root] : found;
  }

  /** Whether a folder is a virtual environment or a build cache, going by what is in it. */
  isCache(folder: string): boolean {
    return CACHE_TAGS.some((name) => statOf(`${this.dir}/${folder}/${name}`));
  }

  /** The files that this process prints to, if its output is redirected. */
  printedTo(): string[] {
    return ["/dev/stdout", "/dev/stderr"].filter((path) => statOf(path)?.isFile)
      .map((path) => relative(realPathOf(this.dir), realPathOf(path)));
  }

  #listingOf(folder: string): FolderEntries {
    const read = (): FolderEntries => {
      const entries = attempt(() => [...Deno.readDirSync(`${this.dir}/${folder}`)]) ?? [];
      const pathOf = (name: string): string => folder === "." ? name : `${folder}/${name}`;
      const all = (kind: "isFile" | "isDirectory" | "isSymlink"): string[] =>
        entries.filter((entry) => entry[kind] && !isClutter(entry.name))
          .map(({ name }) => pathOf(name)).filter((path) => !isOwn(path));
      const isCache = entries.some(({ name }) => CACHE_TAGS.includes(name));
      return {
        files: all("isFile"),
        folders: all("isDirectory"),
        links: all("isSymlink"),
        isCache,
      };
    };
    const stat = statOf(`${this.dir}/${folder}`);
    return stat ? this.#listings.get(folder, stat, read) : read();
  }
}

/** Remembers what was read from each path, for as long as its stamp stays the same. */
class UntilTouched<Value> {
  readonly #known = new Map<string, { stamp: number[]; value: Value }>();

  get(path: string, stat: Deno.FileInfo, read: () => Value): Value {
    // This runs for every protected file after every step, where making a text would be slow.
    const stamp = stampNumbersOf(stat);
    const known = this.#known.get(path);
    if (known?.stamp.every((number, index) => number === stamp[index])) return known.value;
    // A ctime is in whole seconds, so a second change soon after could leave the stamp as it is.
    const isSettled = Date.now() - stat.ctime!.getTime() > 2000;
    const value = read();
    if (isSettled) this.#known.set(path, { stamp, value });
    return value;
  }
}

const block = new Uint8Array(64 * 1024);

function hashFile(path: string): string {
  using file = Deno.openSync(path);
  const hash = createHash("sha256");
  for (let size; (size = file.readSync(block));) hash.update(block.subarray(0, size));
  return hash.digest("hex");
}
