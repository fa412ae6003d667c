// Gathers the parts of a run, once its workspace is locked.
import { MAX_CALLS } from "../loop_script/hooks/settings.ts";
import { unpublished } from "../secrets/find_secrets.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { Allowance, Budget } from "./agent/allowance.ts";
import { refuseBrokenPlan, refuseForeignPlan } from "./plan/plan_file.ts";
import { adoptPlan, readChecklistAtPlan, takeImported } from "./plan/take_imported.ts";
import type { Prepared } from "./prepare_run.ts";
import { Baseline } from "./proof/baseline/baseline.ts";
import { Ending } from "./run/ending.ts";
import { Inbox } from "./run/inbox.ts";
import { addRequest } from "./run/requests.ts";
import { type Branch, infoOf } from "./run/run_folder.ts";
import { readState, RunState } from "./run/state.ts";
import type { Warning } from "./run/warnings.ts";
import { reopenLastCycle, settleKilledCall, type Stored, storedIn, takeUp } from "./take_up_run.ts";
import type { BuildContext } from "./tasks/build_context.ts";
import type { Entered } from "./workspace/branch/enter_branch.ts";
import type { Claim } from "./workspace/claim_workspace.ts";
import type { CleanCheckout } from "./workspace/clean/clean_checkout.ts";
import { FileTree } from "./workspace/files/file_tree.ts";
import { putBackShelved } from "./workspace/files/shelf.ts";
import { ProtectedFiles } from "./workspace/protection/protected_files.ts";
import { ProtectedPaths } from "./workspace/protection/protected_paths.ts";
import { Turns } from "./workspace/second_try.ts";
import type { Needs } from "./workspace/set_up/needs.ts";
import { isWorktree, openCheckout, openCommittingCheckout } from "./workspace/workspace.ts";

/** A run that is ready to begin. */
export interface OpenRun extends Prepared, Omit<BuildContext, "baseline" | "protection"> {
  maxCalls: number;
  /** The events of its earlier starts. */
  record: Stored["record"];
  clean?: CleanCheckout;
  /** The baseline that is saved, which may be that of the workspace's last run. */
  lastBaseline?: Baseline;
  /** How this start found things, with what to tell the person. */
  opening: {
    resumed: boolean;
    retriesGate: boolean;
    superseded?: string;
    imported?: string;
    warnings: Warning[];
  };
}

interface LockedRun {
  claim: Claim;
  /** Set for a run on a branch. */
  onBranch?: { branch: Branch; needs: Needs };
  /** Closes what is opened here, before the claim ends. */
  held: DisposableStack;
  /** Ends the run, once it has begun. */
  signal: AbortSignal;
}

/** The run, or the ending of one that may not start because the last one changed a protected file. */
export async function openRun(prepared: Prepared, options: LockedRun): Promise<OpenRun | Ending> {
  const { settings, git, assignment, request, queue, hooks: { dir: checkout } } = prepared;
  const { claim, onBranch, held, signal } = options;
  const { dir } = claim.handOff;
  const { secrets, first_commit } = await secretsOf(prepared, options);
  const last = storedIn(claim, { ...prepared, secrets });
  putBackShelved(dir, last);
  const entered = await enter(prepared, options);
  const { hooks, script } = entered ?? prepared;

  await refuseForeignPlan(dir, "start");
  if (claim.wasKilled && claim.isResumable) settleKilledCall(last);
  const refusal = !settings.LOOP_ACCEPT_CHANGES && refusalOfChanges(last, entered?.refreshed);
  if (refusal && request) refusal.message += " Your request is not kept, so give it again.";
  if (refusal) return refusal;

  const { stored, carriesOn, superseded } = await takeUp(last, {
    ...prepared,
    hooks,
    script,
    secrets,
    claim,
  });
  const { folder, handOff, plan, emit } = stored;
  const state = new RunState(folder);
  if (!state.now.first_commit) state.update({ first_commit });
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
  const lastBaseline = await Baseline.read({ folder, workspace, protectedPaths }, { isTaken });

  // Runs are ordered by this time, so it must not go back with the clock.
  const started = Math.max(Date.now(), infoOf(folder).started);
  folder.updateInfo({ goal: { script: hooks.name, objective: script.objective }, started });
  if (assignment) {
    folder.updateInfo({ assignment: { ...infoOf(folder).assignment, ...assignment } });
  }
  if (request) addRequest(folder, request);
  handOff.sync();
  // A plan in the checkout is for the run that the person starts next by itself.
  const imported = queue || request ? undefined : takeImported(checkout, { handOff, plan, state });
  const retriesGate = reopenLastCycle(stored, { state, carriesOn });
  const maxCalls = prepared.maxCalls ?? MAX_CALLS + (state.isPlanImported ? plan.open.length : 0);
  const inbox = await Inbox.open(folder, { workspace: dir, checkout, stop: queue?.stop });
  const budget = queue?.budget ?? new Budget(settings.LOOP_BUDGET_USD);
  const clean = onBranch && held.use(
    new (await import("./workspace/clean/clean_checkout.ts")).CleanCheckout(onBranch),
  );
  return {
    ...{ ...prepared, ...stored, hooks, script, state, inbox, secrets, signal },
    sandbox: isWorktree(workspace)
      ? prepared.sandbox.in(workspace.git.repository)
      : prepared.sandbox,
    ...{ workspace, clean, protectedPaths, lastBaseline, maxCalls, turns: new Turns() },
    opening: { resumed, retriesGate, superseded, imported, warnings: entered?.warnings ?? [] },
    allowance: new Allowance({ ...prepared, folder, budget, maxCalls, inbox, emit, signal }),
    cycle: { hasProgressed: false, repeats: 0 },
  };
}

/**
 * The secrets that no commit of the person's has. In their checkout an agent can commit too, so there
 * the commit counts that the run first started from.
 */
async function secretsOf(
  { possibleSecrets, git, hooks: { dir } }: Prepared,
  { claim, onBranch }: LockedRun,
): Promise<{ secrets: Secrets; first_commit: string }> {
  const saved = claim.isResumable && readState(claim.handOff.folder).first_commit;
  const first_commit = saved || (git && possibleSecrets.length > 0 ? await git.idOf("HEAD") : "");
  const commits = onBranch
    ? ["HEAD", `refs/heads/${onBranch.branch.name}`]
    : [first_commit].filter(Boolean);
  return { first_commit, secrets: await unpublished(possibleSecrets, { dir, commits }) };
}

/** Moves into the branch's worktree, if the run has one. */
async function enter(
  original: Prepared,
  { claim, onBranch, held }: LockedRun,
): Promise<Entered | undefined> {
  if (!onBranch) return undefined;
  const [{ branch, needs }, { isOwnScript, hooks, signal, onEvent }] = [onBranch, original];
  const { enterBranch } = await import("./workspace/branch/enter_branch.ts");
  const say = (message: string): void => onEvent?.({ type: "notice", message });
  const ruleFiles = original.agents.ruleFiles;
  const options = { needs, isOwnScript, ruleFiles, claim, held, say, signal };
  const entered = await enterBranch(branch, options);
  const { repository } = needs.checkout;
  if (!claim.isResumable && !isOwnScript && !original.queue) {
    adoptPlan(hooks.dir, { dir: entered.hooks.dir, repository, say });
  }
  return entered;
}

/** `refreshed` are the files that this start has copied from the checkout. */
function refusalOfChanges({ handOff }: Stored, refreshed: string[] = []): Ending | undefined {
  const guarded = new ProtectedFiles(new FileTree(handOff.dir), handOff.folder);
  const changed = guarded.keepOnlyChanged().filter((path) => !refreshed.includes(path));
  const reason = "Cannot start: protected files changed in the last run.";
  if (changed.length > 0) return new Ending("tampered", reason, guarded.describe(changed));
}
