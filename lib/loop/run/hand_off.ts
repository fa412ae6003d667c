// An agent cannot be trusted with the only copy of anything, and may not read outside its folder. So
// each step is handed what it needs from the run's folder, and what it changed is then read back.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { exists, isFolder, namesIn } from "../../files/exists.ts";
import { move } from "../../files/move.ts";
import { attempt } from "../../files/stat.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import {
  ATTACHED,
  NOTES,
  OUTPUT_IGNORE,
  PLAN,
  PROGRESS,
  RECORDS,
  RECORDS_IGNORE,
  RUN_FILES,
  STEERING,
  STOP,
  WITHHELD,
} from "../../loop_script/paths.ts";
import { linkRecords } from "./links.ts";
import { type RunFiles, type RunFolder, textAt } from "./run_folder.ts";

const LOG_OR_ARCHIVE = new RegExp(String.raw`${RECORDS}/(logs/\d+-|plan_cycle_)[\w.-]*\w`, "g");

/** The output/.gitignore that keeps the loop's own files, and itself, out of a person's commits. */
export const IGNORED_IN_OUTPUT = [OUTPUT_IGNORE, ...RUN_FILES].map((it) => `/${basename(it)}\n`)
  .join("");

/** A person may write these at any moment of a step, so they are copied this often. */
const STEERING_COPIES = [NOTES, STOP].map((file) => ({
  file,
  copy: join(STEERING, basename(file)),
}));
const STEERING_MILLISECONDS = 200;

/** Whether the output/ in `dir` is this run's. Once a person has deleted it, it is not. */
export function isHandedOut(run: RunFiles, dir: string): boolean {
  const plan = run.read(PLAN);
  const isLeft = exists(join(dir, PROGRESS)) || (plan !== "" && plan === textAt(join(dir, PLAN)));
  return isLeft && exists(run.path(PROGRESS));
}

/** The plan and the progress notes of a run, in the output/ of one workspace. */
export class HandOff {
  #isWithheld = false;

  constructor(readonly dir: string, readonly folder: RunFolder) {}

  read(file: string): string {
    return textAt(join(this.dir, file));
  }

  write(file: string, text: string): void {
    writeText(join(this.dir, file), text);
    this.folder.write(file, text);
  }

  addProgress(text: string): void {
    this.sync();
    this.write(PROGRESS, this.read(PROGRESS) + text);
  }

  /**
   * Reads the progress notes back, and hands out again whatever has been deleted, which it returns.
   * The plan is read back by `PlanFile`, which takes only one that is usable.
   */
  sync(): string[] {
    const { dir, folder } = this;
    if (this.#isWithheld) return [];
    this.endWithholding();
    const gone = [PLAN, PROGRESS].filter((file) => folder.has(file) && !exists(join(dir, file)));
    const wasWiped = gone.length > 0 || !exists(join(dir, RECORDS_IGNORE));
    if (gone.includes(PLAN)) writeText(join(dir, PLAN), folder.read(PLAN));
    const [older, newer] = [folder.read(PROGRESS), this.read(PROGRESS)];
    // An agent that finds no progress.txt begins a new one, which is joined to the old.
    const isRestarted = wasWiped && !newer.startsWith(older);
    if (isRestarted || !exists(join(dir, PROGRESS))) this.write(PROGRESS, older + newer);
    else if (older && newer.startsWith(older)) folder.append(PROGRESS, newer.slice(older.length));
    else folder.write(PROGRESS, newer);
    for (const { file, copy } of STEERING_COPIES) {
      if (!folder.has(copy) || exists(join(dir, file))) continue;
      if (wasWiped) writeText(join(dir, file), folder.read(copy));
      // One that has gone by itself was withdrawn.
      else folder.remove(copy);
    }
    if (!exists(join(dir, OUTPUT_IGNORE))) writeText(join(dir, OUTPUT_IGNORE), IGNORED_IN_OUTPUT);
    linkRecords(folder, dir);
    return gone;
  }

  /** Takes the loop's JSON files out of sight for a while, as a formatter would check them too. */
  withhold(): Disposable {
    const { dir } = this;
    this.sync();
    this.#isWithheld = true;
    if (exists(join(dir, PLAN))) move(join(dir, PLAN), join(dir, WITHHELD));
    const links = namesIn(join(dir, RECORDS)).filter((name) => name.endsWith(".json"));
    for (const path of [ATTACHED, ...links.map((name) => join(RECORDS, name))]) {
      rmSync(join(dir, path), { recursive: true, force: true });
    }
    return {
      [Symbol.dispose]: () => {
        this.#isWithheld = false;
        this.sync();
      },
    };
  }

  /** Puts the plan back, also after a kill. */
  endWithholding(): void {
    if (exists(join(this.dir, WITHHELD))) move(join(this.dir, WITHHELD), join(this.dir, PLAN));
  }

  /** Keeps copies of a person's NOTES.md and STOP, for `sync` to put back after a `git clean`. */
  guardSteering(): Disposable {
    const keepCopies = (): void => {
      for (const { file, copy } of STEERING_COPIES) {
        const path = join(this.dir, file);
        // There is usually no such file. If there was one a moment ago, its copy stays.
        if (existsSync(path)) attempt(() => this.folder.write(copy, Deno.readTextFileSync(path)));
      }
    };
    keepCopies();
    const timer = setInterval(keepCopies, STEERING_MILLISECONDS);
    return {
      [Symbol.dispose]: () => {
        clearInterval(timer);
        this.folder.remove(STEERING);
      },
    };
  }

  /**
   * Copies into the workspace each log or earlier plan of `run` that a prompt names, and returns the
   * prompt with the paths of those copies. A name may start with the folder `shownIn`.
   */
  attach(prompt: string, { run, shownIn }: { run: RunFiles; shownIn: string }): string {
    const folder = join(this.dir, ATTACHED);
    const unused = new Set(namesIn(folder));
    const copyOf = (file: string): string => {
      const [original, name] = [run.path(file), basename(file)];
      if (!exists(original) || isFolder(original)) return file;
      unused.delete(name);
      changeDisk(folder, () => {
        Deno.mkdirSync(folder, { recursive: true });
        Deno.copyFileSync(original, join(folder, name));
      });
      return `${ATTACHED}/${name}`;
    };
    const text = prompt.replaceAll(`${shownIn}/${RECORDS}/`, `${RECORDS}/`)
      .replace(LOG_OR_ARCHIVE, copyOf);
    for (const name of unused) rmSync(join(folder, name), { recursive: true });
    return text;
  }
}
