import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive } from "../../engines/process/reaper.ts";
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import { LOCK, RECORDS_IGNORE } from "../../loop_script/paths.ts";
import { asProcess, lockOwner } from "../../loop_script/running_loop.ts";

// A status command holds a lock for a moment. The engine of a loop.sh that was killed holds on
// until it has ended its agent.
const PATIENCE_MS = { living: 500, killed: 15_000 };

/** The two locks that `runningLoop` looks for. */
export class LoopLock implements Disposable {
  /** Whether loop.lock was missing, as it is before the first run and after a `git clean -x`. */
  readonly wasMissing: boolean;
  readonly #folder: Deno.FsFile;
  #file?: Deno.FsFile;

  private constructor(private readonly dir: string, private readonly pid: number) {
    this.wasMissing = !exists(join(dir, LOCK));
    this.#folder = Deno.openSync(dir);
  }

  /** Takes the locks for the process `pid`, or refuses if a loop is running in `dir`. */
  static async take(dir: string, pid: number): Promise<LoopLock> {
    const lock = new LoopLock(dir, pid);
    try {
      for (const started = performance.now(); !lock.renew(); await sleep(20)) {
        const owner = lockOwner(dir);
        const patience = PATIENCE_MS[!owner || isAlive(owner) ? "living" : "killed"];
        if (performance.now() - started < patience) continue;
        throw new RiffloopError(
          `Cannot start: a loop is already running in this folder${asProcess(owner)}.`,
        );
      }
      return lock;
    } catch (error) {
      lock[Symbol.dispose]();
      throw error;
    }
  }

  /** Locks the folder, and whichever file is now loop.lock. Says whether that worked. */
  renew(): boolean {
    if (!this.#folder.tryLockSync(true)) return false;
    writeText(join(this.dir, RECORDS_IGNORE), "*\n");
    const path = join(this.dir, LOCK);
    this.#file?.close();
    const file = this.#file = changeDisk(
      path,
      () => Deno.openSync(path, { append: true, create: true }),
    );
    if (!file.tryLockSync(true)) return false;
    changeDisk(path, () => Deno.writeTextFileSync(path, `${this.pid}\n`));
    return true;
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#folder.close();
  }
}
