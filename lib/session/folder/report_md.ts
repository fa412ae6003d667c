// report.md ends with a comment that holds the session's status, for `list` to use when it lacks the
// flow's code, and a fingerprint, to tell whether a person has written in the file.
import { LIMITS } from "../../files/limits.ts";
import { conflictLine } from "../../files/text_mistakes.ts";
import type { Block } from "../../text/document.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { toMarkdown } from "../../text/markdown.ts";
import type { BuiltInContext } from "../built_in_flow.ts";
import type { SessionStatus } from "../session_state.ts";
import type { SessionFiles } from "./session_files.ts";

/** The file's name, in a session's folder. */
export const REPORT = "report.md";
const STATUS_COMMENT = /^<!-- riffloop: (running|waiting|done|failed) (\w+)\. .*-->$/m;

/** The text of report.md. */
export function reportText(document: Block[], status: SessionStatus): string {
  const markdown = toMarkdown(document);
  const facts = `${status} ${fingerprint(markdown.trim())}`;
  return `${markdown}\n<!-- riffloop: ${facts}. Each run rewrites this file; notes go in session.md. -->\n`;
}

/** A session's saved report. `markdown` is its text without the closing comment. */
export function readReportMd(
  files: SessionFiles,
): { report: string; markdown: string; status: SessionStatus; edited: boolean } {
  const report = files.has(REPORT) ? files.read(REPORT, LIMITS.report) : "";
  const at = Math.max(report.lastIndexOf("<!-- riffloop: "), 0);
  const [, status = "running", written] = STATUS_COMMENT.exec(report.slice(at)) ?? [];
  const markdown = (report.slice(0, at) + report.slice(at).replace(STATUS_COMMENT, "")).trim();
  const edited = markdown !== "" && fingerprint(markdown) !== written && !conflictLine(report);
  return { report, markdown, status: status as SessionStatus, edited };
}

/** Writes report.md, after setting aside one that a person has written in. Git has both sides of a conflict. */
export function saveReport({ files, say }: BuiltInContext<unknown>, text: string): void {
  const { report, edited } = readReportMd(files);
  if (edited) {
    say(`Each run rewrites report.md, so your edited one is kept as ${files.keep(REPORT, report)}`);
  }
  files.write(REPORT, text);
}
