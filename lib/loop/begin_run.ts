// What a start does before its first cycle.
import { scriptCopyPath } from "../loop_script/paths.ts";
import { bothEnds } from "../text/excerpt.ts";
import { digestOf } from "../text/fingerprint.ts";
import { acceptObjections } from "./audit/objections.ts";
import { takeBaseline } from "./baseline/take_baseline.ts";
import { setUpWorktree } from "./branch/set_up_worktree.ts";
import { codeOf, isUnchecked, UNCHECKED } from "./gates.ts";
import type { Run } from "./run.ts";
import { placeOf } from "./run/events.ts";
import { beginProtection } from "./watch/check_protection.ts";

/** Records the start, sets up any worktree, and takes the baseline. */
export async function beginRun(run: Run, maxCalls: number): Promise<void> {
  const { hooks, script, agents, settings, folder, opening, protection, protectedPaths, emit } =
    run;
  const copy = scriptCopyPath(digestOf(hooks.source));
  folder.write(copy, hooks.source);
  emit({
    type: "start",
    run: folder.name,
    ...agents.names,
    resumed: opening.resumed,
    max_calls: maxCalls,
    script: hooks.name,
    script_copy: copy,
    jobs: settings.LOOP_JOBS || 1,
    objective: bothEnds(script.objective, 8000),
    objective_gate: bothEnds(codeOf(script, ["verify_objective"]), 16_000),
    audit: settings.LOOP_AUDIT || "1",
    review: settings.LOOP_REVIEW,
    ...placeOf(run.branch),
  });
  run.plan.follow((tasks) =>
    emit({ type: "plan", tasks: tasks.map(({ id, title, passes }) => ({ id, title, passes })) })
  );
  const confined = agents.all.find(({ adapter }) => adapter.blocksNetwork);
  const notices = [
    opening.superseded,
    opening.imported,
    ...protectedPaths.unmatched.map((entry) => `Nothing matches the protected path ${entry}`),
    isUnchecked(script) && UNCHECKED,
    confined && !settings.LOOP_NETWORK &&
    `The sandbox of ${confined.name} blocks the network, which breaks installs and end-to-end tests.\n` +
      "LOOP_NETWORK=1 opens it.",
  ];
  for (const message of notices) if (message) emit({ type: "notice", message });

  if (settings.LOOP_ACCEPT_CHANGES) acceptObjections(run);
  if (run.branch?.warning) run.warn(run.branch.warning, { atOnce: true });
  await setUpWorktree(run);
  await takeBaseline(run, protection.release());
  beginProtection(run);
}
