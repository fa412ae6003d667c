// What each check said before the work, and what it said last.
import type { TestCounts } from "../../ecosystems/test_counts.ts";
import { commandsIn, listsAll } from "../../loop_script/hooks/gate_checks.ts";
import { COMMAND_DEMAND, GUARD } from "../../loop_script/regions.ts";
import { isFinished } from "../run/ending.ts";
import type { EventOf, GateSummary } from "../run/events.ts";
import { warningsIn } from "../run/record.ts";
import type { OpenRecord } from "./open_record.ts";

/** What a check said on one occasion. */
export interface CheckResult {
  outcome: string;
  tests: TestCounts | null;
  reason: string;
}

/** One check. `baseline` and `end` are null if it did not run then, or its result is not known. */
export interface Evidence {
  check: "objective" | "command" | "plan" | "task" | "audit" | "review";
  /** A function of the script, a command in the objective gate, the audit's mode, or an engine. */
  name: string;
  baseline: CheckResult | null;
  end: CheckResult | null;
  /** Set if the agent has worked since this check last ran, so its result may be out of date. */
  is_stale: boolean;
  /** For the objective gate, its code. */
  code?: string;
}

const PASSED: CheckResult = { outcome: "passed", tests: null, reason: "" };

/** What each check of a run said, with the objective gate first. */
export function evidenceIn(
  { record, start, end }: Pick<Required<OpenRecord>, "record" | "start" | "end">,
): Evidence[] {
  const isDone = isFinished(end);
  const reviewers = start.review.split(",");
  // A post phase may be called "review" too.
  const lastWork = record.findLastIndex((event) =>
    event.type === "task" ||
    (event.type === "call" && !(event.phase === "review" && reviewers.includes(event.agent)))
  );
  const last = (phase: string): Pick<Evidence, "end" | "is_stale"> => {
    const at = record.findLastIndex((it) => "tests" in it && "phase" in it && it.phase === phase);
    return {
      end: resultOf(record[at] as GateSummary),
      is_stale: !isDone && at >= 0 && at < lastWork,
    };
  };
  // The audit and the review are recorded only when they object. "Done" needs both.
  const verdict = (phase: string): Pick<Evidence, "end" | "is_stale"> => {
    if (!isDone) return last(phase);
    const isOverruled = warningsIn(record).hasAbout("overruled", phase);
    return { end: { ...PASSED, outcome: isOverruled ? "overruled" : "passed" }, is_stale: false };
  };
  const otherGate = record.findLastIndex((event) =>
    event.type === "start" && event.objective_gate !== start.objective_gate
  );
  const thisGate = record.findIndex((event, at) => at > otherGate && event.type === "start");
  // A finished loop that is started again takes a new baseline, which is after the work.
  const done = record.findIndex((it, at) => at > thisGate && it.type === "end" && isFinished(it));
  const before = record.slice(0, done < 0 ? undefined : done);

  const objective = objectiveGate(start, {
    baseline: resultOf(before.findLast((event) => event.type === "baseline")),
    ...last("verify_objective"),
  });
  // Work that has changed no file is not reviewed.
  const proof = record.findLast((event) => event.type === "proof");
  const review = isDone && proof && !proof.is_reviewed ? last("review") : verdict("review");
  // Only work that the audit has let through is reviewed.
  const objector = record.findLast((event) => event.type === "audit")?.phase;
  const audit = !isDone && objector === "review" ? { ...review, end: PASSED } : verdict("audit");
  const others: (Omit<Evidence, "baseline"> | false | null | "")[] = [
    { check: "plan", name: "verify", ...last("verify") },
    last("verify_task").end &&
    { check: "task", name: "verify_task", end: last("verify_task").end, is_stale: false },
    start.audit !== "0" && { check: "audit", name: start.audit, ...audit },
    start.review && { check: "review", name: start.review, ...review },
  ];
  return [...objective, ...others.flatMap((it) => it ? { ...it, baseline: null } : [])];
}

/** Whether the objective gate of a report still holds the template's guard, and so checks nothing. */
export function checksNothing(evidence: Evidence[]): boolean {
  return evidence.some(({ code }) => code?.includes(GUARD));
}

/** The objective gate, and each command that an interview put in it, judged by the gate's reason. */
function objectiveGate(
  { objective_gate: code }: EventOf<"start">,
  readings: Pick<Evidence, "baseline" | "end" | "is_stale">,
): Evidence[] {
  const commands = commandsIn(code);
  const gate: Evidence = { check: "objective", name: "verify_objective", ...readings, code };
  if (commands.length === 1 && code.match(/gaps\+=/g)?.length === 1) {
    return [{ ...gate, name: commands[0]! }];
  }
  return [
    gate,
    ...commands.map((name): Evidence => {
      const own = (reading: CheckResult | null): CheckResult | null => {
        if (reading && namesAsFailed(reading, name)) return { ...PASSED, outcome: "failed" };
        return reading && (reading.outcome === "passed" || listsAll(code, reading)) ? PASSED : null;
      };
      return {
        ...readings,
        check: "command",
        name,
        baseline: own(readings.baseline),
        end: own(readings.end),
      };
    }),
  ];
}

/** Whether the reason that a gate gave lists this command among those that failed. */
export function namesAsFailed({ reason }: CheckResult, command: string): boolean {
  return reason.split("\n").includes(`${COMMAND_DEMAND}: ${command}`);
}

function resultOf(summary?: GateSummary): CheckResult | null {
  return summary
    ? { outcome: summary.outcome, tests: summary.tests, reason: summary.reason }
    : null;
}
