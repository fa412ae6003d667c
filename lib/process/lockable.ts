/**
 * Opens a file or a folder in order to lock it. Closing alone would not free the lock: a program that
 * this process is just starting shares the handle until it has begun.
 */
export function openToLock(
  path: string,
): Pick<Deno.FsFile, "lock" | "lockSync" | "tryLockSync"> & Disposable {
  const file = Deno.openSync(path);
  return Object.assign(file, {
    [Symbol.dispose]() {
      file.unlockSync();
      file.close();
    },
  });
}
