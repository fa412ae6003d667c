// Walks that see what git and the snapshots leave out: ignored files, packages and empty folders.
import { dirname, join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { attempt, linkStatOf, touchedAt } from "../../../files/stat.ts";
import { isClutter, isLog } from "./file_tree.ts";

const PACKAGES = /(^|\/)(node_modules|vendor|\.yarn)(\/|$)/;

/** What the working tree at `top` has besides the `known` files. A whole folder is one entry. */
export function straysIn(top: string, known: Iterable<string>): string[] {
  const [files, folders] = [new Set([".git", ...known]), new Set(["."])];
  for (const file of files) {
    for (let folder = dirname(file); !folders.has(folder); folder = dirname(folder)) {
      folders.add(folder);
    }
  }
  return [...folders].flatMap((folder) => pathsIn(top, folder))
    .filter((path) => !files.has(path) && !folders.has(path));
}

/** Whether a path is a folder of installed packages, or is in one. */
export function holdsPackages(top: string, path: string): boolean {
  return PACKAGES.test(path) || exists(join(top, path, "pyvenv.cfg"));
}

/** Whether a folder says of itself that its tool makes it again as needed. */
export function isBuildCache(top: string, path: string): boolean {
  return exists(join(top, path, "CACHEDIR.TAG")) && !holdsPackages(top, path);
}

/** The files, links and empty folders at or below `path`, less caches and logs. Packages count. */
export function* leavesOf(top: string, path: string): Generator<string> {
  const stat = linkStatOf(join(top, path));
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (!stat || isLog(name) || (isClutter(name) && name !== "node_modules")) return;
  if (stat.isDirectory && isBuildCache(top, path)) return;
  const inside = stat.isDirectory ? pathsIn(top, path) : [];
  if (inside.length === 0) yield path;
  for (const inner of inside) yield* leavesOf(top, inner);
}

/** Whether a file was last touched between two times. */
export function isTouched(file: string, { after, before = Infinity }: Period): boolean {
  const time = touchedAt(file);
  return time > after && time <= before;
}

/** Two times, in milliseconds. */
export interface Period {
  after: number;
  before?: number;
}

function pathsIn(top: string, folder: string): string[] {
  const entries = attempt(() => [...Deno.readDirSync(join(top, folder))]) ?? [];
  return entries.map(({ name }) => folder === "." ? name : `${folder}/${name}`);
}
