// A run keeps its files in one folder, outside every working tree, where no `git clean` reaches them.
// Code names each file by the path at which a person finds it, such as working-records/loop.jsonl.
//
// These have a link in working-records/:
//   loop.jsonl, journal.jsonl   the record, and the run in words for `loop logs`
//   logs/NNNN-PHASE.*           .prompt.md, stdout in .log, an agent's stderr in .err, undone work in .patch
//   plan_cycle_N*.json          earlier plans. The name ends in _objective_gap if the second gate failed,
//                               _superseded after a new objective or script, _replaced after an import,
//                               and _revised after a request
//   scripts/                    the script as it was at each start
//   loop.lock                   the process id
//   baseline.json, protected.json, reviews/
// working-records/ also has attached/, backups/ and engine.sh, which are not links: see paths.ts in loop_script.
// These are only here:
//   run.json, state.json        what tells the run from others, and what a resumed run must know
//   plan.json, progress.txt     as last read back from output/
//   NOTES.md, STOP, steering/   from `loop note` and `loop stop`, and copies of those written by hand
//   requests.json, request-baselines/, pull-request.json   from `loop revise` and `loop pr`
//   snapshots/                  git trees. A new baseline drops all but each run's first and last
//   shelf/                      the files that are set aside during an audit
//   uncommitted.json            which task, or the person, changed each uncommitted file
//   carried.json, set-up        what was copied to the worktree, and what that was installed from
//   carried/                    the copied files, while the run has no worktree
//   left/                       after a merge or a discard, the files that no commit has
//   lanes/N/                    a lane's own plan, notes and worktree records
import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import { highestNumber } from "../../files/exists.ts";
import { formatJson, parseJson } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import { shownPath } from "../../files/shown_path.ts";
import { validate } from "../../files/validate.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { LANES, LOGS, OUTPUT, RECORDS, RUN_INFO } from "../../loop_script/paths.ts";
import { openToLock } from "../../process/lockable.ts";

/** The format of the runs that this release writes, and the newest that it reads. */
export const RUN_FORMAT = 3;

const SHOWN_IN = new RegExp(`^(${OUTPUT}|${RECORDS})(/|$)`);

const branchSchema = z.object({
  name: z.string(),
  /** Git's folder. A copy of the repository has another, and must leave these worktrees alone. */
  repository: z.string(),
  /** The script's folder, from the top of the repository. */
  prefix: z.string(),
  /** The folder that holds the run's worktrees. */
  home: z.string(),
  /** False if the branch was there before any run. */
  is_own: z.boolean(),
  /** The branch that it was made from, if riffloop made it from one. */
  base: z.string().optional(),
});

/** The branch that a run commits to. */
export type Branch = z.output<typeof branchSchema>;

const assignmentSchema = z.object({
  /** The objective, as it was given. */
  text: z.string(),
  issue: z.object({ number: z.int(), url: z.string() }).optional(),
  /** For the planner: the next steps of the decision that it comes from, and what else led to it. */
  steps: z.array(z.string()).optional(),
  background: z.string().optional(),
  is_queued: z.boolean().optional(),
});

/** What a run was started for. */
export type Assignment = z.output<typeof assignmentSchema>;

const infoSchema = z.object({
  format: z.literal(RUN_FORMAT, `must be ${RUN_FORMAT}. If it is higher, update riffloop`),
  /** The id of the workspace that it works in. */
  workspace: z.string(),
  branch: branchSchema.nullable(),
  /** The script's name, and what it sets out to do. Null until a script has started on the run. */
  goal: z.object({ script: z.string(), objective: z.string() }).nullable(),
  assignment: assignmentSchema.optional(),
  /** When it last started, in milliseconds. It is 0 if every start was refused. */
  started: z.number(),
  /** Set once its branch and worktrees have been given up. */
  closed: z.enum(["merged", "discarded"]).optional(),
});

/** What tells one run from another. */
export type RunInfo = z.output<typeof infoSchema>;

/** The files of a run, for reading. */
export interface RunFiles {
  readonly dir: string;
  /** Where a file is on disk. */
  path(file: string): string;
  /** A file's text, or "" if there is none. */
  read(file: string): string;
}

/** An open log. */
export interface Log extends Disposable {
  write(bytes: Uint8Array): void;
}

/** The value in one of a run's JSON files. One that cannot be read is an error, never a fresh start. */
export function readRunJson<T>(
  run: RunFiles,
  { file, schema }: { file: string; schema: z.ZodType<T> },
): T {
  const shown = shownPath(run.path(file));
  try {
    const text = run.read(file);
    if (!text) throw new InputError(`Cannot read ${shown}: it is missing or empty.`);
    return validate(parseJson(text, shown), { schema, action: `read ${shown}` });
  } catch (error) {
    throw error instanceof InputError ? damaged(error.message) : error;
  }
}

/** The same for a file that a run need not have. */
export function readRunJsonIfAny<T>(
  run: RunFolder,
  options: { file: string; schema: z.ZodType<T> },
): T | undefined {
  return run.has(options.file) ? readRunJson(run, options) : undefined;
}

/** The error for something in a run's folder that cannot be read. */
export function damaged(message: string): InputError {
  const ways = "Fix that file or, to give its run up, delete the folder that it is in.";
  return new InputError(`${message}\n${ways}`);
}

export function infoOf(run: RunFiles): RunInfo {
  return readRunJson(run, { file: RUN_INFO, schema: infoSchema });
}

/** The folder of one run. Only the holder of the run's lock writes to it. */
export class RunFolder implements RunFiles {
  #logNumber?: number;

  /** `whole` is set for a lane's part of the folder. Its logs are among the whole run's. */
  constructor(readonly dir: string, private readonly whole?: RunFolder) {}

  get name(): string {
    return basename(this.dir);
  }

  /** Where a lane keeps its own plan, and what is known of its worktree. */
  lane(number: number): RunFolder {
    return new RunFolder(join(this.dir, LANES, String(number)), this);
  }

  updateInfo(changes: Partial<RunInfo>): void {
    this.write(RUN_INFO, formatJson({ ...infoOf(this), ...changes }));
  }

  path(file: string): string {
    return join(this.dir, file.replace(SHOWN_IN, ""));
  }

  has(file: string): boolean {
    return existsSync(this.path(file));
  }

  read(file: string): string {
    return textAt(this.path(file));
  }

  /** Writes a file whole or not at all. */
  write(file: string, text: string): void {
    writeText(this.path(file), text);
  }

  append(file: string, text: string): void {
    if (!text) return;
    using log = this.openLog(file);
    log.write(new TextEncoder().encode(text));
  }

  remove(file: string): void {
    const path = this.path(file);
    if (this.has(file)) changeDisk(path, () => rmSync(path, { recursive: true }));
  }

  /** Opens a file, to add to it. */
  openLog(file: string): Log {
    const path = this.path(file);
    const handle = changeDisk(path, () => {
      Deno.mkdirSync(dirname(path), { recursive: true });
      return Deno.openSync(path, { append: true, create: true });
    });
    return {
      write: (bytes) =>
        changeDisk(path, () => {
          for (let at = 0; at < bytes.length;) at += handle.writeSync(bytes.subarray(at));
        }),
      [Symbol.dispose]: () => handle.close(),
    };
  }

  /** The name of the next log, which ends in `name`. */
  nextLog(name: string): string {
    this.#logNumber = (this.#logNumber ?? highestNumber(this.path(LOGS), /^(\d+)-/)) + 1;
    return `${LOGS}/${String(this.#logNumber).padStart(4, "0")}-${name}`;
  }

  /** Moves a file that is about to be replaced in among the logs, and returns its name there. */
  rescue(path: string, name = "replaced.txt"): string {
    if (this.whole) return this.whole.rescue(path, name);
    const log = this.nextLog(name);
    move(path, this.path(log));
    return log;
  }
}

/** A file's text, or "" if there is none. Bytes that are not UTF-8 do not end a night's run. */
export function textAt(path: string): string {
  return existsSync(path) ? new TextDecoder().decode(Deno.readFileSync(path)) : "";
}

/** Keeps out all others who hold this folder, so that no change is lost between a read and a write. */
export function holdFolder(dir: string): Disposable {
  Deno.mkdirSync(dir, { recursive: true });
  const folder = openToLock(dir);
  folder.lockSync(true);
  return folder;
}
