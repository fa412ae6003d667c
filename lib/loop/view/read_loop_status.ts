import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { statOf } from "../../files/stat.ts";
import { LOCK, LOOP_SH, SHELF } from "../../loop_script/paths.ts";
import { readPlan } from "../plan/plan_file.ts";
import type { BranchCommands, EventOf } from "../run/events.ts";
import { warningsIn } from "../run/record.ts";
import type { RunFiles } from "../run/run_folder.ts";
import { hasShelved } from "../workspace/files/shelf.ts";
import { type FoundRun, planPathOf, type RunChoice } from "../workspace/find_run.ts";
import {
  type CallTotals,
  type End,
  type OpenRecord,
  openRecord,
  type TaskState,
  taskStates,
  totalsOf,
  workersIn,
} from "./open_record.ts";

const NOT_STARTED: Pick<OpenRecord, "record" | "state" | "end"> = {
  record: [],
  state: "not started",
  end: null,
};

/** The calls of one task, or of one other phase, in one cycle. */
interface CallGroup extends CallTotals {
  cycle: number;
  phase: string;
  task: string | null;
  title: string | null;
  /** Who worked on it, in order. */
  agents: string[];
}

/** Where a loop stands, over every start of the run. `loop status --json` prints it. */
export interface LoopStatus {
  /** The run's name. */
  run: string | null;
  /** `killed` is a run that is gone and never recorded its end. */
  state: OpenRecord["state"];
  pid: number | null;
  agent: string | null;
  /** The script that ran last. */
  script: string;
  objective: string | null;
  /** Set if the objective's text in the script has changed since. The state is then `not started`. */
  objective_changed: boolean;
  /** How many tasks it did at once. */
  jobs: number;
  /** The run's branch, and the folder that has its files. Both are null for a run in the checkout. */
  branch: string | null;
  worktree: string | null;
  /** How it ended, as in the record. */
  end: End | null;
  /** The git commands that `review`, `merge` and `discard` its branch. */
  commands: BranchCommands | null;
  /** Why its branch is gone, if it is. */
  closed: NonNullable<FoundRun["closed"]> | null;
  /** The current plan. It is empty between cycles, and while the plan cannot be read. */
  tasks: TaskState[];
  /** The last gate that ran in each cycle, or the audit or review that sent its work back. */
  gates: { cycle: number; gate: string; outcome: string; reason: string }[];
  /** What each task used, and then all together: `calls`, `seconds`, `tokens` and `cost`. */
  work: CallGroup[];
  total: CallTotals;
  /** All that was noticed on the way, and deserves a person's eye. */
  warnings: string[];
}

/** Reads the state of the run that is chosen, or else of the latest of `folder`. It changes nothing. */
export async function readLoopStatus(folder: string, choice: RunChoice = {}): Promise<LoopStatus> {
  const opened = await openRecord(folder, choice);
  const { dir, run, isRunning: running, start } = opened;
  // A run that is asked for by name is shown, whatever the checkout's script has gone on to.
  const isNamed = (choice.run ?? choice.branch ?? "HEAD") !== "HEAD";
  const changed = !running && !isNamed && start !== undefined &&
    await hasNewObjective(start, { ...opened, dir: folder });
  const { record: entries, state, end } = changed ? NOT_STARTED : opened;
  const cycle = entries.findLast((event) => "cycle" in event)?.cycle;
  const calls = entries.filter((entry) => entry.type === "call");
  const gates = entries.filter((entry) => entry.type === "gate" || entry.type === "audit")
    .filter(({ type, outcome }) => type === "gate" || outcome !== "passed");
  const lastGates = new Map(gates.map((gate) => [gate.cycle, gate]));
  const work = Map.groupBy(calls, ({ cycle, phase, task }) => `${cycle} ${phase} ${task}`);
  return {
    run: start && !changed ? opened.name! : null,
    state,
    pid: running && Number(run?.read(LOCK)) || null,
    agent: start?.agent ?? null,
    script: start?.script || LOOP_SH,
    objective: !changed && start?.objective || null,
    objective_changed: changed,
    jobs: start?.jobs ?? 1,
    branch: opened.branch?.name ?? null,
    worktree: opened.branch ? (exists(dir) ? dir : run?.dir ?? null) : null,
    end,
    commands: opened.commands,
    closed: opened.closed ?? null,
    tasks: changed
      ? []
      : taskStates(readPlan(planPathOf(opened)).tasks, { record: entries, cycle }),
    gates: [...lastGates.values()]
      .map(({ cycle, phase, outcome, reason }) => ({ cycle, gate: phase, outcome, reason })),
    work: [...work.values()].map((group) => {
      const { cycle, phase, task, title } = group[0]!;
      return { cycle, phase, task, title, agents: workersIn(group), ...totalsOf(group) };
    }),
    total: totalsOf(calls),
    warnings: [
      ...run && !running && !end ? shelfWarning(run) : [],
      ...warningsIn(entries).messages,
    ],
  };
}

/** After a kill during an audit, some files are missing from the project, and a person should know. */
function shelfWarning(run: RunFiles): string[] {
  if (!hasShelved(run)) return [];
  const shelf = shownPath(run.path(SHELF));
  return [`Some of the agent's files are set aside in ${shelf}. The next start puts them back.`];
}

/** Compares the script's definition of its objective with the one that it had at a start. */
async function hasNewObjective(
  { script, script_copy }: EventOf<"start">,
  { run, dir, started }: FoundRun,
): Promise<boolean> {
  // After `loop resume`, the script may be another run's, and yet is not news.
  if (Number(statOf(join(dir, script))?.mtime) < started!) return false;
  try {
    const [now, then] = [readText(join(dir, script)), readText(run!.path(script_copy))];
    if (now === then) return false;
    const { outline } = await import("../../loop_script/bash/outline.ts");
    const objectiveIn = (source = ""): string =>
      outline(source).statements.filter(({ name }) =>
        name === "KEY_OBJECTIVE" || name === "gen_objective"
      )
        .map(({ from, to }) => source.slice(from, to)).join("\n");
    return objectiveIn(now) !== objectiveIn(then);
  } catch (error) {
    // The script may be gone, or half edited.
    if (error instanceof InputError) return false;
    throw error;
  }
}
