// Gathers the parts of a run, once its workspace is locked, and clears up after a run that was killed.
import { shownPath } from "../files/shown_path.ts";
import { PROGRESS, RECORD } from "../loop_script/paths.ts";
import { Allowance } from "./agent/allowance.ts";
import { Baseline } from "./baseline/baseline.ts";
import { Copies } from "./baseline/copies.ts";
import { Shelf } from "./baseline/shelf.ts";
import type { Work } from "./git/work.ts";
import { PlanFile, refuseBrokenPlan, refuseForeignPlan } from "./plan/plan_file.ts";
import { readChecklistAtPlan, takeImported } from "./plan/take_imported.ts";
import type { Prepared } from "./prepare_run.ts";
import type { Run } from "./run.ts";
import { Ending } from "./run/ending.ts";
import type { LoopEvent } from "./run/events.ts";
import type { HandOff } from "./run/hand_off.ts";
import { Inbox } from "./run/inbox.ts";
import { openRecorder, type Recorder } from "./run/record.ts";
import { infoOf } from "./run/run_folder.ts";
import { RunState } from "./run/state.ts";
import type { OpenScript } from "./script/open_script.ts";
import { Journal } from "./view/journal.ts";
import { ProtectedPaths } from "./watch/patterns.ts";
import { Progress } from "./watch/progress.ts";
import { Protection } from "./watch/protection.ts";
import { Tree } from "./watch/tree.ts";
import type { Claim } from "./workspace/claim_workspace.ts";

/** The parts that write to a run's folder. */
type Stored =
  & Recorder
  & Pick<Run, "folder" | "handOff" | "plan" | "copies" | "shelf" | "protection">;

/** The run, or the ending of one that may not start because the last one changed a protected file. */
export async function openRun(
  prepared: Prepared & { checkout: string },
  claim: Claim,
): Promise<Run | Ending> {
  const { hooks: { dir, name }, script, settings, repository, checkout } = prepared;
  const tree = new Tree(dir);
  await refuseForeignPlan(dir, "start");
  const chosen = chooseRun(claim, { ...prepared, tree });
  if (chosen instanceof Ending) return chosen;

  const { stored, carriesOn, superseded } = chosen;
  const { folder, handOff, plan, copies, emit } = stored;
  const state = new RunState(folder);
  await readChecklistAtPlan(plan, { handOff, say: (message) => emit({ type: "notice", message }) });
  refuseBrokenPlan(dir, "start");
  const protectedPaths = await ProtectedPaths.ofScript(tree, script);
  const isTaken = state.now.has_baseline;
  const baseline = new Baseline({ folder, tree, copies, repository, protectedPaths }, { isTaken });

  // Runs are ordered by this time, so it must not go back with the clock.
  const started = Math.max(Date.now(), infoOf(folder).started);
  folder.updateInfo({ goal: { script: name, objective: script.objective }, started });
  handOff.sync();
  const resumed = carriesOn || plan.isTakenUp;
  const imported = takeImported(checkout, { handOff, plan, state });
  const inbox = new Inbox(folder, { workspace: dir, checkout });
  const commitsHere = settings.LOOP_COMMIT && !prepared.work;
  return {
    ...prepared,
    ...stored,
    state,
    inbox,
    protectedPaths,
    baseline,
    opening: { resumed, superseded, imported },
    work: commitsHere ? await workInCheckout(prepared, resumed) : prepared.work,
    progress: new Progress(tree, repository),
    allowance: new Allowance({ ...prepared, inbox, emit }),
  };
}

/** Clears up after the workspace's last run. Then that one carries on, or the next begins. */
function chooseRun(
  claim: Claim,
  prepared: Prepared & { tree: Tree },
): Ending | { stored: Stored; carriesOn: boolean; superseded?: string } {
  const last = storedIn(claim.handOff, prepared);
  if (claim.wasKilled && claim.isResumable) last.plan.repair();
  last.shelf.putBack();
  const refusal = !prepared.settings.LOOP_ACCEPT_CHANGES && refusalOfChanges(last, prepared);
  if (refusal) return refusal;

  const superseded = claim.isResumable ? supersede(last, prepared) : undefined;
  const carriesOn = claim.isResumable && !superseded;
  const isBlank = !last.folder.has(RECORD) && !last.folder.has(PROGRESS);
  if (carriesOn || isBlank) return { stored: last, carriesOn };
  const stored = storedIn(claim.nextRun(prepared.script.objective), prepared);
  return { stored, carriesOn, superseded };
}

function storedIn(handOff: HandOff, { tree, clock, onEvent }: Prepared & { tree: Tree }): Stored {
  const { dir, folder } = handOff;
  const journal = new Journal(folder);
  const tell = (event: LoopEvent): void => {
    onEvent?.(event);
    journal.note(event);
  };
  const recorder = openRecorder(folder, { clock, onEvent: tell });
  const copies = new Copies(dir, folder);
  return {
    ...recorder,
    folder,
    handOff,
    copies,
    plan: new PlanFile(handOff, { say: (message) => recorder.emit({ type: "notice", message }) }),
    shelf: new Shelf({ folder, tree, copies, warn: recorder.warn }),
    protection: new Protection(folder, tree),
  };
}

function refusalOfChanges({ protection }: Stored, { branch }: Prepared): Ending | undefined {
  const changed = protection.changed().filter((path) => !branch?.refreshed.has(path));
  if (changed.length === 0) return;
  protection.keepOnlyChanged();
  const reason = "Cannot start: protected files changed in the last run.";
  return new Ending("tampered", reason, protection.describe(changed));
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
  const archive = plan.isTakenUp && new RunState(folder).endCycle(plan, "_superseded");
  if (handOff.read(PROGRESS)) {
    handOff.addProgress(`\n${change}. The notes above are from before that.\n`);
  }
  const where = archive ? ` The old plan is ${shownPath(folder.path(archive))}` : "";
  return `${change}, so this run plans afresh.${where}`;
}

/** For `LOOP_COMMIT=1`. Most runs commit nothing, and need not load this. */
async function workInCheckout({ repository, hooks }: Prepared, resumed: boolean): Promise<Work> {
  const [{ Git }, { Work }] = await Promise.all([import("./git/git.ts"), import("./git/work.ts")]);
  const work = new Work(new Git(repository!, hooks.shell));
  await work.begin();
  if (!resumed) work.forgetChanged();
  return work;
}
