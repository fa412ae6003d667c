// How a run takes up the changes that a person has asked for.
import type { Run } from "./begin_run.ts";
import { taskName } from "./plan/parse_plan.ts";
import { takeRequestBaseline } from "./proof/take_baseline.ts";
import { waitingRequests } from "./run/requests.ts";
import { undoAttempt } from "./tasks/attempts.ts";
import { finishTask } from "./tasks/finish.ts";

/** If any request is waiting, notes how the work stands, and ends the cycle so that a new plan is made. */
export async function takeUpRequests(run: Run): Promise<void> {
  const { folder, plan, state, settings, workspace: { files }, emit } = run;
  const waiting = waitingRequests(folder);
  if (waiting.length === 0) return;
  await finishTask(run);
  await undoHalfDoneTasks(run);
  if (settings.LOOP_AUDIT !== "0") {
    if (!(await takeRequestBaseline(run)).passed) await run.flakiness.noteFailure();
    await run.protection.check();
  }
  if (plan.exists) state.endCycle(plan, "_revised");

  const [{ cycle }, commit] = [state.now, await files.git?.idOf("HEAD") || null];
  for (const request of waiting) emit({ type: "request", cycle, commit, ...request });
  // Until this is saved they are still waiting, so a kill loses none.
  state.update({
    requests_taken: waiting.at(-1)!.number,
    request_cycle: cycle,
    request_needs_proof: waiting.some((it) => it.needs_proof),
    proven: null,
    phases_done: [],
    objections: {},
  });
}

/** The new plan may have no use for that work, which would then be committed with some other task's. */
async function undoHalfDoneTasks(run: Run): Promise<void> {
  for (const task of run.plan.open) {
    const { where } = await undoAttempt(run, task);
    if (!where) continue;
    const message = `${taskName(task)} was half done when the request came. ${where}`;
    run.handOff.addProgress(`${message}\n`);
    run.emit({ type: "notice", message });
  }
}
