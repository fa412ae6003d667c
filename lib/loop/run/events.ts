// One stream of events feeds the run record, the journal, the screen and a script's `onEvent`. Events
// of one call or gate share its `log`, so several may be under way at once.
// A line of the record also has a `time` (UTC, ISO 8601), and `elapsed`: seconds on a clock that is good
// only for comparing the lines of one start. A field that does not apply, or was not reported, is null.
import { testCountsSchema } from "../../ecosystems/test_counts.ts";
import type { Activity, Usage } from "../../engines/adapter.ts";
import { reasonOf } from "../../engines/failure.ts";
import { EngineError } from "../../errors.ts";
import * as z from "../../files/zod.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { type Ending, type EndingKind, EXIT } from "./ending.ts";
import { proofEventSchema } from "./proof_event.ts";
import { requestSchema } from "./requests.ts";
import { warningSchema } from "./warnings.ts";

const step = {
  cycle: z.number(),
  /** For a call: `plan`, `replan`, `build`, `fix-check`, `review` or a post phase. For a gate, its name. */
  phase: z.string(),
  seconds: z.number(),
  /**
   * A call's is `ok`, `empty`, `failed`, `malformed`, `not installed`, `unknown model`, `signed out`,
   * `out of credit`, `rate limited` or `overloaded`. A gate's or check's is `passed` or `failed`. Any may
   * be `timed out` or `printed too much`.
   */
  outcome: z.string(),
  /** The path of what it printed. */
  log: z.string(),
  /** The lane that it ran in, if any. */
  lane: z.number().optional(),
};

/** The branch of a run, and the script's folder in its worktree. Both are null in a checkout. */
const place = {
  branch: z.string().nullable(),
  worktree: z.string().nullable(),
};

const commandsSchema = z.object({ review: z.string(), merge: z.string(), discard: z.string() });

/** What a person can type in their checkout, once a run on a branch has ended. */
export type BranchCommands = z.output<typeof commandsSchema>;

const taskEventSchema = z.object({
  type: z.literal("task"),
  cycle: z.number(),
  task: z.string(),
  title: z.string(),
  outcome: z.enum(["committed", "set aside", "redone", "undone"]),
  commit: z.string().optional(),
  files: z.array(z.string()).optional(),
  reason: z.string().optional(),
  /** Where the changes that were given up are kept. */
  patch: z.string().optional(),
});

/** What became of a task. */
export type TaskEvent = z.output<typeof taskEventSchema>;

const gateSummarySchema = z.object({
  seconds: z.number(),
  outcome: z.string(),
  reason: z.string(),
  /** `ran`, `failed` and `skipped`. A file that did not load counts as failed. */
  tests: testCountsSchema.nullable(),
  log: z.string(),
});

/** What the record keeps of one run of a gate. */
export type GateSummary = z.output<typeof gateSummarySchema>;

/** The events that go into the run record. */
export const recordedSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("start"),
    /** The run's name. */
    run: z.string(),
    /** One agent, or a list. `plan_agent` is empty unless planning has its own. */
    agent: z.string(),
    plan_agent: z.string(),
    resumed: z.boolean(),
    max_calls: z.number(),
    script: z.string(),
    /** Where the script is kept as it was at this start. */
    script_copy: z.string(),
    jobs: z.number(),
    objective: z.string(),
    /** The code of verify_objective(), and of the functions that it calls. */
    objective_gate: z.string(),
    /** `LOOP_AUDIT`, the engines that may review, `LOOP_REVIEW` as it was set, and `LOOP_PROOF`. */
    audit: z.string(),
    review: z.string(),
    review_setting: z.string().optional(),
    proof: z.boolean().default(true),
    /** Whether writes are confined. It is null in a record from before they could be. */
    confined: z.boolean().nullable().default(null),
    ...place,
  }),
  z.object({
    type: z.literal("call"),
    ...step,
    /** Who made the call, as the person named it, and the model if that is known. */
    agent: z.string(),
    model: z.string().nullable(),
    task: z.string().nullable(),
    title: z.string().nullable(),
    /** `input` includes cached tokens. `cost` is in US dollars. */
    tokens: z.object({ input: z.number(), output: z.number() }).nullable(),
    cost: z.number().nullable(),
    /** The agent's final message, or the cause of the failure. */
    message: z.string(),
    /** What the agent tried to do and was refused. */
    refused: z.array(z.string()),
    /** What the agent says that a person should know. */
    caveats: z.array(z.string()),
    /** The ids of the tasks that it marked finished. */
    marked: z.array(z.string()),
  }),
  z.object({ type: z.literal("baseline"), ...gateSummarySchema.shape }),
  z.object({ type: z.literal("gate"), ...step, ...gateSummarySchema.shape }),
  /** Its phase is `audit` or `review`. A run writes one only if that objects. */
  z.object({ type: z.literal("audit"), ...step, ...gateSummarySchema.shape }),
  /**
   * Its phase is `verify_task`, `setup_worktree`, `check_command` or `request_baseline`. For a check that
   * the audit runs, it is `old_tests`, `new_tests`, `check_before`, `check_after` or `rebuild`.
   */
  z.object({
    type: z.literal("check"),
    ...step,
    ...gateSummarySchema.shape,
    task: z.string().nullable(),
    /** Set for the set-up of the clean checkout. */
    clean: z.literal(true).optional(),
  }),
  proofEventSchema,
  taskEventSchema,
  /** A commit of work that belongs to no task. Its phase is a post phase, or `finish`. */
  z.object({
    type: z.literal("phase_commit"),
    cycle: z.number(),
    phase: z.string(),
    commit: z.string(),
    files: z.array(z.string()),
  }),
  /** A request has joined the objective. `commit` is the one that its workspace was then on. */
  z.object({
    type: z.literal("request"),
    cycle: z.number(),
    commit: z.string().nullable(),
    ...requestSchema.shape,
  }),
  /** A call has been given a person's note, which may answer what a blocked agent asked. */
  z.object({ type: z.literal("note"), text: z.string(), is_answer: z.boolean() }),
  z.object({ type: z.literal("warning"), ...warningSchema.shape }),
  z.object({
    type: z.literal("end"),
    /** The run's name. It is null if the start was refused before it had one. */
    run: z.string().nullable().default(null),
    /** Scripts should go by this. `reason` and `detail` are for people, and their words may change. */
    kind: z.enum(Object.keys(EXIT) as EndingKind[]),
    exit: z.number(),
    reason: z.string(),
    detail: z.string(),
    calls: z.number(),
    seconds: z.number(),
    cost: z.number().nullable(),
    /** All that was noticed, in this start and in earlier ones. */
    warnings: z.array(z.string()),
    ...place,
    commands: commandsSchema.nullable(),
  }),
]);

const RECORDED_TYPES = new Set<string>(recordedSchema.options.map(({ shape }) => shape.type.value));

/** One line of the run record. */
export type RecordedEvent = z.output<typeof recordedSchema>;

/** Something that happens in a run. Later releases may add more types. */
export type LoopEvent =
  | RecordedEvent
  // The rest reach `onEvent`, but not the record.
  | { type: "cycle"; cycle: number }
  // The tasks, whenever they change.
  | { type: "plan"; tasks: { id: string; title: string; passes: boolean }[] }
  // A call, gate or commit begins.
  | {
    type: "step";
    phase: string;
    task: string | null;
    log: string;
    lane?: number;
    clean?: true;
    agent?: string;
  }
  // What the agent is doing now.
  | { type: "activity"; log: string; activity: Activity }
  | { type: "commit"; message: string; seconds: number; outcome: string; log: string }
  | { type: "wait"; seconds: number }
  | { type: "notice"; message: string };

/** How a run ended. `exit` is the exit code of loop.sh. */
export type LoopResult = Omit<EventOf<"end">, "type">;

/** The events of one type. */
export type EventOf<Type extends LoopEvent["type"]> = Extract<LoopEvent, { type: Type }>;

/** Whether an event goes into the run record. */
export function isRecorded(event: LoopEvent): event is RecordedEvent {
  return RECORDED_TYPES.has(event.type);
}

/** Whether a call with this outcome counts towards `max_calls`. The service turned the others away. */
export function isCounted(outcome: string): boolean {
  return outcome !== "rate limited" && outcome !== "overloaded";
}

/** The result of a run that has spent nothing. */
export function unspentResult({ kind, exit, message, detail }: Ending): LoopResult {
  const nothing = { calls: 0, seconds: 0, cost: null, warnings: [] };
  const nowhere = { run: null, branch: null, worktree: null, commands: null };
  return { kind, exit, reason: message, detail: bothEnds(detail, 2000), ...nothing, ...nowhere };
}

/** What a call used, as the record has it. */
export function spendingOf(
  { inputTokens: input, outputTokens: output = 0, costUsd }: Usage = {},
): Pick<EventOf<"call">, "tokens" | "cost"> {
  return { tokens: input === undefined ? null : { input, output }, cost: costUsd ?? null };
}

/** The outcome of a step that threw `error`. Anything but a failed call is thrown again. */
export function outcomeOfFailure(error: unknown): string {
  if (!(error instanceof EngineError)) throw error;
  const reason = reasonOf(error);
  // The record's words were fixed before the table of failures told these apart.
  return reason === "unreachable" ? "overloaded" : reason === "no result" ? "failed" : reason;
}

/** Whether a phase is one in which the agent writes the plan. */
export function isPlanning(phase: string): boolean {
  return phase === "plan" || phase === "replan";
}

/** The phase in which a planner looks again at a check that a builder has called wrong. */
export const FIX_CHECK = "fix-check";

/** An event, with where it happened if it is about a step. */
export function happenedIn(event: LoopEvent, place: { lane: number } | { clean: true }): LoopEvent {
  return "log" in event ? { ...event, ...place } as LoopEvent : event;
}
