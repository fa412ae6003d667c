// How the runs of a queue stand.
import { type Ending, EXIT } from "../../loop/run/ending.ts";
import type { Assignment } from "../../loop/run/run_folder.ts";
import { recordOf, standingOf } from "../../loop/view/open_record.ts";
import type { KnownRun } from "../../loop/workspace/find_run.ts";
import { publishedFor } from "../github/pull_request.ts";
import { type RunSummary, summaryOf } from "../runs/list_runs.ts";
import { discardedBeneath } from "../runs/stacks.ts";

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
  /** It is 0 only if that of every run is. */
  exit: number;
  runs: QueuedRun[];
  /** What was left out of the queue and why, and what else to know. */
  notes: string[];
}

/** What went wrong for one run that its own record does not tell. */
export interface Mishap {
  /** Why it did not start. */
  ending?: Ending;
  unpublished?: string;
}

type Row = Mishap & { assignment: Assignment; run?: KnownRun };

/** The exit code is that of the first run which is not finished, if there is one. */
export function resultOf(
  rows: Row[],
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

function queuedRunOf({ assignment, run, ending, unpublished }: Row): QueuedRun {
  const { name = null, state = "not started", branch = null, calls = 0, cost = null } =
    (run && summaryOf(run)) ?? {};
  const end = run && standingOf(recordOf(run)).end;
  return {
    ...{ name, state, objective: assignment.text, issue: assignment.issue?.number ?? null, branch },
    exit: ending?.exit ?? end?.exit ?? EXIT.stopped,
    reason: ending?.message ?? end?.reason ?? "",
    ...{ calls, cost, pull_request: (run && publishedFor(run)?.url) ?? null },
    pull_request_error: unpublished ?? null,
  };
}
