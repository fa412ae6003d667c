// Files come and go while an agent works, and some cannot be read. None of these throws for that.
import { accessSync, constants } from "node:fs";
import { dirname } from "node:path";

/** What a path leads to, if anything. */
export function statOf(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.statSync(path));
}

/** What is at a path, if anything. A symlink is not followed. */
export function linkStatOf(path: string): Deno.FileInfo | undefined {
  return attempt(() => Deno.lstatSync(path));
}

/** A path without its symlinks. One that leads nowhere stays as it is. */
export function realPathOf(path: string): string {
  return attempt(() => Deno.realPathSync(path)) ?? path;
}

/** Whether the permissions of a file or folder let this process do something with it. */
export function isPermitted(path: string, action: "read" | "write" | "run"): boolean {
  const mode = { read: constants.R_OK, write: constants.W_OK, run: constants.X_OK }[action];
  return attempt(() => (accessSync(path, mode), true)) ?? false;
}

/** Numbers that differ once a file has been touched. A program can set an mtime back, but not a ctime. */
export function stampNumbersOf({ ino, size, mtime, ctime }: Deno.FileInfo): number[] {
  return [ino!, size, mtime!.getTime(), ctime!.getTime()];
}

/** A text that differs once a file has been touched. */
export function stampOf(stat: Deno.FileInfo): string {
  return stampNumbersOf(stat).join(" ");
}

/** The status of a file or link or, if that is gone, of the nearest folder above it, whose times then tell when. */
export function nearestStat(path: string): Deno.FileInfo {
  return linkStatOf(path) ?? nearestStat(dirname(path));
}

/** When a file last changed, by the file system's own clock. */
export function touchedAt(path: string): number {
  const { mtime, ctime } = nearestStat(path);
  // Deno gives a ctime in whole seconds.
  return Math.max(mtime!.getTime(), ctime!.getTime());
}

/** What `read` gives, unless it fails. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
