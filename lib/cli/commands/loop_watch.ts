// The commands that inspect or steer a loop, during or after its run. Each works from a subfolder too.
import { join, relative } from "node:path";
import { InputError } from "../../errors.ts";
import { writeText } from "../../files/write_text.ts";
import { addStandingNote } from "../../loop/run/inbox.ts";
import type { JournalLine } from "../../loop/view/journal.ts";
import { openRecord } from "../../loop/view/open_record.ts";
import { findRun, loopFolder } from "../../loop/workspace/find_run.ts";
import { LOGS, NOTES, STOP } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { paragraph } from "../../text/document.ts";
import { toMarkdown } from "../../text/markdown.ts";
import type { Invocation, Output } from "../command.ts";
import { printJournal } from "../terminal/journal_lines.ts";

/** `riffloop loop status` */
export async function status(invocation: Invocation): Promise<Output> {
  const { readLoopStatus } = await import("../../loop/view/read_loop_status.ts");
  const { describeLoopStatus } = await import("../../loop/view/describe_loop_status.ts");
  const folder = loopFolder(".");
  const status = await readLoopStatus(folder, invocation.value("branch"));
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
  const { readJournal } = await import("../../loop/view/read_journal.ts");
  const opened = await openRecord(loopFolder("."), invocation.value("branch"));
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
  const [branch, folder] = [invocation.value("branch"), loopFolder(".")];
  if (!text) throw new InputError("Cannot leave the note: it is empty.");
  const { dir, run } = await findRun(folder, { branch, prefersRunning: true });
  const running = runningLoop(dir) !== undefined;
  // Whichever run starts next, on a branch or not, takes the checkout's notes.
  addStandingNote(run && (running || branch) ? run.path(NOTES) : join(folder, NOTES), text);
  const who = running ? "The next call" : "No loop is running. The first call of the next start";
  const said = `${who} gets the note, and so does every later one for this objective.`;
  return { json: { note: text, running }, blocks: [paragraph(said)] };
}

/** `riffloop loop stop` */
export async function stop(invocation: Invocation): Promise<Output> {
  const branch = invocation.value("branch");
  const { dir, run } = await findRun(loopFolder("."), { branch, prefersRunning: true });
  const running = runningLoop(dir);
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
  const run = await openRecord(loopFolder("."), invocation.value("branch"));
  const [report, page] = [reportOf(run), invocation.value("html")];
  if (page) {
    const { describePage } = await import("../../loop/view/describe_page.ts");
    const { writePage } = await import("../write_page.ts");
    return { json: report, blocks: writePage(page, await describePage(report, run)) };
  }
  const { describeReport } = await import("../../loop/view/describe_report.ts");
  return { json: report, blocks: [{ markdown: toMarkdown(describeReport(report)) }] };
}
