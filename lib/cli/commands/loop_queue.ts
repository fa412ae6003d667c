import {
  planQueue,
  type Queue,
  type QueueOptions,
  runFor,
} from "../../project/queue/plan_queue.ts";
import {
  hasWorkLeft,
  type QueuedRun,
  type QueueResult,
  runQueue,
} from "../../project/queue/run_queue.ts";
import { runSummaryOf } from "../../project/runs/list_runs.ts";
import { command } from "../../session/command_line.ts";
import { type Block, type Line, paragraph, rowsOf } from "../../text/document.ts";
import { clipped, counted, dollars, firstLine } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";
import { describeChoices, titled } from "../describe_start.ts";
import { choicesIn, countIn } from "../loop_options.ts";
import { confirmerFor, drawAhead, unlessAgreed } from "../terminal/confirm.ts";
import { print, streamOf } from "../terminal/print.ts";
import { QueueScreen } from "../terminal/queue_screen.ts";

/** What to do with a run. Any other state is a failure. */
const VERDICTS: Partial<Record<QueuedRun["state"], string>> = {
  "done": "To merge",
  "unproven": "To judge",
  "planned": "To read",
  "running": "Running",
  "not started": "Not started",
  "merged": "Merged",
  "discarded": "Discarded",
  "removed": "Removed",
};

const TO_CARRY_ON =
  "The same line carries on. It leaves a run that is blocked or stalled, until you " +
  'tell that what to do: riffloop loop note --run RUN "…"';

/** `riffloop loop queue` */
export async function queue(invocation: Invocation): Promise<Output> {
  const { args: [list], has, value, interactive, signal, clock } = invocation;
  const options: QueueOptions = {
    ...{ ...choicesIn(invocation), list, label: value("label"), signal },
    ...{ parallel: countIn(invocation, "parallel"), stack: has("stack"), pr: has("pr") },
  };
  const planned = await planQueue(options, {
    mayRun: !has("dry-run") && (interactive || has("yes")),
    confirm: confirmerFor(invocation),
  });
  const { assignments, notes } = planned;
  const runs = assignments.map(({ text, issue }) => ({
    objective: text,
    issue: issue?.number ?? null,
  }));
  if (has("dry-run")) return { json: { runs, notes }, blocks: describeQueue(planned, options) };
  if (planned.first) {
    drawAhead(invocation, describeQueue(planned, options));
    const declined = await unlessAgreed(invocation, { runs, notes });
    if (declined) return declined;
  }

  using screen = new QueueScreen(streamOf(invocation), assignments.length);
  const result = await runQueue(planned, { ...options, clock, onEvent: screen.onEvent });
  print(streamOf(invocation), "\n");
  return { json: result, blocks: describeResult(result), exitCode: result.exit };
}

function describeQueue({ assignments, runs, first, notes }: Queue, options: QueueOptions): Block[] {
  if (!first) return describeResult({ exit: 0, runs: [], notes });
  const { parallel = 1, stack, pr } = options;
  const how = [
    stack
      ? "Each run starts from the one before"
      : `Each run starts from your HEAD, ${parallel} at a time`,
    "Each has a branch of its own, and the gate tests a fresh checkout of that",
    pr ? "Each finished run is pushed, and gets a draft pull request" : "Nothing is pushed",
  ];
  const list = assignments.map((it): Line => {
    const run = runFor(it, runs);
    const fate = run &&
      `${runSummaryOf(run)!.state}, and ${hasWorkLeft(run) ? "carries on" : "is left"}`;
    return [titleOf(it.text, it.issue?.number), ...fate ? [{ quiet: ` (${fate})` }] : []];
  });
  return [
    ...titled(counted(assignments.length, "objective"), [{ list }]),
    ...describeChoices(first, { where: how, notes: [...notes, ...first.patch.notes] }),
    paragraph(`Each run has its own copy of the script, so ${first.file} is left as it is.`),
  ];
}

function describeResult({ runs, notes }: QueueResult): Block[] {
  const leftOut = notes.length > 0 ? [{ list: notes }] : [];
  if (runs.length === 0) return [paragraph("There is nothing to do."), ...leftOut];
  const table = rowsOf(runs, {
    "": ({ state }) => ({ strong: VERDICTS[state] ?? "Not done" }),
    "Run": ({ name, objective, issue }) => name ?? titleOf(objective, issue),
    "Why": ({ state, reason }) =>
      /^(done|merged|discarded|removed)$/.test(state) ? "" : clipped(reason, 300),
    "Calls": ({ calls }) => calls ? String(calls) : "",
    "Cost": ({ cost }) => cost === null ? "" : dollars(cost),
    "PR": ({ pull_request, pull_request_error }) =>
      pull_request_error ? "failed" : pull_request?.replace(/.*\//, "#") ?? "",
  });
  const named = (isWanted: (run: QueuedRun) => unknown, words: string): string[] =>
    runs.filter((run) => run.name && isWanted(run)).map(({ name }) =>
      `riffloop loop ${words} ${name}`
    );
  const next = [
    ...named(({ state }) => state === "done", "merge"),
    ...named(({ state }) => state === "unproven" || !VERDICTS[state], "report --run"),
  ];
  return [
    { table },
    ...runs.flatMap(({ pull_request_error: verbatim }) => verbatim ? { verbatim } : []),
    ...leftOut,
    ...next.length > 0 ? [command(...next)] : [],
    ...runs.some(({ state }) => !VERDICTS[state]) ? [paragraph({ quiet: TO_CARRY_ON })] : [],
  ];
}

function titleOf(objective: string, issue?: number | null): string {
  return (issue ? `#${issue} ` : "") + clipped(firstLine(objective), 100);
}
