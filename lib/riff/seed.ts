// What a new riff takes over from the sessions that it starts `--from`.
import { basename } from "node:path";
import { InputError } from "../errors.ts";
import { LIMITS } from "../files/limits.ts";
import type { Rally } from "../rally/rally.ts";
import { rallyFlow } from "../rally/rally_flow.ts";
import { runLine } from "../session/command_line.ts";
import { type ContextFile, savedContext } from "../session/folder/context_files.ts";
import { readReportMd } from "../session/folder/report_md.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { topicOf } from "../session/folder/session_topic.ts";
import { play, savedSession } from "../session/play.ts";
import { toMarkdown } from "../text/markdown.ts";
import { clipped, oneLine } from "../text/phrases.ts";
import { dialogueSummary } from "./briefing/dialogue_summary.ts";
import { describeConclusion } from "./describe_conclusion.ts";
import type { Riff } from "./riff.ts";
import { riffFlow } from "./riff_flow.ts";

/** A theme, and the files that tell of an earlier session: its own, and what was said in it. */
interface Seed {
  theme: string;
  context: ContextFile[];
  personas?: string[];
  repo?: boolean;
}

/** What the session in `folder` hands on. */
export async function seedFrom(folder: string, dir: string): Promise<Seed> {
  const { kind } = readSessionMd(folder);
  if (kind === "rally") return await fromRally(folder, dir);
  if (kind === "riff") return await fromRiff(folder, dir);
  const report = note(`${kind}.md`, [`The report of an earlier ${kind}:`, finishedReport(folder)]);
  return { theme: topicOf(folder), context: [report] };
}

/** A riff whose last turn is finished, for another session to start from. */
export async function finishedRiff(folder: string, dir: string): Promise<Riff> {
  const { state } = await play(savedSession(folder, riffFlow), { dir, runMode: "read" });
  if (state.result) return state.result;
  throw unfinished(folder, "its last turn is not finished");
}

/** A rally that has been summed up, for another session to start from. */
export async function finishedRally(
  folder: string,
  dir: string,
): Promise<Rally & Required<Pick<Rally, "summary">>> {
  const { state: { result } } = await play(savedSession(folder, rallyFlow), {
    dir,
    runMode: "read",
  });
  if (result?.summary) return { ...result, summary: result.summary };
  throw unfinished(folder, "it has no open threads yet", "--retry");
}

/** The report of a session of any kind, if it has one. */
export function finishedReport(folder: string): string {
  const { markdown } = readReportMd(new SessionFiles(folder, false));
  if (markdown) return markdown;
  throw unfinished(folder, "it has no report yet");
}

function unfinished(folder: string, why: string, ...flags: string[]): InputError {
  return new InputError(
    `Cannot start from ${basename(folder)}: ${why}. Finish it with: ${runLine(folder, ...flags)}`,
  );
}

async function fromRally(folder: string, dir: string): Promise<Seed> {
  const { topic, turns, summary: { openThreads, takeaway } } = await finishedRally(folder, dir);
  const { settings } = savedSession(folder, rallyFlow).open();
  const opening = `An earlier conversation on "${oneLine(topic)}"`;
  const threads = openThreads.map((thread) => `- ${oneLine(thread)}`).join("\n");
  const context = [
    ...savedContext(new SessionFiles(folder, false), settings.context),
    note("rally.md", [
      `${opening}, between two models.`,
      takeaway && `Its takeaway: ${takeaway}`,
      ...turns.flatMap(({ side, answer, question }, index) => [
        index > 0 && `The ${side} answered: ${answer}`,
        `The ${side} asked: ${question}`,
      ]),
    ]),
    note("open-threads.md", [`${opening} left these open:`, threads]),
  ];
  return { theme: topic, context, repo: settings.repo };
}

async function fromRiff(folder: string, dir: string): Promise<Seed> {
  const riff = await finishedRiff(folder, dir);
  const { settings: { personas, repo }, rules } = savedSession(folder, riffFlow).open();
  const { theme, conclusion } = riff;
  const context = [
    ...savedContext(new SessionFiles(folder, false), riff.context),
    note("riff.md", [
      `An earlier brainstorm on: ${theme}`,
      conclusion && `What it concluded${conclusion.overtaken ? ", before its last turns" : ""}:`,
      // Its ids would be taken for those of the new riff.
      conclusion && toMarkdown(describeConclusion({ ...conclusion, ideas: [] }, riff)).trim(),
      // A script's `reuse` knows the new riff by this text, so an older one's must stay as it was.
      dialogueSummary(riff, "successor", { isPlain: rules.predatesEvidence }),
    ]),
  ];
  return { theme, context, personas, repo };
}

/** A context file, kept within the limit even if each character takes three bytes. */
function note(name: string, paragraphs: (string | false | undefined)[]): ContextFile {
  const text = clipped(paragraphs.filter(Boolean).join("\n\n"), Math.floor(LIMITS.context / 3));
  return { name, text: `${text}\n` };
}
