// What an interview or a run starts from: a person's words, sessions, or a file such as an issue or a PRD.
import { basename, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { exists, isFolder } from "../files/exists.ts";
import { readText } from "../files/read_text.ts";
import { contextText, savedContext } from "../session/folder/context_files.ts";
import { findSessions } from "../session/folder/find_session.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { sessionKindOf } from "../session/folder/session_topic.ts";
import { type Constraints, joinedConstraints } from "./answers/answers.ts";
import type { Upshot } from "./upshot.ts";

interface Sources {
  objective?: string;
  from?: string | string[];
  draft?: string;
}

/** What is known before the first question: the upshots of some sessions, as one. */
export interface Brief extends Required<Omit<Upshot, "files" | "constraints">> {
  constraints?: Constraints;
  /** The outcomes of the sessions that reached no decision, when another session did. */
  background: string[];
  /** The sessions' folders. */
  sessions: string[];
}

/** Whether a `--from` names a file, and not a session. */
export function isPlainFile(path: string): boolean {
  return exists(path) && !isFolder(path) && basename(path) !== "session.md";
}

/** The brief that these sources make. */
export async function briefOf(dir: string, sources: Sources): Promise<Brief> {
  const { objective = "", from = [], draft } = sources;
  const { files = [], others } = Object.groupBy(
    [from].flat(),
    (it) => isPlainFile(resolve(dir, it)) ? "files" : "others",
  );
  if (files.length > 0 && !draft) {
    throw new InputError(
      `Cannot start from ${files[0]}: a file needs a model to read it. Add --draft ENGINE.`,
    );
  }
  const sessions = findSessions(dir, others);
  const upshots = await Promise.all(sessions.map((folder) => upshotFor(folder, { dir, draft })));
  const isDecided = upshots.some((it) => it.isDecided);
  const { lead = [], rest = [] } = Object.groupBy(
    upshots,
    (it) => draft || it.isDecided || !isDecided ? "lead" : "rest",
  );
  const texts = [...lead.map((it) => it.text), ...files.map((it) => readText(resolve(dir, it)))];
  const text = paragraphs(objective, ...new Set(texts));
  if (draft && !text) {
    throw new InputError(
      "Cannot draft from nothing. Give --objective TEXT, --from FILE or --from SESSION.",
    );
  }
  const all = (key: "steps" | "remarks" | "afterthoughts" | "doubts"): string[] => [
    ...new Set(upshots.flatMap((it) => it[key] ?? [])),
  ];
  return {
    ...{ text, isDecided, sessions, background: rest.map((it) => it.text) },
    constraints: joinedConstraints(...upshots.map((it) => it.constraints)),
    objective_checks: upshots.flatMap((it) => it.objective_checks ?? []),
    ...{ steps: all("steps"), remarks: all("remarks") },
    ...{ afterthoughts: all("afterthoughts"), doubts: all("doubts") },
  };
}

/** A model that is to draft is given a session's whole report and its files too, for what was said on the way. */
async function upshotFor(
  folder: string,
  { dir, draft }: Sources & { dir: string },
): Promise<Upshot> {
  const { upshotOf, undecided } = await import("./upshot.ts");
  const upshot: Upshot = draft && sessionKindOf(folder) !== "riff"
    ? { text: "" }
    : await upshotOf(folder, dir);
  if (!draft && !upshot.text) throw undecided(folder);
  if (!draft) return upshot;
  const files = new SessionFiles(folder, false);
  const names = upshot.files ?? files.namesIn("context").filter((it) => !it.startsWith("."));
  const report = (await import("../riff/seed.ts")).finishedReport(folder);
  return {
    ...upshot,
    text: paragraphs(...new Set([upshot.text, report]), contextText(savedContext(files, names))),
  };
}

function paragraphs(...texts: string[]): string {
  return texts.map((text) => text.trim()).filter(Boolean).join("\n\n");
}
