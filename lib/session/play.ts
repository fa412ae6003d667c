import { basename, relative } from "node:path";
import { byText } from "../text/by_text.ts";
import type { Block } from "../text/document.ts";
import { CallLog } from "./call_log.ts";
import { lockSession } from "./lock.ts";
import { Pace } from "./pace.ts";
import { reportFooter } from "./report.ts";
import { reportText, saveReport } from "./report_file.ts";
import { SessionFiles } from "./session_files.ts";
import { fromProject, type SessionState } from "./session_state.ts";
import { Texts } from "./texts.ts";
import { SessionFailure, type Tool } from "./tool.ts";
import { type PlayOptions, toolContext } from "./tool_context.ts";

/** A session's state, with its report as a document. */
export interface Played<Result = unknown> {
  state: SessionState<Result>;
  document: Block[];
}

/** A flow, the folder for its files, and a way to get its settings once the folder is locked. */
export interface Playable<Settings = unknown, Result = unknown> {
  folder: string;
  flow: Tool<Settings, Result>;
  settings(): Settings;
}

/** Plays a flow from the top, as far as `reach` allows, and updates a session's report.md. */
export async function play<Settings, Result>(
  { folder, flow, settings }: Playable<Settings, Result>,
  options: PlayOptions,
): Promise<Played<Result>> {
  const reading = options.reach === "read";
  using _lock = reading ? undefined : await lockSession(folder, options);
  const files = new SessionFiles(folder, !reading);
  const log = new CallLog(files);
  const pace = new Pace(options.reach);
  const texts = new Texts(log, pace, options);
  const parts = { name: basename(folder), settings: settings(), files, log, pace, texts };
  const { context, notes } = toolContext(parts, options);

  const ending = await endOf(pace.follow(flow.play(context)));
  const [unreplaced] = texts.unreplaced;
  if (unreplaced && ending?.status === "done") {
    ending.status = "failed";
    ending.error = `The old reply to ${unreplaced.call} still stands. ${unreplaced.message}`;
  }
  const session = relative(options.dir, folder);
  const waiting = pace.waiting
    .map((paths) => fromProject(paths, session))
    .sort((a, b) => byText(a.reply, b.reply));
  const facts = {
    session,
    kind: flow.kind,
    status: ending?.status ?? (waiting.length > 0 ? "waiting" as const : "running" as const),
    waiting: ending ? [] : waiting,
    stale: texts.stale.toSorted(),
    failures: [...notes.failures, ...texts.unreplaced].sort((a, b) => byText(a.call, b.call)),
    warnings: notes.warnings,
    usage: log.usage(),
    ...ending,
  };
  const document = [...notes.draw(), ...reportFooter(facts)];
  const report = reportText(document, facts.status);
  if (!reading && files.has("session.md")) saveReport(context, report);
  return { state: { ...facts, report }, document };
}

type Ending<Result> = Pick<SessionState<Result>, "status" | "result" | "error">;

async function endOf<Result>(
  playing: Promise<{ result: Result } | undefined>,
): Promise<Ending<Result> | undefined> {
  try {
    const finished = await playing;
    return finished && { status: "done", result: finished.result };
  } catch (error) {
    if (!(error instanceof SessionFailure)) throw error;
    return { status: "failed", error: error.message, result: error.soFar as Result };
  }
}
