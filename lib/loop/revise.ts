// How a run takes up the changes that a person has asked for.
import { wantsProof } from "../loop_script/hooks/gate_code.ts";
import type { Run } from "./begin_run.ts";
import { taskName } from "./plan/parse_plan.ts";
import { takeRequestBaseline } from "./proof/baseline/take_baseline.ts";
import { isFinished } from "./run/ending.ts";
import { type Request, takenRequests, waitingRequests } from "./run/requests.ts";
import type { Revision } from "./run/state.ts";
import { undoAttempt } from "./tasks/attempts.ts";
import { finishTask } from "./tasks/finish.ts";

/** If any request is waiting, notes how the work stands, and ends the cycle so that a new plan is made. */
export async function takeUpRequests(run: Run): Promise<void> {
  const { folder, plan, state, settings, workspace: { files }, emit } = run;
  const waiting = waitingRequests(folder);
  if (waiting.length === 0) return;
  const request = waiting.at(-1)!.number;
  const needsProof = waiting.some((it) => it.needs_proof);
  await finishTask(run);
  await undoHalfDoneTasks(run);
  if (needsProof) warnIfUnreviewed(run, request);
  const isAudited = settings.LOOP_AUDIT !== "0";
  if (isAudited) {
    if (!(await takeRequestBaseline(run, request)).passed) await run.flakiness.noteFailure();
    await run.protection.check();
  }
  if (plan.exists) state.endCycle(plan, "_revised");

  const [{ cycle }, commit] = [state.now, await files.git?.idOf("HEAD") || null];
  for (const request of waiting) emit({ type: "request", cycle, commit, ...request });
  const revision: Revision = {
    request,
    cycle,
    proof: needsProof ? "needed" : "waived",
    is_done: false,
  };
  // Until this is saved they are still waiting, so a kill loses none.
  state.update({
    requests_taken: request,
    revisions: [...stillOpen(run, waiting), ...isAudited ? [revision] : []],
    proven: null,
    phases_done: [],
    objections: {},
  });
}

/** The earlier revisions that are not done. One that is asked for again needs no proof apart from the new one. */
function stillOpen({ folder, state }: Run, waiting: Request[]): Revision[] {
  const taken = takenRequests(folder);
  const isRepeated = ({ request }: Revision): boolean =>
    waiting.some(({ text }) => text !== "" && text === taken[request - 1]!.text);
  return state.now.revisions.filter((it) => !it.is_done)
    .map((it) => isRepeated(it) ? { ...it, proof: "waived" } : it);
}

/** No script can tell the proof of a request from that of other work which was still to do. */
function warnIfUnreviewed(run: Run, request: number): void {
  const end = run.record.findLast((event) => event.type === "end");
  const wasFinished = isFinished(end) && run.allowance.calls === 0 && run.plan.open.length === 0;
  if (wasFinished || !wantsProof(run) || run.agents.reviewers.length > 0) return;
  const message =
    `Request ${request} came while other work was left, whose proof may pass for its ` +
    "own. The run has no reviewer, so see for yourself that it was met.";
  run.warn({ kind: "request unreviewed", message });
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
