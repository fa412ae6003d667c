// Gathers the parts of a run, once its folder is locked, and clears up after a run that was killed.
import type { Clock } from "../engines/process/clock.ts";
import type { Repository } from "../files/git.ts";
import { RECORD } from "../loop_script/paths.ts";
import type { Agents } from "./agent/agents.ts";
import { Allowance } from "./agent/allowance.ts";
import { Baseline } from "./baseline/baseline.ts";
import { Copies } from "./baseline/copies.ts";
import { Shelf } from "./baseline/shelf.ts";
import type { Branch } from "./branch/branch.ts";
import { Ending, EXIT } from "./run/ending.ts";
import type { LoopEvent } from "./run/events.ts";
import type { Work } from "./git/work.ts";
import { readChecklistAtPlan, takeImported } from "./plan/take_imported.ts";
import { emitter, latestRunIn, warningsIn } from "./run/record.ts";
import type { Run } from "./run.ts";
import type { OpenScript } from "./script/open_script.ts";
import type { Settings } from "./script/settings.ts";
import type { Claim } from "./workspace/claim_workspace.ts";
import { LoopState } from "./run/state.ts";
import { PlanFile, refuseBrokenPlan, refuseForeignPlan } from "./plan/plan_file.ts";
import { ProtectedPaths } from "./watch/patterns.ts";
import { Progress } from "./watch/progress.ts";
import { Protection } from "./watch/protection.ts";
import { Tree } from "./watch/tree.ts";

/** A run that has passed every check that needs no lock. */
export interface Prepared extends OpenScript {
  settings: Settings;
  agents: Agents;
  maxCalls: number;
  repository?: Repository;
  branch?: Branch;
  work?: Work;
  signal?: AbortSignal;
  clock: Clock;
  onEvent?(event: LoopEvent): void;
}

/** The run, or the ending of one that may not start because the last one changed a protected file. */
export async function openRun(
  prepared: Prepared & { checkout: string },
  { files, planAtKill }: Claim,
): Promise<Run | Ending> {
  const { hooks: { dir }, script, settings, repository, branch, clock, onEvent } = prepared;
  const warnings = warningsIn(latestRunIn(files.read(RECORD)));
  const emit = emitter({ files, warnings, clock, onEvent });
  const say = (message: string): void => emit({ type: "notice", message });
  const plan = new PlanFile(files, say);
  await refuseForeignPlan(dir, "start");
  if (planAtKill) plan.repair(planAtKill);

  const tree = new Tree(dir);
  const copies = new Copies(dir, repository);
  const shelf = new Shelf({ files, tree, copies, emit });
  shelf.putBack();

  const protection = new Protection(files, tree);
  const changed = settings.LOOP_ACCEPT_CHANGES
    ? []
    : protection.changed().filter((path) => !branch?.refreshed.has(path));
  if (changed.length > 0) {
    protection.keepOnlyChanged();
    const reason = "Cannot start: protected files changed in the last run.";
    return new Ending(EXIT.tampered, reason, protection.describe(changed));
  }
  await readChecklistAtPlan(plan, { files, say });
  refuseBrokenPlan(plan, "start");

  const protectedPaths = await ProtectedPaths.ofScript(tree, script);
  const state = await LoopState.open(files, prepared);
  const imported = takeImported(prepared.checkout, { files, plan, state });
  const work = prepared.work ??
    (settings.LOOP_COMMIT ? await workInCheckout(prepared, state) : undefined);
  return {
    ...prepared,
    files,
    localFiles: files,
    plan,
    emit,
    warnings,
    copies,
    shelf,
    protection,
    protectedPaths,
    state,
    imported,
    work,
    baseline: new Baseline({ files, tree, copies, repository, protectedPaths }),
    progress: new Progress(tree, repository),
    allowance: new Allowance({ ...prepared, dir, emit }),
  };
}

/** For `LOOP_COMMIT=1`. Most runs commit nothing, and need not load this. */
async function workInCheckout({ repository, hooks }: Prepared, state: LoopState): Promise<Work> {
  const [{ Git }, { Work }] = await Promise.all([import("./git/git.ts"), import("./git/work.ts")]);
  const work = new Work(new Git(repository!, hooks.shell));
  await work.begin();
  if (!state.resumed) work.forgetChanged();
  return work;
}
