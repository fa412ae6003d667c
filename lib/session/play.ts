import { basename, relative } from "node:path";
import { InputError } from "../errors.ts";
import { type ReplayRules, replayRulesOf } from "../migrate/older_session.ts";
import { byText } from "../text/by_text.ts";
import type { Block } from "../text/document.ts";
import { type BuiltInFlow, SessionFailure } from "./built_in_flow.ts";
import { flowContext, type PlayOptions } from "./flow_context.ts";
import { lockSession } from "./folder/lock.ts";
import { reportText, saveReport } from "./folder/report_md.ts";
import { SessionFiles } from "./folder/session_files.ts";
import { readSessionMd } from "./folder/session_md.ts";
import { CallLog } from "./replies/call_log.ts";
import { ReplyStore } from "./replies/reply_store.ts";
import { reportFooter } from "./report.ts";
import { fromProject, type SessionState } from "./session_state.ts";
import type { Moment } from "./moment.ts";
import { StepControl } from "./step_control.ts";

/** A session's state, with its report as a document. */
export interface Played<Result = unknown> {
  state: SessionState<Result>;
  document: Block[];
}

/** A flow, the folder for its files, and a way to get its settings once the folder is locked. */
export interface Playable<Settings = unknown, Result = unknown> {
  folder: string;
  flow: BuiltInFlow<Settings, Result>;
  open(): { settings: Settings; rules: ReplayRules; begun?: Moment };
}

/** Plays a flow from the top, as far as `runMode` allows, and updates a session's report.md. */
export async function play<Settings, Result>(
  { folder, flow, open }: Playable<Settings, Result>,
  options: PlayOptions,
): Promise<Played<Result>> {
  const reading = options.runMode === "read";
  using _lock = reading ? undefined : await lockSession(folder, options);
  const files = new SessionFiles(folder, !reading);
  const log = new CallLog(files);
  const control = new StepControl(options.runMode);
  const replies = new ReplyStore(log, control, options);
  const parts = { name: basename(folder), ...open(), files, log, control, replies };
  const { context, notes } = flowContext(parts, options);

  const playing = control.follow(flow.play(context)).finally(() => replies.caller.checkSaved());
  const ending = await endOf(playing);
  const [unreplaced] = replies.unreplaced;
  if (unreplaced && ending?.status === "done") {
    ending.status = "failed";
    ending.error = `The old reply to ${unreplaced.call} still stands. ${unreplaced.message}`;
  }
  const session = relative(options.dir, folder);
  const waiting = control.waiting
    .map((paths) => fromProject(paths, session))
    .sort((a, b) => byText(a.reply, b.reply));
  const facts = {
    session,
    kind: flow.kind,
    status: ending?.status ?? (waiting.length > 0 ? "waiting" as const : "running" as const),
    waiting: ending ? [] : waiting,
    stale: replies.stale.toSorted(),
    failures: [...notes.failures, ...replies.unreplaced].sort((a, b) => byText(a.call, b.call)),
    warnings: notes.warnings,
    usage: log.usage(),
    ...ending,
  };
  const document = [...notes.draw({}), ...reportFooter(facts)];
  const report = reportText(document, facts.status);
  if (!reading && files.has("session.md")) saveReport(context, report);
  const viewed = options.view && [...notes.draw(options.view), ...reportFooter(facts)];
  return { state: { ...facts, report }, document: viewed ?? document };
}

type FlowEnding<Result> = Pick<SessionState<Result>, "status" | "result" | "error">;

async function endOf<Result>(
  playing: Promise<{ result: Result } | undefined>,
): Promise<FlowEnding<Result> | undefined> {
  try {
    const finished = await playing;
    return finished && { status: "done", result: finished.result };
  } catch (error) {
    if (!(error instanceof SessionFailure)) throw error;
    return { status: "failed", error: error.message, result: error.soFar as Result };
  }
}

/** The session in `folder`, ready to be played by `flow`, which must be of its kind. */
export function savedSession<Settings, Result>(
  folder: string,
  flow: BuiltInFlow<Settings, Result>,
): Playable<Settings, Result> {
  return {
    folder,
    flow,
    open() {
      const { kind, format, begun, settingsFor } = readSessionMd(folder);
      if (kind === flow.kind) {
        return { settings: settingsFor(flow), rules: replayRulesOf(format), begun };
      }
      throw new InputError(
        `Cannot use ${basename(folder)} here: its kind is ${kind}, and this needs ${flow.kind}`,
      );
    },
  };
}
