// Works through a queue. It keeps no state of its own: each run knows what it is for, and how it ended.
import { RiffloopError } from "../../errors.ts";
import { Budget } from "../../loop/agent/allowance.ts";
import {
  AGAIN,
  Ending,
  type EndingKind,
  EXIT,
  interrupted,
  isFinished,
  refusedBy,
} from "../../loop/run/ending.ts";
import { SharedStop } from "../../loop/run/inbox.ts";
import { waitingRequests } from "../../loop/run/requests.ts";
import type { Assignment } from "../../loop/run/run_folder.ts";
import { runLoop, timeLimit } from "../../loop/run_loop.ts";
import { hasFinished, recordOf } from "../../loop/view/open_record.ts";
import { isRunning, type KnownRun, runsAround } from "../../loop/workspace/find_run.ts";
import { NOTES } from "../../loop_script/paths.ts";
import { type Clock, SYSTEM_CLOCK } from "../../process/clock.ts";
import { holdStandby } from "../../process/reaper.ts";
import { publishedFor, PullRequest } from "../github/pull_request.ts";
import { discardedBeneath } from "../runs/close_run.ts";
import { type RunSummary, runSummaryOf } from "../runs/list_runs.ts";
import { scriptFor } from "../start_loop.ts";
import { type Queue, type QueueOptions, runFor } from "./plan_queue.ts";

/** These endings stop the queue, since every other run would end in the same way. */
const SHARED_ENDINGS: EndingKind[] = ["no access", "out of budget", "out of time"];

/** A run that ended so is started again only if the person has left a note, or it would only repeat. */
const DEAD_ENDS: EndingKind[] = ["blocked", "stalled", "objected", "tampered"];

/** One objective of a queue, and its run. */
export interface QueuedRun
  extends Pick<RunSummary, "state" | "objective" | "branch" | "calls" | "cost"> {
  /** Null if it has had no run. */
  name: string | null;
  issue: number | null;
  /** The exit code of its last start, or else of whatever kept it from starting. */
  exit: number;
  /** Why it ended or did not start, in words. */
  reason: string;
  /** The address of its pull request, or why one could not be opened. */
  pull_request: string | null;
  pull_request_error: string | null;
}

/** How a queue ended. */
export interface QueueResult {
  /** The queue's exit code. It is 0 only if every run's is. */
  exit: number;
  runs: QueuedRun[];
  /** What was left out of the queue and why, and what else to know. */
  notes: string[];
}

/** What went wrong for one run that its own record does not tell. */
interface Mishap {
  /** Why it did not start. */
  ending?: Ending;
  unpublished?: string;
}

type QueueRow = Mishap & { assignment: Assignment; run?: KnownRun };

type RunQueueOptions = QueueOptions & { clock?: Clock };

/** Starts or carries on with each run that has work left, and says how all of them stand. */
export async function runQueue(queue: Queue, options: RunQueueOptions): Promise<QueueResult> {
  const { assignments, first, place } = queue;
  const mishaps = new Map<Assignment, Mishap>();
  if (first) {
    await using _standby = holdStandby();
    using limit = timeLimit({ ...options, ...first, clock: options.clock ?? SYSTEM_CLOCK });
    const runner = new Runner(queue, { ...options, limit: limit.signal });
    const left = assignments.entries();
    const work = async (): Promise<void> => {
      for (const [index, assignment] of left) mishaps.set(assignment, await runner.take(index));
    };
    const workers = Array.from(
      { length: Math.min(options.parallel ?? 1, assignments.length) },
      work,
    );
    await Promise.allSettled(workers);
    await Promise.all(workers);
  }
  const runs = await runsAround(place);
  const rows = assignments.map((it) => ({
    assignment: it,
    run: runFor(it, runs),
    ...mishaps.get(it),
  }));
  return queueResultOf(rows, { runs, notes: queue.notes });
}

/** What the runs of a queue share. */
class Runner {
  readonly #budget: Budget;
  readonly #rests = new Map();
  readonly #stop = new SharedStop();
  readonly #names: Set<string>;
  /** Set once no more runs may start. */
  #halt?: Ending;

  constructor(
    private readonly queue: Queue,
    private readonly options: RunQueueOptions & { limit: AbortSignal },
  ) {
    this.#budget = new Budget(queue.first!.settings.LOOP_BUDGET_USD, { callers: 0 });
    this.#names = new Set(queue.runs.map(({ name }) => name));
  }

  /** Does what is left to do for one assignment. */
  async take(index: number): Promise<Mishap> {
    const known = await this.#runAt(index);
    const mishap = !known || hasWorkLeft(known) ? await this.#start(index, known) : undefined;
    return { ending: mishap, unpublished: await this.#publish(index) };
  }

  /** Returns why the run did not start, if it did not. */
  async #start(index: number, known?: KnownRun): Promise<Ending | undefined> {
    const { queue: { assignments, request }, options: { limit, onEvent, clock, stack } } = this;
    const [assignment, budget] = [assignments[index]!, this.#budget];
    const base = stack && !known ? await this.#baseFor(index) : undefined;
    if (this.#obstacle) return this.#obstacle;
    if (base instanceof Ending) return base;
    const name = known ? undefined : this.#newName(assignment.issue?.number ?? index + 1);
    budget.callers++;
    try {
      const { kind, reason } = await runLoop({
        ...{ ...request, name, clock, signal: limit, branch: known?.branch?.name },
        assignment: { ...assignment, is_queued: true },
        source: await scriptFor({ ...request, objective: assignment.text }),
        queue: { budget, rests: this.#rests, stop: this.#stop, base },
        onEvent: (event) => onEvent?.(event, index),
      });
      if (SHARED_ENDINGS.includes(kind)) this.#halt ??= new Ending(kind, reason);
    } catch (error) {
      if (limit.aborted) return interrupted(limit);
      if (error instanceof RiffloopError) return refusedBy(error);
      this.#halt = new Ending("error", `Another run has failed. ${AGAIN}`);
      throw error;
    } finally {
      budget.callers--;
    }
  }

  /** Why no more runs may start, if that is so. */
  get #obstacle(): Ending | undefined {
    const { limit } = this.options;
    if (limit.aborted) return interrupted(limit);
    if (this.#stop.isAsked) return new Ending("stopped", `The queue was stopped. ${AGAIN}`);
    return this.#halt ?? this.#budget.ending;
  }

  /** The name that `--name` gives a new run. The list may have changed, so that its number is taken. */
  #newName(number: number): string | undefined {
    if (!this.options.name) return undefined;
    const name = `${this.options.name}-${number}`;
    if (this.#names.has(name)) return this.#newName(number + 1);
    this.#names.add(name);
    return name;
  }

  /** The branch that a stacked run starts from. It is undefined for HEAD, which has any work that is merged. */
  async #baseFor(index: number): Promise<string | Ending | undefined> {
    if (index === 0) return undefined;
    const before = await this.#runAt(index - 1);
    if (before?.closed) {
      return before.closed === "merged" ? undefined : await this.#baseFor(index - 1);
    }
    if (before && hasFinished(before)) return before.branch!.name;
    return new Ending("stopped", "It builds on the run before it, which has not finished.");
  }

  /** Returns why a finished run has no pull request, if it should have one. */
  async #publish(index: number): Promise<string | undefined> {
    const { queue: { github, place }, options: { pr, signal } } = this;
    const run = pr && await this.#runAt(index);
    if (!run || run.closed || !hasFinished(run)) return undefined;
    const pull = new PullRequest({ ...run, checkout: place.repository }, github!);
    try {
      await pull.publishIfNew(signal);
    } catch (error) {
      if (!(error instanceof RiffloopError || signal?.aborted)) throw error;
      return (error as Error).message;
    }
  }

  async #runAt(index: number): Promise<KnownRun | undefined> {
    return runFor(this.queue.assignments[index]!, await runsAround(this.queue.place));
  }
}

/** Whether a queue would carry on with a run. */
export function hasWorkLeft(known: KnownRun): boolean {
  const { run, closed } = known;
  if (closed || isRunning(known)) return false;
  const { end } = recordOf(known);
  if (!end || waitingRequests(run).length > 0) return true;
  return DEAD_ENDS.includes(end.kind) ? run.read(NOTES).trim() !== "" : !isFinished(end);
}

/** The exit code is that of the first run which is not finished, if there is one. */
function queueResultOf(
  rows: QueueRow[],
  { runs: all, notes }: { runs: KnownRun[]; notes: string[] },
): QueueResult {
  const runs = rows.map(queuedRunOf);
  const cautions = rows.flatMap(({ run }) =>
    run && !run.closed && discardedBeneath(run, all) || []
  );
  const codes = runs.map(({ exit, pull_request_error }) => pull_request_error ? EXIT.error : exit);
  const exit = codes.find((it) => it >= 128 && it !== EXIT.killed) ??
    codes.find((it) => it !== 0 && it !== EXIT.unproven) ?? codes.find(Boolean) ?? 0;
  return { exit, runs, notes: [...notes, ...cautions] };
}

function queuedRunOf({ assignment, run, ending, unpublished }: QueueRow): QueuedRun {
  const { name = null, state = "not started", branch = null, calls = 0, cost = null } =
    (run && runSummaryOf(run)) ?? {};
  const end = run && recordOf(run).end;
  return {
    ...{ name, state, objective: assignment.text, issue: assignment.issue?.number ?? null, branch },
    exit: ending?.exit ?? end?.exit ?? EXIT.stopped,
    reason: ending?.message ?? end?.reason ?? "",
    ...{ calls, cost, pull_request: (run && publishedFor(run)?.url) ?? null },
    pull_request_error: unpublished ?? null,
  };
}
