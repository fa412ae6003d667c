// An agent may run `git clean -fdx` or `git stash -u`. So while a run lasts, each file of the loop has
// a safe copy outside the working tree, from which it is put back.
import { dirname, join } from "node:path";
import { exists, highestNumber, isFolder, namesIn } from "../../files/exists.ts";
import type { Repository } from "../../files/git.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import {
  LOCK,
  LOGS,
  PROGRESS,
  RECORD,
  RECORDS,
  RUN_FILES,
  STATE,
  STOP,
} from "../../loop_script/paths.ts";

/** Where the safe copies of a folder's loop are, inside git's own folder. */
export function safeFolderIn({ gitDir, prefix }: Repository): string {
  return join(gitDir, "riffloop", `run-${encodeURIComponent(prefix)}`);
}

/** An open log. */
export interface Log extends Disposable {
  write(bytes: Uint8Array): void;
}

/** The files of one run, by their paths from the script's folder, `dir`. */
export class RunFiles implements Disposable {
  readonly #safe: string;
  #logNumber: number;

  /** `onPutBack` hears that files had been removed. The caller must hold the folder's lock. */
  constructor(
    readonly dir: string,
    private readonly options: { repository?: Repository; wasWiped: boolean; onPutBack(): void },
  ) {
    const { repository, wasWiped } = options;
    this.#safe = repository
      ? safeFolderIn(repository)
      : Deno.makeTempDirSync({ prefix: "riffloop-" });
    if (repository && exists(this.#safe)) {
      // The last run was killed. If only output/ has gone since, the person means to start over.
      if (wasWiped) this.#restore(".");
      this[Symbol.dispose]();
    }
    const records = namesIn(join(dir, RECORDS)).map((name) => `${RECORDS}/${name}`);
    for (const path of [...RUN_FILES, ...records]) if (path !== STOP) this.keep(path);
    this.#logNumber = highestNumber(join(dir, LOGS), /^(\d+)-/);
  }

  /** A file's text, or "" if there is none. Bytes that are not UTF-8 do not end a night's run. */
  read(path: string): string {
    const file = join(this.dir, path);
    return exists(file) ? new TextDecoder().decode(Deno.readFileSync(file)) : "";
  }

  /** Writes a file whole or not at all. */
  write(path: string, text: string): void {
    writeText(join(this.dir, path), text);
    this.keep(path);
  }

  append(path: string, text: string): void {
    if (!exists(join(this.dir, path))) this.putBack();
    using log = this.openLog(path);
    log.write(new TextEncoder().encode(text));
  }

  /** Opens a file, and its safe copy, to add to them. */
  openLog(path: string): Log {
    const [file, copy] = [join(this.dir, path), join(this.#safe, path)];
    const open = (file: string): Deno.FsFile => Deno.openSync(file, { append: true, create: true });
    const handles = [inFolder(file, open)];
    if (!inFolder(copy, () => link(file, copy))) handles.push(inFolder(copy, open));
    return {
      write: (bytes) =>
        changeDisk(file, () => {
          for (const handle of handles) {
            for (let at = 0; at < bytes.length;) at += handle.writeSync(bytes.subarray(at));
          }
        }),
      [Symbol.dispose]: () => handles.forEach((handle) => handle.close()),
    };
  }

  nextLogNumber(): number {
    return ++this.#logNumber;
  }

  move(from: string, to: string): void {
    inFolder(join(this.dir, to), (file) => Deno.renameSync(join(this.dir, from), file));
    this.keep(to);
    this.keep(from);
  }

  remove(path: string): void {
    const file = join(this.dir, path);
    if (exists(file)) changeDisk(file, () => Deno.removeSync(file));
    this.keep(path);
  }

  /** Makes the safe copy of a file the same as the file, which may mean deleting it. */
  keep(path: string): void {
    const [file, copy] = [join(this.dir, path), join(this.#safe, path)];
    if (isFolder(file)) return;
    if (exists(copy)) Deno.removeSync(copy);
    if (exists(file)) inFolder(copy, () => Deno.copyFileSync(file, copy));
  }

  /** Puts back whatever has been removed since it was last kept. */
  putBack(): void {
    const isGone = (path: string): boolean =>
      !exists(join(this.dir, path)) && exists(join(this.#safe, path));
    // Nothing removes a single log, so looking at these few is enough.
    if ([...RUN_FILES, LOCK, RECORD, LOGS].some(isGone)) {
      const notes = isGone(STATE) ? this.read(PROGRESS) : "";
      if (notes) Deno.removeSync(join(this.dir, PROGRESS));
      this.#restore(".");
      // An agent that found no notes began new ones.
      const older = this.read(PROGRESS);
      if (notes) this.write(PROGRESS, notes.startsWith(older) ? notes : older + notes);
      this.options.onPutBack();
    }
    this.keep(PROGRESS);
  }

  [Symbol.dispose](): void {
    if (exists(this.#safe)) Deno.removeSync(this.#safe, { recursive: true });
  }

  #restore(path: string): void {
    const [file, copy] = [join(this.dir, path), join(this.#safe, path)];
    if (isFolder(copy)) { for (const name of namesIn(copy)) this.#restore(join(path, name)); }
    else if (!exists(file)) inFolder(file, () => Deno.copyFileSync(copy, file));
  }
}

/** Makes `copy` a second name for `file`, if it is new and on the same disk. Says whether it is one. */
function link(file: string, copy: string): boolean {
  const [from, to] = [file, exists(copy) ? copy : dirname(copy)].map((path) => Deno.statSync(path));
  if (from!.dev !== to!.dev) return false;
  if (!to!.isDirectory) return from!.ino === to!.ino;
  try {
    Deno.linkSync(file, copy);
    return true;
  } catch {
    return false;
  }
}

/** Makes a file's folder, then runs `change` on the file. */
function inFolder<T>(file: string, change: (file: string) => T): T {
  return changeDisk(file, () => {
    Deno.mkdirSync(dirname(file), { recursive: true });
    return change(file);
  });
}
