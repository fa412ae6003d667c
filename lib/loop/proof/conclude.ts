// How a run ends once its gates have passed, and nothing objects.
import { isUnchecked, UNCHECKED, wantsProof } from "../../loop_script/hooks/gate_code.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { listed } from "../../text/phrases.ts";
import { Ending } from "../run/ending.ts";
import type { RecordedEvent } from "../run/events.ts";
import type { ProofEvent, RecordedFindings } from "../run/proof_event.ts";
import type { Revision } from "../run/state.ts";
import type { Verdict } from "../workspace/checks.ts";
import type { Doubt } from "./audit.ts";
import { whyHidden } from "./baseline/baseline.ts";
import type { AuditContext } from "./mixed_runs.ts";
import type { Findings, Proof } from "./proof.ts";
import type { TestChange } from "./sides.ts";

/** The most characters that the record keeps of one changed test's diff, and of all of them. */
const MOST_DIFF = { file: 6000, all: 120_000 };

const DONE: Record<NonNullable<Proof["shownBy"]>, string> = {
  gate: "Done: your own check failed before the work, and passes now.",
  new_tests: "Done: the agent's own tests fail on the old code, and pass on the new.",
  task_checks: "Done: the agent's own checks fail on the old code, and pass on the new.",
  acceptance: "Done: both gates pass, with changes to the tests that you have accepted.",
};

const NO_PROOF =
  "Your checks passed before the work too, and no new test or task's check fails on " +
  "the old code. So nothing shows that the work was done.\n" +
  "If the checks only have to keep passing, as in a refactor, start with --no-proof or LOOP_PROOF=0.";

const NO_PROOF_OF_REQUEST =
  "Your checks passed when you made the request too, and no new test or " +
  "task's check fails on the code as it was then. So nothing shows that the change was made.\n" +
  "If no check could tell, merge the work, or give the same request with --no-proof.";

const IF_RIGHT =
  "If that is what you want, merge the work, or start again with LOOP_ACCEPT_CHANGES=1.";

/** What concluding needs of a run. `record` has the events of the run's earlier starts. */
type ConclusionContext = AuditContext & { record: RecordedEvent[]; allowance: { calls: number } };

/** Records the proof, and gives the ending that it earns. */
export async function conclude(run: ConclusionContext, proof: Proof): Promise<Ending> {
  const { state, script, settings, emit } = run;
  const settlerOf = ({ id, edit }: Doubt): ProofEvent["doubts"][number]["settled_by"] => {
    if (state.now.accepted.includes(id)) return "person";
    return proof.isReviewed && !(edit && whyHidden(edit)) ? "review" : null;
  };
  const doubts = proof.doubts.filter((doubt) => !settlerOf(doubt));
  if (isUnchecked(script)) return new Ending("done", "The plan was carried out.", UNCHECKED);
  if (settings.LOOP_AUDIT === "0") {
    return new Ending("done", "Done: both gates passed, and nothing has audited them.");
  }

  const flaky = await run.flakiness.ending();
  const { request } = proof;
  const isRequestDecisive = request && request.revision.proof !== "waived";
  const { shownBy } = isRequestDecisive ? request : proof;
  // Work that has been done once may have a new baseline since, against which nothing can show it.
  const isExcused = request && !isRequestDecisive &&
    run.record.some((it) => it.type === "end" && it.kind === "done");
  const lacksProof = wantsProof(run) && !shownBy && !isExcused;
  const earlier = lacksProof && !flaky && proof.doubts.length === 0 && lastDone(run);
  if (earlier) return new Ending("done", earlier.reason, "An earlier start has shown that.");
  emit({
    type: "proof",
    cycle: state.now.cycle,
    ...await recorded(proof),
    ...flaky && { shown_by: null },
    request: request && {
      ...await recorded(request),
      number: request.revision.request,
      gate: { outcome: request.gate.passed ? "passed" : "failed", tests: request.gate.tests },
    },
    is_reviewed: proof.isReviewed ?? false,
    doubts: proof.doubts.map((it) => (
      { text: it.text, path: it.edit?.path ?? null, settled_by: settlerOf(it) }
    )),
  });
  if (flaky) return flaky;
  const revisions = state.now.revisions.map((it): Revision => ({
    ...it,
    ...isRequestDecisive && it === request.revision && { proof: lacksProof ? "lacking" : "needed" },
    is_done: !lacksProof && doubts.length === 0,
  }));
  state.update({ doubts_shown: doubts.map(({ id }) => id), revisions });
  const lack = lacksProof && (isRequestDecisive ? "request" : "objective");
  if (lack || doubts.length > 0) return unproven({ lack, doubts });
  const paths = proof.sides!.comparison.changes.map(({ path }) => path);
  state.update({ proven: shownBy && { paths, files: fingerprintOf(run, paths) } });
  for (const { text } of proof.doubts) {
    emit({ type: "notice", message: `Judged to be right: ${text}` });
  }
  if (!shownBy) return new Ending("done", "Done: both gates passed, and no proof was asked for.");
  return new Ending("done", DONE[shownBy]);
}

/** A person's change after "Done" makes a new baseline. The old proof stands if the work is untouched. */
function lastDone(run: ConclusionContext): { reason: string } | undefined {
  const { record, allowance, state: { now: { proven } } } = run;
  const last = record.findLast((it) =>
    it.type === "call" || (it.type === "end" && it.kind === "done")
  );
  const isUntouched = proven && proven.files === fingerprintOf(run, proven.paths);
  return isUntouched && allowance.calls === 0 && last?.type === "end" ? last : undefined;
}

function fingerprintOf({ workspace: { files } }: ConclusionContext, paths: string[]): string {
  return fingerprint(paths.map((path) => files.disk.digestOf(path)));
}

/** `lack` is what no check has shown to be met. */
function unproven(
  { lack, doubts }: { lack: "objective" | "request" | false; doubts: Doubt[] },
): Ending {
  const paths = [...new Set(doubts.flatMap(({ edit }) => edit?.path ?? []))];
  const questions = [
    lack && `whether the ${lack} is met, as no check shows it`,
    paths.length > 0 && `the changes to ${listed(paths, 3)}`,
    ...new Set(
      doubts.filter(({ edit }) => !edit).map((it) =>
        it.question ?? "a check that the work no longer meets"
      ),
    ),
  ].filter(Boolean);
  const shown = bothEnds(doubts.map(({ text }) => text).join("\n"), 1200);
  const why = lack && { objective: NO_PROOF, request: NO_PROOF_OF_REQUEST }[lack];
  const detail = [why, shown && `${shown}\n${IF_RIGHT}`].filter(Boolean);
  const reason = `Finished, but you must judge ${questions.join(", and ")}.`;
  return new Ending("unproven", reason, detail.join("\n\n"));
}

async function recorded(findings: Findings): Promise<RecordedFindings> {
  return {
    shown_by: findings.shownBy,
    old_tests: readingOf(findings.oldTests.verdict),
    new_tests: readingOf(findings.newTests),
    tasks: findings.tasks.map(({ cycle, id, command, isRetired, before, after }) => ({
      ...{ cycle, task: id, command: command ?? null, is_retired: isRetired },
      ...{ before: readingOf(before), after: readingOf(after) },
    })),
    test_changes: await withDiffs(findings.sides!.testChanges),
  };
}

function readingOf(verdict?: Verdict): ProofEvent["old_tests"] {
  return verdict ? { outcome: verdict.outcome, tests: verdict.tests } : null;
}

/** New tests get no diff, since they take nothing away. */
async function withDiffs(changes: TestChange[]): Promise<ProofEvent["test_changes"]> {
  let room = MOST_DIFF.all;
  const diffOf = async ({ edit }: TestChange): Promise<string> => {
    const why = room <= 0 ? "there are too many changes" : whyHidden(edit);
    if (why) return `Not shown: ${why}.`;
    const { unifiedDiff } = await import("../../text/unified_diff.ts");
    const diff = bothEnds(unifiedDiff(edit.path, edit).replace(/^.*\n.*\n/, ""), MOST_DIFF.file);
    room -= diff.length;
    return diff;
  };
  const shown: ProofEvent["test_changes"] = [];
  for (const change of changes) {
    const diff = change.kind === "added" ? null : await diffOf(change);
    shown.push({ path: change.edit.path, what: change.what, diff });
  }
  return shown;
}
