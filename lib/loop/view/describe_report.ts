// A run's report. It leads with how far the work can be trusted, and the details follow.
import { command } from "../../session/command_line.ts";
import {
  type Block,
  type Fold,
  heading,
  type Inline,
  type Line,
  paragraph,
  rowsOf,
  type Tone,
} from "../../text/document.ts";
import {
  clipped,
  dollars,
  duration,
  firstLine,
  listed,
  oneLine,
  shortCommit,
} from "../../text/phrases.ts";
import type { CommentFate } from "../plan/plan_history.ts";
import { AGAIN, type EndingKind, EXIT, isFinished } from "../run/ending.ts";
import type { LoopResult } from "../run/events.ts";
import { agentsOf, hasOtherWorkers, warningsBeyond } from "./describe_events.ts";
import { describeChecks, describeProof } from "./describe_checks.ts";
import { checksNothing } from "./evidence.ts";
import type { Report, WorkItem } from "./read_report.ts";

const TONES: Record<string, Tone | undefined> = {
  done: "good",
  "set aside": "bad",
  unfinished: "warn",
  unchecked: "warn",
};

/** The endings whose own words say how the work stands, and need no "Not done" before them. */
const SELF_EXPLAINING: EndingKind[] = ["objected", "no review", "unproven"];

/** The parts of a report that only the HTML page has. */
interface PageParts {
  /** These go between the evidence and the tasks. */
  sections?: Block[];
  foldOf?(piece: WorkItem): Fold | undefined;
}

/** The outcome, its proof, what needs a person's eye, the other checks, and every task of every cycle. */
export function describeReport(report: Report, { sections = [], foldOf }: PageParts = {}): Block[] {
  const { branch, commands } = report;
  const namesAgents = hasOtherWorkers(report);
  const cycles = [...Map.groupBy(report.work, ({ cycle }) => cycle)];
  return [
    ...opening(report),
    ...describeRequests(report),
    ...report.proof ? describeProof(report.proof, report.evidence[0]!) : [],
    ...attention(report),
    ...describeChecks(report),
    ...sections,
    ...cycles.length > 0 ? [heading(2, "Tasks")] : [],
    ...cycles.flatMap(([cycle, pieces]) => [
      ...cycles.length > 1 ? [heading(3, `Cycle ${cycle}`)] : [],
      { table: workRowsOf(pieces, { namesAgents }), folds: foldOf && pieces.map(foldOf) },
    ]),
    ...commands
      ? [
        heading(2, "Branch"),
        paragraph("To read the commits on ", { code: branch! }, ", and to merge them:"),
        command(commands.review, commands.merge),
      ]
      : [],
  ];
}

/** The report on a start that was refused. */
export function describeRefusal({ exit, reason, detail }: LoopResult): Block[] {
  return [
    heading(1, { strong: "Not started", tone: "bad" }),
    { verbatim: `${reason}\n${detail}` },
    paragraph(`Exit code ${exit}. No call was made.`),
  ];
}

function opening(report: Report): Block[] {
  const { objective, started, seconds, total, work, end, branch, closed, confined } = report;
  const tasks = standingTasks(work);
  const done = tasks.filter(({ state }) => state?.startsWith("done")).length;
  const figures = Object.entries({
    "Tasks done": `${done} of ${tasks.length}`,
    Calls: String(total.calls),
    Time: duration(seconds * 1000),
    Cost: total.cost === null ? "" : dollars(total.cost),
    Tokens: total.tokens?.toLocaleString("en-US") ?? "",
  }).filter(([, value]) => value);
  const facts = [
    `With ${agentsOf(report)}`,
    branch && `on the branch ${branch}${closed ? ` (${closed} since)` : ""}`,
    started && `from ${started.slice(0, 16).replace("T", " ")} UTC`,
  ].filter(Boolean).join(", ");
  const sandbox = confined === null ? "" : ` Writes were ${confined ? "" : "not "}confined.`;
  return [
    heading(1, headlineOf(report)),
    ...objective ? [{ quote: objective }] : [],
    { table: [figures.map(([name]) => name), figures.map(([, value]) => value)], look: "figures" },
    paragraph({ quiet: `${facts}.${sandbox}${end ? ` Exit code ${end.exit}.` : ""}` }),
  ];
}

function headlineOf({ state, end, evidence }: Report): Inline {
  if (state === "running") return { strong: "Not done yet: the loop is running.", tone: "warn" };
  if (!end) return { strong: "Not done: the run was killed.", tone: "bad" };
  if (end.kind === "done") {
    return { strong: end.reason, tone: checksNothing(evidence) ? "warn" : "good" };
  }
  const reason = firstSentenceOf(end.reason);
  const strong = SELF_EXPLAINING.includes(end.kind) ? reason : `Not done. ${reason}`;
  return { strong, tone: end.exit === EXIT.blocked || isFinished(end) ? "warn" : "bad" };
}

function firstSentenceOf(text: string): string {
  return firstLine(text).replace(/(?<=\.) .*/, "");
}

/** Each request, with a row for each of its comments, and then the notes. */
function describeRequests(
  { requests, notes }: Report,
): Block[] {
  const rowOf = (comment: CommentFate): Line[] => [
    [{ link: comment.id, to: comment.url }, ` ${comment.about}`],
    clipped(oneLine(comment.text), 200),
    describeFate(comment),
  ];
  return [
    ...requests.flatMap(({ number, text, cycle, commit, comments }): Block[] => [
      heading(2, `Request ${number}`),
      ...text ? [{ quote: text }] : [],
      ...comments.length > 0
        ? [{ table: [["Comment", "What it says", "What became of it"], ...comments.map(rowOf)] }]
        : [],
      paragraph({
        quiet: `Planned in cycle ${cycle}${commit ? `, on ${shortCommit(commit)}` : ""}.`,
      }),
    ]),
    ...notes.length > 0 ? [heading(2, "Notes to the agent"), { list: notes }] : [],
  ];
}

function describeFate({ fate, tasks, reply }: CommentFate): Line {
  if (fate === "open") return { strong: "Not dealt with", tone: "bad" };
  if (fate === "answered") {
    return [{ strong: "No change.", tone: "warn" }, ` ${clipped(reply!, 1000)}`];
  }
  const names = tasks.map(({ task, commit }) => `${task} (${shortCommit(commit)})`);
  return [{ strong: "Changed", tone: "good" }, ` by ${listed(names)}`];
}

/** The tasks of all cycles, less any that a later cycle has again. */
function standingTasks(work: WorkItem[]): WorkItem[] {
  const tasks = work.filter(({ task }) => task !== null);
  const lastCycle = new Map(tasks.map(({ title, cycle }) => [title, cycle]));
  return tasks.filter(({ title, cycle }) => cycle === lastCycle.get(title));
}

/** Lines on the tasks that left no commit or were dropped, which "Done" does not vouch for. */
function doubtfulTasks({ work, end, branch, proof }: Report): string[] {
  const say = (words: string, tasks: WorkItem[]): string[] =>
    tasks.length > 0
      ? [words + listed(tasks.map(({ task, title }) => clipped(`${task} ${title}`, 80)))]
      : [];
  const commits = branch !== null || work.some(({ commit }) => commit);
  const isShown = (piece: WorkItem): boolean | undefined =>
    proof?.tasks.some(({ cycle, task, before }) =>
      cycle === piece.cycle && task === piece.task && before?.outcome === "failed"
    );
  const idle = work.filter((it) => commits && it.state === "done" && !it.commit && !isShown(it));
  const dropped = standingTasks(work).filter(({ state }) =>
    isFinished(end) && !state!.startsWith("done")
  );
  return [
    ...say("Marked finished, with no commit: ", idle),
    ...say("Left unfinished, and not planned again under the same title: ", dropped),
  ];
}

function attention(report: Report): Block[] {
  const { state, end, warnings, work, evidence } = report;
  const title = "What needs a person's eye";
  const gate = evidence[0]!.end;
  const caveats = work.flatMap(({ task, phase, caveats }) =>
    caveats.map((text): Line => [{ strong: `The agent, on ${task ?? phase}:` }, ` ${text}`])
  );
  const list = [
    ...warningsBeyond(end?.detail ?? "", warnings),
    ...doubtfulTasks(report),
    ...caveats,
  ];
  const isUndone = end !== null && end.kind !== "done";
  // A finished run's detail says that the gate needed no work. That is false if it failed at first.
  const passedAtFirst = evidence[0]!.baseline?.outcome !== "failed";
  const blocks: Block[] = [
    ...state === "killed" ? [paragraph(`A call may have left its work half done. ${AGAIN}`)] : [],
    ...isUndone && end.reason !== firstSentenceOf(end.reason) ? [paragraph(end.reason)] : [],
    ...isUndone && end.detail ? [{ verbatim: end.detail }] : [],
    ...end?.detail && !isUndone && passedAtFirst ? [paragraph(end.detail)] : [],
    ...gate?.reason && !end?.detail.includes(gate.reason)
      ? [paragraph("When it last ran, the objective gate said:"), { verbatim: gate.reason }]
      : [],
    ...list.length > 0 ? [{ list }] : [],
  ];
  if (blocks.length > 0) return [heading(2, { strong: title, tone: "warn" }), ...blocks];
  return [
    heading(2, title),
    paragraph("Nothing: there was no warning, and the agent gave no caveat."),
  ];
}

function workRowsOf(pieces: WorkItem[], { namesAgents }: { namesAgents: boolean }): Line[][] {
  return rowsOf(pieces, {
    Task: ({ task, title, phase }) =>
      task ? [{ strong: clipped(task, 40) }, ` ${clipped(title, 200)}`] : { quiet: phase },
    State: ({ state }) =>
      state && TONES[state] ? { strong: state, tone: TONES[state] } : state ?? "",
    By: ({ agents }) => namesAgents ? agents.join(", ") : "",
    Commit: ({ commit }) => commit ? { code: shortCommit(commit) } : "",
    Files: ({ files }) => listed(files, 4),
    Attempts: ({ calls }) => calls ? String(calls) : "",
    Time: ({ seconds }) => seconds ? duration(seconds * 1000) : "",
    Cost: ({ cost }) => cost === null ? "" : dollars(cost),
  });
}
