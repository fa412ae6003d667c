// A run's report, made fit for other people to read.
import { describeReport } from "../../loop/view/describe_report.ts";
import { recordOf } from "../../loop/view/open_record.ts";
import { reportOf } from "../../loop/view/read_report.ts";
import { environmentFrom } from "../../process/environment.ts";
import { secretMaskerFor } from "../../secrets/find_secrets.ts";
import { toMarkdown } from "../../text/markdown.ts";
import { clipped, firstLine } from "../../text/phrases.ts";
import type { PickedRun } from "../runs/pick_run.ts";

const [BEGINS, ENDS] = ["<!-- riffloop report -->", "<!-- end of riffloop report -->"];

/** GitHub takes 65,536 characters, and the person may add some of their own. */
const LONGEST_REPORT = 60_000;
const CUT = "*The rest is too long for GitHub. `riffloop loop report` prints all of it.*\n";

/** A block of code, a span of it, or an escaped backtick, which begins neither. */
const CODE = /^(?:> )?(`{3,})[^]*?^(?:> )?\1$|\\[\\`]|(`+).*?\2/;
/** What would notify a person, or refer to an issue and perhaps close it. */
const MENTION = /(\B@(?=\w)|(?:#|\bGH-|\/(?:issues|pull)\/)(?=\d))/;
const CODE_OR_MENTION = new RegExp(`${CODE.source}|${MENTION.source}`, "gim");
const WORD_JOINER = "\u2060";

/** The title of a run's pull request, and the part of its body that is riffloop's. */
export async function describePullRequest(
  run: PickedRun,
): Promise<{ title: string; report: string }> {
  const opened = recordOf(run);
  // What a blocked agent asks for is often a login, which need not look like any known secret.
  const record = opened.record.filter((event) => event.type !== "note" || !event.is_answer);
  const full = reportOf({ ...opened, record, commands: null });
  const report = await secretMaskerFor(run.checkout!.top)(full);
  let text = "";
  for (const block of describeReport(report)) {
    const more = `${inert(toMarkdown([block]))}\n`;
    if (text.length + more.length > LONGEST_REPORT) {
      text += CUT;
      break;
    }
    text += more;
  }
  const closes = run.assignment?.issue ? `Closes #${run.assignment.issue.number}\n\n` : "";
  const title = clipped(firstLine(report.objective) || run.name, 200);
  return { title, report: closes + text.trimEnd() };
}

/** A pull request's `body` with this report in place of any earlier one. What a person wrote round it stays. */
export function withReport(body: string, report: string): string {
  const [from, to] = [body.indexOf(BEGINS), body.lastIndexOf(ENDS)];
  const marked = `${BEGINS}\n\n${report}\n\n${ENDS}`;
  return from >= 0 && to > from
    ? body.slice(0, from) + marked + body.slice(to + ENDS.length)
    : `${body}\n\n${marked}`.trimStart();
}

/** The same Markdown, less the home folder's name, and with no words that GitHub would act on. */
function inert(markdown: string): string {
  return markdown.replaceAll(`${environmentFrom().home}/`, "~/")
    .replace(
      CODE_OR_MENTION,
      (found, _fence, _ticks, mention) => mention ? found + WORD_JOINER : found,
    );
}
