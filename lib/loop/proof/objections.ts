// The audit and the reviewer can both be wrong. So the agent gets a chance to meet their objections,
// and then a person decides.
import type { TestCounts } from "../../ecosystems/test_counts.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { clipped } from "../../text/phrases.ts";
import { Ending } from "../run/ending.ts";
import { recordSetback, type Setback } from "../run/setback.ts";
import type { Warning } from "../run/warnings.ts";
import { type InWorkspace, shownIn } from "../workspace/workspace.ts";

/** The run ends at this many objections, even if each is a new one. */
const MOST_ROUNDS = 3;

const WAYS_ON = "If the work is right, start again with LOOP_ACCEPT_CHANGES=1.\n" +
  "If not, tell the agent what to do with `riffloop loop note`, and start again.";

const MAY_CHANGE = "If the job is to change a test or a setting, name it with --may-change.";

interface Objection {
  by: "audit" | "review";
  objections: string[];
  /** For a person. */
  reason: string;
  /** For the planner. */
  feedback: string;
  log: string;
  tests?: TestCounts | null;
}

/** Records an objection, and sends the work back, or ends the run if that has been tried. */
export function raiseObjection(
  run: Pick<InWorkspace, "workspace" | "state" | "warn" | "emit">,
  { by, objections, reason, feedback, log, tests }: Objection,
): Setback {
  recordObjection(run, { by, reason, log, tests });
  const { state, warn } = run;
  const { last = [], rounds = 0 } = state.now.objections[by] ?? {};
  const now = { last: objections, rounds: rounds + 1 };
  state.update({ objections: { ...state.now.objections, [by]: now } });
  if (now.rounds < MOST_ROUNDS && !objections.some((text) => last.includes(text))) {
    warn(sentBack(by, objections));
    return recordSetback(run, { by, feedback, log });
  }
  const summary = `Not done: both gates pass, but the ${by} still objects.`;
  const pointer = log && `See ${shownIn(run.workspace, log)}`;
  const detail = [bothEnds(reason, 1400), pointer, `\n${WAYS_ON}`, by === "audit" && MAY_CHANGE]
    .filter(Boolean);
  throw new Ending("objected", summary, detail.join("\n"));
}

/** Records that the audit or the review objects. */
export function recordObjection(
  { state, emit }: Pick<InWorkspace, "state" | "emit">,
  { by, reason, log, tests = null }: Pick<Objection, "by" | "reason" | "log" | "tests">,
): void {
  const step = { cycle: state.now.cycle, phase: by, seconds: 0, outcome: "failed", log };
  emit({ type: "audit", ...step, reason: bothEnds(reason, 2000), tests });
}

/** The warning that work was sent back. */
export function sentBack(by: Objection["by"], objections: string[]): Warning {
  const message = `The ${by} sent the work back: ${clipped(objections.join(" "), 600)}`;
  return { kind: "sent back", message };
}

/** Those of `objections` that the person has not accepted. */
export function unaccepted({ state }: Pick<InWorkspace, "state">, objections: string[]): string[] {
  return objections.filter((text) => !state.now.accepted.includes(text));
}

/** Accepts the objections and doubts that were last shown. Any that nobody has seen are not accepted. */
export function acceptObjections({ state, warn }: Pick<InWorkspace, "state" | "warn">): void {
  for (const [by, { last }] of Object.entries(state.now.objections)) {
    const message = `LOOP_ACCEPT_CHANGES overruled the ${by}: ${clipped(last.join(" "), 600)}`;
    warn({ kind: "overruled", subject: by, message });
  }
  const made = Object.values(state.now.objections).flatMap(({ last }) => last);
  const accepted = [...new Set([...state.now.accepted, ...made, ...state.now.doubts_shown])];
  state.update({ accepted, objections: {}, doubts_shown: [] });
  if (state.now.has_baseline) state.update({ unproven_by: null });
}
