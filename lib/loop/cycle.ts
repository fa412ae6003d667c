// The loop itself. A limit, a blocked agent or a changed file ends it from within, as an `Ending`.
import { RepeatedFailure } from "../ecosystems/repeated_failure.ts";
import { reached } from "../loop_script/hooks/settings.ts";
import { PLAN } from "../loop_script/paths.ts";
import { counted } from "../text/phrases.ts";
import type { Run } from "./begin_run.ts";
import { commitLast, runGates } from "./gates.ts";
import { type Audit, audit } from "./proof/audit.ts";
import { conclude } from "./proof/conclude.ts";
import { type Proof, prove } from "./proof/proof.ts";
import type { Reviewer } from "./proof/review.ts";
import { takeUpRequests } from "./revise.ts";
import { AGAIN, Ending } from "./run/ending.ts";
import { Revised } from "./run/requests.ts";
import { isSetback, recordSetback, type Setback } from "./run/setback.ts";
import { build } from "./tasks/build.ts";
import { callAgent } from "./tasks/call_agent.ts";
import { commitRest } from "./tasks/finish.ts";
import { shownIn } from "./workspace/workspace.ts";

/** The planner is told once this many cycles in a row have failed alike. Twice as many end the run. */
const TELL_AFTER = 3;

/** Plans, builds and verifies until both gates pass, and nothing else stands in the way. */
export async function runCycles(run: Run, reviewer?: Reviewer): Promise<Ending> {
  while (true) {
    await takeUpRequests(run);
    try {
      return await cycleUntilDone(run, reviewer);
    } catch (error) {
      if (!(error instanceof Revised)) throw error;
    }
  }
}

async function cycleUntilDone(run: Run, reviewer?: Reviewer): Promise<Ending> {
  const stopIfStalled = stallWatch(run);
  for (let isRetry = run.opening.retriesGate;; isRetry = false) {
    run.emit({ type: "cycle", cycle: run.state.now.cycle });
    await plan(run);
    run.cycle.hasProgressed = false;
    await build(run);
    const result = await judge(run, reviewer);
    run.allowance.yieldToRequests();
    if (!isSetback(result)) return await conclude(run, result);
    run.state.endCycle(run.plan, result.by === "verify" ? "" : "_objective_gap");
    // Neither a gate's second try nor a person's note is the agent's failure.
    if (!isRetry && result.by !== "note") stopIfStalled(result);
  }
}

/** One call, unless there is a plan already. A plan that is missing or broken is for verify(). */
async function plan(run: Run): Promise<void> {
  const { errors, gap } = run.state.now;
  while (!run.plan.exists) {
    const { wasAttempt } = await callAgent(run, { phase: errors || gap ? "replan" : "plan" });
    if (wasAttempt) break;
  }
  run.plan.noteIfEmpty();
  if (!run.settings.LOOP_PLAN_ONLY || !run.plan.isUsable) return;
  const file = shownIn(run.workspace, PLAN);
  const detail = `Read or edit ${file}\nThen start again, without --plan-only or LOOP_PLAN_ONLY.`;
  throw new Ending(
    "planned",
    `Planned: ${counted(run.plan.open.length, "task")} to do.`,
    detail,
  );
}

/** Puts a finished plan through all that can send it back. */
async function judge(run: Run, reviewer?: Reviewer): Promise<Setback | Proof> {
  let passed = await check(run);
  // A post phase may have broken something.
  if (!isSetback(passed) && await postPhases(run)) passed = await check(run);
  if (isSetback(passed)) return passed;
  // On a branch, the gates have judged the last commit already.
  const proof = (run.clean ? undefined : await commitLast(run)) ?? await prove(run, passed);
  if (isSetback(proof)) return proof;
  const reviewed = await reviewer?.review(run, proof) ?? proof;
  return isSetback(reviewed) ? reviewed : unreadNote(run) ?? reviewed;
}

/** The gates, and then the audit of what they passed. A person's note may be about that. */
async function check(run: Run): Promise<Setback | Audit> {
  const result = await runGates(run);
  return isSetback(result) ? result : unreadNote(run) ?? await audit(run, result);
}

/** A note that came during the last call gets a cycle of its own. */
function unreadNote(run: Run): Setback | undefined {
  if (run.inbox.waiting().length === 0) return;
  const feedback = "Both gates pass, but the person running this loop has left a note since the " +
    "last call. Plan whatever it asks for. If that is nothing, write an empty list of tasks.";
  run.emit({ type: "notice", message: "A note is still to be delivered." });
  return recordSetback(run, { by: "note", feedback, log: "" });
}

/** Runs each post phase that is left, until its signal. Returns whether there was any. */
async function postPhases(run: Run): Promise<boolean> {
  const phases = run.script.postPhases.filter((phase) =>
    !run.state.now.phases_done.includes(phase)
  );
  for (const phase of phases) {
    for (let calls = 0, isFinished = false; !isFinished;) {
      if (reached(calls, run.settings.LOOP_POST_STEPS)) {
        const reason = `Out of calls: ${phase} used all ${calls} of LOOP_POST_STEPS.`;
        throw new Ending("out of calls", `${reason} ${AGAIN}`);
      }
      const { wasAttempt, signal, text } = await callAgent(run, { phase });
      if (wasAttempt) calls++;
      if (signal !== `${phase.toUpperCase()}_DONE`) continue;
      const rejection = await commitRest(run, { phase, words: text });
      if (rejection) run.state.noteAttempt(phase, rejection);
      isFinished = !rejection;
    }
    run.state.update({ phases_done: [...run.state.now.phases_done, phase] });
  }
  return phases.length > 0;
}

/** Ends a run whose cycles keep failing alike, and sooner if they change nothing. */
function stallWatch({ settings, state, cycle }: Run): (failed: Setback) => void {
  const failures = new RepeatedFailure();
  const mostAlike = settings.LOOP_STALL && 2 * Math.max(settings.LOOP_STALL, TELL_AFTER);
  let fruitless = 0;
  return ({ feedback, output }) => {
    failures.add(output ?? feedback);
    const { count: alike, isGettingFaster } = failures;
    fruitless = cycle.hasProgressed ? 0 : Math.min(fruitless + 1, alike);
    cycle.repeats = alike >= TELL_AFTER ? alike : 0;
    const reason = reached(fruitless, settings.LOOP_STALL)
      ? `Stalled: ${fruitless} cycles failed alike and changed no file.`
      : reached(alike, mostAlike) && !isGettingFaster &&
        `Stalled: ${alike} cycles in a row ended in the same failure.`;
    if (reason) {
      throw new Ending("stalled", reason, `${state.now.attempts.plan ?? ""}\n${feedback}`);
    }
  };
}
