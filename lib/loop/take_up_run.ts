// Which run a start carries on with, if any, and from what point.
import { shownPath } from "../files/shown_path.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";
import { PLAN, PROGRESS, RECORD } from "../loop_script/paths.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { noteOtherMarks } from "./agent/recorded_call.ts";
import { faultsOf } from "./plan/parse_plan.ts";
import { PlanFile, readPlan } from "./plan/plan_file.ts";
import type { Prepared } from "./prepare_run.ts";
import type { LoopEvent } from "./run/events.ts";
import type { HandOff } from "./run/hand_off.ts";
import { putNotesAway } from "./run/inbox.ts";
import { type Entry, mendRecord, openRecorder, type Recorder } from "./run/record.ts";
import { infoOf, RunFolder } from "./run/run_folder.ts";
import { archiveOf, readState, RunState } from "./run/state.ts";
import { Journal } from "./view/journal.ts";
import type { Claim } from "./workspace/claim_workspace.ts";

/** Ends the name of a plan that was left for another objective. */
const SUPERSEDED = "_superseded";

/** The parts that write to a run's folder, and its events so far. */
export interface Stored extends Recorder {
  folder: RunFolder;
  handOff: HandOff;
  plan: PlanFile;
  record: Entry[];
}

/** Opens those parts. The caller holds the run's lock. */
export function storedIn(
  { handOff, record }: Pick<Claim, "handOff" | "record">,
  { clock, secrets, onEvent }: Pick<Prepared, "clock" | "onEvent"> & { secrets: Secrets },
): Stored {
  const { folder } = handOff;
  const journal = new Journal(folder);
  const tell = (event: LoopEvent): void => {
    onEvent?.(event);
    journal.note(event);
  };
  const recorder = openRecorder(folder, { record, clock, secrets, onEvent: tell });
  const say = (message: string): void => recorder.emit({ type: "notice", message });
  return { ...recorder, record, folder, handOff, plan: new PlanFile(handOff, { say }) };
}

/** The workspace's `last` run, or an earlier one that was asked for, or a new one if the work is new. */
export async function takeUp(
  last: Stored,
  start: Prepared & { claim: Claim; secrets: Secrets },
): Promise<{ stored: Stored; carriesOn: boolean; superseded?: string }> {
  const { claim, known, isOwnScript } = start;
  if (known?.replacedBy && known.run instanceof RunFolder) {
    if (claim.isResumable) last.plan.putAway();
    if (readState(last.folder).question) await putNotesAway(last.handOff);
    const handOff = await claim.passTo(known.run);
    handOff.sync();
    return { stored: storedIn({ handOff, record: mendRecord(known.run) }, start), carriesOn: true };
  }
  const superseded = claim.isResumable ? supersede(last, start) : undefined;
  if (!superseded && (claim.isResumable || isOwnScript)) {
    // Its output/ may have been deleted.
    if (!claim.isResumable) last.handOff.sync();
    return { stored: last, carriesOn: true };
  }
  const isBlank = !last.folder.has(RECORD) && !last.folder.has(PROGRESS);
  const stored = isBlank ? last : storedIn({ handOff: await claim.passTo(), record: [] }, start);
  return { stored, carriesOn: false, superseded };
}

/**
 * Takes up the last plan again, if none has followed it, and it was superseded or its gates may now
 * pass. Returns whether those gates are to be tried first.
 */
export function reopenLastCycle(
  { folder, plan, record }: Stored,
  { state, carriesOn }: { state: RunState; carriesOn: boolean },
): boolean {
  if (plan.exists) return false;
  const check = record.findLast(({ type }) => ["gate", "audit", "request"].includes(type));
  const hasFailed = carriesOn && check?.type === "gate" && check.outcome !== "passed";
  const cycle = state.now.cycle - 1;
  const archive = archiveOf(folder, cycle);
  const last = readPlan(folder.path(archive));
  const isWanted = archive.includes(SUPERSEDED)
    ? last.faults.length === 0
    : hasFailed && !faultsOf(last);
  if (!isWanted) return false;
  // While its archive is there, a cycle counts as over. So a kill between these two changes nothing.
  state.update({ cycle });
  plan.takeBack(archive);
  return hasFailed;
}

/** A call is for the first open task of the plan that the run's folder has from before it. */
export function settleKilledCall({ folder, plan, emit }: Stored): void {
  const before = readPlan(folder.path(PLAN));
  const own = before.tasks.find((task) => !task.passes);
  plan.repair();
  if (!own || !plan.exists) return;
  // A task that is gone may have been deleted by the person, since the kill.
  const left = new Set(plan.tasks.map(({ id }) => id));
  const tasks = before.tasks.filter(({ id }) => left.has(id));
  const settled = plan.settle({ ...before, tasks }, { task: own });
  if (settled.damage) emit({ type: "notice", message: settled.damage });
  noteOtherMarks({ state: new RunState(folder), emit }, settled);
}

/** If the last run was for other work, takes its plan out of output/, and returns what to tell the person. */
function supersede(
  { folder, handOff, plan }: Stored,
  { hooks, script }: OpenScript,
): string | undefined {
  const { goal } = infoOf(folder);
  if (!goal || (goal.script === hooks.name && goal.objective === script.objective)) return;
  const change = goal.script === hooks.name
    ? "The objective has changed"
    : `The last run was of ${goal.script}`;
  const archive = plan.isTakenUp && new RunState(folder).endCycle(plan, SUPERSEDED);
  if (handOff.read(PROGRESS)) {
    handOff.addProgress(`\n${change}. The notes above are from before that.\n`);
  }
  const where = archive ? ` The old plan is ${shownPath(folder.path(archive))}` : "";
  return `${change}, so this run plans afresh.${where}`;
}
