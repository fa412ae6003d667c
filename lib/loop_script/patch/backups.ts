// What a patch does to output/ and working-records/.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "../../files/exists.ts";
import { changeDisk } from "../../files/write_text.ts";
import { LOCK, RECORDS } from "../paths.ts";

const BACKUPS = "backups";

// Cleaning must not lose a backup, free the lock, or clear a protected file that was changed.
const NEVER_CLEANED = [BACKUPS, ".gitignore", LOCK, "protected.json"];

/** A path for a new backup folder. They are numbered from 1, so none is ever written twice. */
export function nextBackupFolder(dir: string): string {
  const backups = join(dir, RECORDS, BACKUPS);
  const last = Math.max(0, ...namesIn(backups).filter((name) => /^\d+$/.test(name)).map(Number));
  return join(backups, String(last + 1));
}

/** Moves what git does not track from `dir`'s output/ into `folder`. Says whether anything moved. */
export async function moveOutput(dir: string, folder: string): Promise<boolean> {
  const output = join(dir, "output");
  if (namesIn(output).length === 0) return false;
  const tracked = await trackedIn(output);
  const untrackedIn = (prefix: string): string[] =>
    namesIn(join(output, prefix)).map((name) => prefix + name).flatMap((path) => {
      if (tracked.includes(path)) return [];
      return tracked.some((file) => file.startsWith(`${path}/`)) ? untrackedIn(`${path}/`) : path;
    });
  const paths = untrackedIn("");
  for (const path of paths) move(join(output, path), join(folder, "output", path));
  return paths.length > 0;
}

/** The records of earlier runs that cleaning would delete. */
export function cleanableRecords(dir: string): string[] {
  return namesIn(join(dir, RECORDS)).filter((name) => !NEVER_CLEANED.includes(name))
    .map((name) => join(dir, RECORDS, name));
}

/** Deletes the records of earlier runs. Says whether there were any. */
export function cleanRecordsIn(dir: string): boolean {
  const paths = cleanableRecords(dir);
  for (const path of paths) changeDisk(path, () => Deno.removeSync(path, { recursive: true }));
  return paths.length > 0;
}

/** Without git, or outside a repository, nothing is tracked. */
async function trackedIn(folder: string): Promise<string[]> {
  try {
    const git = new Deno.Command("git", { args: ["ls-files", "-z"], cwd: folder });
    return new TextDecoder().decode((await git.output()).stdout).split("\0");
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return [];
    throw error;
  }
}

function move(from: string, to: string): void {
  changeDisk(to, () => {
    Deno.mkdirSync(dirname(to), { recursive: true });
    if (Deno.lstatSync(from).dev === Deno.statSync(dirname(to)).dev) {
      return Deno.renameSync(from, to);
    }
    // output/ is often a volume of its own, and nothing can be renamed from one to another.
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    Deno.removeSync(from, { recursive: true });
  });
}
