// The parts of a report on the checks: the proof, with its four runs, each task's check and what became
// of the old tests; and what each other check said.
import {
  type Block,
  type Fold,
  heading,
  type Inline,
  type Line,
  paragraph,
} from "../../text/document.ts";
import { clipped, counted, listed, oneLine } from "../../text/phrases.ts";
import type { ProofEvent, RecordedFindings } from "../run/proof_event.ts";
import { type CheckResult, type Evidence, namesAsFailed } from "./evidence.ts";
import type { Report } from "./read_report.ts";

const SETTLED = { review: "The reviewer has let it stand.", person: "You have accepted it." };

const CHECK_NAMES = {
  objective: "Objective gate",
  command: "In the objective gate",
  plan: "Plan carried out",
  task: "Last task's check",
  audit: "Audit of the tests",
  review: "Review",
} satisfies Record<Evidence["check"], string>;

/** `gate` is the objective gate, before the work and at the end. */
export function describeProof(proof: ProofEvent, gate: Evidence): Block[] {
  const { request, cycle, doubts } = proof;
  const isOnRequest = ({ path }: ProofEvent["doubts"][number]): boolean =>
    request?.test_changes.some((it) => it.diff !== null && it.path === path) ?? false;
  const whole = [
    heading(2, "Proof"),
    paragraph("The objective gate runs ", { code: gate.name }, "."),
    { table: fourRuns(proof, gate), folds: [undefined, foldOfCode(gate)] },
    ...describeFirstFailure(gate),
    ...taskChecks(proof),
    ...testChanges({ ...proof, doubts: doubts.filter((it) => !isOnRequest(it)) }),
  ];
  return !request ? whole : [
    ...whole,
    heading(2, `Proof of request ${request.number}`),
    paragraph('Here "old" is the work as it was when that was made.'),
    { table: fourRuns(request, { baseline: request.gate, end: gate.end }) },
    ...taskChecks({ ...request, cycle }),
    ...testChanges({ ...request, doubts: doubts.filter(isOnRequest) }),
  ];
}

function fourRuns(
  { old_tests, new_tests, test_changes }: RecordedFindings,
  gate: Record<"baseline" | "end", ProofEvent["old_tests"]>,
): Line[][] {
  const [baseline, end] = [describeReading(gate.baseline), describeReading(gate.end)];
  const mixed = (reading: ProofEvent["old_tests"], isProof = false): Line =>
    reading ? describeReading(reading, { shouldFail: isProof }) : { quiet: "not needed" };
  const isSame = test_changes.length === 0;
  return isSame
    ? [["", "The tests, which are unchanged"], ["Old source", baseline], ["New source", end]]
    : [
      ["", "Old tests", "New tests"],
      ["Old source", baseline, mixed(new_tests, true)],
      ["New source", mixed(old_tests), end],
    ];
}

function taskChecks({ tasks, cycle }: Pick<ProofEvent, "tasks" | "cycle">): Block[] {
  const nameOf = (it: ProofEvent["tasks"][number]): string =>
    clipped(it.task, 40) + (cycle > 1 ? ` of cycle ${it.cycle}` : "");
  const rows = tasks.filter(({ command }) => command).map((it): Line[] => [
    nameOf(it),
    { code: clipped(oneLine(it.command!), 300) },
    describeReading(it.before, { shouldFail: true }),
    it.is_retired ? { strong: "given up", tone: "warn" } : describeReading(it.after),
  ]);
  const unchecked = tasks.filter(({ command }) => !command).map(nameOf);
  const header = ["Task", "Its check, written by the agent", "Old source", "New source"];
  return [
    ...rows.length > 0 ? [{ table: [header, ...rows] }] : [],
    ...unchecked.length > 0
      ? [paragraph(`With no check of their own: ${listed(unchecked, 30)}.`)]
      : [],
  ];
}

function testChanges(
  { test_changes, doubts }: Pick<ProofEvent, "test_changes" | "doubts">,
): Block[] {
  const added = test_changes.filter(({ diff }) => diff === null).map(({ path }) => path);
  // A doubt that is still open stands in the run's ending.
  const settled = doubts.flatMap(({ text, path, settled_by }) =>
    settled_by ? { path, words: `${text} ${SETTLED[settled_by]}` } : []
  );
  const changed = test_changes.filter(({ diff }) => diff !== null);
  const others = settled.filter((it) => !changed.some(({ path }) => path === it.path));
  return [
    ...added.length > 0 ? [paragraph(`The agent added tests in ${listed(added, 30)}.`)] : [],
    ...changed.length > 0 ? [heading(3, "Changes to what passing means")] : [],
    ...changed.flatMap(({ path, what, diff }) => [
      paragraph(settled.find((it) => it.path === path)?.words ?? `${path} ${what}.`),
      { verbatim: diff!, language: "diff" },
    ]),
    ...others.length > 0 ? [heading(3, "Other doubts, now settled")] : [],
    ...others.map(({ words }) => paragraph(words)),
  ];
}

/** The checks that the proof does not show. Without a proof, that is all of them. */
export function describeChecks({ evidence, proof }: Report): Block[] {
  const shown = evidence.filter(({ check }) => !proof || !["objective", "audit"].includes(check));
  const rows = shown.map((it) => [nameOf(it), describeReading(it.baseline), lastReadingOf(it)]);
  return [heading(2, proof ? "Other checks" : "Evidence"), {
    table: [["Check", "Before the work", "At the end"], ...rows],
    folds: shown.map(foldOfCode),
  }, ...proof ? [] : describeFirstFailure(evidence[0]!)];
}

function nameOf({ check, name }: Evidence): Line {
  if (check === "audit") return CHECK_NAMES.audit + (name === "strict" ? ", strict" : "");
  return [`${CHECK_NAMES[check]}: `, { code: name }];
}

function lastReadingOf({ check, end, is_stale }: Evidence): Line {
  if (end && is_stale) return [...describeReading(end), { quiet: " (before the last call)" }];
  if (end || check === "command") return describeReading(end);
  return check === "objective" ? { strong: "not run", tone: "warn" } : "not run";
}

/** What a check said, with its counts. With `shouldFail`, a failure is the good news. */
function describeReading(
  reading: Pick<CheckResult, "outcome" | "tests"> | null,
  { shouldFail = false } = {},
): Inline[] {
  if (!reading) return ["–"];
  const { outcome, tests } = reading;
  const [ifPassed, ifFailed] = shouldFail ? ["warn", "good"] as const : ["good", "bad"] as const;
  const verdict: Inline = { strong: outcome, tone: outcome === "passed" ? ifPassed : ifFailed };
  if (!tests) return [verdict];
  const counts = [
    `${counted(tests.ran, "test")} ran`,
    tests.failed && `${tests.failed} failed`,
    tests.skipped && `${tests.skipped} skipped`,
  ];
  return [verdict, ` (${counts.filter(Boolean).join(", ")})`];
}

/** Why the objective gate failed before the work, unless it is one command, which is named already. */
function describeFirstFailure({ name, baseline }: Evidence): Block[] {
  if (!baseline?.reason || baseline.outcome === "passed" || namesAsFailed(baseline, name)) {
    return [];
  }
  return [paragraph("Before the work, the objective gate said:"), { verbatim: baseline.reason }];
}

/** The code of a check, for a page. */
function foldOfCode({ code }: Evidence): Fold | undefined {
  if (code) return { label: "What it runs", blocks: [{ verbatim: code, language: "bash" }] };
}
