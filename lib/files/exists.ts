/** Whether anything is at `path`. A broken symlink counts, since writing there would replace it. */
export function exists(path: string): boolean {
  try {
    Deno.lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

/** Whether `path` is a folder, or a symlink to one. */
export function isFolder(path: string): boolean {
  // Only a folder has a "." inside it.
  return exists(`${path}/.`);
}

/** The names in a folder, sorted. Anything else has none. */
export function namesIn(folder: string): string[] {
  return isFolder(folder) ? [...Deno.readDirSync(folder)].map((entry) => entry.name).sort() : [];
}
