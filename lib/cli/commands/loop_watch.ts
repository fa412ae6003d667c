// The commands that inspect or steer a loop, during or after its run. Each works from a subfolder too.
import { join, relative } from "node:path";
import { InputError } from "../../errors.ts";
import { writeText } from "../../files/write_text.ts";
import { addStandingNote, trackedSteeringIn } from "../../loop/run/inbox.ts";
import { readState } from "../../loop/run/state.ts";
import type { JournalLine } from "../../loop/view/journal.ts";
import { openRecord } from "../../loop/view/open_record.ts";
import { findRun, isRunning, loopFolder } from "../../loop/workspace/find_run.ts";
import { LOGS, NOTES, STOP } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { paragraph } from "../../text/document.ts";
import { toMarkdown } from "../../text/markdown.ts";
import { clipped, dollars, oneLine, timeSince } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { cut, styled, wrap } from "../../text/terminal.ts";
import type { Invocation, Output } from "../command.ts";
import { chosenRun } from "../loop_options.ts";
import { print } from "../terminal/print.ts";
import { screenOf } from "../terminal/screen.ts";

/** `riffloop loop list` */
export async function list(): Promise<Output> {
  const runs = await (await import("../../project/runs/list_runs.ts")).listRuns(".");
  const rows = runs.map(({ name, state, objective, branch, started, cost }) => [
    ...[name, state, clipped(oneLine(objective), 60), branch ?? ""],
    ...[timeSince(started), cost === null ? "" : dollars(cost)],
  ]);
  const table = [["Run", "State", "Objective", "Branch", "Age", "Cost"], ...rows];
  return {
    json: { runs },
    blocks: [runs.length > 0 ? { table } : paragraph("No loop has run here.")],
  };
}

/** `riffloop loop status` */
export async function status(invocation: Invocation): Promise<Output> {
  const { readLoopStatus } = await import("../../loop/view/read_loop_status.ts");
  const { describeLoopStatus } = await import("../../loop/view/describe_loop_status.ts");
  const folder = loopFolder(".");
  const status = await readLoopStatus(folder, chosenRun(invocation));
  const above = relative(".", folder);
  const where = above
    ? [
      paragraph({
        quiet: `The loop is in ${above}/, so take these paths and commands from there.`,
      }),
    ]
    : [];
  return { json: status, blocks: [...describeLoopStatus(status), ...where] };
}

/** `riffloop loop logs` */
export async function logs(invocation: Invocation): Promise<Output> {
  const { readJournal } = await import("../../loop/view/journal.ts");
  const opened = await openRecord(loopFolder("."), chosenRun(invocation));
  const lines: JournalLine[] = [];
  for await (
    const batch of readJournal(opened, {
      follow: invocation.has("follow"),
      signal: invocation.signal,
    })
  ) {
    for (const line of batch) lines.push(line);
    if (!invocation.has("json") && !printJournal(batch)) break;
  }
  const none = opened.record.length > 0
    ? `That run has no journal. Its raw logs are in ${opened.run!.path(LOGS)}`
    : "No loop has run here.";
  return { json: { lines }, blocks: lines.length > 0 ? [] : [paragraph(none)] };
}

/** `riffloop loop note` */
export async function note(invocation: Invocation): Promise<Output> {
  const text = invocation.args.join(" ").trim();
  const [choice, folder] = [chosenRun(invocation), loopFolder(".")];
  if (!text) throw new InputError("Cannot leave the note: it is empty.");
  const found = await findRun(folder, { ...choice, prefer: [isRunning, ({ closed }) => !closed] });
  const running = isRunning(found);
  // Whichever run starts next, on a branch or not, takes the checkout's notes, unless git tracks those.
  const isTracked = (await trackedSteeringIn(folder)).includes(NOTES);
  const isAnswer = found.run && !found.closed && readState(found.run).question;
  const isQueued = !found.closed && found.assignment?.is_queued;
  const isForRun = running || choice.run || choice.branch || isTracked || isAnswer || isQueued;
  const obstacle = found.run
    ? isForRun && found.closed && `the run ${found.name} has been ${found.closed}`
    : isTracked && `git tracks ${NOTES}, and no run has begun. Start one first`;
  if (obstacle) throw new InputError(`Cannot leave the note: ${obstacle}.`);
  addStandingNote(found.run && isForRun ? found.run.path(NOTES) : join(folder, NOTES), text);
  const next = isForRun ? `the run ${found.name}` : "the next start";
  const who = running ? "The next call" : `No loop is running. The first call of ${next}`;
  const said = `${who} gets the note, and so does every later one for this objective.`;
  const hint = paragraph({
    quiet: "A note leaves the plan as it is. To change that, use riffloop loop revise.",
  });
  return { json: { note: text, running }, blocks: [paragraph(said), hint] };
}

/** `riffloop loop stop` */
export async function stop(invocation: Invocation): Promise<Output> {
  const found = await findRun(loopFolder("."), { ...chosenRun(invocation), prefer: [isRunning] });
  const { dir, run } = found;
  const running = isRunning(found) && runningLoop(dir);
  if (!running) return { json: { stopping: false }, blocks: [paragraph("No loop is running.")] };
  writeText(run?.path(STOP) ?? join(dir, STOP), "");
  const atOnce = running.pid ? [" To end it at once: ", { code: `kill ${running.pid}` }] : [];
  return {
    json: { stopping: true },
    blocks: [
      paragraph("The loop finishes any call that is under way, and begins no other.", ...atOnce),
    ],
  };
}

/** `riffloop loop report` */
export async function report(invocation: Invocation): Promise<Output> {
  const { reportOf } = await import("../../loop/view/read_report.ts");
  const run = await openRecord(loopFolder("."), chosenRun(invocation));
  const { secretMaskerFor } = await import("../../secrets/find_secrets.ts");
  const masked = secretMaskerFor(loopFolder("."));
  const [report, page] = [await masked(reportOf(run)), invocation.value("html")];
  if (page) {
    const { describePage } = await import("../../loop/view/describe_page.ts");
    const { writePage } = await import("../write_page.ts");
    return { json: report, blocks: writePage(page, await masked(await describePage(report, run))) };
  }
  const { describeReport } = await import("../../loop/view/describe_report.ts");
  return { json: report, blocks: [{ markdown: toMarkdown(describeReport(report)) }] };
}

const STEP_COLUMNS = 16;
const MARKS = { did: "▸ ", said: "│ ", loop: "" };
const STYLES = { did: "code", said: undefined, loop: "quiet" } as const;

/** Prints lines of a run's journal. Only a terminal gets them wrapped. False if nothing reads them. */
function printJournal(lines: JournalLine[]): boolean {
  const screen = screenOf(Deno.stdout);
  const rows = lines.flatMap(({ time, step, kind, text }) => {
    const name = cut(printable(step).replace(/\s/g, " "), STEP_COLUMNS).padEnd(STEP_COLUMNS);
    const lead = `${new Date(time).toTimeString().slice(0, 8)} ${name} `;
    const room = screen.columns - lead.length - MARKS[kind].length;
    const style = STYLES[kind];
    return printable(text).split("\n")
      .flatMap((line) => Deno.stdout.isTerminal() ? wrap(line, room) : line)
      .map((line, index) => {
        const row = (index > 0 && kind === "did" ? "  " : MARKS[kind]) + line;
        return `${index > 0 ? " ".repeat(lead.length) : lead}${
          style ? styled(row, style, screen) : row
        }\n`;
      });
  });
  return print(Deno.stdout, rows.join(""));
}
