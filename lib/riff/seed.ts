// What a new riff takes over from the rally or riff that it starts `--from`.
import { basename } from "node:path";
import { InputError } from "../errors.ts";
import { LIMITS } from "../files/limits.ts";
import { rallyFlow } from "../rally/rally_flow.ts";
import { runLine } from "../session/command_line.ts";
import { type ContextFile, savedContext } from "../session/folder/context_files.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { play, savedSession } from "../session/play.ts";
import { toMarkdown } from "../text/markdown.ts";
import { clipped, oneLine } from "../text/phrases.ts";
import { dialogueSummary } from "./briefing/dialogue_summary.ts";
import { describeConclusion } from "./describe_conclusion.ts";
import type { Riff } from "./riff.ts";
import { riffFlow } from "./riff_flow.ts";

/** A theme, and the files that tell of the earlier session: its own, and what was said in it. */
export interface Seed {
  theme: string;
  context: ContextFile[];
  personas?: string[];
}

/** What the session in `folder` hands on. */
export function seedFrom(folder: string, dir: string): Promise<Seed> {
  const { kind } = readSessionMd(folder);
  if (kind === "rally") return fromRally(folder, dir);
  if (kind === "riff") return fromRiff(folder, dir);
  throw new InputError(
    `Cannot start from ${basename(folder)}: its kind is ${kind}, and this needs a rally or a riff`,
  );
}

/** A riff whose last turn is finished, for another session to start from. */
export async function finishedRiff(folder: string, dir: string): Promise<Riff> {
  const { state } = await play(savedSession(folder, riffFlow), { dir, runMode: "read" });
  if (state.result) return state.result;
  throw new InputError(
    `Cannot start from ${basename(folder)}: its last turn is not finished. ` +
      `Finish it with: ${runLine(folder)}`,
  );
}

async function fromRally(folder: string, dir: string): Promise<Seed> {
  const session = savedSession(folder, rallyFlow);
  const { state: { result: rally } } = await play(session, { dir, runMode: "read" });
  if (!rally?.summary) {
    throw new InputError(
      `Cannot start from ${basename(folder)}: it has no open threads yet. ` +
        `Finish it with: ${runLine(folder, "--retry")}`,
    );
  }
  const { topic, turns, summary: { openThreads, takeaway } } = rally;
  const opening = `An earlier conversation on "${oneLine(topic)}"`;
  const threads = openThreads.map((thread) => `- ${oneLine(thread)}`).join("\n");
  const context = [
    ...savedContext(new SessionFiles(folder, false), session.open().settings.context),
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
  return { theme: topic, context };
}

async function fromRiff(folder: string, dir: string): Promise<Seed> {
  const riff = await finishedRiff(folder, dir);
  const { theme, conclusion } = riff;
  const context = [
    ...savedContext(new SessionFiles(folder, false), riff.context),
    note("riff.md", [
      `An earlier brainstorm on: ${theme}`,
      conclusion && `What it concluded${conclusion.overtaken ? ", before its last turns" : ""}:`,
      // Its ids would be taken for those of the new riff.
      conclusion && toMarkdown(describeConclusion({ ...conclusion, ideas: [] }, riff)).trim(),
      dialogueSummary(riff, "successor"),
    ]),
  ];
  return { theme, context, personas: savedSession(folder, riffFlow).open().settings.personas };
}

/** A context file, kept within the limit even if each character takes three bytes. */
function note(name: string, paragraphs: (string | false | undefined)[]): ContextFile {
  const text = clipped(paragraphs.filter(Boolean).join("\n\n"), Math.floor(LIMITS.context / 3));
  return { name, text: `${text}\n` };
}
