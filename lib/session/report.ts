import { basename } from "node:path";
import { InputError } from "../errors.ts";
import { LIMITS } from "../files/limits.ts";
import { type Block, paragraph } from "../text/document.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { toMarkdown } from "../text/markdown.ts";
import { counted, dollars, duration } from "../text/phrases.ts";
import { command, runLine } from "./command_line.ts";
import type { Failure } from "./flow.ts";
import type { SessionFiles } from "./folder/session_files.ts";
import type { SessionState, SessionStatus, Usage } from "./session_state.ts";
import type { ToolContext } from "./tool.ts";

/** What every report ends with: warnings, stale replies, and what the calls used. */
export function reportFooter(state: Omit<SessionState, "report">): Block[] {
  const totals = state.usage.calls > 0 ? [paragraph({ quiet: describeUsage(state.usage) })] : [];
  return [{ list: state.warnings }, ...describeStale(state), ...totals];
}

/** The replies that are stale, if any are, and how to have them asked again. */
export function describeStale({ stale, session }: Omit<SessionState, "report">): Block[] {
  if (stale.length === 0) return [];
  const them = stale.length > 1 ? "these replies" : "this reply";
  return [
    paragraph({ strong: "Stale:" }, ` ${stale.join(", ")}. What led to ${them} has since changed.`),
    command(runLine(session, "--refresh")),
  ];
}

/** A failed call: which one, and its cause. */
export function describeFailure({ call, message }: Failure): Block[] {
  return [paragraph("The call ", { code: call }, " failed:"), { quote: message }];
}

/** A link to the session that this one was started `--from`, given as a path from this one's folder. */
export function cameFrom(from?: string): Block[] {
  if (!from) return [];
  return [paragraph("From ", { link: basename(from), to: `${from}/report.md` }, ".")];
}

/** Refuses a view of a round that has not been played. */
export function checkRound(round: number, played: number): void {
  if (round <= played) return;
  throw new InputError(`Cannot show round ${round}: the session has ${counted(played, "round")}`);
}

function describeUsage(usage: Usage): string {
  const { calls, inputTokens, outputTokens, costUsd, milliseconds } = usage;
  const tokens = `${counted(inputTokens, "token")} in, ${outputTokens.toLocaleString("en-US")} out`;
  return [
    counted(calls, "call"),
    inputTokens + outputTokens > 0 && tokens,
    costUsd !== null && `${dollars(costUsd)} reported`,
    milliseconds > 0 &&
    `${milliseconds < 1000 ? "under 1 s" : duration(milliseconds)} of engine time`,
  ].filter(Boolean).join(" · ");
}

// report.md ends with a comment that holds the session's status, for `list` to use when it lacks the
// flow's code, and a fingerprint, to tell whether a person has written in the file.

const REPORT = "report.md";
const STAMP = /^<!-- riffloop: (running|waiting|done|failed) (\w+)\. .*-->$/m;

/** The text of report.md. */
export function reportText(document: Block[], status: SessionStatus): string {
  const markdown = toMarkdown(document);
  const stamp = `${status} ${fingerprint(markdown.trim())}`;
  return `${markdown}\n<!-- riffloop: ${stamp}. Each run rewrites this file; notes go in session.md. -->\n`;
}

/** A session's saved report. `markdown` is its text without the closing comment. */
export function readReport(
  files: SessionFiles,
): { report: string; markdown: string; status: SessionStatus; edited: boolean } {
  const report = files.has(REPORT) ? files.read(REPORT, LIMITS.report) : "";
  const at = Math.max(report.lastIndexOf("<!-- riffloop: "), 0);
  const [, status = "running", written] = STAMP.exec(report.slice(at)) ?? [];
  const markdown = (report.slice(0, at) + report.slice(at).replace(STAMP, "")).trim();
  const edited = markdown !== "" && fingerprint(markdown) !== written;
  return { report, markdown, status: status as SessionStatus, edited };
}

/** Writes report.md, after setting aside one that a person has written in. */
export function saveReport({ files, say }: ToolContext<unknown>, text: string): void {
  const { report, edited } = readReport(files);
  if (edited) {
    say(`Each run rewrites report.md, so your edited one is kept as ${files.keep(REPORT, report)}`);
  }
  files.write(REPORT, text);
}
