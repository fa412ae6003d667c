// output/loop-state.json holds what a resumed run must know. Format 1 wrote its first four keys.
import { join } from "node:path";
import { exists, highestNumber, namesIn } from "../../files/exists.ts";
import { formatJson, jsonIn } from "../../files/json.ts";
import { readText } from "../../files/read_text.ts";
import * as z from "../../files/zod.ts";
import { PLAN, PROGRESS, RECORDS, STATE } from "../../loop_script/paths.ts";
import { Hooks } from "../script/hooks.ts";
import type { OpenScript } from "../script/open_script.ts";
import { originOf } from "../plan/parse_plan.ts";
import { readPlan } from "../plan/plan_file.ts";
import type { RunFiles } from "./run_folder.ts";

const ARCHIVE = /^plan_cycle_(\d+)/;

const note = z.string().catch("");
const notes = z.array(z.string()).catch(() => []);

const heldTaskSchema = z.object({
  task: z.string(),
  /** The commit that the task was begun on. */
  base: z.string(),
  /** How many characters of progress.txt the lane has been given. */
  notes_given: z.int(),
  /** The lane's commit, once the task is finished there. It is `base` if nothing changed. */
  commit: z.string().optional(),
  /** The fast-forward that lands it, from just before that begins. */
  landing: z.object({ from: z.string(), to: z.string() }).optional(),
});

/** The task that a lane holds, and how far it has come. */
export type HeldTask = z.output<typeof heldTaskSchema>;

const stateSchema = z.object({
  cycle: z.int().catch(1),
  errors: note,
  gap: note,
  /** The post phases that this cycle has finished, with spaces between them. */
  phases_done: note,
  /** Whose state this is. */
  script: z.string().optional().catch(undefined),
  objective: z.string().optional().catch(undefined),
  /** In place of `objective`, after an upgrade from format 1: a copy of the script that had it. */
  script_copy: z.string().optional().catch(undefined),
  /** The log of the gate that failed, and the plan of the cycle that it ended. */
  gate_log: note,
  archive: note,
  /** How the last call went wrong, by `attemptKey`. */
  attempts: z.record(z.string(), z.string()).catch(() => ({})),
  /** The tasks whose mark is still to be checked and committed, with the agent's closing words. */
  marks: z.record(z.string(), z.string()).catch(() => ({})),
  /** By number, the lanes that hold a task. */
  lanes: z.record(z.string(), heldTaskSchema).catch(() => ({})),
  /** What a blocked agent asked, until a call has been told of it. */
  question: note,
  /** What every call is told, for as long as the objective stands. */
  standing_notes: notes,
  /** The id of the task list that was last imported for this objective, and the cycle that it was the plan of. */
  imported: note,
  imported_cycle: z.int().catch(0),
  /** Whether working-records/baseline.json is this objective's. */
  has_baseline: z.boolean().catch(false),
  /** What the last audit found. */
  findings: notes,
  /** What the audit and the review last objected to, and how often each has objected. */
  objections: z.record(z.string(), z.object({ last: notes, rounds: z.int() })).catch(() => ({})),
  /** The objections that the person has overruled. */
  accepted: notes,
});

type State = z.output<typeof stateSchema>;

/** Whose work a state holds. */
type Owner = Pick<State, "script" | "objective">;

/** The key in `attempts` for a call. Planning and re-planning are attempts at one thing. */
export function attemptKey({ phase, task }: { phase: string; task?: { id: string } }): string {
  return task ? `task ${task.id}` : phase === "replan" ? "plan" : phase;
}

/** The state of one script's work on one objective. Every change is saved at once. */
export class LoopState {
  /** Whether there was work to carry on with. */
  readonly resumed: boolean;
  /** Set if the state that was found belonged to other work: what a person should be told. */
  readonly superseded?: string;
  #now: State;

  /** Opens the saved state for a script, or a new one if that was for other work. */
  static async open(files: RunFiles, { hooks, script }: OpenScript): Promise<LoopState> {
    const saved = jsonIn(files.read(STATE), stateSchema);
    const source = saved?.script_copy && files.read(saved.script_copy);
    if (source && source !== hooks.source) {
      saved.objective = (await new Hooks(hooks.file, source, hooks.shell).describe()).objective;
    }
    return new LoopState(files, { script: hooks.name, objective: script.objective }, saved);
  }

  /** Opens the saved state, whichever script's it is. */
  static saved(files: RunFiles): LoopState {
    const saved = jsonIn(files.read(STATE), stateSchema);
    return new LoopState(files, { script: saved?.script, objective: saved?.objective }, saved);
  }

  /** Reads the state in `dir`, if there is one, and changes nothing. */
  static peek(dir: string): State | undefined {
    const path = join(dir, STATE);
    return exists(path) ? jsonIn(readText(path), stateSchema) : undefined;
  }

  /** Where the plan of a cycle that has ended is. */
  static archiveOf({ dir }: { dir: string }, cycle: number): string {
    const isIt = (name: string): boolean => Number(ARCHIVE.exec(name)?.[1]) === cycle;
    return `${RECORDS}/${namesIn(join(dir, RECORDS)).find(isIt)}`;
  }

  private constructor(private readonly files: RunFiles, owner: Owner, saved?: State) {
    const { script = owner.script, objective = owner.objective } = saved ?? {};
    this.#now = saved ?? stateSchema.parse({});
    this.#now.cycle = Math.max(this.#now.cycle, this.#lastArchive() + 1);
    const change = script !== owner.script
      ? `The last run was of ${script}`
      : objective !== owner.objective && "The objective has changed";
    if (change) {
      const archive = this.#archivePlan("_superseded");
      if (files.read(PROGRESS)) {
        files.append(PROGRESS, `\n${change}. The notes above are from before that.\n`);
      }
      this.#now = stateSchema.parse({ cycle: this.#lastArchive() + 1 });
      this.superseded = `${change}, so this run plans afresh.${
        archive && ` The old plan is ${archive}`
      }`;
    }
    this.resumed = !change && (saved !== undefined || this.#hasOwnPlan());
    this.#now = { ...this.#now, ...owner, script_copy: undefined };
    files.write(STATE, formatJson(this.#now));
  }

  get now(): Readonly<State> {
    return this.#now;
  }

  update(changes: Partial<State>): void {
    const before = formatJson(this.#now);
    this.#now = { ...this.#now, ...changes };
    const after = formatJson(this.#now);
    if (after !== before) this.files.write(STATE, after);
  }

  /** Sets one entry of a table, or with undefined removes it. */
  setEntry<Table extends "attempts" | "marks" | "lanes">(
    table: Table,
    key: string | number,
    value: State[Table][string] | undefined,
  ): void {
    const entries = Object.entries({ ...this.#now[table], [key]: value });
    this.update({ [table]: Object.fromEntries(entries.filter(([, it]) => it !== undefined)) });
  }

  /** Notes what went wrong in a call, or with "" that nothing did. */
  noteAttempt(key: string, account: string): void {
    this.setEntry("attempts", key, account || undefined);
  }

  hasFinished(phase: string): boolean {
    return this.#now.phases_done.split(" ").includes(phase);
  }

  finishPhase(phase: string): void {
    this.update({ phases_done: `${this.#now.phases_done} ${phase}` });
  }

  /** Ends a cycle, and says where its plan now is. Any feedback is saved already, so a kill loses nothing. */
  archiveCycle(suffix: string): string {
    const { cycle, attempts: { plan }, archive } = this.#now;
    // The next plan may use the same ids for other tasks.
    const attempts: State["attempts"] = plan ? { plan } : {};
    const moved = this.#archivePlan(suffix) || archive;
    this.update({ archive: moved, cycle: cycle + 1, attempts, marks: {}, lanes: {} });
    return moved;
  }

  /** Moves the plan, if there is one, and returns its new path. */
  #archivePlan(suffix: string): string {
    if (!this.#hasOwnPlan()) return "";
    const archive = `${RECORDS}/plan_cycle_${this.#now.cycle}${suffix}.json`;
    this.files.move(PLAN, archive);
    return archive;
  }

  /** A plan that has just been imported is for the next run, whatever that is. */
  #hasOwnPlan(): boolean {
    const { dir } = this.files;
    return exists(join(dir, PLAN)) && !originOf(readPlan(dir));
  }

  #lastArchive(): number {
    return highestNumber(join(this.files.dir, RECORDS), ARCHIVE);
  }
}
