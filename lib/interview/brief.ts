// What an interview starts from: a person's words, a session, or a file such as an issue or a PRD.
import { basename, relative, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { exists, isFolder } from "../files/exists.ts";
import { LIMITS } from "../files/limits.ts";
import { readText } from "../files/read_text.ts";
import { runLine } from "../session/command_line.ts";
import { contextText } from "../session/folder/context_files.ts";
import { findSession } from "../session/folder/find_session.ts";
import { REPORT } from "../session/folder/report_md.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { oneLine, shellWord } from "../text/phrases.ts";
import { printable } from "../text/printable.ts";

interface Sources {
  objective?: string;
  from?: string;
  draft?: string;
}

/** What is known before the first question. */
export interface Brief {
  /** The text to start from, which may be "". */
  text: string;
  /** The constraints in a riff's conclusion, and its recommendation unless that is the text. */
  constraints?: string[];
  /** What the person said in that riff, and what they picked after it concluded. */
  remarks?: string[];
  /** The names of that riff's context files. */
  files?: string[];
  /** Whether the riff went on after its conclusion. */
  overtaken?: boolean;
  /** The folder of the session that it came from. */
  session?: string;
}

/** The brief that these sources make. */
export async function briefOf(dir: string, sources: Sources): Promise<Brief> {
  const { objective = "", from, draft } = sources;
  const path = resolve(dir, from ?? "");
  const isFile = exists(path) && !isFolder(path);
  if (isFile && !draft) {
    throw new InputError(
      `Cannot start from ${from}: a file needs a model to read it. Add --draft ENGINE.`,
    );
  }
  const session = from === undefined || isFile ? undefined : findSession(dir, from);
  const found = session
    ? await (draft ? wholeSession : riffOutcome)(session, dir)
    : { text: isFile ? readText(path) : "" };
  const text = paragraphs(objective, found.text);
  if (draft && !text) {
    throw new InputError(
      "Cannot draft from nothing. Give --objective TEXT, --from FILE or --from SESSION.",
    );
  }
  return { ...found, text, session };
}

/** What a riff came to, for a person to go on from. */
async function riffOutcome(folder: string, dir: string): Promise<Brief> {
  const brief = await fromRiff(folder, dir);
  if (brief.text) return brief;
  const name = shellWord(basename(folder));
  throw new InputError(
    `Cannot start from ${basename(folder)}: it has no conclusion, and no idea was picked. ` +
      `Do one of these:\n  riffloop riff conclude ${name}\n  riffloop riff pick ${name} ID`,
  );
}

/** A model is given a session's whole report and its files too, for what was said on the way. */
async function wholeSession(folder: string, dir: string): Promise<Brief> {
  const files = new SessionFiles(folder, false);
  const brief: Brief = readSessionMd(folder).kind === "riff"
    ? await fromRiff(folder, dir)
    : { text: "", files: files.namesIn("context").filter((it) => !it.startsWith(".")) };
  if (!files.has(REPORT)) {
    throw new InputError(
      `Cannot start from ${basename(folder)}: it has no report yet. First: ${
        runLine(relative(dir, folder))
      }`,
    );
  }
  const context = contextText(files, brief.files!);
  return {
    ...brief,
    text: paragraphs(brief.text, files.read(REPORT, LIMITS.report), context),
  };
}

/** A riff's conclusion, or else its last pick. */
async function fromRiff(folder: string, dir: string): Promise<Brief> {
  const { finishedRiff } = await import("../riff/seed.ts");
  const { lastPick } = await import("../riff/riff.ts");
  const { personTextIn } = await import("../riff/briefing/person_texts.ts");
  const riff = await finishedRiff(folder, dir);
  const { objective, recommendation, constraints = [], turn, overtaken } = riff.conclusion ?? {};
  const picks = lastPick({ turns: riff.turns.slice(turn) }).map((it) => oneLine(it.idea_text));
  const decision = objective ? [`What was decided: ${recommendation}`] : [];
  const remarks = riff.turns.flatMap((turn) => personTextIn(turn)?.text ?? []);
  const laterPicks = overtaken ? picks.map((pick) => `Picked after the conclusion: ${pick}`) : [];
  return {
    text: printable(objective ?? recommendation ?? picks.join("\n")),
    constraints: [...decision, ...constraints].map(printable),
    remarks: [...remarks, ...laterPicks].map(printable),
    files: riff.context,
    overtaken,
  };
}

function paragraphs(...texts: string[]): string {
  return texts.map((text) => text.trim()).filter(Boolean).join("\n\n");
}
