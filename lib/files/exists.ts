import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { linkStatOf } from "./stat.ts";

/** Whether anything is at `path`. A broken symlink counts, since writing there would replace it. */
export function exists(path: string): boolean {
  return linkStatOf(path) !== undefined;
}

/** Whether `path` is a folder, or a symlink to one. */
export function isFolder(path: string): boolean {
  // Only a folder has a "." inside it.
  return existsSync(`${path}/.`);
}

/** Whether `path` is `folder`, or is inside it. It goes by their text, so both must start from one place. */
export function isWithin(path: string, folder: string): boolean {
  return join(path, "/").startsWith(join(folder, "/"));
}

/** The names in a folder, sorted. Anything else has none. */
export function namesIn(folder: string): string[] {
  return isFolder(folder) ? [...Deno.readDirSync(folder)].map((entry) => entry.name).sort() : [];
}

/** The highest number that `pattern` captures from a name in `folder`, or 0. */
export function highestNumber(folder: string, pattern: RegExp): number {
  return namesIn(folder).reduce(
    (most, name) => Math.max(most, Number(pattern.exec(name)?.[1] ?? 0)),
    0,
  );
}

/** The nearest folder that `isWanted`, from `start` up to the top of its repository. Or else `start`. */
export function nearestFolder(start: string, isWanted: (folder: string) => boolean): string {
  for (let folder = resolve(start);; folder = dirname(folder)) {
    if (isWanted(folder)) return folder;
    if (exists(join(folder, ".git")) || folder === dirname(folder)) return resolve(start);
  }
}
