import type { EndingKind } from "../../loop/run/ending.ts";
import { recordOf, totalsOf } from "../../loop/view/open_record.ts";
import { findPlace, type KnownRun, loopFolder, runsAround } from "../../loop/workspace/find_run.ts";

/** One line of `loop list`. */
export interface RunSummary {
  name: string;
  /** What has become of its branch, or else the kind of its last ending, such as `done` or `stalled`. */
  state: "not started" | "running" | EndingKind | NonNullable<KnownRun["closed"]>;
  /** The exit code of its last start, if that has one. */
  exit: number | null;
  objective: string;
  branch: string | null;
  /** When it first started, in ISO 8601. */
  started: string;
  calls: number;
  /** In US dollars, if its agent reports that. */
  cost: number | null;
}

/** The runs of the loop in `dir`, and those on any branch of its repository, from the one that started last. */
export async function listRuns(dir: string): Promise<RunSummary[]> {
  const all = await runsAround(await findPlace(loopFolder(dir)));
  return all.flatMap((known) => runSummaryOf(known) ?? []);
}

/** Undefined for a run in the checkout whose start was refused, since it left nothing to act on. */
export function runSummaryOf(known: KnownRun): RunSummary | undefined {
  const { name, branch, closed, goal } = known;
  const { record, state, start, end } = recordOf(known);
  if (record.length === 0 && !branch) return undefined;
  const { calls, cost } = totalsOf(record);
  return {
    name,
    state: closed ?? (state === "ended" ? end!.kind : state),
    exit: end?.exit ?? null,
    objective: goal?.objective ?? start?.objective ?? "",
    branch: branch?.name ?? null,
    started: record[0]?.time ?? new Date(known.started).toISOString(),
    calls,
    cost,
  };
}
