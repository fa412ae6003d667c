// Runs the objective gate, or the checks of tasks, on a mix of the baseline and the delivered work.
import type { Change, Versions } from "../../git/snapshot_store.ts";
import { listed } from "../../text/phrases.ts";
import { type Logged, recordCheck } from "../workspace/checks.ts";
import { type GateContext, withSite } from "../workspace/objective_gate.ts";
import type { Protection } from "../workspace/protection/protection.ts";
import type { Baseline } from "./baseline/baseline.ts";
import type { Flakiness } from "./flakiness.ts";

/** What the audit, the proof and the review need of a run. */
export interface AuditContext extends GateContext {
  baseline: Baseline;
  protection: Protection;
  flakiness: Flakiness;
}

/** One run of a check. */
export interface Trial {
  phase: string;
  task?: string;
  /** A task's `check_command`. Without one, it is the objective gate that runs. */
  command?: string;
}

interface MixedRuns {
  /** The versions that take the place of the delivered files while the trials run. */
  versions: Versions;
  trials: Trial[];
  /** Whether a check could build something else from those versions than from the real files. */
  altersBuild: boolean;
}

/** Makes each trial a step of its own, and returns what each said. */
export async function runMixed(
  run: AuditContext,
  { versions, trials, altersBuild }: MixedRuns,
): Promise<Logged[]> {
  if (trials.length === 0) return [];
  const before = !run.clean && versions.size > 0 && await run.baseline.changes();
  const verdicts = await withSite(run, versions, async ({ check }) => {
    const verdicts: Logged[] = [];
    for (const { phase, task, command } of trials) {
      verdicts.push(await recordCheck(run, { phase, task, ask: (step) => check(step, command) }));
    }
    return verdicts;
  });
  if (before) await tidyUp(run, { before, trials, altersBuild });
  await run.protection.check();
  return verdicts;
}

/** What a check has built from other files must not be left in a person's folder. */
async function tidyUp(
  run: AuditContext,
  { before, trials, altersBuild }: Omit<MixedRuns, "versions"> & { before: Change[] },
): Promise<void> {
  if (!altersBuild && JSON.stringify(await run.baseline.changes()) === JSON.stringify(before)) {
    return;
  }
  await withSite(run, new Map(), ({ check }) =>
    recordCheck(run, {
      phase: "rebuild",
      async ask(step) {
        for (const { command } of trials.slice(1)) await check(step, command);
        return await check(step, trials[0]!.command);
      },
    }));
  // The person may have made one of these meanwhile, so none is removed.
  const known = new Set(before.map(({ path }) => path));
  const left = (await run.baseline.changes()).map(({ path }) => path).filter((it) =>
    !known.has(it)
  );
  const message = `These changed while the checks ran on older files: ${listed(left)}`;
  if (left.length > 0) run.warn({ kind: "edited in audit", message });
}
