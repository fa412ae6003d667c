// Gathers the parts of a run, once its workspace is locked, and clears up after a run that was killed.
import { shownPath } from "../files/shown_path.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";
import { MAX_CALLS } from "../loop_script/hooks/settings.ts";
import { PLAN, PROGRESS, RECORD } from "../loop_script/paths.ts";
import { Allowance } from "./agent/allowance.ts";
import { noteTakenBack } from "./agent/recorded_call.ts";
import { faultsOf } from "./plan/parse_plan.ts";
import { PlanFile, readPlan, refuseBrokenPlan, refuseForeignPlan } from "./plan/plan_file.ts";
import { adoptPlan, readChecklistAtPlan, takeImported } from "./plan/take_imported.ts";
import type { Prepared } from "./prepare_run.ts";
import { Baseline } from "./proof/baseline.ts";
import { Ending } from "./run/ending.ts";
import type { LoopEvent } from "./run/events.ts";
import { Inbox } from "./run/inbox.ts";
import { mendRecord, openRecorder, type Recorder } from "./run/record.ts";
import { type Branch, infoOf, RunFolder } from "./run/run_folder.ts";
import { archiveOf, RunState } from "./run/state.ts";
import type { Warning } from "./run/warnings.ts";
import type { BuildContext } from "./tasks/build_context.ts";
import { Journal } from "./view/journal.ts";
import type { Entered } from "./workspace/branch/enter_branch.ts";
import type { Claim } from "./workspace/claim_workspace.ts";
import { FileTree } from "./workspace/files/file_tree.ts";
import { putBackShelved } from "./workspace/files/shelf.ts";
import { ProtectedFiles } from "./workspace/protection/protected_files.ts";
import { ProtectedPaths } from "./workspace/protection/protected_paths.ts";
import { openCheckout, openCommittingCheckout } from "./workspace/workspace.ts";

/** Ends the name of a plan that was left for another objective. */
const SUPERSEDED = "_superseded";

/** A run that is ready to begin. */
export interface OpenRun extends Prepared, Omit<BuildContext, "baseline" | "protection"> {
  maxCalls: number;
  /** The baseline that is saved, which may be that of the workspace's last run. */
  lastBaseline?: Baseline;
  /** How this start found things, with what to tell the person. */
  opening: {
    resumed: boolean;
    retriesGate: boolean;
    superseded?: string;
    imported?: string;
    warning?: Warning;
  };
}

/** The parts that write to a run's folder. */
type Stored = Recorder & Pick<OpenRun, "folder" | "handOff" | "plan"> & Pick<Claim, "record">;

interface Options {
  claim: Claim;
  branch?: Branch;
  /** Closes what is opened here, before the claim ends. */
  held: DisposableStack;
  /** Ends the run, once it has begun. */
  signal: AbortSignal;
}

/** The run, or the ending of one that may not start because the last one changed a protected file. */
export async function openRun(prepared: Prepared, options: Options): Promise<OpenRun | Ending> {
  const { settings, git, known, isOwnScript, hooks: { dir: checkout } } = prepared;
  const { claim, signal } = options;
  const { dir } = claim.handOff;
  const last = storedIn(claim, prepared);
  putBackShelved(dir, last);
  const entered = await enter(prepared, options);
  const { hooks, script } = entered ?? prepared;

  await refuseForeignPlan(dir, "start");
  if (claim.wasKilled && claim.isResumable) settleKilledCall(last);
  const refusal = !settings.LOOP_ACCEPT_CHANGES && refusalOfChanges(last, entered?.refreshed);
  if (refusal) return refusal;

  // An earlier run of this workspace is taken up again only if it was asked for.
  const earlier = known?.replacedBy && known.run instanceof RunFolder ? known.run : undefined;
  const superseded = claim.isResumable && !earlier ? supersede(last, { hooks, script }) : undefined;
  const carriesOn = !superseded && (claim.isResumable || isOwnScript || earlier !== undefined);
  const isBlank = !last.folder.has(RECORD) && !last.folder.has(PROGRESS);
  if (earlier && claim.isResumable) last.plan.putAway();
  const stored = !earlier && (carriesOn || isBlank) ? last : storedIn(
    { handOff: await claim.passTo(earlier), record: earlier ? mendRecord(earlier) : [] },
    prepared,
  );
  if (carriesOn) stored.handOff.sync();
  const { folder, handOff, plan, emit } = stored;
  const state = new RunState(folder);
  await readChecklistAtPlan(plan, { handOff, say: (message) => emit({ type: "notice", message }) });
  refuseBrokenPlan(dir, "start");

  const resumed = carriesOn || plan.isTakenUp;
  const workspace = entered
    ? await entered.worktreeFor(folder)
    : settings.LOOP_COMMIT && git
    ? await openCommittingCheckout(dir, { git, folder, resumed })
    : openCheckout(dir, { git, folder });
  const protectedPaths = await ProtectedPaths.ofScript(workspace.files.disk, script);
  const isTaken = state.now.has_baseline;
  const lastBaseline = await Baseline.read({ folder, workspace, protectedPaths }, isTaken);

  // Runs are ordered by this time, so it must not go back with the clock.
  const started = Math.max(Date.now(), infoOf(folder).started);
  folder.updateInfo({ goal: { script: hooks.name, objective: script.objective }, started });
  handOff.sync();
  const imported = takeImported(checkout, { handOff, plan, state });
  const lastCheck = stored.record.findLast((it) => it.type === "gate" || it.type === "audit");
  const hasFailed = carriesOn && lastCheck?.type === "gate" && lastCheck.outcome !== "passed";
  const retriesGate = reopenLastCycle({ folder, plan, state }, { hasFailed }) && hasFailed;
  const maxCalls = prepared.maxCalls ?? MAX_CALLS + (state.isPlanImported ? plan.open.length : 0);
  const inbox = await Inbox.open(folder, { workspace: dir, checkout });
  return {
    ...{ ...prepared, ...stored, hooks, script, state, inbox, signal },
    ...{ workspace, protectedPaths, lastBaseline, maxCalls },
    opening: { resumed, retriesGate, superseded, imported, warning: entered?.warning },
    allowance: new Allowance({ ...prepared, maxCalls, inbox, emit, signal }),
    cycle: { hasProgressed: false, repeats: 0 },
  };
}

/** Moves into the branch's worktree, if the run has one. */
async function enter(
  original: Prepared,
  { claim, branch, held }: Options,
): Promise<Entered | undefined> {
  const { git: checkout, hooks, signal, onEvent } = original;
  if (!branch || !checkout) return undefined;
  const { enterBranch } = await import("./workspace/branch/enter_branch.ts");
  const say = (message: string): void => onEvent?.({ type: "notice", message });
  const ruleFiles = original.agents.all.flatMap(({ adapter }) => adapter.ruleFiles ?? []);
  const options = { checkout, original, ruleFiles, claim, held, say, signal };
  const entered = await enterBranch(branch, options);
  const { repository } = checkout;
  if (!claim.isResumable && !original.isOwnScript) {
    adoptPlan(hooks.dir, { dir: entered.hooks.dir, repository, say });
  }
  return entered;
}

function storedIn(
  { handOff, record }: Pick<Claim, "handOff" | "record">,
  { clock, onEvent }: Prepared,
): Stored {
  const { folder } = handOff;
  const journal = new Journal(folder);
  const tell = (event: LoopEvent): void => {
    onEvent?.(event);
    journal.note(event);
  };
  const recorder = openRecorder(folder, { record, clock, onEvent: tell });
  const say = (message: string): void => recorder.emit({ type: "notice", message });
  return { ...recorder, record, folder, handOff, plan: new PlanFile(handOff, { say }) };
}

/** Takes up the last plan again, if none has followed it, and it was superseded or its gates may now pass. */
function reopenLastCycle(
  { folder, plan, state }: Pick<OpenRun, "folder" | "plan" | "state">,
  { hasFailed }: { hasFailed: boolean },
): boolean {
  const cycle = state.now.cycle - 1;
  const archive = archiveOf(folder, cycle);
  const last = readPlan(folder.path(archive));
  const isWanted = archive.includes(SUPERSEDED)
    ? last.faults.length === 0
    : hasFailed && !faultsOf(last);
  if (plan.exists || !isWanted) return false;
  plan.replace(last);
  folder.remove(archive);
  state.update({ cycle });
  return true;
}

/** A call is for the first open task of the plan that the run's folder has from before it. */
function settleKilledCall({ folder, plan, emit }: Stored): void {
  const before = readPlan(folder.path(PLAN));
  const own = before.tasks.find((task) => !task.passes);
  plan.repair();
  if (own) noteTakenBack({ state: new RunState(folder), emit }, plan.takeBackMarks(before, own));
}

/** `refreshed` are the files that this start has copied from the checkout. */
function refusalOfChanges({ handOff }: Stored, refreshed: string[] = []): Ending | undefined {
  const guarded = new ProtectedFiles(new FileTree(handOff.dir), handOff.folder);
  const changed = guarded.keepOnlyChanged().filter((path) => !refreshed.includes(path));
  const reason = "Cannot start: protected files changed in the last run.";
  if (changed.length > 0) return new Ending("tampered", reason, guarded.describe(changed));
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
