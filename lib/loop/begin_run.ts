// What a start does before its first cycle.
import { codeOf, isUnchecked, UNCHECKED } from "../loop_script/hooks/gate_code.ts";
import { scriptCopyPath } from "../loop_script/paths.ts";
import { bothEnds } from "../text/excerpt.ts";
import { digestOf } from "../text/fingerprint.ts";
import type { OpenRun } from "./open_run.ts";
import { Flakiness } from "./proof/flakiness.ts";
import type { AuditContext } from "./proof/mixed_runs.ts";
import { acceptObjections } from "./proof/objections.ts";
import { takeBaseline } from "./proof/baseline/take_baseline.ts";
import type { BuildContext } from "./tasks/build_context.ts";
import { placeOf } from "./workspace/branch/branches.ts";
import { ProtectedFiles } from "./workspace/protection/protected_files.ts";
import { Protection } from "./workspace/protection/protection.ts";
import { describeSandbox } from "./workspace/sandbox/sandbox.ts";
import { setUpWorktree, unusable } from "./workspace/set_up/set_up.ts";
import { branchOf, isWorktree } from "./workspace/workspace.ts";

/** A run that has begun. */
export type Run = OpenRun & BuildContext & AuditContext;

/** Records the start, sets up any worktree, and takes the baseline. */
export async function beginRun(run: OpenRun): Promise<Run> {
  const { workspace, hooks, script, agents, settings, folder, opening, protectedPaths, emit } = run;
  const copy = scriptCopyPath(digestOf(hooks.source));
  folder.write(copy, hooks.source);
  emit({
    type: "start",
    run: folder.name,
    ...agents.names,
    resumed: opening.resumed,
    max_calls: run.maxCalls,
    script: hooks.name,
    script_copy: copy,
    jobs: settings.LOOP_JOBS || 1,
    objective: bothEnds(script.objective, 8000),
    objective_gate: bothEnds(codeOf(script, ["verify_objective"]), 16_000),
    audit: settings.LOOP_AUDIT || "1",
    review_setting: settings.LOOP_REVIEW,
    proof: settings.LOOP_PROOF === 1,
    confined: run.sandbox.isConfined,
    ...placeOf(branchOf(workspace)),
  });
  run.plan.follow((tasks) =>
    emit({ type: "plan", tasks: tasks.map(({ id, title, passes }) => ({ id, title, passes })) })
  );
  const offline = agents.all.find(({ adapter }) => adapter.blocksNetwork);
  const notices = [
    opening.superseded,
    opening.imported,
    ...protectedPaths.unmatched.map((entry) => `Nothing matches the protected path ${entry}`),
    ...run.inbox.tracked.map((file) => `Git tracks ${file}, so the loop leaves it alone.`),
    isUnchecked(script) && UNCHECKED,
    offline && !settings.LOOP_NETWORK &&
    `The sandbox of ${offline.name} blocks the network, which breaks installs and end-to-end tests.\n` +
      "LOOP_NETWORK=1 opens it.",
  ];
  for (const message of notices) if (message) emit({ type: "notice", message });

  const { choice } = run.sandbox;
  if (choice.isWanted && !choice.confiner) {
    run.warn({ kind: "unconfined", message: `${describeSandbox(choice)}.` }, { atOnce: true });
  }
  if (settings.LOOP_ACCEPT_CHANGES) acceptObjections(run);
  for (const warning of opening.warnings) run.warn(warning, { atOnce: true });
  await setUpWorktrees(run);
  const baseline = await takeBaseline(run, {
    last: run.lastBaseline,
    isSuperseded: opening.superseded !== undefined,
    wasUnproven: run.record.findLast((event) => event.type === "end")?.kind === "unproven",
    accepted: new ProtectedFiles(workspace.files.disk, folder).release(),
  });
  run.clean?.forget();
  const protection = new Protection({ ...run, baseline });
  await protection.begin();
  return { ...run, baseline, protection, flakiness: new Flakiness({ ...run, baseline }) };
}

/** Sets up the agent's worktree and the clean checkout, side by side. */
async function setUpWorktrees(run: OpenRun): Promise<void> {
  const { workspace, clean, state } = run;
  if (!clean || !isWorktree(workspace)) return;
  const preparing = clean.prepare({ ...run, workspace });
  const working = setUpWorktree(run);
  await Promise.allSettled([working, preparing]);
  await working;
  const { failure } = await preparing;
  // Later on, an install that fails may be the agent's to fix.
  if (failure && !state.now.has_baseline) throw await unusable(run, { ...clean, failure });
}
