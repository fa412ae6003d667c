// An agent may run `git clean -fdx` or `git stash -u`. So while a run lasts, each file of the loop has
// a safe copy outside the working tree, from which it is put back.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists, highestNumber, isFolder, namesIn } from "../../files/exists.ts";
import type { Repository } from "../../files/git.ts";
import { move } from "../../files/move.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import {
  BACKUPS,
  LOCK,
  LOGS,
  NOTES,
  PLAN,
  PROGRESS,
  RECORD,
  RECORDS,
  RUN_FILES,
  STATE,
  STOP,
} from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { holdNotes } from "./inbox.ts";

/** A person may write these at any moment, so they are copied this often. */
const STEERING = [NOTES, STOP];
const STEERING_MILLISECONDS = 200;

/** Where the safe copies of a folder's loop are, inside git's own folder. */
export function safeFolderIn({ gitDir, prefix }: Repository): string {
  return join(gitDir, "riffloop", `run-${encodeURIComponent(prefix)}`);
}

/** An open log. */
export interface Log extends Disposable {
  write(bytes: Uint8Array): void;
}

/** The other folders that a run's files may have to do with. */
export interface OtherFolders {
  /** For a lane: the files of the whole run, which hold its logs. */
  logs?: RunFiles;
  /** For a branch: the script's folder in the checkout, where a person may leave a note or a STOP. */
  inbox?: string;
}

/** The files of one run, by their paths from the script's folder, `dir`. */
export class RunFiles implements Disposable {
  readonly #safe: string;
  readonly #timer: ReturnType<typeof setInterval>;
  #logNumber: number;

  /** `onPutBack` hears that files had been removed. The caller must hold the folder's lock. */
  constructor(
    readonly dir: string,
    private readonly options: OtherFolders & {
      repository?: Repository;
      wasWiped: boolean;
      onPutBack(): void;
    },
  ) {
    const { repository, wasWiped } = options;
    this.#safe = repository
      ? safeFolderIn(repository)
      : Deno.makeTempDirSync({ prefix: "riffloop-" });
    if (repository && exists(this.#safe)) {
      // The last run was killed. If only output/ has gone since, the person means to start over.
      if (wasWiped) copyMissing(this.#safe, dir);
      this.#dropCopies();
    }
    const records = namesIn(join(dir, RECORDS)).map((name) => `${RECORDS}/${name}`);
    for (const path of [...RUN_FILES, ...records]) this.keep(path);
    copyMissing(join(dir, BACKUPS), join(this.#safe, BACKUPS));
    this.#logNumber = highestNumber(join(dir, LOGS), /^(\d+)-/);
    this.#emptyInbox();
    this.#timer = setInterval(() => this.#keepSteering(), STEERING_MILLISECONDS);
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
    this.appendDuringCall(path, text);
  }

  /** As `append`, while an agent is at work: if that has just removed files, they are put back later. */
  appendDuringCall(path: string, text: string): void {
    copyMissing(join(this.#safe, path), join(this.dir, path));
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

  /** The path for the next log, without an extension. */
  nextLogBase(name: string): string {
    return `${LOGS}/${String(++this.#logNumber).padStart(4, "0")}-${name}`;
  }

  move(from: string, to: string): void {
    move(join(this.dir, from), join(this.dir, to));
    this.keep(to);
    this.keep(from);
  }

  /** Whether these are the files of a lane, which has one task of the run's plan. */
  get isLane(): boolean {
    return this.options.logs !== undefined;
  }

  /** Moves a file that is about to be replaced in among the logs, and returns its path there. */
  rescue(file: string, name = "replaced.txt"): string {
    const { logs } = this.options;
    if (logs) return logs.rescue(file, name);
    const path = this.nextLogBase(name);
    move(file, join(this.dir, path));
    this.keep(path);
    return path;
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

  /** Puts back whatever has been removed since it was last kept. Says whether output/ was wiped. */
  putBack(): boolean {
    const isGone = (path: string): boolean =>
      existsSync(join(this.#safe, path)) && !exists(join(this.dir, path));
    const wasWiped = this.isLane ? isGone(PLAN) && isGone(PROGRESS) : isGone(STATE);
    // A note or a STOP that has gone by itself was withdrawn.
    if (!wasWiped) STEERING.filter(isGone).forEach((path) => this.keep(path));
    // Nothing removes a single log, so looking at these few is enough.
    if ([...RUN_FILES, LOCK, RECORD, LOGS].some(isGone)) {
      // An agent that finds no progress.txt begins a new one, which is joined to the old.
      const newer = wasWiped ? this.read(PROGRESS) : "";
      if (newer) Deno.removeSync(join(this.dir, PROGRESS));
      copyMissing(this.#safe, this.dir);
      const older = this.read(PROGRESS);
      if (newer) this.write(PROGRESS, newer.startsWith(older) ? newer : older + newer);
      this.options.onPutBack();
    }
    this.keep(PROGRESS);
    this.#emptyInbox();
    return wasWiped;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#dropCopies();
  }

  #dropCopies(): void {
    if (exists(this.#safe)) Deno.removeSync(this.#safe, { recursive: true });
  }

  /**
   * Moves a note or a STOP from the checkout to this worktree, unless a loop is running there. An
   * empty note is still being written, so it waits.
   */
  #emptyInbox(): void {
    const { inbox } = this.options;
    for (const path of inbox && inbox !== this.dir ? STEERING : []) {
      const file = join(inbox!, path);
      if (!exists(file) || runningLoop(inbox!)) continue;
      using _theirs = holdNotes(inbox!), _ours = holdNotes(this.dir);
      const text = Deno.readTextFileSync(file);
      if (path === NOTES && !text) continue;
      this.write(path, this.read(path) + text);
      rmSync(file, { force: true });
    }
  }

  #keepSteering(): void {
    for (const path of STEERING) {
      try {
        this.#emptyInbox();
        Deno.copyFileSync(join(this.dir, path), join(this.#safe, path));
      } catch {
        // There is usually no such file. If there was one a moment ago, its copy stays.
      }
    }
  }
}

/** Copies a file, or those below a folder, and leaves alone any that is at `to` already. */
function copyMissing(from: string, to: string): void {
  if (!isFolder(from)) {
    if (exists(from) && !exists(to)) inFolder(to, () => Deno.copyFileSync(from, to));
    return;
  }
  for (const name of namesIn(from)) copyMissing(join(from, name), join(to, name));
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
