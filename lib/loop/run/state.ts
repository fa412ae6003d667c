// What a resumed run must know, besides its plan.
import { highestNumber, namesIn } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { RECORDS, RUN_STATE } from "../../loop_script/paths.ts";
import { readRunJson, type RunFiles, type RunFolder } from "./run_folder.ts";

const ARCHIVE = /^plan_cycle_(\d+)/;

const texts = z.array(z.string());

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

/** A fingerprint of the files on which the objective gate failed, and the time at which it did. */
const failureSchema = z.object({ files: z.string(), time: z.number() });

export type Failure = z.output<typeof failureSchema>;

const revisionSchema = z.object({
  /** The number of the last of its requests, and the first cycle that was planned for it. */
  request: z.int(),
  cycle: z.int(),
  /** It is `lacking` once the work has been finished without any. */
  proof: z.enum(["needed", "waived", "lacking"]),
  is_done: z.boolean(),
});

/** The work that some requests called for. It has a baseline of its own. */
export type Revision = z.output<typeof revisionSchema>;

const stateSchema = z.object({
  cycle: z.int(),
  /** Why verify() failed, and why the objective was not met, in the last cycle. */
  errors: z.string(),
  gap: z.string(),
  /** The post phases that this cycle has finished. */
  phases_done: texts,
  /** The log of the gate that failed, and the plan of the cycle that it ended. */
  gate_log: z.string(),
  archive: z.string(),
  /** How the last call went wrong, by `attemptKey`. */
  attempts: z.record(z.string(), z.string()),
  /** The tasks whose mark is still to be checked and committed, with the agent's closing words. */
  marks: z.record(z.string(), z.string()),
  /** By number, the lanes that hold a task. */
  lanes: z.record(z.string(), heldTaskSchema),
  /** What a blocked agent asked, until a call has been told of it. */
  question: z.string(),
  /** What every call is told. */
  standing_notes: texts,
  /** How many requests have joined the objective. */
  requests_taken: z.int().default(0),
  /** Each time that some were taken up, since the work was last done. */
  revisions: z.array(revisionSchema).default([]),
  /** The id of the task list that was last imported, and the cycle that it was the plan of. */
  imported: z.string(),
  imported_cycle: z.int(),
  /** False while the saved baseline is that of the run before. */
  has_baseline: z.boolean(),
  /** The commit that the run began on, if it had secrets to look for there. */
  first_commit: z.string().default(""),
  /** The files of the work when it was last called done, and a fingerprint of them. */
  proven: z.object({ paths: texts, files: z.string() }).nullable().default(null),
  /** The ids of the doubts that the last ending left to the person. */
  doubts_shown: texts.default([]),
  /** What the audit and the review last objected to, and how often each has objected. */
  objections: z.record(z.string(), z.object({ last: texts, rounds: z.int() })),
  /** The objections that the person has overruled, and the ids of the doubts that they have settled. */
  accepted: texts,
  /** The baseline's failure, or a later sign of flakiness. A pass on those files proves nothing. */
  unproven_by: failureSchema.nullable().default(null),
});

type State = z.output<typeof stateSchema>;

/** The state of a run that has done nothing. */
export const FIRST_STATE: State = {
  cycle: 1,
  errors: "",
  gap: "",
  phases_done: [],
  gate_log: "",
  archive: "",
  attempts: {},
  marks: {},
  lanes: {},
  question: "",
  standing_notes: [],
  requests_taken: 0,
  revisions: [],
  imported: "",
  imported_cycle: 0,
  has_baseline: false,
  first_commit: "",
  proven: null,
  doubts_shown: [],
  objections: {},
  accepted: [],
  unproven_by: null,
};

export function readState(run: RunFiles): State {
  const saved = readRunJson(run, { file: RUN_STATE, schema: stateSchema });
  // A kill may have come between archiving a cycle's plan and saving that the cycle is over.
  return { ...saved, cycle: Math.max(saved.cycle, highestNumber(run.path(RECORDS), ARCHIVE) + 1) };
}

/** The key in `attempts` for a call. Planning and re-planning are attempts at one thing. */
export function attemptKey({ phase, task }: { phase: string; task?: { id: string } }): string {
  return task ? `task ${task.id}` : phase === "replan" ? "plan" : phase;
}

/** The name of the plan of a cycle that has ended. */
export function archiveOf(run: RunFiles, cycle: number): string {
  const isIt = (name: string): boolean => Number(ARCHIVE.exec(name)?.[1]) === cycle;
  return `${RECORDS}/${namesIn(run.path(RECORDS)).find(isIt)}`;
}

/** The state of a run that is under way. Every change is saved at once. */
export class RunState {
  #now: State;

  constructor(private readonly folder: RunFolder) {
    this.#now = readState(folder);
  }

  get now(): Readonly<State> {
    return this.#now;
  }

  /** Whether this cycle's plan is a person's own list. */
  get isPlanImported(): boolean {
    return this.#now.imported_cycle === this.#now.cycle;
  }

  update(changes: Partial<State>): void {
    const before = formatJson(this.#now);
    this.#now = { ...this.#now, ...changes };
    const after = formatJson(this.#now);
    if (after !== before) this.folder.write(RUN_STATE, after);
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

  /**
   * Ends a cycle, and says where its plan now is. `suffix` ends that file's name. Any feedback is
   * saved already, so a kill loses nothing.
   */
  endCycle(plan: { archiveAs(file: string): boolean }, suffix: string): string {
    const { cycle, attempts: { plan: planning }, archive: earlier } = this.#now;
    const file = `${RECORDS}/plan_cycle_${cycle}${suffix}.json`;
    const archive = plan.archiveAs(file) ? file : earlier;
    // The next plan may use the same ids for other tasks.
    const attempts: State["attempts"] = planning ? { plan: planning } : {};
    this.update({ archive, cycle: cycle + 1, attempts, marks: {}, lanes: {} });
    return archive;
  }
}
