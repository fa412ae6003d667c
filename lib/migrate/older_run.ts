// Formats 1 and 2 kept a run beside its script, in output/ and working-records/, with copies in git's
// folder. Such a run is read where it is, since the engine that wrote it may still be in use. It is
// converted, once, when this release is about to change it.
import { cpSync, existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { exists, namesIn } from "../files/exists.ts";
import { formatJson, jsonAt, jsonIn, readJson } from "../files/json.ts";
import { textIfAny } from "../files/read_text.ts";
import { linkStatOf } from "../files/stat.ts";
import { changeDisk, writeText } from "../files/write_text.ts";
import * as z from "../files/zod.ts";
import { type Repository, repositoryOf } from "../git/repository.ts";
import { SnapshotStore } from "../git/snapshot_store.ts";
import { digestOf, fingerprint } from "../text/fingerprint.ts";
import { convertedRecord, isOlderRecord } from "./older_record.ts";
import {
  convertedBaseline,
  convertTrackers,
  editsSinceBaseline,
  takeBackCommits,
  trackerFilesOf,
} from "./older_trackers.ts";

/** Where those formats kept a run's state, from the script's folder. */
export const OLDER_STATE = "output/loop-state.json";

// These paths are history, so they are not taken from code that may change.
const RECORDS = "working-records";
const [PLAN, PROGRESS, NOTES] = ["output/plan.json", "output/progress.txt", "output/NOTES.md"];
const [RECORD, LOCK] = [`${RECORDS}/loop.jsonl`, `${RECORDS}/loop.lock`];
const [PROTECTED, BASELINE] = [`${RECORDS}/protected.json`, `${RECORDS}/baseline.json`];
const [INFO, STATE, SHELF] = ["run.json", "state.json", "shelf"];

/** Outside git, format 2 kept the content of its baseline's files here. */
export const COPIES = `${RECORDS}/baseline`;

/** The records that are the same in today's format. */
const UNCHANGED = /^(journal\.jsonl|logs|scripts|reviews|plan_cycle_.*|protected\.json)$/;

/** Format 1 wrote only `cycle`, `errors`, `gap` and `phases_done`. */
const STATE_DEFAULTS = {
  ...{ cycle: 1, errors: "", gap: "", gate_log: "", archive: "", question: "" },
  ...{ attempts: {}, marks: {}, lanes: {}, objections: {}, imported: "", imported_cycle: 0 },
  ...{ standing_notes: [], findings: [], accepted: [], has_baseline: false },
};

const stateSchema = z.looseObject({
  phases_done: z.string().default(""),
  script: z.string().optional(),
  objective: z.string().optional(),
  /** In place of `objective`, after an upgrade from format 1: a copy of the script that had it. */
  script_copy: z.string().optional(),
});

interface OlderPlace {
  /** The script's folder. */
  dir: string;
  repository?: Repository;
  /** For a branch: its entry, and the script's folder in each of its lanes. */
  branch?: Parameters<typeof entryFolderOf>[0] & { lanes: Map<number, string> };
}

/** The folder that a run is converted into. */
interface ConvertedFolder {
  path(file: string): string;
  write(file: string, text: string): void;
}

type Goal = { script: string; objective: string } | null;

/** A run of an earlier format. It is read by the same names as one of today's. */
export class OlderRun {
  /** `dir` has its output/ and working-records/. */
  private constructor(readonly dir: string, private readonly place: OlderPlace) {}

  static find(place: OlderPlace): OlderRun | undefined {
    const { dir, branch } = place;
    // `loop clean` moved a run to kept/. After a `git clean` and a kill, only its safe copy is left.
    const safe = exists(join(dir, LOCK)) ? undefined : gitFolderOf(place, "run");
    const entry = branch && entryFolderOf(branch);
    const found = [entry && join(entry, "kept"), safe, dir].find((it) => it && holdsRun(it));
    return found ? new OlderRun(found, place) : undefined;
  }

  path(file: string): string {
    if (file === SHELF) return join(this.path(COPIES), SHELF);
    const path = join(this.dir, file === STATE ? OLDER_STATE : file);
    if (file !== COPIES) return path;
    const places = [path, join(this.place.dir, COPIES), gitFolderOf(this.place, "baseline")];
    return places.find((it) => it && exists(it)) ?? path;
  }

  read(file: string): string {
    if (file === INFO) return formatJson(this.#info());
    const text = textIfAny(this.path(file));
    const { script, objective: _, script_copy, phases_done = "", ...state } = this.#state ?? {};
    if (file === RECORD) return convertedRecord(text, script_copy ? { script, script_copy } : {});
    // A state that cannot be read is passed on as it is, for its reader to say what is wrong.
    if (file !== STATE || (exists(this.path(file)) && !this.#state)) return text;
    const phases = phases_done.split(" ").filter(Boolean);
    return formatJson({ ...STATE_DEFAULTS, ...state, phases_done: phases });
  }

  /** The files that it had changed when it ended. */
  editsAtExit(): ReturnType<typeof editsSinceBaseline> {
    return editsSinceBaseline(this.#baseline);
  }

  /** Whose run it is, if that is known. `objectiveIn` sources a script, and gives its objective. */
  async goal(objectiveIn: (script: string, source: string) => Promise<string>): Promise<Goal> {
    const { script, script_copy, objective } = this.#state ?? {};
    const source = script_copy && this.read(script_copy);
    const known = script && source ? await objectiveIn(script, source) : objective;
    return script && known !== undefined ? { script, objective: known } : null;
  }

  /** Writes the run in today's format. The whole of the old record, with any earlier runs, is kept too. */
  async copyTo(target: ConvertedFolder): Promise<void> {
    const { dir, repository, branch } = this.place;
    const copy = (from: string, file: string): void => {
      const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
      const to = target.path(file);
      if (existsSync(from)) changeDisk(to, () => cpSync(Deno.realPathSync(from), to, options));
    };
    const isElsewhere = this.dir !== dir;
    const more = isElsewhere ? [NOTES, `${RECORDS}/backups`] : [];
    for (const file of [...this.#unchanged(), SHELF, ...more]) copy(this.path(file), file);
    const snapshots = new SnapshotStore(dir, { store: target.path("snapshots"), repository });
    if (this.#baseline.text) {
      target.write(BASELINE, await convertedBaseline(this.#baseline, snapshots));
    }
    for (const [folder, worktree] of await this.#worktrees()) {
      if (branch) await takeBackCommits(worktree);
      convertTrackers(worktree, target.path(folder));
    }
    copy(this.path(RECORD), `${RECORDS}/loop.before-format-3.jsonl`);
    for (const [number, lane] of branch?.lanes ?? []) {
      copy(join(lane, PROTECTED), `lanes/${number}/${basename(PROTECTED)}`);
    }
    for (const file of [INFO, STATE, RECORD]) target.write(file, this.read(file));

    // Without a state, a person has deleted output/, and the run is not to be resumed.
    if (!this.#state) return;
    const safe = gitFolderOf(this.place, "run");
    copy(safe && exists(safe) ? join(safe, PLAN) : this.path(PLAN), PLAN);
    target.write(PROGRESS, this.read(PROGRESS));
    // Format 1 left it to the agent to begin this file.
    if (!isElsewhere && !exists(join(dir, PROGRESS))) writeText(join(dir, PROGRESS), "");
  }

  /** Deletes what has been copied. The files by which a run is found go first. */
  async remove(): Promise<void> {
    const { dir, branch } = this.place;
    const own = [RECORD, OLDER_STATE, LOCK, BASELINE, COPIES, ...this.#unchanged()];
    const lanes = [...branch?.lanes.values() ?? []];
    const paths = [
      ...own.map((file) => join(this.dir, file)),
      this.dir !== dir && this.dir,
      gitFolderOf(this.place, "run"),
      gitFolderOf(this.place, "baseline"),
      ...lanes.flatMap((lane) => [join(lane, PROTECTED), join(lane, LOCK)]),
      ...[...(await this.#worktrees()).values()].flatMap((it) => Object.values(trackerFilesOf(it))),
      branch && entryFolderOf(branch),
    ];
    for (const path of paths) {
      if (path) changeDisk(path, () => rmSync(path, { recursive: true, force: true }));
    }
  }

  get #state(): z.output<typeof stateSchema> | undefined {
    return jsonIn(textIfAny(join(this.dir, OLDER_STATE)).trim(), stateSchema);
  }

  get #baseline(): { text: string; copies: string } {
    return { text: textIfAny(this.path(BASELINE)), copies: this.path(COPIES) };
  }

  /** The working trees that it used, by the part of today's folder that is for each. */
  async #worktrees(): Promise<Map<string, Repository>> {
    const { repository, branch } = this.place;
    const worktrees = new Map(repository ? [[".", repository]] : []);
    for (const [number, dir] of branch?.lanes ?? []) {
      const lane = await repositoryOf(dir);
      if (lane) worktrees.set(`lanes/${number}`, lane);
    }
    return worktrees;
  }

  #info(): object {
    const { script, objective } = this.#state ?? {};
    const goal = script && objective !== undefined ? { script, objective } : null;
    const written = [LOCK, RECORD, OLDER_STATE].map((it) => this.path(it)).find(existsSync)!;
    return {
      format: 3,
      workspace: "",
      branch: null,
      goal,
      started: Number(Deno.statSync(written).mtime),
    };
  }

  #unchanged(): string[] {
    return namesIn(join(this.dir, RECORDS)).filter((name) => UNCHANGED.test(name))
      .map((name) => `${RECORDS}/${name}`);
  }
}

/**
 * An engine in the script itself does not say whose run is in output/. So an upgrade notes that it
 * is this script's, as it now is, and a later change to the objective gets a new plan.
 */
export function noteUpgrade(
  dir: string,
  { script, source }: { script: string; source: string },
): void {
  const path = join(dir, OLDER_STATE);
  const isLinked = linkStatOf(join(dir, LOCK))?.isSymlink;
  if (!exists(path) && (isLinked || !exists(join(dir, PLAN)))) return;
  const state = jsonIn(textIfAny(path) || "{}", z.looseObject({}));
  if (!state || state.script) return;
  const copy = `${RECORDS}/scripts/${digestOf(source).slice(0, 12)}.txt`;
  writeText(join(dir, copy), source);
  writeText(path, formatJson({ ...state, script, script_copy: copy }));
}

/** Format 2 kept a list of the branches that had had a run, apart from those runs. */
const branchEntrySchema = z.object({
  name: z.string(),
  repository: z.string(),
  prefix: z.string(),
  home: z.string(),
  is_own: z.boolean(),
  started: z.number(),
});

/** The branches in format 2's list. Each leaves it when its run is converted. */
export function olderBranchesIn(commonDir: string): z.output<typeof branchEntrySchema>[] {
  const folder = branchListIn(commonDir);
  return namesIn(folder).map((name) => join(folder, name, "branch.json"))
    .filter(exists).map((file) => readJson(file, branchEntrySchema));
}

/** The folder of a branch's entry, if the list has it. */
function entryFolderOf(
  branch: { repository: string; name: string; home: string },
): string | undefined {
  const folder = join(branchListIn(branch.repository), fingerprint(branch.name));
  const isIt = jsonAt(join(folder, "branch.json"), branchEntrySchema)?.home === branch.home;
  return isIt ? folder : undefined;
}

function branchListIn(commonDir: string): string {
  return join(commonDir, "riffloop", "branches");
}

/** An earlier engine writes through today's links, so the record tells which engine ran last. */
function holdsRun(dir: string): boolean {
  const [record, hasState] = [join(dir, RECORD), exists(join(dir, OLDER_STATE))];
  if (!hasState && (!exists(record) || Deno.lstatSync(record).isSymlink)) return false;
  return isOlderRecord(textIfAny(record)) ?? hasState;
}

/** The run's safe copy, or the content of its baseline. */
function gitFolderOf({ repository }: OlderPlace, what: "run" | "baseline"): string | undefined {
  return repository &&
    join(repository.gitDir, "riffloop", `${what}-${encodeURIComponent(repository.prefix)}`);
}
